"""Reads ZIP and tar archives, refusing paths that lead outside them and archives that inflate too far."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

import zstandard

from cortex_review.common.errors import UserError
from cortex_review.common.filetypes import CUT_SHORT, download_fault, head_of, type_of

MEMBER_LIMIT, INFLATION_LIMIT = 200_000, 100
_ALWAYS_ALLOWED = 64 << 20
_ENCRYPTED = 0x1


def inside(name: str) -> PurePosixPath | None:
    """The name as a relative path, with either kind of slash. None if it leads outside its folder."""
    path = PurePosixPath(name.replace("\\", "/"))
    escapes = path.is_absolute() or ".." in path.parts or not path.parts or path.parts[0].endswith(":")
    return None if escapes or "\0" in name else path


def _check(archive: Path, members: int, size: int) -> None:
    if members > MEMBER_LIMIT:
        raise UserError(f"{archive.name} holds more than {MEMBER_LIMIT:,} files.")
    if size > _ALWAYS_ALLOWED + INFLATION_LIMIT * archive.stat().st_size:
        raise UserError(f"{archive.name} inflates to more than {INFLATION_LIMIT} times its size.")


def archive_fault(archive: Path, extension: str, wanted: str) -> str | None:
    """Why the file is not the wanted kind, as the rest of a sentence that starts with its name."""
    if fault := download_fault(archive):
        return fault
    found = type_of(head_of(archive))
    if found and (found.extension, found.gzipped) != (extension, False):
        return f"is {found.description}{' inside gzip' if found.gzipped else ''}, not {wanted}."
    return None


class _Metered:
    """Counts what is inflated, since tarfile reads into memory whatever size a header claims."""

    def __init__(self, archive: Path, stream: IO[bytes]) -> None:
        self.archive, self.stream, self.size = archive, stream, 0

    def read(self, size: int) -> bytes:
        try:
            data = self.stream.read(size)
        except zstandard.ZstdError as fault:
            raise UserError(f"{self.archive.name} cannot be read as a .tar.zst: {fault}.") from None
        # A complete tar has an end marker. One that is cut between two files would otherwise look complete.
        if not data:
            raise UserError(f"{self.archive.name} {CUT_SHORT}")
        self.size += len(data)
        _check(self.archive, 0, self.size)
        return data


def tar_members(archive: Path) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """The plain files of a .tar.zst, as a stream. Nothing is written under their names."""
    if cause := archive_fault(archive, "zst", "a .tar.zst"):
        raise UserError(f"{archive.name} {cause}")
    try:
        with archive.open("rb") as file:
            inflated = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            stream = _Metered(archive, inflated)
            with tarfile.open(fileobj=stream, mode="r|") as tar:  # type: ignore[call-overload]
                for count, member in enumerate(tar, 1):
                    _check(archive, count, member.size)
                    if member.isreg() and (path := inside(member.name)):
                        yield path, tar.extractfile(member)
    except (OSError, tarfile.TarError) as fault:
        raise UserError(f"{archive.name} cannot be read as a .tar.zst: {fault}.") from None


def unzip(archive: Path, folder: Path) -> Path:
    """Unpacks it into `folder`. Returns that, or the single folder that the ZIP wraps its files in."""
    try:
        with zipfile.ZipFile(archive) as packed:
            members = packed.infolist()
            _check(archive, len(members), sum(member.file_size for member in members))
            if any(member.flag_bits & _ENCRYPTED for member in members):
                raise UserError(f"{archive.name} is protected by a password. Unpack it first.")
            for member in members:
                if not (path := inside(member.filename)):
                    name = member.filename
                    raise UserError(f"{archive.name} holds a path that leads outside it: {name!r}.")
                if not member.is_dir() and path.parts[0] != "__MACOSX":
                    member.filename = str(path)
                    packed.extract(member, folder)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as fault:
        cause = getattr(fault, "strerror", None) or fault
        raise UserError(f"{archive.name} cannot be read as a ZIP: {cause}.") from None
    top = [one for one in folder.iterdir() if not one.name.startswith(".")]
    return top[0] if len(top) == 1 and top[0].is_dir() else folder
