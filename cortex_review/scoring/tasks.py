"""Queues the checking, scoring and generating jobs. The rule checks also follow every import."""

import hashlib
from typing import Any

import orjson

from cortex_review.accounts.models import User
from cortex_review.jobs.models import Job
from cortex_review.scans.models import Scan
from cortex_review.scans.tasks import add_scans
from cortex_review.scoring.generation import generate_traces
from cortex_review.scoring.llm_judge import score_traces
from cortex_review.scoring.models import ExaminationSummary
from cortex_review.scoring.rule_checks import check_traces
from cortex_review.traces.importer import import_traces
from cortex_review.traces.selectors import datasets, find_dataset


def queue_check(dataset: str, by: User | None) -> Job:
    """Reuses a waiting check, but not a running one, which may already have passed the new records."""
    waiting = Job.objects.filter(
        kind="check_traces", status=Job.Status.QUEUED, arguments={"dataset": dataset}
    )
    return waiting.first() or check_traces.enqueue(f"Check {dataset}", by=by, dataset=dataset)


def queue_scoring(by: User | None, **arguments: Any) -> Job:
    """A second request for the same work gets the first one's job, so that it is paid for once."""
    dataset = find_dataset(arguments["criteria"]["dataset"])
    work = arguments | {"criteria": arguments["criteria"] | {"dataset": dataset.pk}, "concurrency": None}
    digest = hashlib.sha256(orjson.dumps(work, option=orjson.OPT_SORT_KEYS)).hexdigest()
    title = f"Score {dataset.name} with {arguments['model']}"
    return score_traces.enqueue(title, by=by, key=f"score:{digest}", **arguments)


@import_traces.then
@generate_traces.then
def _check_new_traces(job: Job) -> None:
    queue_check(job.arguments["dataset"].strip(), job.created_by)


@add_scans.then
def _check_against_new_scans(job: Job) -> None:
    """A DICOM series says which examination its scan is of, and so changes which traces are compared."""
    regrouped = ExaminationSummary.objects.exclude(examination__in=Scan.objects.values("examination"))
    affected = (
        datasets() if job.arguments.get("reports") else datasets().filter(pk__in=regrouped.values("dataset"))
    )
    for dataset in affected:
        queue_check(dataset.name, job.created_by)
