"""Background jobs that add scans and prepare them."""

from typing import Any

from cortex_review.jobs.broker import BULK, SCANS
from cortex_review.jobs.sweeper import chore
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.scans import importer, preparation
from cortex_review.scans.models import Scan


@task(BULK)
def add_scans(attempt: Attempt, **arguments: Any) -> dict[str, Any]:
    return importer.import_scans(attempt, **arguments)


@task(SCANS, on_failure=preparation.mark_failed)
def prepare_scan(attempt: Attempt, *, scan_id: int, recipe: str) -> dict[str, Any]:
    return preparation.prepare(attempt, scan_id, recipe)


@chore
def try_scans_again() -> None:
    failed = Scan.objects.filter(status=Scan.Status.FAILED, try_again=True)
    failed.update(status=Scan.Status.FOUND, cause="", try_again=False)
