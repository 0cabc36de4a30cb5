"""Where prepared scans are kept, and how they stay within the size cap."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import F, Sum
from django.utils import timezone

from cortex_review.common.errors import Unavailable
from cortex_review.common.storage import SharedPath, move_in, remove, shared_folder
from cortex_review.scans.chunks import chunk_path
from cortex_review.scans.models import Scan

IN_USE = timedelta(minutes=10)


def folder_of(scan: Scan) -> SharedPath:
    return shared_folder("cache") / str(scan.pk) / scan.content


def preview_of(scan: Scan) -> SharedPath:
    return shared_folder("previews") / f"{scan.pk}-{scan.content}.png"


def someone_is_reading() -> bool:
    return Scan.objects.filter(used_at__gt=timezone.now() - IN_USE).exists()


def is_gone(scan: Scan) -> bool:
    """False when the S3 store is down, which must not hold up a reader whose browser has the scan."""
    with suppress(Unavailable):
        return not chunk_path(folder_of(scan), 0).is_file()
    return False


def keep(scan: Scan, folder: Path) -> None:
    remove(shared_folder("cache") / str(scan.pk))
    move_in(folder, folder_of(scan))


def drop(scan: Scan) -> None:
    Scan.objects.filter(pk=scan.pk, status=Scan.Status.READY).update(status=Scan.Status.FOUND)
    Scan.objects.filter(pk=scan.pk).update(cached_bytes=0)
    remove(shared_folder("cache") / str(scan.pk))


def make_room(scan: Scan, size: int, wanted_now: bool) -> bool:
    """Drops the scans unused for longest. A prefetched scan never displaces one that is being read."""
    others = Scan.objects.filter(cached_bytes__gt=0).exclude(pk=scan.pk)
    excess = (others.aggregate(total=Sum("cached_bytes"))["total"] or 0) + size - settings.CACHE_BYTES
    if not wanted_now:
        others = others.exclude(used_at__gt=timezone.now() - IN_USE)
    leaving = []
    for other in others.order_by(F("used_at").asc(nulls_first=True), "pk").only("cached_bytes"):
        if excess <= 0:
            break
        leaving.append(other)
        excess -= other.cached_bytes
    if excess > 0 and not wanted_now:
        return False
    for other in leaving:
        drop(other)
    return True
