"""Each trace's final outcome in a batch, from rows that never change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cortex_review.batches.models import Item
from cortex_review.common.bulk import id_list, rows_of
from cortex_review.formats.verdicts import ACCEPT, is_faulty
from cortex_review.reviews.models import Resolution, Review, StageVerdict

SETTLED = (Item.State.VERIFIED, Item.State.REJECTED)
_ROWS_A_QUERY = 1000


class Fault(NamedTuple):
    """A verdict that found a substantive error. A rejection has no text."""

    stage: str
    reasons: list[str]
    significant: bool
    text: str


class FinalOutcome(NamedTuple):
    item: int
    # An item's state, or "corrected" if it was verified with an edit.
    status: str
    adjudicated: bool = False
    without_scan: bool = False
    # The adjudicator's, or else those of any of its readers. It is None until the trace is settled.
    faults: list[Fault] | None = None


class Grounds:
    """The reviews behind some items' resolutions. An adjudicator's `ruling` takes their place."""

    def __init__(self, items: Iterable[int]) -> None:
        reviews = Review.objects.filter(assignment__item__in=id_list(items))
        rows = rows_of(reviews, "pk", "reader__pseudonym", "without_scan")
        self.readers: dict[int, str] = {pk: reader for pk, reader, _ in rows}
        self._text_only = {pk for pk, _, without_scan in rows if without_scan}
        self._changes: dict[int, list[Any]] = defaultdict(list)
        for one in (
            StageVerdict.objects.filter(review__in=id_list(self.readers)).exclude(verdict=ACCEPT).values()
        ):
            self._changes[one["review_id"]].append(one)

    def verdicts(self, review_ids: Sequence[int], ruling: Any) -> list[Any]:
        """Readers' acceptances are left out."""
        return (
            ruling["verdicts"] if ruling else [one for pk in review_ids for one in self._changes.get(pk, ())]
        )

    def without_scan(self, review_ids: Sequence[int], ruling: Any) -> bool:
        return ruling["without_scan"] if ruling else not self._text_only.isdisjoint(review_ids)


def final_outcomes(resolution_ids: Sequence[int]) -> Iterator[FinalOutcome]:
    for start in range(0, len(resolution_ids), _ROWS_A_QUERY):
        resolutions = Resolution.objects.filter(pk__in=id_list(resolution_ids[start : start + _ROWS_A_QUERY]))
        rows = rows_of(resolutions, "item", "state", "changes", "review_ids", "adjudication")
        grounds = Grounds(row[0] for row in rows)
        for item, state, changes, review_ids, ruling in rows:
            if state not in SETTLED:
                yield FinalOutcome(item, state)
                continue
            yield FinalOutcome(
                item,
                "corrected" if changes and state == Item.State.VERIFIED else state,
                bool(ruling),
                grounds.without_scan(review_ids, ruling),
                [
                    Fault(one["stage"], one["reasons"], one["significant"], one["text"] or "")
                    for one in grounds.verdicts(review_ids, ruling)
                    if is_faulty(one["verdict"], one["reasons"])
                ],
            )
