"""NIfTI-1 and NIfTI-2, read one frame at a time."""

import os
import zlib
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

import nibabel
import numpy as np
from isal import igzip
from isal.igzip_lib import IsalError
from nibabel.nifti1 import Nifti1Extensions
from nibabel.spatialimages import HeaderDataError
from nibabel.volumeutils import native_code

from cortex_review.common.errors import UserError
from cortex_review.common.filetypes import GZIP_MAGIC, download_fault, head_of, type_of
from cortex_review.scans.readers import unit_spacing
from cortex_review.scans.readers.source import Frame, NeedsMetadata, Rescale, Source, check_size

_RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
_MILLIMETRES = {1: 1000.0, 3: 0.001}
_DEFLATE_BEST_RATIO = 1032
_SAME_WAY_COSINE = 0.7
_EXTENSIONS_LIMIT = 1 << 20


def is_nifti(name: str) -> bool:
    return name.lower().endswith((".nii", ".nii.gz")) and not name.startswith("._")


def has_geometry(path: Path) -> bool:
    """CT-RATE's corrected release has geometry in its headers, and its first release does not."""
    return not _is_placeholder(_header(path))


def extensions_of(path: Path) -> list[bytes]:
    """The contents of the header's extensions, where a mask may keep the names of its labels."""
    header = _header(path)
    size = _data_offset(header) - header.single_vox_offset
    if size > _EXTENSIONS_LIMIT:
        raise UserError(f"{path.name} has a header of more than {_EXTENSIONS_LIMIT >> 20} MiB.")
    with _opened(path) as file:
        file.seek(header.sizeof_hdr)
        if file.read(4)[:1] in (b"", b"\0"):
            return []
        try:
            found = Nifti1Extensions.from_fileobj(file, size, header.endianness != native_code)
        except (HeaderDataError, ValueError, OverflowError, MemoryError) as fault:
            raise UserError(f"{path.name} has a damaged header: {fault}.") from None
    return [one.content for one in found]


def open_nifti(path: Path, metadata: Mapping[str, Any], trust_header: bool) -> Source:
    header = _header(path)
    _check_length(path, header)
    columns, rows, count = _shape(header)
    decisions, warnings, assumed = [], [], True
    described = "spacing" in metadata and not _is_resampled(header, metadata)
    resampled = not described and _has_origin(header) and unit_spacing.looks_resampled((columns, rows, count))
    if resampled or not _is_placeholder(header):
        affine, assumed = _header_affine(header), _forms_disagree(header)
        decisions.append(f"Geometry from the header's {'sform' if header['sform_code'] else 'qform'}.")
        if assumed:
            warnings.append("The header's sform and qform disagree on orientation. The sform is used.")
        if _is_placeholder(header):
            warnings.append(unit_spacing.INFERRED)
        warnings += _spacing_warnings(header)
    elif described:
        affine = _metadata_affine(metadata)
        decisions.append("Geometry from the metadata, since the header has none.")
        warnings.append("Orientation is assumed, as in CT-RATE's first release. Check the side of the heart.")
        listed = metadata.get("shape")
        if listed and sorted(listed) != sorted((rows, columns, count)):
            size = "×".join(map(str, listed))
            warnings.append(f"The metadata lists {size} voxels, but the file has {rows}×{columns}×{count}.")
    elif trust_header:
        affine = _header_affine(header)
        decisions.append("Geometry from a header that looks unset, trusted by an admin.")
        unset = "Orientation and spacing are assumed from a header that looks unset."
        turned = not np.allclose(header.get_best_affine()[:3, :3], np.eye(3))
        assumed = not (turned and _has_origin(header)) or _forms_disagree(header)
        warnings += [unset if assumed else unit_spacing.TRUSTED, *_spacing_warnings(header)]
    else:
        raise NeedsMetadata(f"{path.name} {_why_unplaced(header, metadata)}")
    steps = affine[:3, :3]
    box = np.linalg.norm(steps, axis=0).prod()
    if not np.isfinite(affine).all() or abs(np.linalg.det(steps)) <= 0.1 * box:
        raise UserError(f"{path.name} has axes that do not span a volume, so its header is damaged.")
    return Source(
        rows=rows,
        columns=columns,
        column_step=steps[:, 0],
        row_step=steps[:, 1],
        positions=affine[:3, 3] + np.arange(count)[:, None] * steps[:, 2],
        thickness=float(np.linalg.norm(steps[:, 2])),
        frames=lambda: _frames(path, header),
        hounsfield_basis="voxels",
        orientation_assumed=assumed,
        decisions=decisions,
        warnings=warnings,
    )


def _why_unplaced(header: Any, metadata: Mapping[str, Any]) -> str:
    lack = "has no orientation or spacing in its header"
    if "spacing" in metadata:
        return (
            f"{unit_spacing.DOUBTED} Its metadata was not used, since that is for a volume of another size."
        )
    if metadata:
        cells = " and ".join(metadata.get("blank", ["XYSpacing or ZSpacing"]))
        return f"{lack}, and its row in the metadata gives no {cells}. Fill that in, and add it again."
    if _has_origin(header):
        return f"{unit_spacing.DOUBTED} If not, add it again with its metadata (--metadata)."
    return f"{lack}. Add it again with its metadata (--metadata), or trust the header (--trust-header)."


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(GZIP_MAGIC)
            yield cast(BinaryIO, igzip.GzipFile(fileobj=file)) if zipped else file
    except EOFError:
        raise UserError(f"{path.name} is cut short. Copy or download it again.") from None
    except (OSError, zlib.error, IsalError) as fault:  # type: ignore[misc]
        raise UserError(f"{path.name} cannot be read: {getattr(fault, 'strerror', None) or fault}.") from None


def _header(path: Path) -> Any:
    with _opened(path) as file:
        block, size = file.read(540), path.stat().st_size
    header: Any
    if block[344:347] == b"n+1":
        header = nibabel.Nifti1Header(block[:348].ljust(348, b"\0"), check=False)
    elif block[4:7] == b"n+2" and len(block) == 540:
        header = nibabel.Nifti2Header(block, check=False)
    else:
        found = type_of(head_of(path))
        other = f"is {found.description}." if found and found.extension != "nii" else None
        fault = download_fault(path) or other
        raise UserError(f"{path.name} is not a NIfTI file.{f' It {fault}' if fault else ''}")
    try:
        dtype, shape = header.get_data_dtype(), header.get_data_shape()
        header.get_slope_inter()
        offset = _data_offset(header)
        if header["pixdim"][0] not in (-1, 1):
            header["pixdim"][0] = 1
        header["pixdim"][1:4] = np.abs(header["pixdim"][1:4])
        header.get_best_affine()
    except (HeaderDataError, KeyError, ValueError, OverflowError) as error:
        raise UserError(f"{path.name} has a damaged header: {error}.") from None
    if dtype.kind not in "iuf":
        raise UserError(f"{path.name} holds colour or complex values, not CT numbers.")
    if len(shape) < 2 or any(side != 1 for side in shape[3:]):
        raise UserError(f"{path.name} is {'×'.join(map(str, shape))}, not one three-dimensional volume.")
    check_size(path.name, _shape(header))
    if offset + int(np.prod(shape, dtype=np.int64)) * dtype.itemsize > size * _DEFLATE_BEST_RATIO:
        raise UserError(f"{path.name} is cut short. Copy or download it again.")
    return header


def _check_length(path: Path, header: Any) -> None:
    """Finds most unfinished downloads from their last bytes. Preparing the scan finds the rest."""
    if path.with_name(f"{path.name}.aria2").exists():
        raise UserError(f"{path.name} {download_fault(path)}")
    needed = _data_offset(header) + int(np.prod(_shape(header))) * header.get_data_dtype().itemsize
    with path.open("rb") as file:
        zipped = file.read(2) == GZIP_MAGIC
        size = file.seek(-4, os.SEEK_END) + 4
        # A gzip ends with the length of its last member, and a cut one with whatever was there.
        doubtful = int.from_bytes(file.read(), "little") > needed if zipped else size < needed
    if doubtful:
        deque(_frames(path, header), maxlen=0)


def _shape(header: Any) -> tuple[int, int, int]:
    columns, rows, count = [*header.get_data_shape(), 1][:3]
    return int(columns), int(rows), int(count)


def _data_offset(header: Any) -> int:
    return max(int(header["vox_offset"]), int(header.single_vox_offset))


def _is_placeholder(header: Any) -> bool:
    if not header["sform_code"] and not header["qform_code"]:
        return True
    return unit_spacing.matches(np.linalg.norm(header.get_best_affine()[:3, :3], axis=0))


def _has_origin(header: Any) -> bool:
    """Whether the header says more than a converter's default does."""
    coded = header["sform_code"] or header["qform_code"]
    return bool(coded and np.abs(header.get_best_affine()[:3, 3]).max() > 1)


def _is_resampled(header: Any, metadata: Mapping[str, Any]) -> bool:
    """Whether the metadata describes the volume that this one was made from."""
    return _has_origin(header) and sorted(metadata.get("shape", _shape(header))) != sorted(_shape(header))


def _spacing_warnings(header: Any) -> list[str]:
    """The qform's spacing is pixdim. Without a qform, writers often leave pixdim at 1 or 0."""
    listed, steps = header["pixdim"][1:4].astype(float), header.get_sform()[:3, :3]
    if not header["sform_code"] or not (header["qform_code"] or set(listed) - {0, 1}):
        return []
    lengths = np.linalg.norm(steps, axis=0)
    spans_a_volume = np.isfinite(steps).all() and np.linalg.det(steps)
    if (abs(listed - lengths) < lengths / 100).all() or not spans_a_volume:
        return []
    # With a tilted gantry, pixdim may be the distance at right angles to the slices.
    across = 1 / np.linalg.norm(np.linalg.inv(steps), axis=1)
    agree = np.isclose(listed, lengths, rtol=0.01) | np.isclose(listed, across, rtol=0.01)
    if agree[np.array(_shape(header)) > 1].all():
        return []
    unit = _MILLIMETRES.get(int(header["xyzt_units"]) & 7, 1.0)
    used, other = (" × ".join(f"{side * unit:.4g}" for side in sides) for sides in (lengths, listed))
    return [
        f"The header's sform gives a spacing of {used} mm, but its "
        f"{'qform' if header['qform_code'] else 'pixdim'} gives {other} mm. "
        "The sform is used, so lengths may be wrong."
    ]


def _header_affine(header: Any) -> np.ndarray:
    affine: np.ndarray = _RAS_TO_LPS @ header.get_best_affine()
    affine[:3] *= _MILLIMETRES.get(int(header["xyzt_units"]) & 7, 1.0)
    return affine


def _forms_disagree(header: Any) -> bool:
    if not (header["sform_code"] and header["qform_code"]):
        return False
    try:
        one, other = header.get_sform()[:3, :3], header.get_qform()[:3, :3]
    except (HeaderDataError, ValueError):
        return False
    lengths = np.linalg.norm(one, axis=0) * np.linalg.norm(other, axis=0)
    return bool(((one * other).sum(axis=0) < _SAME_WAY_COSINE * lengths).any())


def _metadata_affine(metadata: Mapping[str, Any]) -> np.ndarray:
    """The array runs along the DICOM rows, down the columns, then toward the head."""
    row_spacing, column_spacing, slice_spacing = metadata["spacing"]
    across, down = np.reshape(metadata.get("orientation", (1, 0, 0, 0, 1, 0)), (2, 3))
    normal = np.cross(across, down)
    affine = np.eye(4)
    affine[:3, 0], affine[:3, 1] = across * column_spacing, down * row_spacing
    affine[:3, 2] = normal * slice_spacing * (-1 if normal[2] < 0 else 1)
    affine[:3, 3] = metadata.get("position", (0, 0, 0))
    return affine


def _frames(path: Path, header: Any) -> Iterator[Frame]:
    columns, rows, count = _shape(header)
    dtype = header.get_data_dtype()
    slope, intercept = header.get_slope_inter()
    rescale = Rescale(1.0 if slope is None else slope, intercept or 0.0)
    size = rows * columns * dtype.itemsize
    with _opened(path) as file:
        file.seek(_data_offset(header))
        for index in range(count):
            data = file.read(size)
            if len(data) < size:
                raise UserError(f"{path.name} is cut short in slice {index + 1} of {count}. Copy it again.")
            yield Frame(np.frombuffer(data, dtype).reshape(rows, columns), rescale)
        # Only reaching the end makes gzip compare its checksum.
        while file.read(1 << 20):
            pass
