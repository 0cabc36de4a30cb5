"""Each trace's final outcome in a batch, from rows that never change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cortex_review.batches.models import Item
from cortex_review.formats.verdicts import ACCEPT, is_faulty
from cortex_review.reviews.models import Resolution, Review, StageVerdict

SETTLED = (Item.State.VERIFIED, Item.State.REJECTED)
_ROWS_A_QUERY = 300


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


def final_outcomes(resolution_ids: Sequence[int]) -> Iterator[FinalOutcome]:
    for start in range(0, len(resolution_ids), _ROWS_A_QUERY):
        resolutions = Resolution.objects.filter(pk__in=resolution_ids[start : start + _ROWS_A_QUERY])
        rows = list(resolutions.values_list("item", "state", "changes", "review_ids", "adjudication"))
        reviews = Review.objects.filter(assignment__item__in=[row[0] for row in rows])
        text_only = set(reviews.filter(without_scan=True).values_list("pk", flat=True))
        given: dict[int, list[Any]] = defaultdict(list)
        for one in StageVerdict.objects.filter(review__in=reviews).exclude(verdict=ACCEPT).values():
            given[one["review_id"]].append(one)
        for item, state, changes, review_ids, ruling in rows:
            if state not in SETTLED:
                yield FinalOutcome(item, state)
                continue
            verdicts = ruling["verdicts"] if ruling else [one for pk in review_ids for one in given[pk]]
            yield FinalOutcome(
                item,
                "corrected" if changes and state == Item.State.VERIFIED else state,
                bool(ruling),
                ruling["without_scan"] if ruling else not text_only.isdisjoint(review_ids),
                [
                    Fault(one["stage"], one["reasons"], one["significant"], one["text"] or "")
                    for one in verdicts
                    if is_faulty(one["verdict"], one["reasons"])
                ],
            )
