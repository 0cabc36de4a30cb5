"""Reads a list of ids as people keep one: typed, pasted, in a spreadsheet's column or as JSON."""

import csv
import json
import re

from cortex_review.core.errors import UserError
from cortex_review.core.tables import has_column, parse_table

ID_LIMIT = 100_000
FILE_LIMIT = 20 << 20
_WORDS = re.compile(r"[^\W\d_]{2} [^\W\d_]{2}")


def parse_ids(text: str, name: str) -> list[str]:
    text = re.sub(r"(?m)^(```|//).*", "", text)
    if text.lstrip().startswith("["):
        ids = _from_json(text, name)
    elif has_column(text, "id"):
        ids = [row.get("id") for row in parse_table(text, name, ["id"])]
    else:
        ids = _from_lines(text, name)
    # Our own CSV export puts an apostrophe before an id that could run as a formula.
    ids = list(dict.fromkeys(re.sub(r"^'(?=[=+\-@])", "", one.strip()) for one in ids if one.strip()))
    if not ids:
        raise UserError(f"{name} holds no id.")
    if len(ids) > ID_LIMIT:
        raise UserError(f"{name} holds more than {ID_LIMIT:,} ids.")
    return ids


def _from_json(text: str, name: str) -> list[str]:
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as fault:
        raise UserError(f"{name} starts like a JSON array, but is not one: {fault}.") from None
    ids = [value.get("id") if isinstance(value, dict) else value for value in values]
    for position, one in enumerate(ids, 1):
        if isinstance(one, bool) or not isinstance(one, str | int):
            raise UserError(f"{name}, entry {position}: this is neither an id nor a record that has one.")
    return [str(one) for one in ids]


def _from_lines(text: str, name: str) -> list[str]:
    # With no column name to go by, a title is a first line of words, set apart from ids that are not.
    title, gap, rest = [*text.lstrip().split("\n", 2), "", ""][:3]
    if _WORDS.search(title) and not gap.strip(",;\t ") and rest.strip(",;\t\n ") and not _WORDS.search(rest):
        text = rest
    lines = [line for line in text.split("\n") if not re.match(r"\s*(#|sep=.$|$)", line)]
    # Spaces part the ids of a single line only, since an id may hold one.
    delimiter = max(",;\t " if len(lines) == 1 else ",;\t", key=lambda mark: (mark in text, mark != " "))
    try:
        return [cell for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) for cell in row]
    except csv.Error as fault:
        raise UserError(f"{name}: {fault}.") from None
