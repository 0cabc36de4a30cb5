"""Reads a list of ids as people keep one: typed, pasted, in a spreadsheet's column or as JSON."""

import csv
import json
import re
from collections.abc import Collection

from cortex_review.common.errors import UserError
from cortex_review.common.tables import has_column, parse_table

ID_LIMIT = 100_000
FILE_LIMIT = 20 << 20
_WORDS = re.compile(r"[^\W\d_]{2} [^\W\d_]{2}")


_NUMBERED = re.compile(r"\s*#[^\s#]*\d")
_DECIMAL = re.compile(r"\s*\d+,\d+\s*")
_PADDING = ",;\t "


def parse_ids(text: str, name: str, known: Collection[str] = ()) -> list[str]:
    """`known` are the dataset's ids, which tell an id from a comment, a title or a row of several."""
    text = re.sub(r"(?m)^(```|//).*", lambda line: line[0] if line[0].strip() in known else "", text)
    if text.lstrip().startswith("["):
        ids = _from_json(text, name)
    elif has_column(text, "id"):
        ids = [row.get("id") for row in parse_table(text, name, ["id"])]
    else:
        ids = _from_lines(text, name, known)
    # Our own CSV export puts an apostrophe before an id that could run as a formula.
    ids = [one if one in known else re.sub(r"^'(?=[=+\-@])", "", one) for one in map(str.strip, ids)]
    ids = list(dict.fromkeys(filter(None, ids)))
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


def _from_lines(text: str, name: str, known: Collection[str]) -> list[str]:
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if _may_hold_ids(line, known)}
    whole = {number: line.strip(_PADDING) for number, line in lines.items() if line.strip(_PADDING) in known}
    # With no column name to go by, a title is a first line of words, set apart from ids that are not.
    title, gap, rest = [*text.lstrip().split("\n", 2), "", ""][:3]
    titled = _WORDS.search(title) and not gap.strip(_PADDING) and rest.strip(f"{_PADDING}\n")
    if titled and not _WORDS.search(rest) and title.strip(_PADDING) not in known:
        lines = {number: line for number, line in lines.items() if line.lstrip() != title}
    rows = "".join(line for number, line in lines.items() if number not in whole)
    # Spaces part the ids of a single line only, since an id may hold one.
    delimiter = max(_PADDING if len(lines) == 1 else ",;\t", key=lambda mark: (mark in rows, mark != " "))
    ids = []
    for number, line in lines.items():
        if number in whole:
            pieces = re.split(r"\s*[,;\t]\s*", whole[number])
            ambiguous = len(pieces) > 1 and all(one in known for one in pieces)
        else:
            ambiguous = not known and len(lines) > 1 and bool(_DECIMAL.fullmatch(line))
        if ambiguous:
            raise UserError(
                f"{name}, line {number}: {line.strip()[:100]} could be one id or several. "
                "Put each id in quotation marks, or give them as a JSON array."
            )
        try:
            cells = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
            ids += [whole[number]] if number in whole else next(cells)
        except csv.Error as fault:
            raise UserError(f"{name}, line {number}: {fault}.") from None
    return ids


def _may_hold_ids(line: str, known: Collection[str]) -> bool:
    """A line such as #12 is an id, unless it is a known id that was commented out."""
    if (bare := line.strip(_PADDING)).startswith("#"):
        first = re.split(r"[,;\t]", bare)[0].strip()
        return bare in known or first in known or (bool(_NUMBERED.match(bare)) and bare[1:] not in known)
    return not re.match(r"\s*(sep=.$|$)", line)
