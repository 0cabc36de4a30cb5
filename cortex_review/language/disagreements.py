"""Where an examination's traces disagree about a row of its list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cortex_review.common.text import count
from cortex_review.language.mentions import ABSENT, PRESENT, Size, alike
from cortex_review.language.rows import BOTH, Row
from cortex_review.language.wording import where


class Disagreement(NamedTuple):
    # "presence", "side", "lobe" or "size".
    kind: str
    # How many traces say otherwise, and the row that they are in, if it is another.
    traces: int
    other: Row | None
    message: str


class StatedSize(NamedTuple):
    size: Size
    traces: set[int]
    # It contradicts the commonest size, and is not that of a second lesion or another measurement.
    disputed: bool


def size_votes(row: Row) -> list[StatedSize]:
    """Each size that the row is given. Commonest first, and of two that tie, the one that was observed."""
    given: dict[Size, set[int]] = defaultdict(set)
    observing: dict[Size, set[int]] = defaultdict(set)
    for source in row.sources:
        for size in row.sizes_of(source.mention):
            given[size].add(source.trace)
            observing[size] |= {source.trace} if source.stage.startswith("observation") else set()
    groups: dict[Size, tuple[set[int], set[int]]] = {}
    for size in sorted(given, key=lambda size: (-len(given[size]), -len(observing[size]), -max(size))):
        traces, observed = groups.setdefault(
            next((one for one in groups if alike(one, size)), size), (set(), set())
        )
        traces |= given[size]
        observed |= observing[size]
    ranked = sorted(groups, key=lambda size: (-len(groups[size][0]), -len(groups[size][1])))
    # A trace that observes both sizes is describing two things.
    return [
        StatedSize(
            size,
            groups[size][0],
            at > 0 and all(groups[size][1].isdisjoint(groups[other][1]) for other in ranked if other != size),
        )
        for at, size in enumerate(ranked)
    ]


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
        for size, traces, disputed in votes:
            if disputed:
                verb = "gives" if len(traces) == 1 else "give"
                message = (
                    f"{count(len(traces), 'trace')} {verb} {max(size):g} mm, not {max(votes[0].size):g} mm."
                )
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
