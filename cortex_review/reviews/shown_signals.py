"""A reader gets flags and a model's scores only if their batch says so."""

from typing import Any

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment
from cortex_review.reviews.original_report import has_seen_report


def shown_signals(assignment: Assignment, reader: User) -> dict[str, Any]:
    batch, record = assignment.batch, assignment.item.record
    if not batch.show_flags:
        return {"flags": [], "scores": []}
    flags = record.flags.all()
    seen = batch.report == batch.Report.ON_REQUEST and has_seen_report(reader, assignment.scan)
    if batch.report != batch.Report.SHOW and not seen:
        # Such a flag quotes the report.
        flags = flags.exclude(rule="report")
    # A reader who is asked for scores must not be shown the ones that theirs will be compared with.
    scores = (
        [] if batch.rubric_id else record.scores.filter(lowest__isnull=False).select_related("judge__rubric")
    )
    return {"flags": flags, "scores": scores}
