"""Who may still work on a trace, and the record of what each person has been sent."""

from django.db.models import Q, QuerySet

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.common.errors import Conflict
from cortex_review.reviews.models import Draft, Review, Serving, VerdictSighting
from cortex_review.scans.models import Scan


def refresh_if_held(assignment: Assignment, reader: User) -> bool:
    """Whether the reader still holds it and reads its batch. The caller may have waited for a lock."""
    held = Assignment.objects.filter(
        pk=assignment.pk, reader=reader, reader__is_active=True, batch__reviewers=reader
    )
    if current := held.values_list("state", "revision", "batch__state").first():
        assignment.state, assignment.revision, assignment.batch.state = current
    return bool(current)


def require_reviewer(assignment: Assignment, reader: User) -> None:
    if not assignment.batch.reviewers.filter(pk=reader.pk, is_active=True).exists():
        raise Conflict(
            "You are no longer one of this batch's readers, so you cannot change your reviews in it.",
            "removed",
        )


def _serving(assignment: Assignment, reader: User) -> QuerySet[Serving]:
    return Serving.objects.filter(item=assignment.item_id, reader=reader)


def _paused(assignment: Assignment) -> bool:
    return assignment.batch.state == Batch.State.PAUSED and assignment.state == Assignment.State.OPEN


def require_in_hand(assignment: Assignment, reader: User) -> None:
    if _paused(assignment) and not _serving(assignment, reader).filter(in_hand=True).exists():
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
    known = _serving(assignment, reader).first()
    if new := {name: True for name, holds in facts.items() if holds and not getattr(known, name, False)}:
        Serving.objects.bulk_create(
            [Serving(item_id=assignment.item_id, reader=reader, **new)],
            update_conflicts=True,
            update_fields=list(new),
            unique_fields=["item", "reader"],
        )


def influences(assignment: Assignment, reader: User) -> dict[str, bool]:
    """The fields of a review that say what its reader had been sent, in this batch or another."""
    flags = Serving.objects.filter(item__record=assignment.item.record_id, reader=reader, flags_shown=True)
    verdicts = VerdictSighting.objects.filter(reader=reader, examination=assignment.scan.examination)
    return {"flags_shown": flags.exists(), "verdicts_seen": verdicts.exists()}


def note_verdicts_seen(user: User, scan: Scan) -> None:
    VerdictSighting.objects.get_or_create(reader=user, examination=scan.examination)


def read_by(user: User) -> QuerySet[Item]:
    """The items that they have opened, worked on, judged or passed on. Being assigned one is not enough."""
    return Item.objects.filter(
        Q(pk__in=Serving.objects.filter(reader=user, opened=True).values("item"))
        | Q(pk__in=Draft.objects.filter(reader=user).values("assignment__item"))
        | Q(pk__in=Review.objects.filter(reader=user).values("assignment__item"))
    )
