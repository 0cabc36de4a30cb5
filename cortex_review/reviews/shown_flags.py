"""A reader gets flags and a model's scores only if their batch says so."""

from collections.abc import Iterable

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment
from cortex_review.reviews.original_report import has_seen_report
from cortex_review.scoring.models import Flag, Score


def shown_flags(assignment: Assignment, reader: User) -> Iterable[Flag]:
    batch, flags = assignment.batch, assignment.item.record.flags
    if not batch.show_flags:
        return []
    seen = batch.report == batch.Report.ON_REQUEST and has_seen_report(reader, assignment.scan)
    # Such a flag quotes the report.
    return flags.all() if batch.report == batch.Report.SHOW or seen else flags.exclude(rule="report")


def shown_scores(assignment: Assignment) -> Iterable[Score]:
    # A reader who is asked for scores must not be shown the ones that theirs will be compared with.
    if not assignment.batch.show_flags or assignment.batch.rubric_id:
        return []
    return assignment.item.record.scores.filter(lowest__isnull=False).select_related("judge__rubric")
