"""The findings and structures that the reader knows, and the meaning of each phrase."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from cortex_review.language.vocabulary_files import Tables, read_tables

LOBES = ("upper", "middle", "lower")
WORD = re.compile(r"\(-\)|\d+(?:[.,]\d+)?|[^\W\d_]+|[,:;()<>≤≥×?—|]")
# The words that may come next, and under ENDS the meaning of a phrase that ends here.
Branch = dict[str, Any]
ENDS = ""
# How words bear on a finding. They name it, only hint at it ("air bronchograms"), deny it ("patent"), or
# stand for it when they are themselves denied ("no abnormality").
NAMES, HINTS, DENIES, ONLY_DENIED = "appears_as", "hinted_by", "denied_by", "only_denied"


@dataclass(frozen=True, slots=True)
class Finding:
    name: str
    organ: str
    # How its mentions are told apart: "focal" and "regional" by lobe, "diffuse" by side, "single" not at all.
    extent: str = "regional"
    labels: tuple[str, ...] = ()
    # The findings that the same picture may fairly be called.
    like: frozenset[str] = frozenset()
    # The findings that this more general word may stand for.
    covers: frozenset[str] = frozenset()
    sites: frozenset[str] = frozenset()
    if_denied: str = ""
    # It stands for anything wrong with its organ, and is only ever denied: "the liver is normal".
    whole_organ: bool = False
    in_lung: bool = False
    # It is concluded from what is seen, as oedema is, so a trace need not have observed it by that name.
    diagnosis: bool = False

    @property
    def checked(self) -> bool:
        """Whether a trace is at fault for leaving it out. A general word may stand for anything."""
        return not (self.diagnosis or self.covers)


@dataclass(frozen=True, slots=True)
class Structure:
    # Itself, and then each whole that it is part of.
    lineage: tuple[str, ...]
    # The finding that is denied by calling it normal.
    normal: str
    # Empty for the lungs, heart and mediastinum, where an unplaced "nodule" or "effusion" is expected.
    region: str


@dataclass(slots=True)
class Meaning:
    # Each with how the phrase bears on it.
    findings: tuple[tuple[str, str], ...] = ()
    appearance: str = ""
    structure: str = ""
    sides: tuple[str, ...] = ()
    lobes: tuple[str, ...] = ()
    zone: str = ""
    segment: str = ""
    degree: str = ""
    number: str = ""
    size: tuple[float, ...] = ()
    cues: frozenset[str] = frozenset()
    # Whether it can make a mention, and whether it says where or how large one is.
    head: bool = False
    anchor: bool = False


class Vocabulary:
    def __init__(self, tables: Tables) -> None:
        self.digest = hashlib.sha256(json.dumps(tables).encode()).hexdigest()
        self.structures = {name: _structure(name, tables["structures"]) for name in tables["structures"]}
        self.findings = {name: self._finding(name, entry) for name, entry in tables["findings"].items()}
        self._add_whole_organs()
        self.usually_in = {name: entry.get("usually_in", "") for name, entry in tables["appearances"].items()}
        self.if_unplaced = {
            name: one["if_unplaced"] for name, one in tables["appearances"].items() if "if_unplaced" in one
        }
        # By appearance and structure: the finding, and whether the words name it, hint at it or deny it.
        self.makes = self._combinations(tables["findings"])
        self.phrases = _phrases(tables)
        self.plain: dict[str, list[str]] = tables["plain"]
        # The structures whose mere mention is a finding, as that of lymph nodes is.
        self.seen_as_itself = {one.organ: [one] for one in self.findings.values() if one.if_denied}
        # For each finding, those that another text may be using for the same thing.
        self.kin: dict[str, set[str]] = defaultdict(set)
        # For each finding, those whose denial denies it too.
        self.wider: dict[str, set[str]] = defaultdict(set)
        for finding in self.findings.values():
            for other in () if finding.whole_organ else finding.like | finding.covers:
                self.kin[finding.name].add(other)
                self.kin[other].add(finding.name)
            for other in finding.covers if finding.whole_organ else ():
                self.wider[other].add(finding.name)

    def _finding(self, name: str, entry: dict[str, Any]) -> Finding:
        sets = {key: frozenset(entry.get(key, ())) for key in ("like", "covers", "sites")}
        return Finding(
            name,
            entry["organ"],
            entry.get("extent", "regional"),
            tuple(entry.get("labels", ())),
            if_denied=entry.get("if_denied", ""),
            diagnosis=entry.get("diagnosis", False),
            in_lung="lung" in self.structures[entry["organ"]].lineage,
            **sets,  # type: ignore[arg-type]
        )

    def _add_whole_organs(self) -> None:
        named = list(self.findings.values())
        for organ, structure in self.structures.items():
            if structure.normal and structure.normal not in self.findings and len(structure.lineage) == 1:
                within = frozenset(one.name for one in named if organ in self.structures[one.organ].lineage)
                self.findings[structure.normal] = Finding(
                    structure.normal, organ, covers=within, whole_organ=True, in_lung=organ == "lung"
                )

    def _combinations(self, findings: dict[str, Any]) -> dict[str, dict[str, tuple[str, str]]]:
        stated: dict[tuple[str, str], tuple[str, str]] = {}
        for name, entry in findings.items():
            for structure in entry.get("in", [entry["organ"]]):
                for how in (HINTS, DENIES, NAMES):
                    stated |= {(appearance, structure): (name, how) for appearance in entry.get(how, ())}
            for structure, appearances in entry.get("also", {}).items():
                stated |= {(appearance, structure): (name, NAMES) for appearance in appearances}
        makes: dict[str, dict[str, tuple[str, str]]] = {appearance: {} for appearance in self.usually_in}
        for appearance, (name, structure) in product(makes, self.structures.items()):
            for whole in structure.lineage:
                found = stated.get((appearance, whole))
                if found and name not in findings[found[0]].get("except_in", ()):
                    makes[appearance][name] = found
                    break
            if structure.normal and appearance in ("normal", "abnormality"):
                makes[appearance][name] = (
                    structure.normal,
                    DENIES if appearance == "normal" else ONLY_DENIED,
                )
        return makes


def _structure(name: str, entries: dict[str, Any]) -> Structure:
    lineage = [name]
    while whole := entries[lineage[-1]].get("part_of"):
        lineage.append(whole)

    def inherited(key: str, default: str) -> str:
        return str(next((entries[one][key] for one in lineage if key in entries[one]), default))

    return Structure(
        tuple(lineage), inherited("normal", f"{lineage[-1]} abnormality"), inherited("region", "")
    )


def _spellings(term: str) -> Iterator[tuple[str, ...]]:
    slots = [
        [slot] if len(slot) == 1 else [*slot[:-1].split("|"), ""] if slot.endswith("?") else slot.split("|")
        for slot in term.lower().split()
    ]
    if len(slots) > 1:
        slots = [[*slot, "your", "his", "her"] if "the" in slot else slot for slot in slots]
    for choice in product(*slots):
        british = " ".join(choice)
        for spelling in dict.fromkeys((british, re.sub(r"[ao]e(?=[a-z]{2})", "e", british))):
            if words := WORD.findall(spelling):
                yield tuple(words)


def _plural(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("s", "x", "ch", "sh")) else f"{word}s"


def _place(words: str) -> dict[str, Any]:
    parts = words.split()
    return {
        "sides": tuple(part for part in parts if part not in LOBES),
        "lobes": tuple(part for part in parts if part in LOBES),
    }


def _senses(tables: Tables) -> Iterator[tuple[list[str], dict[str, Any]]]:
    """Lists of terms, each with the fields of Meaning that it sets."""
    for name, entry in tables["findings"].items():
        yield entry.get("terms", []), {"findings": ((name, NAMES),)}
        yield entry.get("signs", []), {"findings": ((name, HINTS),)}
    for table, field in (("appearances", "appearance"), ("structures", "structure")):
        yield from ((entry.get("terms", []), {field: name}) for name, entry in tables[table].items())
    for table, field in (("zones", "zone"), ("degrees", "degree"), ("numbers", "number")):
        yield from ((terms, {field: name}) for name, terms in tables[table].items())
    yield from ((terms, _place(name)) for name, terms in tables["places"].items())
    for name, entry in tables["segments"].items():
        yield entry.get("terms", []), {"segment": name, **_place(entry.get("place", ""))}
    yield from ((terms, {"cues": frozenset([name])}) for name, terms in tables["cues"].items())


def _phrases(tables: Tables) -> Branch:
    meanings: dict[tuple[str, ...], Meaning] = defaultdict(Meaning)
    for terms, fields in _senses(tables):
        for words in dict.fromkeys(spelling for term in terms for spelling in _spellings(term)):
            for field, value in fields.items():
                # One phrase may name two findings, as "hepatosplenomegaly" does, or be several cues.
                if field == "findings":
                    value = meanings[words].findings + value
                setattr(meanings[words], field, meanings[words].cues | value if field == "cues" else value)
    root: Branch = {}
    plurals = {
        (*words[:-1], _plural(words[-1])): one for words, one in meanings.items() if len(words[-1]) > 2
    }
    for words, meaning in (plurals | meanings).items():
        meaning.head = bool(meaning.findings or meaning.appearance)
        meaning.anchor = bool(
            meaning.structure or meaning.sides or meaning.lobes or meaning.segment or meaning.zone
        )
        branch = root
        for word in words:
            branch = branch.setdefault(word, {})
        branch[ENDS] = meaning
    return root


@cache
def vocabulary() -> Vocabulary:
    """It is built on first use, so that commands that read no language start quickly."""
    return Vocabulary(read_tables())
