"""Walks a folder for NIfTI files and DICOM series, and names them."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from cortex_review.common.errors import UserError
from cortex_review.common.text import count, listed, storable, unstorable
from cortex_review.scans.masks import in_mask_folder
from cortex_review.scans.models import NAME_LENGTH
from cortex_review.scans.readers.dicom_files import Contents, files_in, is_zip
from cortex_review.scans.readers.dicom_series import Series, grouped, series_of
from cortex_review.scans.readers.nifti import is_nifti
from cortex_review.scans.readers.unsupported import may_be_a_volume, other_half

_LISTED = 5


@dataclass(frozen=True)
class Found:
    """A scan, or else a `fault` to report or a number of `masks`. One of CT-RATE's has its path."""

    name: str
    path: Path = Path()
    series: Series | None = None
    fault: str = ""
    masks: int = 0


def is_allowed(path: Path) -> bool:
    """Whether the operator lets the web UI read this path."""
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(Path(root).resolve()) for root in settings.SCAN_ROOTS)


def require_allowed(path: str, command: str) -> None:
    if not Path(path).is_absolute():
        raise UserError(f"{path} is not a full path. Give one that starts with /.")
    if not is_allowed(Path(path)):
        raise UserError(
            f"{path} is outside the folders that the web UI may read. Add it to "
            f"CORTEX_REVIEW_SCAN_ROOTS, or run {command} on the server."
        )


def find_scans(root: Path, confined: bool = False) -> Iterator[Found]:
    """With `confined`, a link that leads outside the allowed folders is reported and not followed."""
    if not root.is_dir():
        yield from _in_file(root, confined)
        return
    visited = set()
    unreadable: list[OSError] = []
    contents = Contents()
    for name, folders, files in os.walk(root, followlinks=True, onerror=unreadable.append):
        folder = Path(name)
        # Links are followed, since download caches are made of them, but a loop is not.
        real = os.path.realpath(name)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        if confined and not is_allowed(folder):
            folders.clear()
            yield _outside(folder)
            continue
        if ".cache" in folders:
            yield from _unfinished(folder, confined)
        folders[:] = sorted(child for child in folders if not child.startswith((".", "__MACOSX")))
        if in_mask_folder(folder.parts):
            for file in sorted(files):
                if may_be_a_volume(file) and not file.startswith("."):
                    yield from _in_file(folder / file, confined)
            continue
        whole = [file for file in sorted(files) if is_nifti(file) or is_zip(Path(file))]
        for file in whole:
            if not file.startswith("._"):
                yield from _in_file(folder / file, confined)
        loose = set(files).difference(whole)
        if confined and not all(is_allowed(folder / file) for file in loose if (folder / file).is_symlink()):
            yield _outside(folder)
        elif loose:
            contents.read(files_in(folder, loose, folder.relative_to(root).parts))
    yield from _dicom(contents, root, root.name)
    for fault in unreadable:
        yield _problem(Path(fault.filename).name, f"{fault.filename} cannot be read: {fault.strerror}.")


def _problem(name: str, fault: str) -> Found:
    return Found(storable(name), fault=storable(fault))


def _outside(path: Path) -> Found:
    return _problem(path.name, f"{path} links to somewhere outside the allowed folders.")


def _unfinished(folder: Path, confined: bool) -> Iterator[Found]:
    """Hugging Face's client keeps the files that it is still fetching in a hidden folder."""
    cache = folder / ".cache" / "huggingface" / "download"
    if (not confined or is_allowed(cache)) and (files := sum(1 for _ in cache.rglob("*.incomplete"))):
        fault = f"The download into {folder} has {count(files, 'unfinished file')} (.incomplete)."
        yield _problem(folder.name, f"{fault} Let it finish, or start it again.")


def _in_file(path: Path, confined: bool) -> Iterator[Found]:
    contents = Contents()
    if confined and not is_allowed(path):
        yield _outside(path)
    elif in_mask_folder(path.parts):
        yield Found(path.name, path, masks=1)
    elif is_nifti(path.name):
        yield _checked(Found(path.name, path))
    else:
        name = path.stem if is_zip(path) else path.name
        try:
            contents.read_file(path)
        except UserError as fault:
            yield _problem(name, str(fault))
        yield from _dicom(contents, path, name)


def _checked(found: Found) -> Found:
    inner = "".join(part for folder in found.series.folders for part in folder) if found.series else ""
    if unstorable(f"{found.path}{found.name}{inner}"):
        return _problem(found.name, f"A name in {found.path} is not UTF-8. Rename it.")
    if len(found.name) > NAME_LENGTH:
        fault = f"A folder's name in {found.path} is longer than {NAME_LENGTH} characters. Rename it."
        return _problem(found.name[:NAME_LENGTH], fault)
    return found


def _dicom(contents: Contents, top: Path, name: str) -> Iterator[Found]:
    """`top` is the folder, ZIP or file that was read, and `name` is for what lies directly in it."""
    every = series_of(contents)
    folders = {folder for series in every for folder in series.folders}
    loose = top.is_dir()
    for home, together in grouped(every, lambda series: series.home).items():
        own = home[-1] if home and (loose or len(folders) > 1) else name
        yield from _named(together, top.joinpath(*home) if loose else top, own)
    yield from _unread(contents, top)
    for folder, pictures in contents.captures.items():
        if pictures > _LISTED or not every:
            place = top.joinpath(*folder)
            fault = f"{place} holds {count(pictures, 'secondary capture')} with no position in the patient."
            yield _problem(place.name, f"{fault} Export the original series.")
    if contents.masks:
        yield Found(name, top, masks=contents.masks)


def _named(together: list[Series], path: Path, name: str) -> Iterator[Found]:
    """Names the series of one folder, and reports any names that a trace could not have predicted."""
    numbered = len({series.identity for series in together}) > 1
    taken: Counter[str] = Counter()
    divided = []
    for series in together:
        own = "_".join(filter(None, (name, str(series.number) if numbered else "", series.label)))
        taken[own] += 1
        divided += [own] if series.label else []
        yield _checked(Found(own if taken[own] == 1 else f"{own}_{taken[own]}", path, series))
    if divided:
        fault = f"One series holds several volumes, which were added separately as {listed(divided)}."
        yield _problem(name, f"{fault} A trace must name one of them.")
    for own, times in taken.items():
        if times > 1:
            fault = f"{times:,} series in {path} have one series number, so {own}, {own}_2 and so on were"
            yield _problem(own, f"{fault} given out in no useful order. Put each in its own folder.")


def _unread(contents: Contents, top: Path) -> Iterator[Found]:
    """When many files in a folder have the same fault, they are reported as one problem."""
    for folder, files in contents.unread.items():
        names = {file.short_name for file, _ in files}
        place = top.joinpath(*folder) if top.is_dir() or is_zip(top) else top.parent
        for fault, alike in grouped(files, lambda pair: pair[1]).items():
            own = [file.short_name for file, _ in alike if other_half(file.short_name) not in names]
            for name in own if len(own) <= _LISTED else own[:1]:
                more = f" The same goes for {len(own) - 1:,} more files there." if len(own) > _LISTED else ""
                yield _problem(name, f"{place / name} {fault}{more}")
