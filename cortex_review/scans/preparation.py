"""Converts a scan for the viewer, and updates its status when its files change."""

from dataclasses import asdict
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
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.scans import cache
from cortex_review.scans.conversion import Converted, convert
from cortex_review.scans.models import READER_VERSION, SHOWABLE, Rendition, Scan
from cortex_review.scans.png import preview_png
from cortex_review.scans.sources import CHECKED, check_source, fingerprint_of, open_source, status_for

CHANGED = "The source file changed on {:%Y-%m-%d} (UTC), after it was first prepared."
REREAD = "An earlier version showed this scan differently. It was read again on {:%Y-%m-%d} (UTC)."


def notice_change(scan: Scan) -> None:
    """Discards the prepared copy if the source has changed, or if an earlier version of the app made it."""
    now = fingerprint_of(scan)
    if scan.outdated and now == scan.fingerprint:
        mark_lost(scan)
    # An unreachable source, such as one on an unmounted disk, does not make the prepared copy wrong.
    if now == scan.fingerprint or (not now and scan.status == Scan.Status.READY):
        return
    if now and scan.renditions.exists():
        scan.notices = [CHANGED.format(timezone.now())]
    check_source(scan)
    scan.save(update_fields=CHECKED)
    cache.drop(scan)


def mark_lost(scan: Scan) -> None:
    """Notes that some of a ready scan's files are gone or damaged, so that it is prepared again."""
    cache.drop(scan)
    scan.status = Scan.Status.FOUND


def require_showable(scan: Scan) -> None:
    if scan.status not in SHOWABLE:
        raise Conflict(scan.cause or f"No file called {scan.name} has been added.", code=scan.status)


def _preparing(scan_id: int, recipe: str) -> QuerySet[Scan]:
    """The scan's row, unless an admin has since changed its source or excluded it."""
    scan = Scan.objects.select_for_update(no_key=True).get(pk=scan_id)
    return Scan.objects.filter(pk=scan_id, status__in=SHOWABLE if scan.recipe == recipe else ())


@transaction.atomic
def mark_failed(
    cause: str, *, scan_id: int, recipe: str, status: str = Scan.Status.FAILED, try_again: bool = False
) -> None:
    _preparing(scan_id, recipe).update(status=status, cause=cause, try_again=try_again)


@task(SCANS, on_failure=mark_failed)
def prepare_scan(attempt: Attempt, *, scan_id: int, recipe: str) -> dict[str, Any]:
    scan = Scan.objects.get(pk=scan_id)
    notice_change(scan)
    if scan.recipe != recipe or scan.status != Scan.Status.PREPARING:
        return {"kept": False}
    try:
        with TemporaryDirectory(dir=scratch_folder()) as scratch:
            source, folder = open_source(scan), Path(scratch)
            converted = convert(source, folder, scan.name, scan.metadata, scan.trust_header, attempt.report)
            if fingerprint_of(scan) != scan.fingerprint:
                raise UserError(
                    f"{scan.name} changed while it was being read. It will be read again when opened."
                )
            return {"kept": _store(scan, converted, folder, attempt.row().filter(urgent=True).exists())}
    except UserError as fault:
        if attempt.row().exists():
            mark_failed(str(fault), scan_id=scan_id, recipe=recipe, status=status_for(fault))
        raise
    except (OSError, Unavailable) as fault:
        if not (isinstance(fault, Unavailable) or is_out_of_room(fault)):
            raise
        cause = str(fault) if isinstance(fault, Unavailable) else "The server's disk is full."
        cause += " It can be opened again in a minute."
        if attempt.row().exists():
            mark_failed(cause, scan_id=scan_id, recipe=recipe, try_again=True)
        raise UserError(cause) from None


def _store(scan: Scan, converted: Converted, folder: Path, wanted_now: bool) -> bool:
    """Returns whether the chunks were kept in the cache."""
    scan.content, mapping, source = converted.content, converted.mapping, converted.source
    with writing(cache.preview_of(scan)) as file:
        file.write(preview_png(converted.axial, converted.coronal, converted.geometry, mapping.window))
    kept = cache.make_room(scan, converted.size, wanted_now)
    if kept:
        cache.keep(scan, folder)
    with transaction.atomic():
        layout = asdict(converted.geometry)
        Rendition.objects.get_or_create(scan=scan, content=scan.content, defaults={"layout": layout})
        # A file that was only copied again, or was unreachable for a while, has not changed.
        differs = scan.renditions.exclude(content=scan.content).exists()
        reread = [REREAD.format(timezone.now())] if scan.reader_version < READER_VERSION else []
        facts = scan.metadata.get("facts", {}) | source.facts
        current = _preparing(scan.pk, scan.recipe).update(
            notices=(scan.notices or reread) if differs else [],
            reader_version=READER_VERSION,
            scale=mapping.scale,
            window=mapping.window,
            status=Scan.Status.READY if kept else Scan.Status.FOUND,
            content=converted.content,
            unit="HU" if mapping.hounsfield else "",
            orientation_assumed=source.orientation_assumed,
            decisions=converted.decisions,
            findings=converted.warnings,
            facts={key: value for key, value in facts.items() if value},
            cached_bytes=converted.size if kept else 0,
        )
    if not current:
        cache.drop(scan)
    return kept and bool(current)
