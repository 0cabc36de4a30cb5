"""Loads the vocabulary's data files, with the operator's own file laid over them."""

import math
import os
import tomllib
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
_EXTENTS = ("focal", "regional", "diffuse", "single")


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
    for table, entries in own.items():
        if table not in tables or not isinstance(entries, dict):
            raise ValueError(f"there is no table [{table}]. The tables are {', '.join(sorted(tables))}")
        for name, entry in entries.items():
            if table in _KEYS:
                _add_entry(tables[table].setdefault(name, {}), entry, table, f"[{table}.{name}]")
            elif name not in tables[table] and table != "degrees":
                raise ValueError(f"[{table}] has no key {name}. Its keys are {', '.join(tables[table])}")
            else:
                tables[table][name] = [*tables[table].get(name, ()), *_terms(entry, f"[{table}], {name}")]
    check_references(tables)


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
        else:
            entry[key] = value


def _terms(value: Any, place: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(term, str) and term.strip() for term in value):
        raise ValueError(f'{place} must be a list of words or phrases, such as ["one", "another"]')
    for term in value:
        if math.prod(slot.count("|") + 1 + slot.endswith("?") for slot in term.split()) > _WORDING_LIMIT:
            raise ValueError(f"{place}: “{term[:60]}” stands for more than {_WORDING_LIMIT:,} wordings")
    return value


def check_references(tables: Tables) -> None:
    for table, keys in _KEYS.items():
        for name, entry in tables[table].items():
            for key, value in entry.items():
                if not (target := keys[key][1]):
                    continue
                for other in [value] if isinstance(value, str) else value:
                    if other and other not in tables[target]:
                        raise ValueError(f"[{table}.{name}], {key}: there is no {other} in [{target}]")
    for name, finding in tables["findings"].items():
        if "organ" not in finding:
            raise ValueError(f"[findings.{name}] needs an organ, which is one of [structures]")
        if finding.get("extent", "regional") not in _EXTENTS:
            raise ValueError(f"[findings.{name}], extent must be one of {', '.join(_EXTENTS)}")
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
