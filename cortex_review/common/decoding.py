"""Reads a file as text, or refuses it with the cause."""

import gzip
import io
import json
import re
import zlib
from pathlib import Path
from typing import cast

from cortex_review.common.errors import UserError
from cortex_review.common.filetypes import CUT_SHORT, EMPTY, GZIP_MAGIC, HEAD, download_fault, text_fault
from cortex_review.common.text import storable

SIZE_LIMIT = 200 << 20
AS_TEXT = "Save it as CSV or plain text."
_WINDOWS = "windows-1252"
# The byte sequences of UTF-8's accented letters, signs, byte-order mark and other scripts. In Windows-1252
# they spell "Ã—" and the like, which nobody writes, so they show that a file mixes the two encodings.
_UTF_8 = re.compile(
    rb"[\xc2-\xc5\xce\xcf][\x80-\xbf]|[\xe2\xef\xf0][\x80-\xbf]{2}"
    rb"|(?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}){2}"
)


def open_file(path: Path, name: str) -> io.BufferedReader:
    """Refuses an unfinished download. An empty file is opened, since a list or a licence may be empty."""
    if (fault := download_fault(path)) and fault != EMPTY:
        raise UserError(f"{name} {fault}")
    try:
        return path.open("rb")
    except OSError as failure:
        raise UserError(f"{name} cannot be read: {failure.strerror}.") from None


def unzipped(file: io.BufferedReader) -> io.BufferedReader:
    """The file's content, inflated if it is gzip, whatever the file is called."""
    if file.peek(2).startswith(GZIP_MAGIC):
        return cast(io.BufferedReader, gzip.GzipFile(fileobj=file))
    return file


def read_bytes(content: io.BufferedReader, name: str, size: int) -> bytes:
    try:
        return content.read(size)
    except EOFError:
        raise UserError(f"{name} {CUT_SHORT}") from None
    except (OSError, zlib.error) as fault:
        raise UserError(f"{name} cannot be read: {getattr(fault, 'strerror', None) or fault}.") from None


def read_text(path: Path, advice: str = AS_TEXT) -> str:
    with open_file(path, str(path)) as file:
        return text_of(file, str(path), SIZE_LIMIT, advice)


def text_of(file: io.BufferedReader, name: str, limit: int, advice: str = AS_TEXT) -> str:
    """`advice` says what to do with a file that holds the right things in another format."""
    data = read_bytes(unzipped(file), name, limit + 1)
    if fault := text_fault(data[:HEAD], name, advice):
        raise UserError(f"{name} {fault}")
    if len(data) > limit:
        raise UserError(f"{name} is larger than {limit >> 20} MiB.")
    return storable(_decoded(data, name)).replace("\r\n", "\n").replace("\r", "\n") if data else ""


def _decoded(data: bytes, name: str) -> str:
    # It is imported here because it is slow to load, and most commands read no table.
    from bs4 import UnicodeDammit

    # It takes the first encoding that fits. Detectors that weigh the text misread tables full of ° and ×.
    read = UnicodeDammit(data, user_encodings=[unicode := json.detect_encoding(data), _WINDOWS])
    _refuse_damaged(data, name, unicode, read.original_encoding or "")
    return read.unicode_markup or ""


def _refuse_damaged(data: bytes, name: str, unicode: str, used: str) -> None:
    """The library returns text for any bytes, so without this check a damaged file would be read garbled."""
    if not unicode.startswith("utf-8") and not used.startswith(unicode[:6]):
        raise UserError(f"{name} starts as {unicode[:6].upper()} text, but is damaged or cut short.")
    if used.startswith("utf") or (used == _WINDOWS and not _UTF_8.search(data)):
        return
    before = re.split("[\udc80-\udcff]", data.decode(errors="surrogateescape"), maxsplit=1)[0]
    lines = re.split("\r\n?|\n", before)
    stray = data[len(before.encode())]
    raise UserError(
        f"{name}, line {len(lines)}, column {len(lines[-1]) + 1}: the byte 0x{stray:02X} "
        "is not UTF-8, and the file is not all Windows-1252 either. Type that character again, or save the "
        "whole file as UTF-8."
    )
