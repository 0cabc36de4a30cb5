"""The traces behind each of a batch's statistics. Both come from the same arrays, so they agree."""

from collections.abc import Callable, Iterable

from cortex_review.batches.models import Batch
from cortex_review.reports import automated_agreement, estimate, pace, progress, reader_accuracy, statistics

# A tag is a kind, a colon and a value. Any other tag names something that the readers found.
_KINDS: dict[str, Callable[[Batch, str], Iterable[int]]] = {
    "estimate": estimate.items_counted,
    "filter": automated_agreement.items_filtered,
    "scored": automated_agreement.items_scored,
    "missed": lambda batch, reader: reader_accuracy.items_tried(batch, f"missed:{reader}"),
    "known": reader_accuracy.items_tried,
    "reader": progress.items_given,
    "work": progress.items_worked,
    "waiting": progress.items_waiting,
    "day": pace.items_read_on,
}


def items_behind(batch: Batch, tag: str) -> list[int]:
    kind, _, value = tag.partition(":")
    found = _KINDS[kind](batch, value) if kind in _KINDS else statistics.items_found(batch, tag)
    return sorted(set(map(int, found)))
