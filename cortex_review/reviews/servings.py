"""Who may still work on a trace, and the record of what each person has been sent."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.common.compiled import compiled, first
from cortex_review.common.errors import Conflict
from cortex_review.reviews.models import Draft, Review, Serving, VerdictSighting
from cortex_review.scans.models import Scan


@compiled
def _batch_state(batch: int, reader: int) -> QuerySet[Batch, Any]:
    theirs = Batch.objects.filter(pk=batch, reviewers=reader, reviewers__is_active=True)
    return theirs.values_list("state", flat=True)


def require_reviewer(assignment: Assignment, reader: User) -> None:
    """Also brings the batch's state up to date, since the caller may have waited for a lock."""
    if not (state := first(_batch_state(assignment.batch_id, reader.pk))):
        raise Conflict(
            "You are no longer one of this batch's readers, so you cannot change your reviews in it.",
            "removed",
        )
    assignment.batch.state = state


@compiled
def _serving(item: int, reader: int) -> QuerySet[Serving]:
    return Serving.objects.filter(item=item, reader=reader)


def _paused(assignment: Assignment) -> bool:
    return assignment.batch.state == Batch.State.PAUSED and assignment.state == Assignment.State.OPEN


def require_in_hand(assignment: Assignment, reader: User) -> None:
    if _paused(assignment) and not any(one.in_hand for one in _serving(assignment.item_id, reader.pk)):
        raise Conflict(
            "This batch is paused. You can finish only your open trace. Your drafts are kept.",
            "paused",
        )


def finish_in_hand(assignment: Assignment, reader: User) -> None:
    """A reader may have had several traces open when the batch was paused, and can finish one."""
    require_in_hand(assignment, reader)
    if _paused(assignment):
        Serving.objects.filter(reader=reader, item__batch=assignment.batch_id).update(in_hand=False)


def note_served(assignment: Assignment, reader: User, *, opened: bool, with_flags: bool) -> None:
    """It writes only what is new, since a write waits for the disk."""
    facts = {
        "opened": opened,
        "in_hand": opened and assignment.state == Assignment.State.OPEN,
        "flags_shown": with_flags,
    }
    known = first(_serving(assignment.item_id, reader.pk))
    if new := {name: True for name, holds in facts.items() if holds and not getattr(known, name, False)}:
        Serving.objects.bulk_create(
            [Serving(item_id=assignment.item_id, reader=reader, **new)],
            update_conflicts=True,
            update_fields=list(new),
            unique_fields=["item", "reader"],
        )


@compiled
def _influences(item: int, reader: int) -> QuerySet[Item, Any]:
    flags = Serving.objects.filter(item__record=OuterRef("record"), reader=reader, flags_shown=True)
    verdicts = VerdictSighting.objects.filter(reader=reader, examination=OuterRef("scan__examination"))
    return Item.objects.filter(pk=item).values(flags_shown=Exists(flags), verdicts_seen=Exists(verdicts))


def influences(assignment: Assignment, reader: User) -> dict[str, bool]:
    """The fields of a review that say what its reader had been sent, in this batch or another."""
    return dict(first(_influences(assignment.item_id, reader.pk)))


def note_verdicts_seen(user: User, scan: Scan) -> None:
    VerdictSighting.objects.get_or_create(reader=user, examination=scan.examination)


def read_by(user: User) -> QuerySet[Item]:
    """The items that they have opened, worked on, judged or passed on. Being assigned one is not enough."""
    return Item.objects.filter(
        Q(pk__in=Serving.objects.filter(reader=user, opened=True).values("item"))
        | Q(pk__in=Draft.objects.filter(reader=user).values("assignment__item"))
        | Q(pk__in=Review.objects.filter(reader=user).values("assignment__item"))
    )
