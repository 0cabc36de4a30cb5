"""Finds the DICOM series in a folder or a ZIP, from headers alone."""

import hashlib
import io
import logging
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

import pydicom

from cortex_review.core.errors import UserError

MEMBER_LIMIT = 2 << 30
MEMBER_COUNT_LIMIT = 50_000
INFLATION_LIMIT = 500

# pydicom quotes header values when it complains, and those may be a patient's name or dates.
# Merely disabling its logger would be undone whenever Django is set up again, as Celery does.
logging.getLogger("pydicom").propagate = False
logging.getLogger("pydicom").addFilter(lambda record: False)
warnings.filterwarnings("ignore", module=r"pydicom\b")

Place = Path | zipfile.Path


@dataclass
class Series:
    """`key` is a digest of the series' UID, since UIDs can spell out dates."""

    key: str
    folder: str
    files: list[tuple[Place, pydicom.Dataset]] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)

    def text(self, tag: str) -> str:
        """A value from its first image, or nothing if that is absent or damaged."""
        try:
            return str(self.files[0][1].get(tag) or "")
        except Exception:
            return ""

    @property
    def number(self) -> int:
        """It becomes part of a scan's name, so no other text in its place may pass."""
        text = self.text("SeriesNumber")
        return int(text) if re.fullmatch(r"[-+]?[0-9]{1,12}", text) else 0


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def series_in(path: Path) -> list[Series]:
    """The image series directly in a folder, anywhere in a ZIP, or in one file, without localizers."""
    found: dict[tuple[str, str], Series] = {}
    damaged = defaultdict(list)
    for folder, place in _places(path):
        try:
            header = _header(place)
            if header is None or not _is_slice(header):
                continue
            key = hashlib.sha256(str(header.get("SeriesInstanceUID", "")).encode()).hexdigest()[:16]
        except Exception:
            damaged[folder].append(place.name)
            continue
        found.setdefault((folder, key), Series(key, folder, damaged=damaged[folder])).files.append(
            (place, header)
        )
    if not found and damaged:
        raise UserError(
            f"{path.name} holds no readable DICOM image. {next(iter(damaged.values()))[0]} is damaged."
        )
    return list(found.values())


def opened(place: Place) -> IO[bytes]:
    return place.open("rb") if isinstance(place, Path) else io.BufferedReader(place.open("rb"))  # type: ignore[type-var]


def _places(path: Path) -> Iterator[tuple[str, Place]]:
    if path.is_dir():
        yield from (("", file) for file in sorted(path.iterdir()) if file.is_file())
    elif is_zip(path):
        yield from _members(path)
    else:
        yield "", path


def _members(path: Path) -> Iterator[tuple[str, Place]]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError, NotImplementedError, ValueError):
        raise UserError(f"{path.name} is not a readable ZIP. Copy or download it again.") from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    total = sum(member.file_size for member in members)
    if len(members) > MEMBER_COUNT_LIMIT:
        raise UserError(f"{path.name} holds more than {MEMBER_COUNT_LIMIT:,} files.")
    if any(member.file_size > MEMBER_LIMIT for member in members):
        raise UserError(f"{path.name} holds a file of more than {MEMBER_LIMIT >> 30} GiB.")
    if total > max(1 << 26, INFLATION_LIMIT * path.stat().st_size):
        raise UserError(f"{path.name} inflates to more than {INFLATION_LIMIT} times its size.")
    if any(member.flag_bits & 1 for member in members):
        raise UserError(f"{path.name} needs a password. Unpack it and add the folder.")
    for member in sorted(members, key=lambda member: member.filename):
        yield str(PurePosixPath(member.filename).parent), zipfile.Path(archive, member.filename)


def _header(place: Place) -> pydicom.Dataset | None:
    """None for a file that is not DICOM and does not claim to be."""
    with opened(place) as file:
        head = file.read(132)
        # Old archives leave out the preamble, and start with a tag of group 2 or 8.
        if head[128:] != b"DICM" and not re.match(rb"[\x02\x08]\x00[\x00-\x16]\x00", head):
            if place.name.lower().endswith(".dcm") and not place.name.startswith("._"):
                raise ValueError("not DICOM")
            return None
        file.seek(0)
        header = pydicom.dcmread(file, stop_before_pixels=True, force=True, defer_size="1 MB")
    kind = header.get("SOPClassUID") or header.file_meta.get("MediaStorageSOPClassUID")
    if "Rows" not in header and (kind is None or "CT Image" in kind.name):
        raise ValueError("cut short")
    return header


def _is_slice(header: pydicom.Dataset) -> bool:
    kinds = str(header.get("ImageType", "")).upper()
    return (
        "Rows" in header
        and header.get("SamplesPerPixel", 1) == 1
        and not re.search("LOCALIZER|SCOUT|TOPOGRAM|SCREEN SAVE", kinds)
        and header.get("Modality") not in ("SEG", "RTDOSE")
        and not (
            "Secondary Capture" in getattr(header.get("SOPClassUID"), "name", "")
            and "ImagePositionPatient" not in header
        )
    )
