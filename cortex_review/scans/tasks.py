"""Registers the jobs that add and prepare scans, and queues a scan when it is needed or shortly before."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from cortex_review.jobs.models import Job
from cortex_review.jobs.sweeper import chore
from cortex_review.scans import cache
from cortex_review.scans.importer import add_scans as add_scans
from cortex_review.scans.models import Scan
from cortex_review.scans.preparation import mark_lost, prepare_scan
from cortex_review.scans.sources import fingerprint_of


def expect_scan(scan: Scan, wanted_now: bool = False) -> Job | None:
    """Requests a scan that someone is reading or soon will, which keeps it in the cache."""
    if scan.used_at is None or scan.used_at < timezone.now() - timedelta(seconds=30):
        Scan.objects.filter(pk=scan.pk).update(used_at=timezone.now())
    return request_scan(scan, wanted_now)


def request_scan(scan: Scan, wanted_now: bool = False) -> Job | None:
    """Queues the scan for preparation, unless it is ready or cannot be shown. Returns the job."""
    if scan.pictures is not None:
        return None
    if scan.status == Scan.Status.READY and (cache.is_gone(scan) or (scan.outdated and fingerprint_of(scan))):
        mark_lost(scan)
    if scan.status not in (Scan.Status.FOUND, Scan.Status.PREPARING):
        return None
    with transaction.atomic():
        unprepared = Scan.objects.filter(pk=scan.pk, status__in=(Scan.Status.FOUND, Scan.Status.PREPARING))
        if not unprepared.update(status=Scan.Status.PREPARING):
            scan.refresh_from_db()
            return None
        scan.status = Scan.Status.PREPARING
        return prepare_scan.enqueue(
            f"Prepare {scan.name}",
            key=f"scan:{scan.pk}:{scan.recipe}",
            urgent=wanted_now,
            scan_id=scan.pk,
            recipe=scan.recipe,
        )


def request_preview(scan: Scan) -> None:
    if scan.status == Scan.Status.READY and not cache.preview_of(scan).is_file():
        mark_lost(scan)
    request_scan(scan)


@chore
def try_scans_again() -> None:
    failed = Scan.objects.filter(status=Scan.Status.FAILED, try_again=True)
    failed.update(status=Scan.Status.FOUND, cause="", try_again=False)
