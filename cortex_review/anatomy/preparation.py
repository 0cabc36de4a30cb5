"""Keeps a scan's regions beside its chunks in the cache, and has a worker make them when they are lacking."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db.models import F
from django.utils import timezone
from isal import igzip

from cortex_review.common.errors import Conflict
from cortex_review.common.storage import SharedPath, writing
from cortex_review.jobs.broker import SCANS
from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.scans import cache
from cortex_review.scans.chunks import DAMAGE
from cortex_review.scans.geometry import PLANES
from cortex_review.scans.masks import fingerprint_of_mask
from cortex_review.scans.models import Mask, Scan
from cortex_review.scans.preparation import mark_lost

# Increase this when regions are made or stored differently, so that they are made again.
REGIONS_VERSION = 1
MAPS = ("regions", "candidates")
_RETRY_AFTER = timedelta(minutes=5)


def masks_of(scan: Scan) -> list[Mask]:
    return list(Mask.objects.filter(scan_name=scan.name).order_by("pk"))


def version_of(scan: Scan, masks: Sequence[Mask]) -> str:
    """A digest of everything that the regions depend on."""
    files = [(one.pk, fingerprint_of_mask(Path(one.path))) for one in masks]
    return hashlib.sha256(repr([REGIONS_VERSION, scan.content, files]).encode()).hexdigest()[:16]


def stored_file(scan: Scan, version: str, part: str) -> SharedPath:
    return cache.folder_of(scan) / f"anatomy-{version}.{part}"


def prepared_anatomy(scan: Scan) -> dict[str, Any] | None:
    """None while a worker makes it. The scan must be ready."""
    version = version_of(scan, masks_of(scan))
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(stored_file(scan, version, "json").read_bytes()))
    key = f"regions:{scan.pk}:{version}"
    failed = Job.objects.filter(
        key=key, status=Job.Status.FAILED, finished_at__gt=timezone.now() - _RETRY_AFTER
    )
    if job := failed.last():
        raise Conflict(f"The regions of {scan.name} could not be found. {job.error}", "failed")
    prepare_regions.enqueue(f"Find the regions of {scan.name}", key=key, scan_id=scan.pk)
    return None


@task(SCANS)
def prepare_regions(attempt: Attempt, *, scan_id: int) -> dict[str, Any]:
    # SciPy takes a third of a second to load, which no command or web server should pay.
    from cortex_review.anatomy.regions import anatomy_of
    from cortex_review.anatomy.voxels import read_voxels

    scan = Scan.objects.get(pk=scan_id)
    if scan.status != Scan.Status.READY:
        return {"kept": False}
    masks = masks_of(scan)
    version = version_of(scan, masks)
    try:
        voxels = read_voxels(scan)
    except DAMAGE:
        mark_lost(scan)
        return {"kept": False}
    found = anatomy_of(voxels, masks)
    for pk, cause in found.causes.items():
        Mask.objects.filter(pk=pk).update(cause=cause, checked=True)
    described = {
        "version": version,
        "content": scan.content,
        "regions": found.regions,
        "candidates": found.candidates,
        "grids": {plane: asdict(found.geometry.grid(plane)) for plane in PLANES},
        **{name: getattr(found.geometry, name) for name in ("positions", "usual_step", "gaps", "aligned")},
    }
    # The description goes last, since it is what says that the rest is there.
    files = {
        "regions": igzip.compress(found.region_map.data, 1),
        "candidates": igzip.compress(found.candidate_map.data, 1),
        "json": json.dumps(described).encode(),
    }
    for part, data in files.items():
        with writing(stored_file(scan, version, part)) as file:
            file.write(data)
    cached = Scan.objects.filter(pk=scan.pk, content=scan.content, cached_bytes__gt=0)
    return {"kept": bool(cached.update(cached_bytes=F("cached_bytes") + sum(map(len, files.values()))))}
