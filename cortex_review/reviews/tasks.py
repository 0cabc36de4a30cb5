"""Releases an idle reader's work to the batch's other readers, and keeps what they had submitted."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.batches.queue import unfinished
from cortex_review.batches.reviewers import left_unamended, release
from cortex_review.jobs.sweeper import chore
from cortex_review.reviews.models import Draft, FindingsDraft, Review
from cortex_review.reviews.outcomes import dispute_if_verified, lock_item, resolve


@chore
def release_abandoned() -> None:
    for batch in Batch.objects.filter(state=Batch.State.OPEN, release_after_days__isnull=False):
        since = timezone.now() - timedelta(days=batch.release_after_days or 0)
        if batch.idle_since >= since:
            continue
        theirs = {"reader": OuterRef("pk"), "assignment__batch": batch}
        idle = batch.reviewers.filter(
            Exists(unfinished(batch).filter(reader=OuterRef("pk"))),
            ~Exists(batch.assignments.filter(reader=OuterRef("pk"), started_at__gte=since)),
            ~Exists(Review.objects.filter(**theirs, submitted_at__gte=since)),
            ~Exists(Draft.objects.filter(**theirs, saved_at__gte=since)),
            ~Exists(
                batch.findings_assignments.filter(reader=OuterRef("pk")).filter(
                    Q(started_at__gte=since) | Q(reviews__submitted_at__gte=since)
                )
            ),
            ~Exists(
                FindingsDraft.objects.filter(author=OuterRef("pk"), list__batch=batch, saved_at__gte=since)
            ),
        )
        if idle.exists():
            with transaction.atomic():
                # Looked for again under the lock that claims take, since one may have just come back.
                Batch.objects.select_for_update(no_key=True).get(pk=batch.pk)
                for reader in idle:
                    release(batch, reader, None, idle_days=batch.release_after_days)


@receiver(left_unamended)
@transaction.atomic
def keep_unamended(assignments: QuerySet[Assignment], **kwargs: Any) -> None:
    """The review stays theirs. It rests on findings that they changed, so it cannot verify the trace."""
    for pk, item_id in list(assignments.order_by("item").values_list("pk", "item")):
        item = lock_item(item_id)
        kept = assignments.filter(pk=pk).update(state=Assignment.State.SUBMITTED)
        if kept and item.state != Item.State.EXCLUDED:
            resolve(item, item.record.originals())
            dispute_if_verified(item)
