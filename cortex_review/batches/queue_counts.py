"""A reader's own counts in each of their batches."""

from collections.abc import Sequence
from typing import Any

from django.core.cache import cache
from django.db.models import Count, Exists, OuterRef, Q

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.batches.queue import free_for, unfinished
from cortex_review.scans.models import SHOWABLE, Scan

_DONE = (Assignment.State.SUBMITTED, Assignment.State.SKIPPED)
IDLE_REASONS = ("paused", "closed", "waiting_for_scans", "held_by_others", "finished")
_SLOW_TO_COUNT = 2000


def own_batches(reader: User) -> list[tuple[Batch, dict[str, Any]]]:
    """Each of their batches with their counts, and the reason if `next` has nothing for them in it."""
    had = Assignment.objects.filter(item=OuterRef("item"), reader=reader)
    elsewhere = Assignment.objects.filter(
        ~Exists(had), batch=OuterRef("pk"), state=Assignment.State.OPEN, item__state=Item.State.PENDING
    )
    batches = list(reader.batches.annotate(held=Exists(elsewhere)).order_by("pk"))
    queue = own_queue(reader, batches)
    return [
        (
            batch,
            queue[batch.pk]
            | _idleness(batch.state, batch.held, **queue[batch.pk])
            | {"findings": own_lists(reader, batch) if batch.has_findings else None},
        )
        for batch in batches
    ]


def own_lists(reader: User, batch: Batch) -> dict[str, int]:
    """How many examinations' findings they have submitted, of those that they have or could claim."""
    answered = batch.findings_assignments.filter(reader=reader, revision__gt=0)
    examinations = set(answered.values_list("examination", flat=True))
    done, left = len(examinations), unfinished(batch).filter(scan__exclusion="")
    for part in (left.filter(reader=reader), free_for(reader, left)):
        examinations.update(
            Scan.objects.filter(pk__in=part.values("scan")).values_list("examination", flat=True)
        )
    return {"done": done, "total": len(examinations)}


def _idleness(state: str, held: bool, *, done: int, total: int, ready: int) -> dict[str, Any]:
    if state != Batch.State.OPEN:
        return {"idle": state, "ready": 0}
    reason = "waiting_for_scans" if total > done else "held_by_others" if held else "finished"
    return {"idle": None if ready else reason}


def own_queue(reader: User, batches: Sequence[Batch]) -> dict[int, dict[str, int]]:
    """By batch, their own counts, which say nothing of what anyone else decided."""
    found = {batch.pk: {"done": 0, "total": 0, "ready": 0} for batch in batches}
    slots = Assignment.objects.filter(batch__in=batches)
    for batch, done in (
        slots.filter(reader=reader, state__in=_DONE).values_list("batch").annotate(n=Count("*"))
    ):
        found[batch].update(done=done, total=done)
    excluded = Item.objects.filter(batch__in=batches, state=Item.State.EXCLUDED)
    left = slots.filter(state=Assignment.State.OPEN).exclude(item__in=excluded)
    ready = Q(scan__in=Scan.objects.filter(status__in=SHOWABLE)) | Q(
        batch__in=[batch for batch in batches if batch.allow_missing_scans],
        scan__in=Scan.objects.exclude(status=Scan.Status.EXCLUDED),
    )
    counts = {"total": Count("item", distinct=True), "ready": Count("item", distinct=True, filter=ready)}
    for part in (left.filter(reader=reader), free_for(reader, left)):
        for row in part.values("batch").annotate(**counts):
            for name in counts:
                found[row["batch"]][name] += row[name]
    return found


def own_progress(reader: User, batch: Batch) -> dict[str, int]:
    """This goes with every trace, so a large total, which is slow to count, may be a minute old.

    Only other people change it: the reader's own claims and submits do not.
    """
    key = f"total:{batch.pk}:{reader.pk}"
    if total := cache.get(key):
        done = Assignment.objects.filter(batch=batch, reader=reader, state__in=_DONE).count()
        return {"done": done, "total": max(done, total)}
    counts = own_queue(reader, [batch])[batch.pk]
    if counts["total"] > _SLOW_TO_COUNT:
        cache.set(key, counts["total"], 60)
    return {"done": counts["done"], "total": counts["total"]}
