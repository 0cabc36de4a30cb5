"""Opens a scan's source files, notices when they change, and sets its status from them."""

import hashlib
import os
from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from cortex_review.common.errors import UserError
from cortex_review.common.filetypes import download_fault
from cortex_review.common.text import storable
from cortex_review.scans.geometry import geometry_of
from cortex_review.scans.masks import IsMask, holds_labels, in_mask_folder
from cortex_review.scans.models import Scan
from cortex_review.scans.readers.dicom import open_series
from cortex_review.scans.readers.dicom_files import Contents, files_in, is_zip
from cortex_review.scans.readers.dicom_headers import Folder
from cortex_review.scans.readers.dicom_series import Series, series_of
from cortex_review.scans.readers.nifti import is_nifti, open_nifti
from cortex_review.scans.readers.source import NeedsMetadata, Source

# The fields of a scan that are saved after its source has been checked.
CHECKED = ["status", "cause", "try_again", "content", "findings", "decisions", "fingerprint", "notices"]


def fingerprint_of(scan: Scan) -> str:
    """A digest of the files' names, sizes and times. It is empty when the source cannot be reached."""
    path = Path(scan.path)
    try:
        if not scan.path or not path.is_dir():
            files = [(path.name, path.stat())] if path.is_file() else []
        else:
            files = [
                ("/".join((*folder, file.name)), file.stat())
                for folder in _folders(scan)
                if path.joinpath(*folder).is_dir()
                for file in sorted(os.scandir(path.joinpath(*folder)), key=lambda file: file.name)
                if file.is_file() and not (file.name.startswith(".") or is_nifti(file.name))
            ]
    except OSError:
        return ""
    stamps = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()[:16] if stamps else ""


def set_source(scan: Scan, path: Path, series: Series | None) -> None:
    scan.path, scan.series, scan.variant, scan.folders, scan.doubt = str(path), "", "", [], ""
    if series:
        inside = PurePosixPath(*series.home) if is_zip(path) and path.is_file() else ""
        scan.series, scan.variant, scan.doubt = f"{series.keys[0]}:{inside}", series.variant, series.doubt
        if len(series.folders) > 1:
            scan.folders = ["/".join(folder[len(series.home) :]) for folder in series.folders]


def location_of(scan: Scan) -> Path:
    """Its file or folder, which may be a folder in a ZIP."""
    return Path(scan.path, scan.series.partition(":")[2])


def _folders(scan: Scan) -> list[Folder]:
    """The folders that hold a series, relative to the scan's path, which is a folder or a ZIP."""
    return [PurePosixPath(scan.series.partition(":")[2], folder).parts for folder in scan.folders or [""]]


def open_source(scan: Scan, series: Series | None = None) -> Source:
    """Reads the headers, and enough voxels to rule out a mask. Give `series` if it is already read."""
    path = Path(scan.path)
    if in_mask_folder(path.parts):
        raise IsMask(scan.name)
    if not scan.series and is_nifti(path.name):
        opened = partial(open_nifti, path, scan.metadata)
    else:
        opened = partial(open_series, series or _series(scan), scan.name)
    try:
        source = opened(scan.trust_header)
    except NeedsMetadata:
        # A mask often has no geometry either, and must not be offered to an admin to trust.
        with suppress(NeedsMetadata):
            if holds_labels(opened(True), location_of(scan)):
                raise IsMask(scan.name) from None
        raise
    if holds_labels(source, location_of(scan)):
        raise IsMask(scan.name)
    return source


def _series(scan: Scan) -> Series:
    path, contents = Path(scan.path), Contents()
    if path.is_dir():
        for folder in _folders(scan):
            with suppress(OSError):
                place = path.joinpath(*folder)
                contents.read(files_in(place, (file.name for file in place.iterdir()), folder))
    else:
        contents.read_file(path, set(_folders(scan)))
    every = series_of(contents)
    same_uid = [series for series in every if scan.series.partition(":")[0] in series.keys]
    # A scan that version 0.2.0 added has no variant.
    fitting = [series for series in every if series.variant == scan.variant] if scan.variant else same_uid
    if len(fitting) == 1:
        return fitting[0]
    if fitting or same_uid:
        raise UserError(
            f"The images of {scan.name} are not the one volume that was added. Add {path} again, "
            "which gives each volume a name of its own."
        )
    raise UserError(f"{path} no longer holds this series. Add the folder again.")


def status_for(fault: UserError) -> str:
    return Scan.Status.NEEDS_METADATA if isinstance(fault, NeedsMetadata) else Scan.Status.FAILED


def check_source(scan: Scan, series: Series | None = None, thorough: bool = False) -> UserError | None:
    """Clears what preparation found, and sets the status from the source's headers. The caller saves.

    `thorough` reads every voxel too. Returns what is wrong with the source, if anything is.
    """
    scan.status, scan.cause, scan.content, scan.findings, scan.decisions = Scan.Status.FOUND, "", "", [], []
    scan.fingerprint, scan.try_again = fingerprint_of(scan), False
    if scan.exclusion:
        scan.status, scan.cause = Scan.Status.EXCLUDED, scan.exclusion
    elif not scan.fingerprint:
        scan.status = Scan.Status.MISSING
        if scan.path and (broken := download_fault(Path(scan.path))):
            scan.cause = storable(f"{scan.path} {broken}")
        elif scan.path:
            scan.cause = f"It is no longer at {scan.path}. Put it back and add its folder again."
    else:
        try:
            source = open_source(scan, series)
            scan.findings = source.warnings + geometry_of(source).warnings()
            if thorough:
                deque(source.frames(), maxlen=0)
        except UserError as fault:
            scan.status, scan.cause = status_for(fault), str(fault)
            return fault
    return None
