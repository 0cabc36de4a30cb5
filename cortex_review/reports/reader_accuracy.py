"""How each reader's first verdicts compare with known ones."""

from collections import defaultdict
from typing import Any, NamedTuple

from cortex_review.batches.models import Batch, Item
from cortex_review.reviews.answer_key import faulty_stages
from cortex_review.reviews.models import StageVerdict

_COUNTS = ("faulty", "faulty_found", "sound", "sound_passed")


class _FirstTry(NamedTuple):
    item: int
    expected: frozenset[str]
    found: frozenset[str]

    @property
    def right(self) -> bool:
        """An error is found if the reader faulted one of its stages. An edit of wording is not a fault."""
        return bool(self.expected & self.found) if self.expected else not self.found

    @property
    def counts(self) -> tuple[str, ...]:
        return (_COUNTS[:2] if self.expected else _COUNTS[2:])[: 1 + self.right]


def _first_tries(batch: Batch) -> dict[str, list[_FirstTry]]:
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
    tries = {}
    for reader, items in sorted(given.items()):
        tries[reader] = [
            _FirstTry(pk, faulty_stages(known[pk] or []), faulty_stages(said)) for pk, said in items.items()
        ]
    return tries


def calibration_scores(batch: Batch) -> list[dict[str, Any]]:
    return [
        {"username": reader} | {name: sum(name in one.counts for one in tries) for name in _COUNTS}
        for reader, tries in _first_tries(batch).items()
    ]


def items_missed(batch: Batch, username: str) -> list[int]:
    return sorted(one.item for one in _first_tries(batch).get(username, ()) if not one.right)


def items_tried(batch: Batch, tag: str) -> list[int]:
    """`tag` is a count of `calibration_scores`, a colon and the reader's name."""
    name, _, username = tag.partition(":")
    return [one.item for one in _first_tries(batch).get(username, ()) if name in one.counts]
