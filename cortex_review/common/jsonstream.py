"""Reads records one at a time from a JSON array or JSON Lines, keeping each one's own text.

The text is what lets an accepted record be exported exactly as it came, so this drives the
standard decoder over a sliding window instead of using an event parser, which discards it.
"""

import codecs
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cortex_review.common.decoding import read_bytes, unzipped
from cortex_review.common.errors import UserError
from cortex_review.common.filetypes import EMPTY, HEAD, text_fault

RECORD_LIMIT = 1_000_000
DEPTH_LIMIT = 50
INFLATION_LIMIT = 1_000
AS_JSON = "Write its records as JSON Lines, one object a line, and give that file."
_CHUNK = 1 << 21
_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_BETWEEN = re.compile(r"[ \t\r\n]*,[ \t\r\n]*(?=\{)")
_DECODER = json.JSONDecoder()


@dataclass(slots=True)
class Entry:
    position: int
    line: int
    text: str
    value: Any


def read_entries(file: io.BufferedReader, name: str) -> Iterator[Entry]:
    window = _Window(file, name)
    if not window.peek():
        raise UserError(f"{name} {EMPTY}")
    position = 0
    if window.peek() != "[":
        while window.peek():
            if window.peek() != "{":
                raise window.error("expected a JSON array of records, or one JSON object a line")
            position += 1
            yield window.take_value(position)
        return
    window.in_array = True
    window.step()
    while (between := position and window.skip(_BETWEEN)) or window.peek() != "]":
        if position and not between:
            if window.peek() != ",":
                raise window.error("expected ',' or ']'" if window.peek() else "the file is cut short")
            window.step()
            if window.peek() == "]":
                raise window.error("a comma follows the last record; remove it")
        position += 1
        yield window.take_value(position)
    window.step()
    if window.peek():
        raise window.error("text follows the end of the array")


class _Window:
    """Decoded text that always reaches a whole record ahead, and knows its place in the file."""

    def __init__(self, file: io.BufferedReader, name: str) -> None:
        self.name = name
        self.file = file
        self.content = unzipped(file)
        self.decoder: codecs.IncrementalDecoder | None = None
        self.text = ""
        self.at = 0
        self.line = 1
        self.columns_dropped = 0
        self.bytes_read = 0
        self.ended = False
        self.in_array = False

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        while True:
            while not self.ended and len(self.text) - self.at <= RECORD_LIMIT:
                self._read()
            if self.text.startswith("{", self.at):
                return "{"
            end = _SPACE.match(self.text, self.at).end()  # type: ignore[union-attr]
            if end == self.at:
                return self.text[end : end + 1]
            self._move(end)

    def skip(self, pattern: re.Pattern[str]) -> bool:
        if found := pattern.match(self.text, self.at):
            self._move(found.end())
        return bool(found)

    def step(self) -> None:
        self.at += 1

    def take_value(self, position: int) -> Entry:
        if not self.peek():
            raise self.error("the file is cut short")
        try:
            value, end = _DECODER.raw_decode(self.text, self.at)
        except RecursionError:
            raise self._too_deep(position) from None
        except json.JSONDecodeError as fault:
            ran_out = fault.msg.startswith("Unterminated") or fault.pos >= len(self.text.rstrip())
            if (ran_out and not self.ended) or fault.pos - self.at > RECORD_LIMIT:
                raise self._too_long(position) from None
            self._move(fault.pos)
            cause = "the file is cut short" if ran_out else fault.msg.removesuffix(" at").lower()
            raise self.error(f"{cause} (in record {position})") from None
        except ValueError:
            raise self.error(f"record {position} holds a number with too many digits") from None
        text = self.text[self.at : end]
        if len(text) > RECORD_LIMIT:
            raise self._too_long(position)
        if deeper_than(value, DEPTH_LIMIT):
            raise self._too_deep(position)
        entry = Entry(position, self.line, text, value)
        self._move(end)
        return entry

    def _too_long(self, position: int) -> UserError:
        if position == 1 and not self.in_array:
            return UserError(
                f"{self.name} starts with one object longer than {RECORD_LIMIT:,} characters, and is not a "
                f"list of records. {AS_JSON}"
            )
        return self.error(f"record {position} is longer than {RECORD_LIMIT:,} characters")

    def _too_deep(self, position: int) -> UserError:
        return self.error(f"record {position} is nested more than {DEPTH_LIMIT} deep")

    def error(self, cause: str) -> UserError:
        if self.text.startswith("\0" * 16, self.at):
            cause = "zero bytes follow, as in a download that did not finish"
        return UserError(f"{self.name}, line {self.line}, column {self._column() + 1}: {cause}.")

    def _column(self) -> int:
        newline = self.text.rfind("\n", 0, self.at)
        return self.at - newline - 1 + (self.columns_dropped if newline < 0 else 0)

    def _move(self, to: int) -> None:
        # Finding a line break is far quicker than counting them, and a record on one line has none.
        if self.text.find("\n", self.at, to) >= 0:
            self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _read(self) -> None:
        data = read_bytes(self.content, self.name, _CHUNK)
        if not self.bytes_read and (cause := text_fault(data[:HEAD], self.name, AS_JSON)):
            raise UserError(f"{self.name} {cause}")
        self.bytes_read += len(data)
        if self.bytes_read > 8 * _CHUNK and self.bytes_read > INFLATION_LIMIT * self.file.tell():
            raise UserError(f"{self.name} inflates to more than {INFLATION_LIMIT:,} times its size.")
        self.decoder = self.decoder or codecs.getincrementaldecoder(json.detect_encoding(data))()
        self.ended = not data
        self.columns_dropped = self._column()
        self.text, self.at = self.text[self.at :], 0
        try:
            self.text += self.decoder.decode(data, self.ended)
        except UnicodeDecodeError as fault:
            self.text += fault.object[: fault.start].decode(fault.encoding, "replace")
            self._move(len(self.text))
            raise self.error(f"this is not {fault.encoding.upper()} text; save the file as UTF-8") from None


def deeper_than(value: Any, levels: int) -> bool:
    kind = type(value)
    if kind is not dict and kind is not list:
        return False
    if levels == 0:
        return True
    # A plain loop, since this runs on every record and a generator would treble its cost.
    for child in value.values() if kind is dict else value:
        if type(child) is not str and deeper_than(child, levels - 1):
            return True
    return False
