"""An item's outcome: from its readers' verdicts, or from an admin who excludes it."""

from collections import defaultdict
from collections.abc import Mapping

from django.db import transaction
from django.db.models import Exists, F, FilteredRelation, OuterRef, Q, QuerySet

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.common.errors import Conflict
from cortex_review.formats.verdicts import Outcome, Verdict, outcome_of
from cortex_review.reviews.models import Resolution, Review
from cortex_review.reviews.settled_findings import against_settled


def lock_item(item_id: int) -> Item:
    # Without it, two last readers each see the other as unfinished, and the item stays pending.
    for item in Item.objects.select_for_update(no_key=True).filter(pk=item_id):
        return item
    raise Conflict("An admin has deleted the batch that this trace was in.", "released")


def latest_reviews() -> QuerySet[Review]:
    return Review.objects.filter(revision=F("assignment__revision"))


# It is built once, since every submit runs it. A slot that was left unread has a row with no review.
_VERDICTS = (
    Assignment.objects.filter(state__in=[Assignment.State.SUBMITTED, Assignment.State.UNREAD])
    .annotate(review=FilteredRelation("reviews", condition=Q(reviews__revision=F("revision"))))
    .order_by("slot", "review__verdicts__pk")
    .values_list(
        "review__pk", "review__verdicts__stage", "review__verdicts__verdict", "review__verdicts__text"
    )
)


def latest_resolutions(*batches: Batch) -> QuerySet[Resolution]:
    """With no batch named, of every one."""
    later = Resolution.objects.filter(item=OuterRef("item"), pk__gt=OuterRef("pk"))
    latest = Resolution.objects.filter(~Exists(later))
    return latest.filter(item__batch__in=batches) if batches else latest


def resolve(item: Item, originals: Mapping[str, str], by: User | None = None) -> None:
    """The caller holds the item's lock."""
    if item.known:
        if item.state != Item.State.KNOWN:
            record_outcome(item, Outcome(Item.State.KNOWN), decided_by=by)
        return
    reviews, unread = defaultdict(list), 0
    for review, stage, verdict, text in _VERDICTS.filter(item=item):
        if review:
            reviews[review].append(Verdict(stage, verdict, text))
        unread += not review
    if len(reviews) + unread >= item.readers:
        # A reader whose findings it agrees with has, like one who accepts it, found nothing to change.
        given = [*reviews.values(), *[[]] * unread]
        outcome = outcome_of(originals, given) if reviews else Outcome(Item.State.UNREAD)
        # It is verified only if each of its readers has read it, and no adjudicator has found otherwise.
        if outcome.state == Item.State.VERIFIED and (unread or against_settled(item, outcome.changes)):
            outcome = Outcome(Item.State.DISPUTED)
        record_outcome(item, outcome, review_ids=list(reviews), decided_by=by)
    elif item.state != Item.State.PENDING:
        record_outcome(item, Outcome(Item.State.PENDING), decided_by=by)


def dispute_if_verified(item: Item) -> None:
    """For a trace whose reviews can no longer be taken as they stand. The caller holds its lock."""
    latest = item.resolutions.order_by("pk").last()
    if item.state == Item.State.VERIFIED and latest and not latest.adjudication:
        record_outcome(item, Outcome(Item.State.DISPUTED), review_ids=latest.review_ids)


@transaction.atomic
def exclude_item(item_id: int, reason: str, by: User) -> None:
    """An excluded item is neither served nor exported. An empty reason includes it again."""
    item = lock_item(item_id)
    if reason:
        record_outcome(item, Outcome(Item.State.EXCLUDED), decided_by=by, reason=reason)
    elif item.state == Item.State.EXCLUDED:
        resolve(item, item.record.originals(), by)
    log_event(
        by, "item_excluded" if reason else "item_included", item.record.source_id, batch=item.batch.name
    )


def record_outcome(item: Item, outcome: Outcome, **fields: object) -> Resolution:
    item.state = outcome.state
    item.save(update_fields=["state"])
    return Resolution.objects.create(item=item, state=outcome.state, changes=outcome.changes, **fields)
