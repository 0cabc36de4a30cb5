"""Loads the vocabulary's data files, with the operator's own file laid over them."""

import difflib
import math
import os
import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

from cortex_review.common.decoding import read_text
from cortex_review.common.errors import UserError

SETTING = "CORTEX_REVIEW_VOCABULARY"
Tables = dict[str, dict[str, Any]]

# For each table whose entries are tables: their keys, with the type of each and the table that it refers to.
_KEYS: dict[str, dict[str, tuple[type, str | None]]] = {
    "structures": {
        "terms": (list, None),
        "part_of": (str, "structures"),
        "normal": (str, "findings"),
        "region": (str, None),
    },
    "appearances": {
        "terms": (list, None),
        "usually_in": (str, "structures"),
        "if_unplaced": (str, "findings"),
    },
    "segments": {"terms": (list, None), "place": (str, None)},
    "findings": {
        "organ": (str, "structures"),
        "extent": (str, None),
        "diagnosis": (bool, None),
        "if_denied": (str, "findings"),
        "also": (dict, "structures"),
        **dict.fromkeys(("terms", "signs", "labels"), (list, None)),
        **dict.fromkeys(("appears_as", "hinted_by", "denied_by"), (list, "appearances")),
        **dict.fromkeys(("in", "except_in", "sites"), (list, "structures")),
        **dict.fromkeys(("like", "covers"), (list, "findings")),
    },
}
_KINDS = {str: "text in quotation marks", bool: "true or false", dict: "a table"}
_WORDING_LIMIT = 10_000
EXTENTS = ("focal", "regional", "diffuse", "single")
_SEGMENT_PLACE = re.compile(r"(right|left)|((right|left) )?(upper|middle|lower)")


def read_tables() -> Tables:
    tables: Tables = {}
    for file in sorted((files(__package__) / "data").iterdir(), key=lambda file: file.name):
        tables |= tomllib.loads(file.read_text(encoding="utf-8"))
    if path := os.environ.get(SETTING):
        try:
            _lay_over(tables, tomllib.loads(read_text(Path(path).expanduser())))
        except ValueError as fault:
            raise UserError(f"{path}, which {SETTING} names: {fault}.") from None
    return tables


def _lay_over(tables: Tables, own: dict[str, Any]) -> None:
    """A list is added to, and any other value is replaced."""
    labels = sorted({label for one in tables["findings"].values() for label in one.get("labels", ())})
    for table, entries in own.items():
        if table not in tables or not isinstance(entries, dict):
            raise ValueError(f"there is no table [{table}]. The tables are {', '.join(sorted(tables))}")
        for name, entry in entries.items():
            if table in _KEYS:
                _check_name(name, tables[table], table)
                _add_entry(tables[table].setdefault(name, {}), entry, table, f"[{table}.{name}]")
            elif name not in tables[table] and table != "degrees":
                raise ValueError(f"[{table}] has no key {name}. Its keys are {', '.join(tables[table])}")
            else:
                tables[table][name] = [*tables[table].get(name, ()), *_terms(entry, f"[{table}], {name}")]
    for name, finding in tables["findings"].items():
        for label in finding.get("labels", ()):
            if label not in labels:
                raise ValueError(f"[findings.{name}], labels: {label} is not one of {', '.join(labels)}")
    check_references(tables)


def _check_name(name: str, known: Iterable[str], table: str) -> None:
    """Names are shown with a capital, and one copied that way would split a finding's rows and counts."""
    if not name.strip():
        raise ValueError(f"[{table}] has an entry with no name")
    for other in known:
        if other != name and other.casefold().split() == name.casefold().split():
            raise ValueError(f'[{table}.{name}] is already known. Write it as [{table}."{other}"]')


def _nearest(name: str, known: Iterable[str]) -> str:
    near = difflib.get_close_matches(name.casefold(), [one for one in known if one != name], 1, 0.8)
    return f". The nearest known name is {near[0]}" if near else ""


def _add_entry(entry: dict[str, Any], own: Any, table: str, place: str) -> None:
    if not isinstance(own, dict):
        raise ValueError(f"{place} must be a table, with keys such as terms")
    for key, value in own.items():
        if key not in _KEYS[table]:
            raise ValueError(f"{place} cannot have the key {key}. It may have {', '.join(_KEYS[table])}")
        kind = _KEYS[table][key][0]
        if kind is list:
            entry[key] = [*entry.get(key, ()), *_terms(value, f"{place}, {key}")]
        elif not isinstance(value, kind):
            raise ValueError(f"{place}, {key} must be {_KINDS[kind]}")
        elif isinstance(value, dict):
            entry[key] = {name: _terms(one, f"{place}, also, {name}") for name, one in value.items()}
        else:
            entry[key] = value


def _terms(value: Any, place: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(term, str) and term.strip() for term in value):
        raise ValueError(f'{place} must be a list of words or phrases, such as ["one", "another"]')
    for term in value:
        if re.search(r"\s\||\|\s", term):
            raise ValueError(
                f"{place}: “{term[:60]}” has a space beside a |. It goes between single words, as in a|b"
            )
        if math.prod(slot.count("|") + 1 + slot.endswith("?") for slot in term.split()) > _WORDING_LIMIT:
            raise ValueError(f"{place}: “{term[:60]}” stands for more than {_WORDING_LIMIT:,} wordings")
    return value


def _check_known(name: str, tables: Tables, table: str, place: str) -> None:
    if name not in tables[table]:
        raise ValueError(f"{place}: there is no {name} in [{table}]{_nearest(name, tables[table])}")


def check_references(tables: Tables) -> None:
    for table, keys in _KEYS.items():
        for name, entry in tables[table].items():
            for key, value in entry.items():
                if not (target := keys[key][1]):
                    continue
                for other in [value] if isinstance(value, str) else value:
                    if other:
                        _check_known(other, tables, target, f"[{table}.{name}], {key}")
    for name, segment in tables["segments"].items():
        if segment.get("place") and not _SEGMENT_PLACE.fullmatch(segment["place"]):
            raise ValueError(f'[segments.{name}], place must be a side, a lobe or both, as in "left upper"')
    for name, finding in tables["findings"].items():
        if not finding.get("organ"):
            near = _nearest(name, tables["findings"])
            raise ValueError(f"[findings.{name}] needs an organ from [structures] if it is new{near}")
        for appearances in finding.get("also", {}).values():
            for other in appearances:
                _check_known(other, tables, "appearances", f"[findings.{name}], also")
        if finding.get("extent", "regional") not in EXTENTS:
            raise ValueError(f"[findings.{name}], extent must be one of {', '.join(EXTENTS)}")
    for name, appearance in tables["appearances"].items():
        usual = appearance.get("usually_in")
        made = [
            one.get("in", [one["organ"]])
            for one in tables["findings"].values()
            if name in one.get("appears_as", ())
        ]
        if usual and not any(usual in structures for structures in made):
            raise ValueError(f"[appearances.{name}], usually_in: no finding appears as {name} in {usual}")
    for name in tables["structures"]:
        seen = [name]
        while whole := tables["structures"][seen[-1]].get("part_of"):
            if whole in seen:
                raise ValueError(f"[structures.{name}], part_of: {whole} would be a part of itself")
            seen.append(whole)
