"""Rules about text that several apps share."""

import re
import unicodedata
from collections.abc import Sequence

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Control characters but the tab, other line breaks, marks that reverse text, and undecodable bytes.
_STEERING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
NAME_LIMIT = 100


def comparable(text: str) -> str:
    """The text without differences of white space or Unicode form, and nothing looser."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def unstorable(text: str) -> str | None:
    """Names the first character that a database or a UTF-8 file cannot hold."""
    if "\x00" in text:
        return "a NUL character"
    found = None if text.isascii() else _UNSTORABLE.search(text)
    return f"half of a surrogate pair (U+{ord(found[0]):04X})" if found else None


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def printable(text: str) -> str:
    """One safe line. Ids and file names come from outside, and must not control a terminal or add lines."""
    return _STEERING.sub("\ufffd", text).replace("\n", "\\n")


def name_fault(name: str) -> str | None:
    """Why this cannot name a dataset or a batch."""
    if not name.strip():
        return "is empty"
    if len(name) > NAME_LIMIT:
        return f"is longer than {NAME_LIMIT} characters"
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        return "holds a control character"
    return None


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 10) -> str:
    shown = ", ".join(name[:NAME_LIMIT] for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
