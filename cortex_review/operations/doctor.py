"""Tries each thing that an installation depends on, and says what to do about any that fails."""

import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from celery import current_app
from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import Sum
from django.utils import timezone

from cortex_review.common.errors import Unavailable, UserError, first_line
from cortex_review.common.storage import files_in, remove, shared_folder, writing
from cortex_review.common.text import count, listed
from cortex_review.jobs.broker import QUEUES
from cortex_review.jobs.models import Job
from cortex_review.jobs.sweeper import SILENCE
from cortex_review.operations.tasks import answer, key_mark
from cortex_review.operations.upgrade import prepare_store
from cortex_review.scans.models import Scan

_LEAST_FREE = 1e9
_DAMAGED = "If the disk is sound and has room, restore a backup into a new home folder."
Status = Literal["ok", "warning", "failed", "skipped"]


class Finding(NamedTuple):
    check: str
    status: Status
    detail: str


def _database() -> tuple[Status, str]:
    try:
        prepare_store(upgrade=False)
    except DatabaseError as fault:
        advice = _DAMAGED if connection.vendor == "sqlite" else "Check that it is running, and DATABASE_URL."
        return "failed", f"{first_line(fault)}. {advice}"
    if connection.vendor == "postgresql":
        durable = all(_ask(f"SHOW {name}") != "off" for name in ("fsync", "synchronous_commit"))
        if not durable:
            return (
                "warning",
                "PostgreSQL has fsync or synchronous_commit off, so a power cut could lose verdicts.",
            )
        return (
            "ok",
            f"PostgreSQL {_ask('SHOW server_version').split()[0]} answers, and its tables are up to date.",
        )
    if (found := _ask("PRAGMA quick_check(1)")) != "ok":
        return "failed", f"SQLite finds damage: {found}. {_DAMAGED}"
    return "ok", f"{connection.settings_dict['NAME']} is whole, and its tables are up to date."


def _ask(query: str) -> str:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return str(cursor.fetchone()[0])


def _broker() -> tuple[Status, str]:
    with current_app.connection_for_write() as broker:
        try:
            broker.connect()
        except Exception as fault:
            raise Unavailable(
                f"{first_line(fault)}. Check REDIS_URL. Reading goes on, but jobs wait."
            ) from None
        return "ok", f"{broker.as_uri()} answers."


def _files(probe: str) -> tuple[Status, str]:
    with writing(shared_folder("uploads") / probe / "probe") as file:
        file.write(b"probe")
    return "ok", f"{f'The bucket {settings.BUCKET}' if settings.BUCKET else settings.HOME} can be written to."


def _workers(queue: str, probe: str, patience: float) -> tuple[Status, str]:
    job = replace(answer, queue=queue).enqueue("The doctor's check", urgent=True, probe=probe)
    asked, deadline = Job.objects.filter(pk=job.pk), time.monotonic() + patience
    while not (said := asked.values_list("result", flat=True).first()) and time.monotonic() < deadline:
        time.sleep(0.1)
    asked.delete()
    if not said:
        working = Job.objects.filter(
            queue=queue, status=Job.Status.RUNNING, heard_at__gt=timezone.now() - SILENCE
        )
        if busy := working.first():
            return "ok", f"A worker is busy: {busy.title}."
        return "failed", f"None answered in {patience:g} s. Start `serve`, or `worker --queue {queue}`."
    if said["key"] != key_mark():
        return "failed", "A worker has another secret key. Give all the same CORTEX_REVIEW_SECRET_KEY."
    if not said["sees_files"]:
        return "failed", "A worker does not see the same files. Give all one home folder, or one bucket."
    return "ok", "A worker answered."


def _disk() -> tuple[Status, str]:
    free = shutil.disk_usage(settings.HOME).free
    said = f"{free / 1e9:,.1f} GB is free under {settings.HOME}."
    if free < _LEAST_FREE:
        return "failed", f"Only {said} Make room: when it runs out, verdicts cannot be saved."
    growth = settings.CACHE_BYTES - (Scan.objects.aggregate(n=Sum("cached_bytes"))["n"] or 0)
    if not settings.BUCKET and growth > free - _LEAST_FREE:
        return (
            "warning",
            f"{said} Prepared scans may take {growth / 1e9:,.1f} GB more. Lower CORTEX_REVIEW_CACHE_GB.",
        )
    return "ok", said


def _scan_folders() -> tuple[Status, str]:
    if closed := [root for root in settings.SCAN_ROOTS if not os.access(root, os.R_OK | os.X_OK)]:
        return "failed", f"CORTEX_REVIEW_SCAN_ROOTS names what cannot be read: {listed(closed)}."
    paths = list(Scan.objects.exclude(path="").filter(exclusion="").values_list("path", flat=True))
    if gone := [path for path in paths if not os.access(path, os.R_OK)]:
        return "failed", (
            f"{len(gone):,} of {count(len(paths), 'scan')} cannot be read, such as {gone[0]}. "
            "Mount their disk, or run add_scans on where they are now."
        )
    return "ok", f"{count(len(paths), 'scan')} can be read." if paths else "No scan has been added yet."


def _pictures() -> tuple[Status, str]:
    sets = Scan.objects.filter(pictures__isnull=False).values_list("pictures", flat=True)
    named = {
        picture["file"] for pictures in sets.iterator() for picture in pictures or [] if "file" in picture
    }
    if gone := named - {Path(name).name for name in files_in(shared_folder("figures"))}:
        return (
            "failed",
            f"{len(gone):,} of {len(named):,} {'is' if len(gone) == 1 else 'are'} gone. "
            "Import their dataset again, or restore a backup.",
        )
    return (
        "ok",
        f"{count(len(named), 'imported picture')}, all there." if named else "None has been imported.",
    )


def _proxy() -> tuple[Status, str]:
    if settings.PROXIES:
        return "ok", f"A client's address is entry {settings.PROXIES} from the end of X-Forwarded-For."
    return "warning", (
        "Everyone seems to come from the proxy's address, so anyone's wrong passwords can lock a name out "
        "for all. If the proxy sets X-Forwarded-For, set CORTEX_REVIEW_PROXIES=1."
    )


def examine(patience: float) -> Iterator[Finding]:
    probe, failed = f"doctor-{secrets.token_hex(4)}", set()
    # Each with the checks that it cannot be made without.
    checks: list[tuple[str, Callable[[], tuple[Status, str]], tuple[str, ...]]] = [
        ("database", _database, ()),
        ("broker", _broker, ()),
        ("files", partial(_files, probe), ()),
        *(
            (f"{queue} worker", partial(_workers, queue, probe, patience), ("database", "broker", "files"))
            for queue in QUEUES
        ),
        ("disk", _disk, ("database",)),
        ("scan folders", _scan_folders, ("database",)),
        ("pictures", _pictures, ("database", "files")),
    ]
    if settings.SITE_URL.startswith("https:"):
        checks.append(("proxy", _proxy, ()))
    for name, check, needs in checks:
        if missing := [one for one in needs if one in failed]:
            yield Finding(name, "skipped", f"It needs the {missing[0]}.")
            continue
        try:
            finding = Finding(name, *check())
        except (UserError, Unavailable, DatabaseError, OSError) as fault:
            finding = Finding(name, "failed", f"{first_line(fault)}.")
        if finding.status == "failed":
            failed.add(name)
        yield finding
    if "files" not in failed:
        remove(shared_folder("uploads") / probe)
