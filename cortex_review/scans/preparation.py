"""Getting a scan ready when it is asked for, or shortly before."""

from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from cortex_review.common.errors import Conflict, Unavailable, UserError
from cortex_review.common.files import is_out_of_room
from cortex_review.common.storage import scratch_folder, writing
from cortex_review.jobs.broker import SCANS
from cortex_review.jobs.models import Job
from cortex_review.jobs.sweeper import chore
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.scans import cache
from cortex_review.scans.conversion import Rendered, render
from cortex_review.scans.models import READER_VERSION, SHOWABLE, Rendition, Scan
from cortex_review.scans.readers.source import Source
from cortex_review.scans.sources import examine, fingerprint_of, open_source, status_for

CHANGED = "The source file changed on {:%Y-%m-%d} (UTC), after it was first prepared."
REREAD = "An earlier version showed this scan differently. It was read again on {:%Y-%m-%d} (UTC)."
EXAMINED = ["status", "cause", "try_again", "content", "findings", "decisions", "fingerprint", "notices"]


def notice_change(scan: Scan) -> None:
    """Forgets what was prepared if the source is no longer the same, or an earlier version read it."""
    now = fingerprint_of(scan)
    if scan.outdated and now == scan.fingerprint:
        lost(scan)
    # A source out of reach, such as an unmounted disk, does not make the prepared copy wrong.
    if now == scan.fingerprint or (not now and scan.status == Scan.Status.READY):
        return
    if now and scan.renditions.exists():
        scan.notices = [CHANGED.format(timezone.now())]
    examine(scan)
    scan.save(update_fields=EXAMINED)
    cache.drop(scan)


def expect_scan(scan: Scan, wanted_now: bool = False) -> Job | None:
    """Requests a scan that someone is reading or soon will, which keeps it in the cache."""
    if scan.used_at is None or scan.used_at < timezone.now() - timedelta(seconds=30):
        Scan.objects.filter(pk=scan.pk).update(used_at=timezone.now())
    return request_scan(scan, wanted_now)


def request_scan(scan: Scan, wanted_now: bool = False) -> Job | None:
    """Has the scan prepared unless it is ready or cannot be shown. Returns the job doing it."""
    if scan.pictures is not None:
        return None
    if scan.status == Scan.Status.READY and (cache.is_gone(scan) or (scan.outdated and fingerprint_of(scan))):
        lost(scan)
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
        lost(scan)
    request_scan(scan)


def lost(scan: Scan) -> None:
    """Notes that some of a ready scan's files are gone or damaged, so that it is prepared again."""
    cache.drop(scan)
    scan.status = Scan.Status.FOUND


def require_showable(scan: Scan) -> None:
    if scan.status not in SHOWABLE:
        raise Conflict(scan.cause or f"No file called {scan.name} has been added.", code=scan.status)


def _preparing(scan_id: int, recipe: str) -> QuerySet[Scan]:
    """The scan's row, unless an admin has since changed its source or excluded it."""
    scan = Scan.objects.select_for_update(no_key=True).get(pk=scan_id)
    return (
        Scan.objects.filter(pk=scan_id, status__in=SHOWABLE) if scan.recipe == recipe else Scan.objects.none()
    )


@transaction.atomic
def _mark_failed(
    cause: str, *, scan_id: int, recipe: str, status: str = Scan.Status.FAILED, try_again: bool = False
) -> None:
    _preparing(scan_id, recipe).update(status=status, cause=cause, try_again=try_again)


@task(SCANS, on_failure=_mark_failed)
def prepare_scan(attempt: Attempt, *, scan_id: int, recipe: str) -> dict[str, Any]:
    scan = Scan.objects.get(pk=scan_id)
    notice_change(scan)
    if scan.recipe != recipe or scan.status != Scan.Status.PREPARING:
        return {"kept": False}
    try:
        with TemporaryDirectory(dir=scratch_folder()) as scratch:
            source, folder = open_source(scan), Path(scratch)
            rendered = render(source, folder, scan.name, scan.metadata, scan.trust_header, attempt.report)
            if fingerprint_of(scan) != scan.fingerprint:
                raise UserError(
                    f"{scan.name} changed while it was being read. It will be read again when opened."
                )
            return {"kept": _keep(scan, source, rendered, folder, attempt.row().filter(urgent=True).exists())}
    except UserError as fault:
        if attempt.row().exists():
            _mark_failed(str(fault), scan_id=scan_id, recipe=recipe, status=status_for(fault))
        raise
    except (OSError, Unavailable) as fault:
        if not (isinstance(fault, Unavailable) or is_out_of_room(fault)):
            raise
        cause = str(fault) if isinstance(fault, Unavailable) else "The server's disk is full."
        cause += " It can be opened again in a minute."
        if attempt.row().exists():
            _mark_failed(cause, scan_id=scan_id, recipe=recipe, try_again=True)
        raise UserError(cause) from None


@chore
def try_scans_again() -> None:
    Scan.objects.filter(status=Scan.Status.FAILED, try_again=True).update(
        status=Scan.Status.FOUND, cause="", try_again=False
    )


def _keep(scan: Scan, source: Source, rendered: Rendered, folder: Path, wanted_now: bool) -> bool:
    scan.content = rendered.content
    with writing(cache.preview_of(scan)) as file:
        file.write(rendered.preview)
    kept = cache.make_room(scan, rendered.size, wanted_now)
    if kept:
        cache.keep(scan, folder)
    with transaction.atomic():
        Rendition.objects.get_or_create(
            scan=scan, content=rendered.content, defaults={"layout": rendered.geometry.as_json()}
        )
        # A file that was only copied again, or was out of reach for a while, has not changed.
        differs = scan.renditions.exclude(content=rendered.content).exists()
        reread = [REREAD.format(timezone.now())] if scan.reader_version < READER_VERSION else []
        current = _preparing(scan.pk, scan.recipe).update(
            notices=(scan.notices or reread) if differs else [],
            reader_version=READER_VERSION,
            scale=rendered.scale,
            window=rendered.window,
            status=Scan.Status.READY if kept else Scan.Status.FOUND,
            content=rendered.content,
            unit=rendered.unit,
            orientation_assumed=source.orientation_assumed,
            decisions=rendered.decisions,
            findings=rendered.warnings,
            facts={
                key: value
                for key, value in {**scan.metadata.get("facts", {}), **source.facts}.items()
                if value
            },
            cached_bytes=rendered.size if kept else 0,
        )
    if not current:
        cache.drop(scan)
    return kept and bool(current)
