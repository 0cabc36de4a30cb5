"""Keeps the flags that a batch's estimate uses from changing when more traces are imported."""

from dataclasses import asdict

from cortex_review.batches.models import Frame
from cortex_review.jobs.models import Job
from cortex_review.reports.population import Checks
from cortex_review.scoring.generation import generate_traces
from cortex_review.traces.importer import import_traces
from cortex_review.traces.models import Import


@import_traces.then
@generate_traces.then
def keep_checks(job: Job) -> None:
    """The checks compare a scan's traces with each other, so new traces change the flags of old ones."""
    for origin in Import.objects.filter(job=job, complete=True):
        frames = Frame.objects.filter(batch__dataset=origin.dataset, checks__isnull=True)
        if frames.exists() and origin.records.exists():
            frames.update(checks=asdict(Checks.now(origin.dataset)))
