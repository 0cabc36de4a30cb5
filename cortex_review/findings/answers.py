"""Checking a set of answers to a list, and comparing one reader's with another's."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from cortex_review.common.errors import UserError
from cortex_review.common.text import comparable, listed
from cortex_review.language.conflicts.facts import CORRECT, DETAILS, NOT_THERE, UNSURE, Entry
from cortex_review.language.mentions import ABSENT, alike
from cortex_review.language.vocabulary import vocabulary
from cortex_review.reviews.pins import checked_place
from cortex_review.scans.models import Scan
from cortex_review.traces.stated_findings import find_finding

MISREAD, TWO_LESIONS = PROBLEMS = ("misread", "two_lesions")


class Answers(NamedTuple):
    answers: list[dict[str, Any]]
    added: list[dict[str, Any]]


def checked(rows: Sequence[Entry], given: Answers, scan: Scan) -> Answers:
    """Raises unless each row has one valid answer. They are returned in the order of the rows."""
    by_key, times = {row["key"]: row for row in rows}, Counter(one["finding"] for one in given.answers)
    if strangers := [key for key in times if key not in by_key]:
        raise UserError(f"This list has no row {listed(strangers)}. Use the `key` of each of its findings.")
    if twice := [key for key, number in times.items() if number > 1]:
        raise UserError(f"The row {listed(twice)} has two answers.")
    if missing := [key for key in by_key if key not in times]:
        raise UserError(f"Every row needs an answer. Missing: {listed(missing)}.")
    answers = {one["finding"]: _given(one) for one in given.answers}
    for key, one in answers.items():
        if one["answer"] != CORRECT and (details := [name for name in DETAILS if name in one]):
            raise UserError(f"Row {key}: {listed(details)} goes only with the answer '{CORRECT}'.")
        _check_details(
            by_key[key]["finding"],
            {**by_key[key], **one} if "side" in one or "lobes" in one else {},
            f"Row {key}",
        )
        _check_pins(one, scan, f"Row {key}")
    added = [_given(one) for one in given.added]
    for number, one in enumerate(added, 1):
        if ("finding" in one) == ("text" in one):
            raise UserError(f"Added finding {number} needs either `finding`, a known name, or `text`.")
        if "finding" in one:
            one["finding"] = find_finding(one["finding"])
            _check_details(one["finding"], one, f"Added finding {number}")
        _check_pins(one, scan, f"Added finding {number}")
    return Answers([answers[key] for key in by_key], added)


def _given(entry: Entry) -> dict[str, Any]:
    """An empty side or list of lobes takes the row's away. Any other empty field says nothing."""
    return {
        name: value
        for name, value in entry.items()
        if value or (name in ("side", "lobes") and value is not None)
    }


def _check_details(finding: str, entry: Entry, place: str) -> None:
    known = vocabulary().findings.get(finding)
    if entry.get("lobes") and known and not known.in_lung:
        raise UserError(f"{place}: {finding} is not in the lung, so it has no lobe.")
    if entry.get("side") == "left" and "middle" in entry.get("lobes", ()):
        raise UserError(f"{place}: the left lung has no middle lobe. The lingula is in the upper lobe.")


def _check_pins(entry: Entry, scan: Scan, place: str) -> None:
    for number, pin in enumerate(entry.get("pins", ()), 1):
        checked_place(pin, scan, f"{place}, pin {number}")


def kind_of(row: Entry, answer: Entry) -> str:
    """Correcting a normal row is denying it."""
    return NOT_THERE if row["status"] == ABSENT and answer["answer"] == CORRECT else str(answer["answer"])


def _same_details(one: Entry, other: Entry) -> bool:
    """Two measurements of one lesion are never quite the same, so sizes need only be near."""
    sizes = one.get("size_mm"), other.get("size_mm")
    return (
        all((one.get(name) or None) == (other.get(name) or None) for name in ("side", "number", "degree"))
        and set(one.get("lobes") or ()) == set(other.get("lobes") or ())
        and (alike((sizes[0],), (sizes[1],)) if sizes[0] and sizes[1] else sizes[0] == sizes[1])
    )


def _same_answer(row: Entry, one: Entry, other: Entry) -> bool:
    return kind_of(row, one) == kind_of(row, other) and _same_details({**row, **one}, {**row, **other})


def _same_addition(one: Entry, other: Entry) -> bool:
    named = [(its.get("finding"), comparable(its.get("text", "")).casefold()) for its in (one, other)]
    return named[0] == named[1] and _same_details(one, other)


class Agreement(NamedTuple):
    # With "unsure" for each row that differs, and only the findings that everyone added.
    common: Answers
    differing: list[str]
    # The findings that only some of them added.
    contested: list[dict[str, Any]]

    @property
    def is_whole(self) -> bool:
        return not (self.differing or self.contested)


def agreement_of(rows: Sequence[Entry], reviews: Sequence[Answers]) -> Agreement:
    """Where they agree, the first reader's details stand, with everyone's pins."""
    answers, differing = [], []
    for row, (first, *others) in zip(rows, zip(*(one.answers for one in reviews), strict=True), strict=True):
        if all(_same_answer(row, first, other) for other in others):
            answers.append(_with_pins(first, others))
        else:
            answers.append({"finding": row["key"], "answer": UNSURE})
            differing.append(row["key"])
    added: list[dict[str, Any]] = []
    contested: list[dict[str, Any]] = []
    left = [list(one.added) for one in reviews]
    for at, own in enumerate(left):
        for one in own:
            same = []
            for theirs in left[at + 1 :]:
                if twin := next((other for other in theirs if _same_addition(one, other)), None):
                    theirs.remove(twin)
                    same.append(twin)
            (added if len(same) == len(reviews) - 1 else contested).append(_with_pins(one, same))
    return Agreement(Answers(answers, added), differing, contested)


def _with_pins(entry: Entry, others: Sequence[Entry]) -> dict[str, Any]:
    pins = [pin for one in (entry, *others) for pin in one.get("pins", ())]
    return {**entry, **({"pins": pins} if pins else {})}


def substance_of(given: Answers) -> list[dict[str, Any]]:
    """What they say of the image, without their pins and remarks."""
    aside = ("pins", "problem", "together")
    return [{name: value for name, value in one.items() if name not in aside} for own in given for one in own]
