"""Keeps only a few values of each DICOM header, so that a whole tree of images fits in memory."""

import hashlib
import io
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import numpy as np
import pydicom
from pydicom.multival import MultiValue
from pydicom.uid import CTImageStorage

from cortex_review.common.errors import UserError
from cortex_review.common.text import storable
from cortex_review.scans.readers.source import Rescale, age_in_years, check_size

# pydicom quotes header values when it complains, and those may be a patient's name or dates.
# Merely disabling its logger would be undone whenever Django is set up again, as Celery does.
logging.getLogger("pydicom").propagate = False
logging.getLogger("pydicom").addFilter(lambda record: False)
warnings.filterwarnings("ignore", module=r"pydicom\b")

Folder = tuple[str, ...]
_HOUNSFIELD = {"HU", "HOUNSFIELD UNIT", "HOUNSFIELD UNITS"}
_NOT_A_SLICE = re.compile("LOCALIZER|SCOUT|TOPOGRAM|SURVIEW|SCANOGRAM|SCREEN SAVE|DOSE_INFO")
# What tells apart volumes that share a series, and the functional groups and tags that may give it.
TRAITS = {
    "kernel": [("CTReconstructionSequence", "ConvolutionKernel")],
    "echo": [("", "EchoNumbers"), ("MREchoSequence", "EffectiveEchoTime"), ("", "EchoTime")],
    "phase": [
        ("CardiacSynchronizationSequence", "NominalPercentageOfCardiacPhase"),
        ("FrameContentSequence", "TemporalPositionIndex"),
        ("", "TemporalPositionIdentifier"),
    ],
    "energy": [("CTXRayDetailsSequence", "KVP")],
    "type": [("CTImageFrameTypeSequence", "FrameType"), ("", "ImageType")],
    "thickness": [("PixelMeasuresSequence", "SliceThickness")],
    "stack": [("FrameContentSequence", "StackID")],
    "acquisition": [("FrameContentSequence", "FrameAcquisitionNumber"), ("", "AcquisitionNumber")],
    "description": [("", "SeriesDescription")],
}


class File(NamedTuple):
    """`name` is within `holder`, which is a folder or a ZIP. `folder` starts at the top of the search."""

    holder: Path | zipfile.ZipFile
    name: str
    folder: Folder

    @property
    def short_name(self) -> str:
        return storable(PurePosixPath(self.name).name)

    def open(self) -> IO[bytes]:
        if isinstance(self.holder, Path):
            return (self.holder / self.name).open("rb")
        return io.BufferedReader(self.holder.open(self.name))  # type: ignore[type-var]

    def size(self) -> int:
        if isinstance(self.holder, Path):
            return (self.holder / self.name).stat().st_size
        return self.holder.getinfo(self.name).file_size


class Identity(NamedTuple):
    patient: str
    patient_name: str
    study: str
    series: str
    number: str
    frame_of_reference: str


class Layout(NamedTuple):
    rows: int
    columns: int
    spacing: tuple[float, ...]
    axes: tuple[float, ...]

    def matches(self, other: "Layout") -> bool:
        return self == other or (
            self[:2] == other[:2]
            and np.allclose(self.spacing, other.spacing, atol=0.0025)
            and np.allclose(self.axes, other.axes, atol=0.002)
        )

    @property
    def normal(self) -> np.ndarray:
        return np.cross(self.axes[:3], self.axes[3:])


class Details(NamedTuple):
    """What most images of a series have in common, besides their identity and layout."""

    rescale: Rescale | None
    hounsfield: bool
    padding: tuple[int, int] | None
    inverted: bool
    lossy: bool
    captured: bool
    thickness: float
    spacing_between: float
    syntax: pydicom.uid.UID | None
    frames: int
    facts: tuple[tuple[str, str], ...]


@dataclass(slots=True, eq=False)
class Image:
    """One frame. It has a `fault` if it cannot be placed in the patient, or lacks some of its pixels."""

    file: File
    frame: int
    identity: Identity
    layout: Layout
    details: Details
    traits: tuple[str, ...]
    position: tuple[float, ...]
    instance: int
    number: str
    time: str
    fault: str


def digest(text: str) -> str:
    """Is stored in place of an identifier, since a UID can contain a date."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def read_header(stream: IO[bytes]) -> pydicom.Dataset:
    header = pydicom.dcmread(stream, stop_before_pixels=True, force=True, defer_size="1 MB")
    kind = header.get("SOPClassUID") or header.file_meta.get("MediaStorageSOPClassUID")
    # A file that ends within its class's UID leaves only the start of it.
    if "Rows" not in header and (not kind or "CT Image" in kind.name or CTImageStorage.startswith(kind)):
        raise ValueError("cut short")
    return header


def kind_of(header: pydicom.Dataset) -> str:
    """Returns "slice", "mask", "capture" (which has no position) or "other" (such as a localizer)."""
    if header.get("Modality") == "SEG":
        return "mask"
    if (
        "Rows" not in header
        or header.get("SamplesPerPixel", 1) != 1
        or header.get("Modality") == "RTDOSE"
        or _NOT_A_SLICE.search(str(header.get("ImageType", "")).upper())
    ):
        return "other"
    return "capture" if _is_captured(header) and "ImagePositionPatient" not in header else "slice"


def images_of(file: File, header: pydicom.Dataset, pixel_bytes: int) -> Iterator[Image]:
    """`pixel_bytes` is how much of the file follows its header."""
    whole = _Tags(header, None)
    identity = Identity(
        *map(whole.text, ("PatientID", "PatientName", "StudyInstanceUID", "SeriesInstanceUID")),
        *map(whole.text, ("SeriesNumber", "FrameOfReferenceUID")),
    )
    (frames,) = _numbers(whole.get("NumberOfFrames") or 1, 1) or (0,)
    size = (int(header.get("Columns") or 0), int(header.get("Rows") or 0), int(frames))
    syntax = header.file_meta.get("TransferSyntaxUID")
    try:
        check_size(file.short_name, size)
        plain = not syntax or (syntax.is_transfer_syntax and not (syntax.is_compressed or syntax.is_deflated))
        cut = plain and pixel_bytes < np.prod(size) * int(header.get("BitsAllocated") or 0) // 8
        fault = pixel_fault(file) if cut else ""
    except UserError as error:
        fault = str(error)
    for frame in range(1 if fault else size[2]):
        tags = _Tags(header, frame)
        axes = _numbers(tags.get("ImageOrientationPatient", "PlaneOrientationSequence"), 6)
        position = _numbers(tags.get("ImagePositionPatient", "PlanePositionSequence"), 3)
        spacing = _numbers(tags.get("PixelSpacing", "PixelMeasuresSequence"), 2)
        traits = (
            next(filter(None, (tags.text(name, group) for group, name in places)), "")
            for places in TRAITS.values()
        )
        yield Image(
            file=file,
            frame=frame,
            identity=_shared(identity),
            layout=_shared(Layout(size[1], size[0], spacing, axes)),
            details=_shared(_details(tags, syntax, size[2])),
            traits=_shared(tuple(traits)),
            position=position,
            instance=hash(whole.text("SOPInstanceUID") or file.name),
            number=_shared(whole.text("InstanceNumber")),
            time=_shared(whole.text("AcquisitionTime")),
            fault=fault or _placement_fault(file, axes, position, spacing),
        )


def pixel_fault(file: File) -> str:
    return f"The pixels of {file.short_name} are damaged or cut short. Copy it again."


class _Tags:
    """Values from a frame's own functional group, the shared one, or the top level."""

    def __init__(self, header: pydicom.Dataset, frame: int | None) -> None:
        self.header = header
        self.groups: list[pydicom.Dataset] = []
        if frame is not None:
            self.groups += (header.get("PerFrameFunctionalGroupsSequence") or [])[frame : frame + 1]
            self.groups += header.get("SharedFunctionalGroupsSequence") or []

    def get(self, name: str, group: str = "") -> Any:
        # pydicom parses a value when it is first used, and raises almost anything.
        try:
            for groups in self.groups if group else ():
                if groups.get(group) and name in groups.get(group)[0]:
                    return groups.get(group)[0].get(name)
            return self.header[name].value if name in self.header else None
        except Exception:
            return None

    def text(self, name: str, group: str = "") -> str:
        value = self.get(name, group)
        if isinstance(value, MultiValue):
            return "\\".join(map(str, value))
        return "" if value is None else str(value)

    def length(self, name: str) -> float:
        return abs((_numbers(self.get(name, "PixelMeasuresSequence"), 1) or (0.0,))[0])


@lru_cache(maxsize=8192, typed=True)
def _shared(value: Any) -> Any:
    """Returns one object for all equal values, of which a series has thousands."""
    return value


def _numbers(value: Any, length: int) -> tuple[float, ...]:
    """Returns an empty tuple unless the value holds exactly that many finite numbers."""
    try:
        numbers = np.array(value, dtype=float).reshape(length)
    except (TypeError, ValueError):
        return ()
    return tuple(numbers.tolist()) if np.isfinite(numbers).all() else ()


def _is_captured(header: pydicom.Dataset) -> bool:
    return "Secondary Capture" in getattr(header.get("SOPClassUID"), "name", "")


def _placement_fault(
    file: File, axes: tuple[float, ...], position: tuple[float, ...], spacing: tuple[float, ...]
) -> str:
    if not (axes and position and spacing and min(spacing) > 0):
        absent = "orientation" if not axes else "position" if not position else "pixel spacing"
        return f"{file.short_name} does not give its {absent}, so it cannot be placed in the patient."
    pair = np.reshape(axes, (2, 3))
    if np.abs(pair @ pair.T - np.eye(2)).max() > 0.02:
        return f"{file.short_name} gives an orientation whose axes are not at right angles."
    return ""


def _details(tags: _Tags, syntax: pydicom.uid.UID | None, frames: int) -> Details:
    group = "PixelValueTransformationSequence"
    line = _numbers([tags.get(name, group) for name in ("RescaleSlope", "RescaleIntercept")], 2)
    kind = tags.text("RescaleType", group).upper() or "HU"
    contrast = tags.get("ContrastBolusAgent") or tags.get("ContrastBolusAgentSequence")
    sex = tags.text("PatientSex")
    # These are the only header values that a reader sees. None of them is a name, an id or a date.
    facts = {
        "age": age_in_years(tags.text("PatientAge")),
        "sex": sex if sex in ("M", "F") else "",
        "kernel": storable(tags.text("ConvolutionKernel", "CTReconstructionSequence").split("\\")[0])[:16],
        "scanner": storable(tags.text("Manufacturer"))[:40],
        "contrast": "Contrast" if contrast and str(contrast).upper() not in ("NONE", "NO") else "",
    }
    return Details(
        rescale=Rescale(*line) if line and line[0] else None,
        hounsfield=tags.text("Modality") == "CT" and kind in _HOUNSFIELD,
        padding=_padding(tags),
        inverted=tags.text("PhotometricInterpretation") == "MONOCHROME1",
        lossy=tags.text("LossyImageCompression") == "01",
        captured=_is_captured(tags.header),
        thickness=tags.length("SliceThickness"),
        spacing_between=tags.length("SpacingBetweenSlices"),
        syntax=syntax,
        frames=frames,
        facts=tuple(facts.items()),
    )


def _padding(tags: _Tags) -> tuple[int, int] | None:
    """The padding range as the pixels will decode. Writers often give it the wrong sign or too many bits."""
    ends = [tags.get(name) for name in ("PixelPaddingValue", "PixelPaddingRangeLimit")]
    bits = tags.get("BitsStored")
    if not (isinstance(ends[0], int) and isinstance(bits, int) and 0 < bits <= 32):
        return None
    lowest = -(1 << bits - 1) if tags.get("PixelRepresentation") else 0
    values = [(end - lowest) % (1 << bits) + lowest for end in ends if isinstance(end, int)]
    return min(values), max(values)
