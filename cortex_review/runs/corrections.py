"""Readers' outcomes and scores for a dataset's records. Only those given with the pictures count."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any, NamedTuple

from django.db.models import F, Q

from cortex_review.batches.models import Item
from cortex_review.common.text import comparable
from cortex_review.formats.verdicts import EDIT
from cortex_review.reviews.models import Resolution, Review, StageVerdict
from cortex_review.reviews.outcomes import latest_reviews
from cortex_review.runs.metrics import ddx
from cortex_review.traces.models import Dataset, Record


class Settled(NamedTuple):
    verified: bool
    # For a rejected record, these are the edits to its other stages that every deciding reader made.
    changes: dict[str, str]


def settled_records(dataset: Dataset | None) -> dict[int, Settled]:
    """The latest outcome of each record."""
    reviews = Review.objects.filter(assignment__batch__dataset=dataset)
    text_only = set(reviews.filter(without_scan=True).values_list("pk", flat=True))
    edits = defaultdict(list)
    of_rejected = reviews.filter(assignment__item__state=Item.State.REJECTED)
    edited = StageVerdict.objects.filter(review__in=of_rejected, verdict=EDIT)
    for one in edited.values("review", "stage", "text"):
        edits[one["review"]].append(one)
    settled = Resolution.objects.filter(
        item__batch__dataset=dataset,
        item__scan__exclusion="",
        item__state__in=[Item.State.VERIFIED, Item.State.REJECTED],
        state=F("item__state"),
    ).order_by("pk")
    # An item's earlier resolutions may have the same state as its last.
    rows = settled.values_list("item", "item__record", "pk", "state", "changes", "review_ids", "adjudication")
    standing: list[Any] = sorted({item: row for item, *row in rows}.values(), key=lambda row: row[1])
    latest = {}
    for record, _, state, changes, behind, ruling in standing:
        if ruling["without_scan"] if ruling else text_only.intersection(behind):
            continue
        if state == Item.State.REJECTED:
            changes = _shared_edits([ruling["verdicts"]] if ruling else [edits[pk] for pk in behind])
        latest[record] = Settled(state == Item.State.VERIFIED, changes)
    return _carried(latest, dataset)


def _shared_edits(opinions: Sequence[Sequence[Mapping[str, Any]]]) -> dict[str, str]:
    first, *others = ({one["stage"]: one["text"] for one in given if one["text"]} for given in opinions)
    return {
        stage: text
        for stage, text in first.items()
        if all(comparable(other.get(stage, "")) == comparable(text) for other in others)
    }


def _carried(found: dict[int, Any], dataset: Dataset | None) -> dict[int, Any]:
    """Applies each record's result to its other versions that a reader would see as identical."""
    versions = defaultdict(list)
    for record in Record.objects.filter(Q(superseded=True) | Q(supersedes__isnull=False), dataset=dataset):
        versions[record.source_id, record.task_type].append(record)
    carried = {
        other.pk: found[read.pk]
        for records in versions.values()
        for read, other in permutations(records, 2)
        if read.pk in found and (read.scan_id, read.trace()) == (other.scan_id, other.trace())
    }
    return carried | found


def readers_scores(dataset: Dataset | None) -> dict[int, dict[str, float | None]]:
    """Each record's mean scores, from the readers who had its pictures on screen."""
    given: dict[int, list[Any]] = defaultdict(list)
    reviews = latest_reviews().filter(
        assignment__batch__dataset=dataset,
        assignment__item__known__isnull=True,
        assignment__scan__exclusion="",
        scores__isnull=False,
        without_scan=False,
    )
    rows = reviews.exclude(assignment__item__state=Item.State.EXCLUDED)
    for record, scores in rows.values_list("assignment__item__record", "scores"):
        given[record].append(scores)
    means = {
        record: {key: ddx.mean([one[key] for one in scores]) for key in scores[0]}
        for record, scores in given.items()
    }
    return _carried(means, dataset)
