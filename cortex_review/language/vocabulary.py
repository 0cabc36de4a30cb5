"""Turns text into the terms of vocabulary.toml."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import product
from typing import Any

SOURCE = (files(__package__) / "vocabulary.toml").read_text(encoding="utf-8")
_DATA = tomllib.loads(SOURCE)
FINDINGS: dict[str, dict[str, Any]] = _DATA["findings"]
STATES: list[dict[str, Any]] = _DATA["states"]

_WORD = re.compile(r"\d+(?:[.,]\d+)?|[^\W\d_]+|[,:()<>≤≥×]")
_MILLIMETRES = {"mm": 1, "cm": 10} | {
    f"{prefix}{metre}{plural}": size
    for prefix, size in (("milli", 1), ("centi", 10))
    for metre in ("meter", "metre")
    for plural in ("", "s")
}
_JOINS = ("x", "×", "by", "to", "and", "or")
# What a phrase means, as a value for each of its kinds: {"finding": ("nodule",)}, {"denies": True}.
Meaning = dict[str, Any]
# A meaning, after the position of its first word.
Term = tuple[int, Meaning]
# The words that may come next, and under _ENDS what a phrase that ends here means.
Branch = dict[str, Any]
_ENDS = ""
_UNIT: Branch = {}


def _spellings(phrase: str) -> Iterator[tuple[str, ...]]:
    slots = [[*slot.rstrip("?").split("|"), *([""] if slot.endswith("?") else [])] for slot in phrase.split()]
    for choice in product(*slots):
        *others, last = filter(None, choice)
        yield (*others, last)
        if len(last) > 2:
            yield (*others, f"{last}s")


def _meanings() -> Iterator[tuple[str, str, Any]]:
    for name, finding in FINDINGS.items():
        yield from ((term, "finding", (name,)) for term in finding["terms"])
        yield from ((term, "sign", (name,)) for term in finding.get("signs", ()))
    for state in STATES:
        yield from ((term, "organ", state["finding"]) for term in state["of"])
        for holds in ("present", "absent"):
            yield from ((term, f"{holds} {state['finding']}", True) for term in state[holds])
            yield from ((term, "state", True) for term in state[holds])
    for kind, table in (("region", "regions"), ("place", "places")):
        for name, terms in _DATA[table].items():
            yield from ((term, kind, name) for term in terms)
    for cue, terms in _DATA["cues"].items():
        yield from ((term, cue, True) for term in terms)
    yield from ((mark, "pause", mark) for mark in (",", ":", "(", ")", "and", "or"))


def _phrases() -> Branch:
    root: Branch = {}
    for term, kind, value in _meanings():
        for spelling in _spellings(term):
            branch = root
            for word in spelling:
                branch = branch.setdefault(word, {})
            meaning = branch.setdefault(_ENDS, {})
            meaning[kind] = (*meaning.get(kind, ()), *value) if isinstance(value, tuple) else value
    return root | dict.fromkeys(_MILLIMETRES, _UNIT)


_PHRASES = _phrases()


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def terms_in(words: list[str]) -> list[Term]:
    """This is most of the checks' time, hence the tree of words and the plain tuples."""
    terms: list[Term] = []
    reached, last = 0, len(words) - 1
    for at, branch in enumerate(map(_PHRASES.get, words)):
        if branch is None or at < reached:
            continue
        if branch is _UNIT:
            terms += _size(words, at)
            continue
        meaning, end = branch.get(_ENDS), at
        while end < last and (branch := branch.get(words[end + 1])):
            end += 1
            if _ENDS in branch:
                meaning, reached = branch[_ENDS], end + 1
        if meaning:
            terms.append((at, meaning))
    return terms


def _size(words: list[str], unit: int) -> list[Term]:
    """Every number that shares the unit, as in 12 x 8 mm."""
    sizes, at = [], unit - 1
    if (
        unit > 1
        and words[at][0].isdecimal()
        and words[at - 1][0].isdecimal()
        and float(words[at - 1].replace(",", ".")) < float(words[at].replace(",", "."))
    ):
        # A range, whose dash is not a word.
        return []
    while at >= 0 and words[at][0].isdecimal():
        sizes.append(float(words[at].replace(",", ".")) * _MILLIMETRES[words[unit]])
        at -= 2 if at > 1 and words[at - 1] in _JOINS and words[at - 2][0].isdecimal() else 1
    return [(at + 1, {"size": tuple(sizes)})] if sizes else []
