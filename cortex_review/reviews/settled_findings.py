"""A trace against the findings that an adjudicator has settled for its examination."""

from collections.abc import Mapping

from django.db.models import Exists, OuterRef, QuerySet

from cortex_review.batches.models import Item
from cortex_review.language.conflicts.comparison import RESTS, Conflict, compare
from cortex_review.language.conflicts.facts import Fact, facts_of
from cortex_review.language.trace_reading import read_trace, with_edits
from cortex_review.reviews.models import FindingsList, FindingsOutcome


def latest_outcomes() -> QuerySet[FindingsOutcome]:
    later = FindingsOutcome.objects.filter(list=OuterRef("list"), pk__gt=OuterRef("pk"))
    return FindingsOutcome.objects.filter(~Exists(later))


def settled_facts(item: Item) -> list[Fact] | None:
    # Findings are disputed only between two readers.
    if item.readers < 2:
        return None
    settled = latest_outcomes().filter(
        list__batch=item.batch_id, list__examination=item.scan.examination, state=FindingsList.State.SETTLED
    )
    return next((facts_of(*row) for row in settled.values_list("list__rows", "answers", "added")), None)


def against_settled(item: Item, edits: Mapping[str, str]) -> list[Conflict]:
    if not (facts := settled_facts(item)):
        return []
    trace = read_trace(with_edits(item.record.trace(), edits), item.record.task_type)
    return [one for one in compare(trace, facts).conflicts if one.kind != RESTS]
