"""Who may still work on a trace, and the record of what each person has been sent."""

from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch, FindingsAssignment, Item
from cortex_review.common.errors import Conflict
from cortex_review.reviews.models import Draft, ReportSighting, Review, Serving, VerdictSighting
from cortex_review.scans.models import Scan

_THEIRS = {"reader": OuterRef("reader")}
_ON_EXAMINATION = _THEIRS | {"examination": OuterRef("scan__examination")}
_HELD = Assignment.objects.filter(reader__is_active=True, batch__reviewers=F("reader")).values(
    "state",
    "revision",
    batch_state=F("batch__state"),
    has_draft=Exists(Draft.objects.filter(**_THEIRS, assignment=OuterRef("pk"))),
    report_seen=Exists(ReportSighting.objects.filter(**_ON_EXAMINATION)),
    verdicts_seen=Exists(VerdictSighting.objects.filter(**_ON_EXAMINATION)),
    flags_shown=Exists(
        Serving.objects.filter(**_THEIRS, item__record=OuterRef("item__record"), flags_shown=True)
    ),
)


class Held(NamedTuple):
    """Whether a reader has a draft of a trace, and what they have been sent, in its batch or another."""

    has_draft: bool
    report_seen: bool
    verdicts_seen: bool
    flags_shown: bool


def refresh_if_held(assignment: Assignment, reader: User) -> Held | None:
    """None unless the reader still holds it and reads its batch. The caller may have waited for a lock."""
    for row in _HELD.filter(pk=assignment.pk, reader=reader):
        assignment.state, assignment.revision = row["state"], row["revision"]
        assignment.batch.state = row["batch_state"]
        return Held(*(row[name] for name in Held._fields))  # type: ignore[literal-required]
    return None


def require_reviewer(assignment: Assignment | FindingsAssignment, reader: User) -> None:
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


def note_verdicts_seen(user: User, scan: Scan) -> None:
    VerdictSighting.objects.get_or_create(reader=user, examination=scan.examination)


def read_by(user: User) -> QuerySet[Item]:
    """The items that they have opened, worked on, judged, passed on or cleared by their findings.

    Being assigned one is not enough.
    """
    return Item.objects.filter(
        Q(pk__in=Serving.objects.filter(reader=user, opened=True).values("item"))
        | Q(pk__in=Draft.objects.filter(reader=user).values("assignment__item"))
        | Q(pk__in=user.assignments.filter(state=Assignment.State.UNREAD).values("item"))
        | Q(pk__in=Review.objects.filter(reader=user).values("assignment__item"))
    )
