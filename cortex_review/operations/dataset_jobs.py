"""The unfinished jobs that work on a dataset, which a rename or a deletion must allow for."""

from collections.abc import Collection

from django.db.models import Q, QuerySet
from django.utils import timezone

from cortex_review.common.errors import Conflict
from cortex_review.jobs.models import UNFINISHED, Job
from cortex_review.jobs.sweeper import SILENCE


def _dataset_of(job: Job) -> str:
    """A job's arguments hold its dataset's name, either directly or in a filter."""
    return str(job.arguments.get("criteria", job.arguments).get("dataset", "")).strip()


def unfinished_jobs(datasets: Collection[str], others: Collection[int | None] = ()) -> QuerySet[Job]:
    unfinished = Job.objects.filter(status__in=UNFINISHED)
    named = unfinished.filter(Q(arguments__has_key="dataset") | Q(arguments__has_key="criteria"))
    ids = [job.pk for job in named if _dataset_of(job) in datasets]
    return unfinished.filter(pk__in=[*ids, *others]).order_by("pk")


def lock_jobs(jobs: QuerySet[Job]) -> list[Job]:
    """No worker can start these jobs until the transaction ends. Raises if one is already running."""
    held = list(jobs.select_for_update(no_key=True))
    for job in held:
        if job.status == Job.Status.RUNNING and job.heard_at > timezone.now() - SILENCE:
            raise Conflict(f"The job “{job.title}” is running. Try again when it has ended.", "busy")
    return held
