"""Saving and submitting a findings review: one transaction each, safe to repeat, that needs no worker."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID, uuid5

from django.db import transaction

from cortex_review.batches.models import Assignment, Batch, FindingsAssignment
from cortex_review.common.errors import Conflict
from cortex_review.findings.affected import Readings, apply_to_traces
from cortex_review.findings.answers import Answers, checked, substance_of
from cortex_review.findings.assignments import lock_list, own_draft, own_traces
from cortex_review.findings.outcomes import resolve_list
from cortex_review.language.conflicts.facts import facts_of
from cortex_review.reviews.coverage import Shown, stored_coverage
from cortex_review.reviews.displayed_scan import content_seen
from cortex_review.reviews.drafts import discard_draft, save_over
from cortex_review.reviews.models import FindingsList, FindingsReview, ReportSighting, VerdictSighting
from cortex_review.reviews.servings import require_reviewer
from cortex_review.reviews.submission import CLOSED, REUSED, Submission, digest_of, submit_review

_STALE = "These findings were submitted from elsewhere in the meantime."


@dataclass(frozen=True)
class FindingsSubmission:
    request_id: UUID
    base_revision: int
    answers: Sequence[dict[str, Any]]
    added: Sequence[dict[str, Any]] = ()
    comment: str = ""
    active_seconds: float | None = None
    scan_content: str = ""
    without_scan: bool = False
    slices_seen: int | None = None
    coverage: Shown | None = None


def _lock(assignment: FindingsAssignment) -> FindingsList:
    listed = lock_list(assignment.batch_id, assignment.examination)
    assignment.refresh_from_db(
        from_queryset=FindingsAssignment.objects.select_related("batch", "scan", "reader")
    )
    return listed


def _require_current(assignment: FindingsAssignment, base_revision: int) -> None:
    require_reviewer(assignment, assignment.reader)
    if assignment.revision != base_revision:
        raise Conflict(_STALE, "stale")


@transaction.atomic
def save_findings_draft(assignment: FindingsAssignment, *, base_revision: int, **change: Any) -> int:
    listed = _lock(assignment)
    _require_current(assignment, base_revision)
    return save_over(own_draft(listed, assignment.reader), **change)


def submit_findings(
    assignment: FindingsAssignment, submission: FindingsSubmission, base_version: int | None = None
) -> FindingsReview:
    """`base_version` names the draft that this replaces. It may differ when the request is sent again."""
    readings = Readings()
    # The traces are read before anything is locked.
    if assignment.revision or assignment.batch.read == Batch.Read.FINDINGS_ONLY:
        for one in own_traces(assignment):
            readings.of(one.item.record, {})
    return _submit(assignment, submission, base_version, readings)


@transaction.atomic
def _submit(
    assignment: FindingsAssignment,
    submission: FindingsSubmission,
    base_version: int | None,
    readings: Readings,
) -> FindingsReview:
    listed, digest = _lock(assignment), digest_of(asdict(submission))
    if earlier := assignment.reviews.filter(request_id=submission.request_id).first():
        if earlier.request_digest != digest:
            raise Conflict(REUSED, "request_reused")
        return earlier
    _require_current(assignment, submission.base_revision)
    batch, scan = assignment.batch, assignment.scan
    if batch.state == Batch.State.CLOSED:
        raise Conflict(CLOSED, "closed")
    given = checked(listed.rows, Answers(list(submission.answers), list(submission.added)), scan)
    rendition, without_scan = content_seen(
        scan, submission.scan_content, submission.without_scan, batch.allow_missing_scans
    )
    draft = own_draft(listed, assignment.reader)
    discard_draft(draft if draft.pk else None, base_version)
    last = assignment.reviews.filter(revision=assignment.revision).first()
    before = Answers(last.answers, last.added) if last else None
    left_unread = apply_to_traces(
        assignment,
        facts_of(listed.rows, *before) if before else None,
        facts_of(listed.rows, *given),
        readings,
    )
    assignment.revision += 1
    assignment.save(update_fields=["revision"])
    seen = {"reader": assignment.reader, "examination": assignment.examination}
    review = assignment.reviews.create(
        list=listed,
        revision=assignment.revision,
        request_id=submission.request_id,
        request_digest=digest,
        **given._asdict(),
        comment=submission.comment,
        active_seconds=submission.active_seconds,
        rendition=rendition,
        without_scan=without_scan,
        slices_seen=submission.slices_seen,
        coverage=stored_coverage(submission.coverage),
        report_seen=ReportSighting.objects.filter(**seen).exists(),
        verdicts_seen=VerdictSighting.objects.filter(**seen).exists(),
        left_unread=left_unread,
    )
    # An amendment of only the comment or the pins does not undo an adjudicator's decision.
    same = before and substance_of(before) == substance_of(given)
    if not (same and listed.state == FindingsList.State.SETTLED):
        resolve_list(listed)
    return review


@transaction.atomic
def skip_examination(
    assignment: FindingsAssignment, request_id: UUID, base_revision: int, **why: Any
) -> None:
    """Passes on each of the reader's open traces of it, with one reason. Their draft is kept."""
    _lock(assignment)
    _require_current(assignment, base_revision)
    if assignment.batch.state == Batch.State.PAUSED:
        raise Conflict("This batch is paused, so its traces cannot be passed on now.", "paused")
    for one in own_traces(assignment):
        if one.state == Assignment.State.OPEN:
            own = Submission(uuid5(request_id, str(one.pk)), one.revision, **why)
            submit_review(one, assignment.reader, own)
