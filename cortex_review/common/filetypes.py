"""Identifies a file by its bytes, so that an error can say what the file really is.

The functions that end in `_fault` give the rest of a sentence that starts with the file's name, or None.
"""

import json
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import filetype

HEAD = 8192
GZIP_MAGIC = b"\x1f\x8b"
PARTIAL_SUFFIXES = (".part", ".partial", ".crdownload", ".download", ".incomplete", ".aria2")
CUT_SHORT = "is cut short, as an unfinished download or copy is. Download or copy it again."
EMPTY = "is empty. If it was downloaded or copied, that did not finish."
UNFINISHED = "is an unfinished download. Let the download finish, or delete it and start again."
_ZEROS = "holds only zero bytes, as an unfinished download does. Download it again."
_CHUNK = 1 << 20
_SIGN_IN = "Sign in, or ask for access, and download it again."
_DESCRIPTIONS = {
    "dcm": "a DICOM file",
    "nii": "a NIfTI volume",
    "parquet": "a Parquet file",
    "arrow": "an Arrow file",
    "npy": "a NumPy array",
    "xlsx": "an Excel workbook",
    "xls": "an Excel workbook",
    "ods": "an OpenDocument spreadsheet",
    "docx": "a Word document",
    "doc": "a Word document",
    "pdf": "a PDF document",
    "sqlite": "an SQLite database",
    "tar": "a tar archive",
    "zip": "a ZIP archive",
    "7z": "a 7-Zip archive",
    "rar": "a RAR archive",
    "gz": "a file compressed with gzip",
    "bz2": "a file compressed with bzip2",
    "xz": "a file compressed with xz",
    "zst": "a file compressed with Zstandard",
    "png": "a PNG picture",
    "jpg": "a JPEG picture",
    "tif": "a TIFF picture",
    "gif": "a GIF picture",
    "webp": "a WebP picture",
    "bmp": "a BMP picture",
}
_ARCHIVES = ("tar", "zip", "7z", "rar", "gz", "bz2", "xz", "zst")
_TABLES = ("parquet", "arrow", "xlsx", "xls", "ods", "docx", "doc", "sqlite")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head)[\s>]", re.I)
_ANNEX = re.compile(rb"(/|(\.\./)*\.git/)annex/objects/")
# The wording of refusals from Amazon S3, Hugging Face and GitHub.
_REFUSAL = re.compile(
    rb"(<\?xml[^>]*>\s*)?<Error>.*?<Message>(?P<said>[^<]*)|Access to (dataset|model) \S+ is restricted"
    rb"|(Entry|Repository) not found\s*$|Invalid username or password\.\s*$|40[134]:? [A-Z][a-zA-Z ]+\s*$",
    re.S,
)
_ERROR_KEYS = ("error", "errors", "message", "detail")
_STATUS_KEYS = ("code", "status", "statusCode", "status_code", "documentation_url", "error_description")


@dataclass(frozen=True)
class FileType:
    """`gzipped` is for a type found inside gzip, such as that of a .nii.gz or a .tar.gz."""

    extension: str
    description: str
    gzipped: bool = False


class _Signature(filetype.Type):
    """Recognises a format that the library does not know, by the bytes at an offset."""

    def __init__(self, extension: str, *marks: tuple[int, bytes]) -> None:
        super().__init__("application/octet-stream", extension)
        self.marks = marks

    def match(self, buf: bytes) -> bool:
        return any(buf[at : at + len(mark)] == mark for at, mark in self.marks)


_OWN = [
    _Signature("nii", (344, b"n+1\0"), (344, b"ni1\0"), (4, b"n+2\0"), (4, b"ni2\0")),
    _Signature("parquet", (0, b"PAR1")),
    _Signature("arrow", (0, b"ARROW1"), (0, b"\xff\xff\xff\xff")),
    _Signature("npy", (0, b"\x93NUMPY")),
]
# In the order of the descriptions, since a DICOM file may start as a TIFF does, and a workbook is a ZIP.
_MATCHERS = [one for wanted in _DESCRIPTIONS for one in (*_OWN, *filetype.types) if one.extension == wanted]


def head_of(path: Path) -> bytes:
    """The file's first bytes. They are empty if it cannot be read, which its next reader will report."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(HEAD)
    return b""


def type_of(head: bytes) -> FileType | None:
    """The type of a file that starts with these bytes. None for text, gzipped or not, or if unknown."""
    found = _plain_type(head)
    if not found or found.extension != "gz":
        return found
    with suppress(zlib.error):
        if inner := _plain_type(zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, HEAD)):
            return FileType(inner.extension, inner.description, gzipped=True)
    return None


def _plain_type(head: bytes) -> FileType | None:
    # Some signatures are only two or three letters, and a table may well start with "BMI".
    if not head.startswith(b"%PDF-") and not _BINARY.search(head, 0, HEAD):
        return None
    found = filetype.match(head[:HEAD], _MATCHERS)
    return FileType(found.extension, _DESCRIPTIONS[found.extension]) if found else None


def placeholder_fault(head: bytes) -> str | None:
    """Recognises, from its first bytes, what a clone or a failed download leaves in a file's place."""
    if not head:
        return EMPTY
    if head.startswith(b"version https://git-lfs.github.com/spec/"):
        return "is a Git LFS pointer, not the file itself. Run 'git lfs pull' in the clone."
    if _ANNEX.match(head):
        return "is a git-annex pointer, not the file itself. Run 'git annex get' or 'datalad get' on it."
    if _WEB_PAGE.match(head):
        return f"is a web page, such as a sign-in page, that was saved under the file's name. {_SIGN_IN}"
    if said := _server_error(head):
        return f"is a server's error message ({said[:200]!r}), not the file itself. {_SIGN_IN}"
    return None


def _server_error(head: bytes) -> str | None:
    if found := _REFUSAL.match(head):
        return (found["said"] or found[0]).decode(errors="replace").strip()
    try:
        body = json.loads(head) if head.lstrip().startswith(b"{") else {}
    except (ValueError, RecursionError):
        return None
    if body.keys() - {*_ERROR_KEYS, *_STATUS_KEYS}:
        return None
    return next((str(body[key]) for key in _ERROR_KEYS if body.get(key)), None)


def text_fault(head: bytes, name: str, advice: str) -> str | None:
    """Why a file with these first bytes is not text. `advice` is for one that can be converted."""
    if name.lower().endswith(PARTIAL_SUFFIXES):
        return UNFINISHED
    if not any(head):
        return _ZEROS if head else None
    if found := type_of(head):
        remedy = "Unpack it first." if found.extension in _ARCHIVES else "Check that it is the right file."
        return f"is {found.description}, not text. {advice if found.extension in _TABLES else remedy}"
    # Text in UTF-16 is full of such bytes, and other text may have a stray one.
    if json.detect_encoding(head) == "utf-8" and len(_BINARY.findall(head)) > 2 + len(head) // 20:
        return f"is not a text file. {advice}"
    return placeholder_fault(head)


def download_fault(path: Path) -> str | None:
    """Recognises what an unfinished download or clone leaves behind. Only reading it finds a cut gzip."""
    with suppress(OSError):
        if path.is_symlink() and not path.exists():
            if "annex/objects" in path.readlink().as_posix():
                return "is a git-annex link with no content yet. Run 'git annex get' or 'datalad get' on it."
            return f"is a link to {str(path.readlink())!r}, which is not there. Download or copy it again."
        if not path.is_file():
            return None
        if path.name.lower().endswith(PARTIAL_SUFFIXES) or path.with_name(f"{path.name}.aria2").exists():
            return UNFINISHED
        with path.open("rb") as file:
            head = file.read(HEAD)
            if fault := placeholder_fault(head):
                return fault
            if not any(head) and not any(part.strip(b"\0") for part in iter(lambda: file.read(_CHUNK), b"")):
                return _ZEROS
        if head.startswith(b"PK\x03\x04") and not zipfile.is_zipfile(path):
            return f"is a ZIP archive that {CUT_SHORT}"
    return None
