"""Reads a CSV as any spreadsheet saves it: any delimiter or encoding, title rows, blank rows."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cortex_review.common.decoding import read_text
from cortex_review.common.errors import UserError
from cortex_review.common.filetypes import EMPTY
from cortex_review.common.text import count

_HEADER_WITHIN = 20


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, str]

    def get(self, column: str) -> str:
        return self.cells.get(_plain(column), "")


def read_table(path: Path, required: list[str]) -> Iterator[Row]:
    return parse_table(read_text(path), str(path), required)


def parse_table(text: str, name: str, required: list[str]) -> Iterator[Row]:
    """The rows under the first line that names the first required column."""
    if not text:
        raise UserError(f"{name} {EMPTY}")
    lines = io.StringIO(text)
    if not (found := _header(lines, required[0])):
        raise UserError(f"{name}: none of the first {_HEADER_WITHIN} lines names a column {required[0]}.")
    _, header, number = found
    if absent := [column for column in required if _plain(column) not in header]:
        raise UserError(f"{name}, line {number}: there is no column {', '.join(absent)}.")
    return _rows(name, lines, *found)


def has_column(text: str, column: str) -> bool:
    return _header(io.StringIO(text), column) is not None


def _header(lines: io.StringIO, column: str) -> tuple[str, list[str], int] | None:
    """The delimiter, the column names and their line."""
    for number in range(1, _HEADER_WITHIN + 1):
        line = lines.readline()[:65_536]
        for delimiter in sorted(",;\t|", key=line.count, reverse=True):
            header = [_plain(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])]
            if _plain(column) in header:
                return delimiter, header, number
    return None


def _rows(path: str, lines: io.StringIO, delimiter: str, header: list[str], offset: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = offset + 1
    try:
        for cells in reader:
            place, start = f"{path}, line {start}", offset + reader.line_num + 1
            cells = [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                raise UserError(f"{place}: {len(cells)} cells under {count(len(header), 'column name')}.")
            if any(cells) and [_plain(cell) for cell in cells[:2]] != header[:2]:
                yield Row(place, dict(zip(header, cells, strict=False)))
    except csv.Error as fault:
        raise UserError(f"{path}, line {start}: {fault}. Check the quotation marks.") from None


def _plain(column: str) -> str:
    return re.sub(r"[\W_]", "", column).lower()
