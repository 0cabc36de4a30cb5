"""Submitting a review: one short transaction, safe to repeat, that needs no worker."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from uuid import UUID

from django.db import IntegrityError, transaction

from cortex_review.accounts.models import User
from cortex_review.batches.assistance import dispensable
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.common.errors import Conflict, UserError
from cortex_review.formats.verdicts import EDIT, Verdict, edits_in
from cortex_review.reviews.contradictions import ASK, Contradiction, ask_about, contradictions_in
from cortex_review.reviews.coverage import Shown, stored_coverage
from cortex_review.reviews.displayed_scan import content_seen
from cortex_review.reviews.drafts import STALE, discard_draft, own_draft
from cortex_review.reviews.models import Pin, Review, StageVerdict
from cortex_review.reviews.outcomes import lock_item, resolve
from cortex_review.reviews.own_findings import hold, own_findings, with_findings_pins
from cortex_review.reviews.pins import pins_of
from cortex_review.reviews.servings import Held, finish_in_hand, refresh_if_held, require_reviewer
from cortex_review.reviews.stage_reveal import rubric_for, stages_shown

_RELEASED = "This trace is no longer assigned to you."
CLOSED = "This batch has been closed. Your work is kept, in case an admin opens it again."
REUSED = "This request_id was used for a different review."


@dataclass(frozen=True)
class Submission:
    """With a `skip_reason` it has no verdicts. `scan_content` names what was on screen."""

    request_id: UUID
    base_revision: int
    verdicts: Sequence[Verdict] = ()
    skip_reason: str = ""
    comment: str = ""
    active_seconds: float | None = None
    scan_content: str = ""
    without_scan: bool = False
    slices_seen: int | None = None
    coverage: Shown | None = None
    scores: Mapping[str, float] | None = None
    # ASK or OVERRULE. With neither, the corrected trace is not checked.
    if_contradictory: str = ""

    def digest(self, assignment_id: int) -> str:
        # A request that an earlier release answered, and that is sent again, must keep its digest.
        later = ("if_contradictory", "coverage")
        fields = {name: value for name, value in asdict(self).items() if name not in later}
        return digest_of(assignment_id, fields)


def digest_of(*request: object) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True, default=str).encode()).hexdigest()[:32]


def submit_review(
    assignment: Assignment, reader: User, submission: Submission, base_version: int | None = None
) -> Review:
    """`base_version` names the draft that this replaces. It may differ when the request is sent again."""
    digest, skips = submission.digest(assignment.pk), bool(submission.skip_reason)
    while True:
        # The text is read before anything is locked.
        findings = None if skips else own_findings(assignment, reader)
        verdicts, held = submission.verdicts, None
        if findings:
            with dispensable("its reader's findings", assignment.pk):
                held = hold(assignment.item.record, edits_in(verdicts), findings.facts)
                verdicts = with_findings_pins(verdicts, held)
        conflicts = held.compared.conflicts if held else []
        found = contradictions_in(assignment.item, verdicts, conflicts) if submission.if_contradictory else []
        with transaction.atomic():
            item = lock_item(assignment.item_id)
            # Amending the findings locks the item too. If that came first, the trace is read again.
            if not findings or own_findings(assignment, reader) == findings:
                pinned = replace(submission, verdicts=verdicts)
                return _submit(item, assignment, reader, pinned, digest, base_version, found)


def _submit(
    item: Item,
    assignment: Assignment,
    reader: User,
    submission: Submission,
    digest: str,
    base_version: int | None,
    contradictions: list[Contradiction],
) -> Review:
    held = refresh_if_held(assignment, reader)
    # An assignment with no revision has no review, so this request cannot have been answered before.
    if (assignment.revision or submission.base_revision or not held) and (
        earlier := Review.objects.filter(reader=reader, request_id=submission.request_id).first()
    ):
        if earlier.request_digest != digest:
            raise Conflict(REUSED, "request_reused")
        return earlier
    if not held:
        if Assignment.objects.filter(pk=assignment.pk, reader=reader).exists():
            require_reviewer(assignment, reader)
        raise Conflict(_RELEASED, "released")
    finish_in_hand(assignment, reader)
    if assignment.batch.state == Batch.State.CLOSED:
        raise Conflict(CLOSED, "closed")
    if assignment.revision != submission.base_revision:
        raise Conflict(STALE, "stale")
    originals = assignment.item.record.originals()
    if not submission.skip_reason:
        if stages_shown(assignment, reader, len(originals)) < len(originals):
            raise UserError("This batch is read step by step. Reveal every stage before you submit.")
        assignment.item.record.check_verdicts(submission.verdicts)
    if held.has_draft:
        discard_draft(own_draft(assignment, reader), base_version)
    review = _review(assignment, reader, held, submission, digest)
    review.overruled = contradictions or None
    if contradictions and submission.if_contradictory == ASK:
        ask_about(contradictions, assignment)
    _move_on(assignment, skipped=bool(submission.skip_reason))
    try:
        review.save()
    except IntegrityError:
        # The item's lock does not hold back the same request_id sent for another item.
        raise Conflict(REUSED, "request_reused") from None
    _store_verdicts(review, originals, submission.verdicts)
    if item.state != Item.State.EXCLUDED and not _leaves_ruling(item, review):
        resolve(item, originals)
    return review


def _leaves_ruling(item: Item, review: Review) -> bool:
    """An amendment of only the comment or the pins does not undo an adjudicator's decision."""
    if review.revision == 1 or not (
        (latest := item.resolutions.order_by("pk").last()) and latest.adjudication
    ):
        return False
    given = StageVerdict.objects.values_list("stage", "verdict", "text", "reasons", "significant")
    before = given.filter(review__assignment=review.assignment, review__revision=review.revision - 1)
    return list(before) == list(given.filter(review=review))


def _review(assignment: Assignment, reader: User, held: Held, submission: Submission, digest: str) -> Review:
    scan, may_lack = assignment.scan, assignment.batch.allow_missing_scans or bool(submission.skip_reason)
    rubric = rubric_for(assignment, assignment.item.record.trace())
    rendition, without_scan = content_seen(scan, submission.scan_content, submission.without_scan, may_lack)
    return Review(
        assignment=assignment,
        reader=reader,
        revision=assignment.revision + 1,
        request_id=submission.request_id,
        request_digest=digest,
        skip_reason=submission.skip_reason,
        comment=submission.comment,
        active_seconds=submission.active_seconds,
        rendition=rendition,
        without_scan=without_scan,
        scores=rubric.checked(submission.scores or {}) if rubric and not submission.skip_reason else None,
        slices_seen=submission.slices_seen,
        coverage=stored_coverage(submission.coverage),
        report_seen=held.report_seen,
        verdicts_seen=held.verdicts_seen,
        flags_shown=held.flags_shown,
    )


def _move_on(assignment: Assignment, skipped: bool) -> None:
    """A skip opens the slot to another reader, and can be taken back until one has claimed it."""
    was_skipped = assignment.state == Assignment.State.SKIPPED
    place = {"item_id": assignment.item_id, "slot": assignment.slot}
    if was_skipped and not skipped:
        # The lock waits for a claim in flight, and then no longer matches the row.
        reopened = Assignment.objects.select_for_update().filter(**place, reader=None).first()
        if reopened is None:
            raise Conflict("Another reader has taken this trace since you passed it on.", "taken")
        reopened.drafts.all().delete()
        reopened.delete()
    assignment.state = Assignment.State.SKIPPED if skipped else Assignment.State.SUBMITTED
    assignment.revision += 1
    # Releasing does not lock the item, so the reader is matched once more.
    held = Assignment.objects.filter(pk=assignment.pk, reader=assignment.reader_id)
    if not held.update(state=assignment.state, revision=assignment.revision):
        raise Conflict(_RELEASED, "released")
    if skipped and not was_skipped:
        Assignment.objects.create(**place, batch_id=assignment.batch_id, scan_id=assignment.scan_id)


def _store_verdicts(review: Review, originals: dict[str, str], verdicts: Sequence[Verdict]) -> None:
    verdicts = sorted(verdicts, key=lambda verdict: list(originals).index(verdict.stage))
    rows = StageVerdict.objects.bulk_create(
        StageVerdict(
            review=review,
            stage=verdict.stage,
            verdict=verdict.verdict,
            text=verdict.text or "" if verdict.verdict == EDIT else "",
            reasons=list(dict.fromkeys(verdict.reasons)),
            significant=verdict.significant,
            accepted_with_rest=verdict.accepted_with_rest,
            assisted=verdict.assisted,
        )
        for verdict in verdicts
    )
    Pin.objects.bulk_create(
        pin
        for row, verdict in zip(rows, verdicts, strict=True)
        for pin in pins_of(row, row.text or originals[row.stage], verdict.pins, review.assignment.scan)
    )
