"""Who reads a batch, and what becomes of their work when they leave."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q
from django.dispatch import Signal
from django.utils import timezone

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.accounts.people import change_person
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.common.errors import UserError

# Sent with the `assignments` that a reader had submitted, was asked to check again, and is now leaving.
left_unamended = Signal()


def hold_active(reviewers: Iterable[User]) -> None:
    """Raises if any is deactivated. A deactivation that comes later waits, and then releases their work."""
    people = User.objects.filter(pk__in=[reviewer.pk for reviewer in reviewers]).order_by("pk")
    if gone := [person.username for person in people.select_for_update(no_key=True) if not person.is_active]:
        raise UserError(f"{', '.join(gone)} cannot be given work while deactivated.")


def _lock_and_restart_idle_time(batch: Batch) -> None:
    """Waits for any claim in flight, and gives everyone the full time again before they count as idle."""
    Batch.objects.filter(pk=batch.pk).update(idle_since=timezone.now())


def release(batch: Batch, reader: User, by: User | None, **detail: object) -> int:
    """Any of the batch's reviewers may then claim it, this one included."""
    theirs = batch.assignments.filter(reader=reader, state=Assignment.State.OPEN)
    left_unamended.send(Batch, assignments=theirs.filter(revision__gt=0))
    if number := theirs.update(reader=None, started_at=None):
        log_event(by, "work_released", batch.name, reader=reader.username, traces=number, **detail)
    return number


@transaction.atomic
def reassign(batch: Batch, reader: User, to: User | None, by: User | None) -> dict[str, int]:
    """Moves a reader's unfinished work. Traces that the other already has are released instead."""
    if reader == to:
        raise UserError(f"The work is {reader.username}'s already.")
    if batch.practice:
        raise UserError(
            "Everyone practises on every trace, so there is nothing to move. Change its reviewers."
        )
    _lock_and_restart_idle_time(batch)
    if not batch.assignments.filter(reader=reader, state=Assignment.State.OPEN).exists():
        raise UserError(f"{reader.username} has no unfinished work in {batch.name}.")
    moved = 0
    if to:
        hold_active([to])
        set_reviewers(batch, list({*batch.reviewers.all(), to}), by)
        had = Assignment.objects.filter(item=OuterRef("item"), reader=to)
        theirs = batch.assignments.filter(
            ~Exists(had), reader=reader, state=Assignment.State.OPEN, revision=0
        )
        if moved := theirs.update(reader=to, started_at=None):
            log_event(by, "work_reassigned", batch.name, reader=reader.username, to=to.username, traces=moved)
    return {"moved": moved, "released": release(batch, reader, by)}


@transaction.atomic
def deactivate(user: User, by: User | None) -> None:
    """Their submitted work stays. The rest goes to whoever else reads each batch."""
    change_person(user, by, active=False)
    for batch in user.batches.order_by("pk"):
        release(batch, user, by, cause="deactivated")


@transaction.atomic
def set_reviewers(batch: Batch, reviewers: Sequence[User], by: User | None) -> None:
    Batch.objects.select_for_update(no_key=True).get(pk=batch.pk)
    before = set(batch.reviewers.all())
    if before == set(reviewers):
        return
    hold_active(set(reviewers) - before)
    _lock_and_restart_idle_time(batch)
    batch.reviewers.set(reviewers)
    for reader in sorted(before - set(reviewers), key=lambda one: one.pk):
        release(batch, reader, by, cause="removed from the batch")
    if batch.answer_key_id:
        _add_known_slots(batch, len(set(reviewers) - before))
    log_event(by, "reviewers_changed", batch.name, reviewers=sorted(user.username for user in reviewers))


def _add_known_slots(batch: Batch, newcomers: int) -> None:
    """Whenever they join, everyone reads the known items that are not on another reader's examination."""
    unclaimed = Count("assignments", filter=Q(assignments__reader=None))
    examinations = batch.items.filter(known__isnull=True).values("scan__examination")
    known = Item.objects.filter(batch=batch, state=Item.State.KNOWN).exclude(
        scan__examination__in=examinations
    )
    items = known.annotate(free=unclaimed, last=Max("assignments__slot"))
    Assignment.objects.bulk_create(
        Assignment(item_id=item, batch=batch, scan_id=scan, slot=last + 1 + extra)
        for item, scan, free, last in items.order_by("pk").values_list("pk", "scan", "free", "last")
        for extra in range(newcomers - free)
    )
