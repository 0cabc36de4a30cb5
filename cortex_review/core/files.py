"""Opening text as people save it, and writing files that are whole or absent."""

import codecs
import errno
import gzip
import io
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

GZIP_MAGIC = b"\x1f\x8b"


def encoding_of(head: bytes) -> str:
    """The Unicode encoding of a file that starts with these bytes."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) >= 4 and head[0] and head[2] and not head[1] and not head[3]:
        return "utf-16-le"
    if len(head) >= 4 and head[1] and head[3] and not head[0] and not head[2]:
        return "utf-16-be"
    return "utf-8-sig"


def unzipped(file: io.BufferedReader) -> io.BufferedReader:
    """The file's content, inflated if it is gzip, whatever the file is called."""
    if file.peek(2).startswith(GZIP_MAGIC):
        return cast(io.BufferedReader, gzip.GzipFile(fileobj=file))
    return file


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """Writes under a temporary name and renames, so that nobody reads half a file."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def is_out_of_room(fault: BaseException) -> bool:
    return isinstance(fault, OSError) and fault.errno in (errno.ENOSPC, errno.EDQUOT)


def write_promptly(path: Path, data: bytes) -> int:
    """Has the disk start on it at once. Left to pile up, such writes go out together and hold up commits."""
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        if hasattr(os, "posix_fadvise"):
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return len(data)
