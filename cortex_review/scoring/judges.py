"""A dataset's judges: their counts, and removing one that never gave a score."""

from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.common.errors import Conflict
from cortex_review.jobs.models import UNFINISHED, Job
from cortex_review.scoring.models import Judge
from cortex_review.traces.models import Dataset, Record


def judge_counts(judge: Judge) -> dict[str, Any]:
    """Of current traces, as the lists that they open are."""
    current = Record.objects.current().filter(dataset=judge.dataset_id)
    return judge.scores.filter(record__in=current).aggregate(
        scored=Count("lowest"),
        passed=Count("record", filter=Q(passes=True)),
        failed=Count("record", filter=Q(lowest__isnull=True)),
    )


def scoring_jobs(dataset: Dataset, rubric: str, model: str) -> QuerySet[Job]:
    return Job.objects.filter(
        kind="score_traces",
        status__in=UNFINISHED,
        arguments__criteria__dataset=dataset.name,
        arguments__rubric=rubric,
        arguments__model=model,
    )


@transaction.atomic
def remove_judge(judge: Judge, by: User | None) -> None:
    """Its replies stay, as the record of what was sent and spent."""
    if scoring_jobs(judge.dataset, str(judge.rubric), judge.model).exists():
        raise Conflict(f"{judge} is still scoring. Stop it under Jobs first.", "busy")
    if judge.scores.filter(lowest__isnull=False).exists():
        raise Conflict(f"{judge} has given scores, which batches and estimates may rest on.")
    log_event(by, "failed_scoring_removed", judge.dataset.name, model=judge.model, rubric=str(judge.rubric))
    judge.scores.all().delete()
    judge.delete()
