"""Counts what each output got right, against its reference trace and against a radiologist's findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.language.conflicts.facts import Fact
from cortex_review.language.mentions import Place, may_coincide
from cortex_review.language.vocabulary import vocabulary
from cortex_review.runs.metrics.reading import SCORED, Claim, Reading

LABELS = 18
FOUND, FALSE, MISSED = OUTCOMES = ("found", "false", "missed")
# A measure's key, and its part and its whole for one question.
Count = tuple[str, tuple[int, ...]]


class Matched(NamedTuple):
    """Each finding counts once, however often and in however many places it is stated."""

    found: tuple[str, ...]
    false: tuple[str, ...]
    missed: tuple[str, ...]
    # Of those that were found: how many differ in side, and how many have a side in both. Then the lobe.
    sides: tuple[int, int]
    lobes: tuple[int, int]


def _places(claims: Iterable[Claim]) -> dict[str, set[Place]]:
    places = defaultdict(set)
    for finding, side, lobe in claims:
        places[finding].add((side, lobe))
    return places


@lru_cache(20_000)
def matched(claims: tuple[Claim, ...], reference: tuple[Claim, ...]) -> Matched:
    """A finding matches one of the same name, or else another name for the same picture."""
    own, theirs, kin = _places(claims), _places(reference), vocabulary().kin
    pairs = {name: [name] if name in own else sorted(kin.get(name, set()) & own.keys()) for name in theirs}
    sides, lobes = [], []
    for name, partners in pairs.items():
        said = {place for one in partners for place in own[one]}
        both = [{side for side, _ in places if side} for places in (said, theirs[name])]
        sides += [both[0] != both[1]] * all(both)
        lobed = [{lobe for _, lobe in places if lobe} for places in (said, theirs[name])]
        lobes += [lobed[0] != lobed[1]] * (all(lobed) and (both[0] == both[1] or not all(both)))
    return Matched(
        tuple(name for name, partners in pairs.items() if partners),
        tuple(name for name in own if name not in theirs and kin.get(name, set()).isdisjoint(theirs)),
        tuple(name for name, partners in pairs.items() if not partners),
        (sum(sides), len(sides)),
        (sum(lobes), len(lobes)),
    )


def _retrieval(key: str, found: int, false: int, missed: int) -> Iterator[Count]:
    yield f"{key}.precision", (found, found + false)
    yield f"{key}.recall", (found, found + missed)
    yield f"{key}.f1", (2 * found, 2 * found + false + missed)


def crg(found: np.ndarray, false: np.ndarray, missed: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The CRG score (Hamamci et al., 2025), from the totals over all reports and labels."""
    positives = found + missed
    most = (labels - positives) / 2
    return np.asarray(most / (2 * most - most / positives * (found - missed) + false))


def _labels(claims: Iterable[Claim]) -> set[str]:
    return {label for finding, _, _ in claims for label in vocabulary().findings[finding].labels}


def against_reader(claims: Sequence[Claim], facts: Sequence[Fact]) -> tuple[int, int, int, int]:
    """How many stated findings are true and false, and how many of the reader's are stated and missed.

    A finding that the reader was not asked about, or was unsure of, is neither true nor false.
    """
    kin, true, false, stated = vocabulary().kin, 0, 0, set()
    for name, places in _places(claims).items():
        same = [one for one in facts if not one.denial and one.finding.name in (name, *kin.get(name, ()))]
        here = [one for one in same if _meets(places, one)]
        there = {one for one in here if one.is_there}
        elsewhere = any(one.is_there and one.finding.name == name for one in same)
        denied = any(_denies(one, name, places) for one in facts)
        stated |= there
        true += bool(there)
        false += (
            not there and all(one.holds is not None for one in here) and bool(here or elsewhere or denied)
        )
    wanted = {one for one in facts if one.is_there and one.finding.checked}
    return true, false, len(wanted & stated), len(wanted - stated)


def _meets(places: set[Place], fact: Fact) -> bool:
    return not fact.places or any(may_coincide(one, other) for one in places for other in fact.places)


def _denies(fact: Fact, name: str, places: set[Place]) -> bool:
    about = fact.finding.name == name or (fact.finding.whole_organ and name in fact.finding.covers)
    reaches = not fact.places or any(side and _meets({(side, lobe)}, fact) for side, lobe in places)
    return fact.denial and bool(fact.holds) and not fact.partial and about and reaches


def counts_of(output: Reading, reference: Reading, is_report: bool, facts: Sequence[Fact]) -> Iterator[Count]:
    """A missing output is an empty reading, so it is in every whole and in no part."""
    yield "output.well_formed", (output.well_formed, 1)
    yield "output.empty", (not output.stages, 1)
    yield "output.consistent", (len(output.stages) == len(STAGE_NAMES) and not output.flagged, 1)
    for stage in STAGE_NAMES:
        yield f"{stage}.present", (stage in output.stages, 1)
    misobserved = None
    for stage, claims, expected in zip(SCORED, output.claims, reference.claims, strict=True):
        if stage in reference.stages:
            own = matched(claims, expected)
            yield from _retrieval(stage, len(own.found), len(own.false), len(own.missed))
            yield f"{stage}.wrong_side", own.sides
            yield f"{stage}.wrong_lobe", own.lobes
            misobserved = (
                bool(own.false or own.sides[0] or own.lobes[0]) if stage == "observation" else misobserved
            )
        if facts:
            true, false, stated, missed = against_reader(claims, facts)
            yield f"{stage}.reader_precision", (true, true + false)
            # An answer to a question need not name every finding, as a report must.
            yield from [(f"{stage}.reader_recall", (stated, stated + missed))] * (
                stage == "observation" or is_report
            )
            misobserved = bool(false) if stage == "observation" else misobserved
    if reference.choice:
        right = output.choice == reference.choice
        yield "answer.accuracy", (right, 1)
        yield "answer.unreadable", (bool(output.stages) and not output.choice, 1)
        if right and misobserved is not None and "observation" in output.stages:
            yield "answer.wrong_basis", (misobserved, 1)
    if is_report:
        said, true_labels = (_labels(one.claims[SCORED.index("answer")]) for one in (output, reference))
        tally = len(said & true_labels), len(said - true_labels), len(true_labels - said)
        yield from _retrieval("labels", *tally)
        yield "labels.crg", (*tally, LABELS)


def findings_of(output: Reading, reference: Reading) -> Iterator[tuple[str, str]]:
    """Each finding with its outcome: in the observation or, if the reference has none, in the answer."""
    at = SCORED.index("observation" if "observation" in reference.stages else "answer")
    own = matched(output.claims[at], reference.claims[at])
    for outcome, names in zip(OUTCOMES, (own.found, own.false, own.missed), strict=True):
        yield from ((name, outcome) for name in names)
