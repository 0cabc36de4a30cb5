"""What a findings review says is in the image, made from the rows that were shown and their answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cortex_review.language.descriptions import stem_of
from cortex_review.language.mentions import ABSENT, PRESENT, SIDES, Place
from cortex_review.language.reader import read
from cortex_review.language.rows import BOTH
from cortex_review.language.vocabulary import Finding, vocabulary

CONFIRM, CORRECT, NOT_THERE, UNSURE = ANSWERS = ("confirm", "correct", "not_there", "unsure")
# What a correction or an added finding may give.
DETAILS = ("side", "lobes", "size_mm", "number", "degree")
NUMBERS = ("1", "2", "3", "4", "5", "6", "several", "multiple")
DEGREES = ("minimal", "small", "mild", "moderate", "large", "severe")
_ADDED = "added/"
# A row of the list, an answer to one, or an added finding, as the API has them.
Entry = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Fact:
    key: str
    finding: Finding
    # The row says that the finding is absent.
    denial: bool
    # Whether the reader bore the row out, perhaps with corrections. None if they were unsure.
    holds: bool | None
    places: frozenset[Place] = frozenset()
    # Every dimension that it was given.
    sizes: tuple[float, ...] = ()
    number: str = ""
    degree: str = ""
    sites: frozenset[str] = frozenset()
    segments: frozenset[str] = frozenset()
    # The stems of the other words that the row showed.
    descriptions: frozenset[str] = frozenset()
    partial: bool = False
    # It was confirmed together with the other normal rows.
    together: bool = False
    # The row as it was shown, if the reader corrected it.
    shown: "Fact | None" = None
    pins: Sequence[Entry] = ()

    @property
    def is_added(self) -> bool:
        return self.key.startswith(_ADDED)

    @property
    def is_there(self) -> bool:
        return not self.denial and self.holds is True

    @property
    def is_gone(self) -> bool:
        return not self.denial and self.holds is False


def places_of(entry: Entry) -> frozenset[Place]:
    sides = SIDES if entry.get("side") == BOTH else [entry.get("side") or ""]
    places = {(side, lobe) for side in sides for lobe in entry.get("lobes") or [""]}
    return frozenset((places - {("left", "middle")} or places) - {("", "")})


def facts_of(rows: Sequence[Entry], answers: Sequence[Entry], added: Sequence[Entry] = ()) -> list[Fact]:
    """A finding that the vocabulary no longer has is left out, so its mentions are unchecked."""
    known, given = vocabulary().findings, {one["finding"]: one for one in answers}
    facts = [_answered(row, given[row["key"]]) for row in rows if row["finding"] in known]
    return facts + [fact for at, one in enumerate(added) for fact in _added(f"{_ADDED}{at}", one)]


def overruled_rows(own: Sequence[Entry], outcome: Sequence[Entry]) -> set[str]:
    """The keys of the rows on which a list's outcome is not what this reader answered."""
    said = ("answer", *DETAILS)
    return {
        mine["finding"]
        for mine, final in zip(own, outcome, strict=True)
        if any(mine.get(name) != final.get(name) for name in said)
    }


def _answered(row: Entry, answer: Entry) -> Fact:
    denial, said = row["status"] == ABSENT, answer["answer"]
    fact = Fact(
        row["key"],
        vocabulary().findings[row["finding"]],
        denial,
        {CONFIRM: True, CORRECT: not denial, NOT_THERE: False, UNSURE: None}[said],
        places_of(row),
        tuple(mm for size in row["sizes"] if not size["disputed"] for mm in size["dimensions"]),
        row["number"] or "",
        row["degree"] or "",
        frozenset(row["sites"]),
        frozenset(row["segments"]),
        frozenset(map(stem_of, row["descriptions"])),
        row["partial"],
        pins=answer.get("pins", ()),
    )
    if answer.get("together"):
        # Only its title was on screen.
        return replace(fact, together=True, descriptions=frozenset())
    if said != CORRECT or denial:
        return fact
    changes = {name: answer[name] for name in DETAILS if answer.get(name) is not None}
    if not changes:
        # It is there, and something about it is wrong, but there is no telling what.
        return replace(fact, holds=None)
    places = places_of({**row, **changes})
    # A word such as "small" went with the old size.
    resized = fact.sizes and not 0.5 < changes.get("size_mm", fact.sizes[0]) / fact.sizes[0] < 2
    return replace(
        fact,
        places=places,
        sizes=(changes["size_mm"],) if "size_mm" in changes else fact.sizes,
        number=changes.get("number", fact.number),
        degree=changes.get("degree", "" if resized else fact.degree),
        segments=fact.segments if places == fact.places else frozenset(),
        shown=fact,
    )


def _added(key: str, entry: Entry) -> Iterator[Fact]:
    known, pins = vocabulary().findings, entry.get("pins", ())
    if finding := known.get(entry.get("finding") or ""):
        sizes: tuple[float, ...] = (entry["size_mm"],) if entry.get("size_mm") else ()
        number, degree = entry.get("number") or "", entry.get("degree") or ""
        yield Fact(key, finding, False, True, places_of(entry), sizes, number, degree, pins=pins)
        return
    for mention in read(entry.get("text") or "").mentions:
        if mention.finding and mention.status == PRESENT and not mention.implied:
            details = mention.details
            sizes = tuple(mm for size in sorted(details.sizes) for mm in size)
            about = known[mention.finding]
            yield Fact(
                key, about, False, True, details.places, sizes, details.number, details.degree, pins=pins
            )
