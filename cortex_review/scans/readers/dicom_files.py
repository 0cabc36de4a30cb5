"""Reads the headers of the files in folders or in a ZIP, and notes what could not be read."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from cortex_review.common.errors import UserError
from cortex_review.common.filetypes import HEAD, PARTIAL_SUFFIXES, download_fault, placeholder_fault
from cortex_review.scans.masks import in_mask_folder
from cortex_review.scans.readers.dicom_headers import File, Folder, Image, images_of, kind_of, read_header
from cortex_review.scans.readers.unsupported import may_be_a_slice, may_be_a_volume, unsupported_fault

MEMBER_LIMIT = 2 << 30
MEMBER_COUNT_LIMIT = 50_000
INFLATION_LIMIT = 500
DAMAGED = "is damaged. Copy it again."


@dataclass
class Contents:
    """`unread` holds the files that look like scans but could not be read, each with the reason."""

    images: list[Image] = field(default_factory=list)
    unread: dict[Folder, list[tuple[File, str]]] = field(default_factory=lambda: defaultdict(list))
    captures: Counter[Folder] = field(default_factory=Counter)
    masks: int = 0

    def read(self, files: Iterable[File]) -> None:
        for file in files:
            if file.short_name.startswith(".") or "__MACOSX" in file.folder:
                continue
            try:
                fault = self._read(file)
            except OSError as error:
                fault = _unopened(file, error)
            except Exception:
                # pydicom raises almost anything, and quotes the header's values.
                fault = DAMAGED
            if fault:
                self.unread[file.folder].append((file, fault))

    def _read(self, file: File) -> str | None:
        name = file.short_name.lower()
        if name.endswith(PARTIAL_SUFFIXES):
            scan = may_be_a_slice(name) or may_be_a_volume(name) or name.endswith(".crdownload")
            return "is an unfinished download. Let it finish, or start it again." if scan else None
        with file.open() as stream:
            head = stream.read(132)
            # Old archives leave out the preamble, and start with a tag of group 2 or 8.
            if head[128:] != b"DICM" and not re.match(rb"[\x02\x08]\x00[\x00-\x16]\x00", head):
                return _not_dicom(name, head + stream.read(HEAD - len(head)))
            stream.seek(0)
            header = read_header(stream)
            pixel_bytes = file.size() - stream.tell()
        kind = kind_of(header)
        if kind == "slice":
            self.images += list(images_of(file, header, pixel_bytes))
        elif kind == "capture":
            self.captures[file.folder] += 1
        elif kind == "mask":
            self.masks += 1
        return None

    def read_file(self, path: Path, folders: Collection[Folder] | None = None) -> None:
        """Reads one DICOM file, or a ZIP. `folders` limits which of a ZIP's folders are read."""
        if not is_zip(path):
            return self.read(files_in(path.parent, [path.name]))
        files = [file for file in _members(path) if folders is None or file.folder in folders]
        self.masks += sum(in_mask_folder(file.folder) and may_be_a_volume(file.name) for file in files)
        self.read(file for file in files if not in_mask_folder(file.folder))


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def files_in(path: Path, names: Iterable[str], folder: Folder = ()) -> Iterator[File]:
    """Includes broken links, but not a pipe or a device, since reading one might never end."""
    for name in sorted(names):
        if (path / name).is_file() or not (path / name).exists():
            yield File(path, name, folder)


def _not_dicom(name: str, head: bytes) -> str | None:
    if (may_be_a_slice(name) or may_be_a_volume(name)) and (fault := placeholder_fault(head)):
        return fault
    return unsupported_fault(name, head) or (DAMAGED if name.endswith((".dcm", ".dicom", ".ima")) else None)


def _unopened(file: File, error: OSError) -> str | None:
    if not error.strerror:
        return DAMAGED
    if not (may_be_a_slice(file.short_name) or may_be_a_volume(file.short_name)):
        return None
    fault = download_fault(file.holder / file.name) if isinstance(file.holder, Path) else None
    return fault or f"cannot be read: {error.strerror}."


def _members(path: Path) -> Iterator[File]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError, NotImplementedError, ValueError):
        fault = download_fault(path) or "is not a readable ZIP. Copy or download it again."
        raise UserError(f"{path.name} {fault}") from None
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
    for name in sorted(member.filename for member in members):
        yield File(archive, name, PurePosixPath(name).parent.parts)
