"""Settling a disputed item. An amendment by one of its readers undoes the decision."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.crypto import salted_hmac

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.batches.queue import free_for
from cortex_review.common.errors import Conflict
from cortex_review.formats.verdicts import EDIT, Verdict, outcome_of
from cortex_review.reviews.displayed_scan import content_seen
from cortex_review.reviews.drafts import discard_draft, own_ruling_draft
from cortex_review.reviews.models import FindingsReview, Resolution, Review
from cortex_review.reviews.outcomes import lock_item, record_outcome, resolve
from cortex_review.reviews.servings import read_by
from cortex_review.scans.models import Scan

Given = TypeVar("Given", Review, FindingsReview)


def still_to_read(user: User) -> QuerySet[Scan]:
    """The scans on which they have work or could claim it. Others' verdicts there would sway them."""
    slots = Assignment.objects.filter(
        batch__in=user.batches.exclude(state=Batch.State.CLOSED),
        state=Assignment.State.OPEN,
        item__state__in=[Item.State.PENDING, Item.State.KNOWN],
        scan=OuterRef("pk"),
    )
    theirs = Exists(slots.filter(reader=user)) | Exists(free_for(user, slots))
    return Scan.objects.filter(theirs, exclusion="")


def disputes_for(user: User) -> QuerySet[Item]:
    """Those on an examination that they are part of the way through wait until they have finished it."""
    read = read_by(user)
    under_way = still_to_read(user).filter(examination__in=read.values("scan__examination"))
    impartial = Q(batch__self_adjudication=True) | ~Q(record__in=read.values("record"))
    return (
        Item.objects.filter(impartial, state=Item.State.DISPUTED, scan__exclusion="")
        .exclude(scan__examination__in=under_way.values("examination"))
        .order_by("pk")
    )


def latest_resolution(item: Item) -> Resolution:
    return item.resolutions.latest("pk")


def shuffled(reviews: QuerySet[Given]) -> list[Given]:
    """In an order that is steady for one dispute, but says nothing of who read first."""
    return sorted(reviews, key=lambda one: salted_hmac("shuffle", str(one.pk), algorithm="sha256").digest())


def shuffled_reviews(resolution: Resolution) -> list[Review]:
    return shuffled(
        Review.objects.filter(pk__in=resolution.review_ids).prefetch_related("verdicts__pins__rendition")
    )


@transaction.atomic
def adjudicate(
    item_id: int,
    by: User,
    *,
    basis: int,
    verdicts: Sequence[Verdict],
    scan_content: str = "",
    base_version: int | None = None,
) -> Resolution:
    """`basis` names the dispute that was on screen. Sending the same decision again changes nothing."""
    item = lock_item(item_id)
    originals = item.record.originals()
    item.record.check_verdicts(verdicts)
    in_order = sorted(verdicts, key=lambda verdict: list(originals).index(verdict.stage))
    given, latest = [_plain(verdict) for verdict in in_order], item.resolutions.order_by("pk").last()
    if (
        latest
        and latest.decided_by == by
        and latest.adjudication
        and latest.adjudication["verdicts"] == given
    ):
        return latest
    if item.scan.exclusion:
        raise Conflict(f"An admin has excluded this trace's scan: {item.scan.exclusion}", "excluded")
    if not latest or latest.pk != basis or not disputes_for(by).filter(pk=item.pk).exists():
        raise Conflict(
            "This dispute was settled, or a reader amended their review, in the meantime.", "stale"
        )
    discard_draft(own_ruling_draft(item, by), base_version)
    rendition, without_scan = content_seen(item.scan, scan_content, False, item.batch.allow_missing_scans)
    own_item = read_by(by).filter(record=item.record_id).exists()
    outcome = outcome_of(originals, [in_order])
    log_event(
        by,
        "adjudicated",
        item.record.source_id,
        batch=item.batch.name,
        state=outcome.state,
        own_item=own_item,
    )
    adjudication = {
        "own_item": own_item,
        "scan_content": rendition and rendition.content,
        "without_scan": without_scan,
        "verdicts": given,
    }
    return record_outcome(
        item, outcome, review_ids=latest.review_ids, decided_by=by, adjudication=adjudication
    )


def _plain(verdict: Verdict) -> dict[str, Any]:
    return {
        "stage": verdict.stage,
        "verdict": verdict.verdict,
        "text": verdict.text if verdict.verdict == EDIT else None,
        "reasons": list(dict.fromkeys(verdict.reasons)),
        "significant": verdict.significant,
    }


@transaction.atomic
def reopen_dispute(item_id: int, by: User) -> None:
    item = lock_item(item_id)
    if item.known or item.state == Item.State.PENDING or not latest_resolution(item).adjudication:
        raise Conflict("Only a trace that an adjudicator has decided can be reopened.")
    resolve(item, item.record.originals(), by)
    log_event(by, "dispute_reopened", item.record.source_id, batch=item.batch.name)
