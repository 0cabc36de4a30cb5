"""A dataset's judges and their scores."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.common.errors import Conflict
from cortex_review.jobs.models import UNFINISHED, Job
from cortex_review.scoring.models import Judge, Score
from cortex_review.traces.models import Dataset, Record


def judges_of(dataset: Dataset) -> list[Any]:
    """Sorted by number of scores, superseded traces included. The first one is used for risk."""
    judges = dataset.judges.select_related("rubric").annotate(scored=Count("scores__lowest"))
    return list(judges.order_by("-scored", "-pk"))


def new_score(
    judge: Judge, record: int, values: Mapping[str, float] | None, reply: int | None = None
) -> Score:
    score, rules = Score(judge=judge, record_id=record, values=values, reply_id=reply), judge.rubric.rules
    if values:
        score.shortfall, score.passes = rules.shortfall(values), rules.passes(values)
        score.lowest = min(values.values())
    return score


def store_scores(scores: list[Score]) -> None:
    fields = ["values", "reply", "shortfall", "lowest", "passes"]
    Score.objects.bulk_create(
        scores, update_conflicts=True, unique_fields=["judge", "record"], update_fields=fields, batch_size=500
    )


def judge_counts(judge: Judge) -> dict[str, Any]:
    """Counts current traces only, to match the lists that the counts link to."""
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
