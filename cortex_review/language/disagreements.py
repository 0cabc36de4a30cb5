"""Where an examination's traces disagree about a row of its list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cortex_review.common.text import count
from cortex_review.language.mentions import ABSENT, PRESENT, alike
from cortex_review.language.rows import BOTH, Row
from cortex_review.language.wording import where


class Disagreement(NamedTuple):
    # "presence", "side", "lobe" or "size".
    kind: str
    # How many traces say otherwise, and the row that they are in, if it is another.
    traces: int
    other: Row | None
    message: str


def size_votes(row: Row) -> list[tuple[float, set[int]]]:
    """Each size that the row is given, as its longest dimension, with its traces. Commonest first."""
    given = defaultdict(set)
    for source in row.sources:
        for size in row.sizes_of(source.mention):
            given[size].add(source.trace)
    groups: dict[tuple[float, ...], set[int]] = {}
    for size in sorted(given, key=lambda size: (-len(given[size]), -max(size))):
        groups.setdefault(next((one for one in groups if alike(one, size)), size), set()).update(given[size])
    return sorted(((max(size), traces) for size, traces in groups.items()), key=lambda vote: -len(vote[1]))


def disagreements(row: Row, rows: Sequence[Row]) -> Iterator[Disagreement]:
    for other in rows:
        if row.status == PRESENT and other.status == ABSENT and (denying := _denying(other, row)):
            verb = "says" if denying == 1 else "say"
            what = f"the {other.finding.organ} is normal" if other.finding.whole_organ else "there is none"
            message = f"{count(denying, 'other trace')} {verb} {_placed(what, other)}."
            yield Disagreement("presence", denying, other, message)
        elif row.status == ABSENT and other.status == PRESENT and _denying(row, other):
            deniers = {one.trace for one in row.sources if other.is_denied_by(one.mention)}
            if number := len(other.traces - deniers):
                verb = "reports" if number == 1 else "report"
                what = _placed(other.finding.name, other)
                message = f"{count(number, 'other trace')} {verb} {what}."
                yield Disagreement("presence", number, other, message)
        elif row.status == other.status == PRESENT and (kind := _rival_place(row, other)):
            number = len(other.traces)
            verb = "puts" if number == 1 else "put"
            yield Disagreement(
                kind, number, other, f"{count(number, 'other trace')} {verb} it {where(other.places())}."
            )
    if row.status == PRESENT and (votes := size_votes(row)):
        for size, traces in votes[1:]:
            # A trace that gives both sizes is describing two lesions.
            if all(traces.isdisjoint(theirs) for its, theirs in votes if its != size):
                verb = "gives" if len(traces) == 1 else "give"
                message = f"{count(len(traces), 'trace')} {verb} {size:g} mm, not {votes[0][0]:g} mm."
                yield Disagreement("size", len(traces), None, message)


def _placed(words: str, row: Row) -> str:
    return f"{words} {where(row.places())}" if any(row.place) else words


def _denying(denial: Row, row: Row) -> int:
    """How many traces deny the row without stating it themselves."""
    if denial.partial or not (denial.finding is row.finding or row.finding.name in denial.finding.covers):
        return 0
    return len({one.trace for one in denial.sources if row.is_denied_by(one.mention)} - row.traces)


def _rival_place(row: Row, other: Row) -> str | None:
    """Two places are rivals, and not two lesions, if no trace states both and no size tells them apart."""
    if other is row or other.finding is not row.finding or not row.traces.isdisjoint(other.traces):
        return None
    sizes, theirs = row.sizes(), other.sizes()
    if sizes and theirs and not any(alike(one, size) for one in sizes for size in theirs):
        return None
    (side, lobe), (its_side, its_lobe) = row.place, other.place
    if side and its_side and side != its_side:
        # "Nodules in both lungs" leaves room for one in any lobe.
        return None if BOTH in (side, its_side) and row.finding.extent == "focal" else "side"
    return "lobe" if lobe and its_lobe and lobe != its_lobe else None
