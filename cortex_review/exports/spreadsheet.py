"""Rows of CSV, written so that a spreadsheet runs nothing in them."""

import csv
import io
from collections.abc import Iterable
from typing import Any

_CELL_LIMIT = 32_000


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return " ".join(value)
    if hasattr(value, "strftime"):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if not isinstance(value, str):
        return value
    # A spreadsheet would run a cell that starts with one of these as a formula.
    is_formula = value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value[:1] in ("\t", "\r")
    text = f"'{value}" if is_formula else value
    return text if len(text) <= _CELL_LIMIT else f"{text[:_CELL_LIMIT]} [cut short]"


def csv_rows(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()
