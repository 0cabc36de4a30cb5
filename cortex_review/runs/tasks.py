"""Registers the app's tasks. A run is scored after it is imported, and again after it is judged."""

from cortex_review.formats import cortex
from cortex_review.jobs.models import Job
from cortex_review.runs.importer import import_run
from cortex_review.runs.llm_judge import judge_run
from cortex_review.runs.models import Run
from cortex_review.runs.results import queue_scoring
from cortex_review.runs.verdict_import import import_verdicts


@import_run.then
@import_verdicts.then
@judge_run.then
def _score(job: Job) -> None:
    given = job.arguments
    dataset, name = given.get("criteria", given)["dataset"], given.get("run") or given["name"]
    for run in Run.objects.filter(dataset__name=dataset.strip(), name=name.strip(), format=cortex.NAME):
        queue_scoring(run)
