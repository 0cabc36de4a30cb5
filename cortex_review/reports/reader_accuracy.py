"""How each reader's first verdicts compare with known ones."""

from collections import defaultdict
from typing import Any

from cortex_review.batches.models import Batch, Item
from cortex_review.reviews.answer_key import faulty_stages
from cortex_review.reviews.models import StageVerdict

_COUNTS = ("faulty", "faulty_found", "sound", "sound_passed")


def _counted_as(expected: frozenset[str], found: frozenset[str]) -> tuple[str, ...]:
    """An error is found if the reader faulted one of its stages. An edit of wording is not a fault."""
    if expected:
        return "faulty", "faulty_found" if expected & found else "missed"
    return "sound", "missed" if found else "sound_passed"


def _first_attempts(batch: Batch) -> dict[str, dict[int, tuple[str, ...]]]:
    """For each reader and item, the counts that their first review of it adds to."""
    known = dict(batch.items.filter(state=Item.State.KNOWN).values_list("pk", "known"))
    if not known:
        return {}
    rows = StageVerdict.objects.filter(
        review__assignment__item__batch=batch,
        review__assignment__item__state=Item.State.KNOWN,
        review__without_scan=False,
    ).values("review", "review__reader__username", "review__assignment__item", "stage", "verdict", "reasons")
    given: dict[str, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        first = given[row["review__reader__username"]][row["review__assignment__item"]]
        if not first or first[0]["review"] == row["review"]:
            first.append(row)
    return {
        reader: {pk: _counted_as(faulty_stages(known[pk] or []), faulty_stages(own[pk])) for pk in own}
        for reader, own in sorted(given.items())
    }


def calibration_scores(batch: Batch) -> list[dict[str, Any]]:
    return [
        {"username": reader} | {name: sum(name in counts for counts in items.values()) for name in _COUNTS}
        for reader, items in _first_attempts(batch).items()
    ]


def items_tried(batch: Batch, tag: str) -> list[int]:
    """`tag` is `missed` or a count of `calibration_scores`, then a colon and the reader's name."""
    name, _, username = tag.partition(":")
    return [pk for pk, counts in _first_attempts(batch).get(username, {}).items() if name in counts]
