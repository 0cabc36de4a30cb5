"""A list's outcome: from its readers' answers, or from an adjudicator where they differ."""

from typing import Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.batches.models import Item
from cortex_review.common.errors import Conflict
from cortex_review.findings.answers import Answers, agreement_of, checked
from cortex_review.findings.assignments import lock_list, own_draft
from cortex_review.reviews.adjudication import latest_resolution, still_to_read
from cortex_review.reviews.displayed_scan import content_seen
from cortex_review.reviews.drafts import discard_draft, save_over
from cortex_review.reviews.models import FindingsList, FindingsOutcome
from cortex_review.reviews.outcomes import dispute_if_verified, lock_item
from cortex_review.reviews.own_findings import latest_findings_reviews
from cortex_review.reviews.settled_findings import against_settled

State = FindingsList.State


def resolve_list(listed: FindingsList, by: User | None = None) -> None:
    """It is pending until as many have answered as read each of its traces. The caller holds its lock."""
    reviews = list(latest_findings_reviews().filter(list=listed).order_by("assignment"))
    items = listed.batch.items.filter(scan__examination=listed.examination)
    if len(reviews) < items.aggregate(needed=Max("readers"))["needed"]:
        return
    found = agreement_of(listed.rows, [Answers(one.answers, one.added) for one in reviews])
    _record(
        listed,
        State.AGREED if found.is_whole else State.DISPUTED,
        found.common,
        review_ids=[one.pk for one in reviews],
        without_scan=any(one.without_scan for one in reviews),
        decided_by=by,
    )


def _record(listed: FindingsList, state: str, given: Answers, **fields: Any) -> FindingsOutcome:
    listed.state = state
    listed.save(update_fields=["state"])
    return listed.outcomes.create(state=state, **given._asdict(), **fields)


def findings_disputes_for(user: User) -> QuerySet[FindingsList]:
    """One waits while they have its examination to read, and goes to others if they answered it."""
    impartial = Q(batch__self_adjudication=True) | ~Q(examination__in=_answered_by(user))
    return (
        FindingsList.objects.filter(
            impartial, state=State.DISPUTED, scan__exclusion="", batch__practice=False
        )
        .exclude(examination__in=still_to_read(user).values("examination"))
        .order_by("pk")
    )


def _answered_by(user: User) -> QuerySet[Any]:
    return user.findings_assignments.values("examination")


@transaction.atomic
def save_findings_ruling_draft(listed: FindingsList, by: User, **change: Any) -> int:
    if lock_list(listed.batch_id, listed.examination).state != State.DISPUTED:
        raise Conflict("These findings are no longer disputed.", "stale")
    return save_over(own_draft(listed, by, is_ruling=True), **change)


@transaction.atomic
def settle_findings(
    listed: FindingsList,
    by: User,
    given: Answers,
    *,
    basis: int,
    scan_content: str = "",
    base_version: int | None = None,
) -> FindingsOutcome:
    """`basis` names the dispute that was on screen. Sending the same decision again changes nothing."""
    listed = lock_list(listed.batch_id, listed.examination)
    given, latest = checked(listed.rows, given, listed.scan), listed.outcomes.latest("pk")
    if (latest.state, latest.decided_by, latest.answers, latest.added) == (State.SETTLED, by, *given):
        return latest
    if latest.pk != basis or not findings_disputes_for(by).filter(pk=listed.pk).exists():
        raise Conflict("These findings were settled, or a reader amended theirs, in the meantime.", "stale")
    draft = own_draft(listed, by, is_ruling=True)
    discard_draft(draft if draft.pk else None, base_version)
    _, without_scan = content_seen(listed.scan, scan_content, False, listed.batch.allow_missing_scans)
    own = _answered_by(by).filter(examination=listed.examination).exists()
    log_event(by, "findings_settled", listed.examination, batch=listed.batch.name, own_item=own)
    fields = {"review_ids": latest.review_ids, "own_examination": own, "without_scan": without_scan}
    outcome = _record(listed, State.SETTLED, given, decided_by=by, **fields)
    items = listed.batch.items.filter(scan__examination=listed.examination).order_by("pk")
    for item in map(lock_item, items.values_list("pk", flat=True)):
        if item.state == Item.State.VERIFIED and against_settled(item, latest_resolution(item).changes):
            dispute_if_verified(item)
    return outcome


@transaction.atomic
def reopen_findings(listed: FindingsList, by: User) -> None:
    listed = lock_list(listed.batch_id, listed.examination)
    if listed.state != State.SETTLED:
        raise Conflict("Only findings that an adjudicator has settled can be reopened.")
    resolve_list(listed, by)
    log_event(by, "findings_reopened", listed.examination, batch=listed.batch.name)
