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
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from cortex_review.common.errors import Unavailable, UserError, first_line
from cortex_review.common.storage import files_in, remove, shared_folder, writing
from cortex_review.common.text import count, listed
from cortex_review.jobs.broker import QUEUES
from cortex_review.jobs.models import Job
from cortex_review.jobs.sweeper import SILENCE
from cortex_review.language.vocabulary_files import SETTING
from cortex_review.operations.housekeeping import BACKUPS_KEPT, automatic_backups, space_used, unused_pictures
from cortex_review.operations.tasks import answer, key_fingerprint, vocabulary_digest
from cortex_review.operations.upgrade import prepare_store
from cortex_review.scans.models import Scan
from cortex_review.traces.stated_findings import named_findings

_LEAST_FREE = 1e9
_DAMAGED = "If the disk is sound and has room, restore a backup into a new home folder."
Status = Literal["ok", "warning", "failed", "skipped"]


class Result(NamedTuple):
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
        for setting in ("fsync", "synchronous_commit"):
            if _ask(f"SHOW {setting}") == "off":
                return "warning", f"PostgreSQL has {setting} off, so a power cut could lose verdicts."
        version = _ask("SHOW server_version").split()[0]
        return "ok", f"PostgreSQL {version} answers, and its tables are up to date."
    if (found := _ask("PRAGMA quick_check(1)")) != "ok":
        return "failed", f"SQLite finds damage: {found}. {_DAMAGED}"
    return "ok", f"{connection.settings_dict['NAME']} is undamaged, and its tables are up to date."


def _ask(query: str) -> str:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return str(cursor.fetchone()[0])


def _broker() -> tuple[Status, str]:
    with current_app.connection_for_write() as broker:
        try:
            broker.connect()
        except Exception as fault:
            return "failed", f"{first_line(fault)}. Check REDIS_URL. Reading goes on, but jobs wait."
        return "ok", f"{broker.as_uri()} answers."


def _files(probe: str) -> tuple[Status, str]:
    with writing(shared_folder("uploads") / probe / "probe") as file:
        file.write(b"probe")
    return "ok", f"{f'The bucket {settings.BUCKET}' if settings.BUCKET else settings.HOME} can be written to."


def _workers(queue: str, probe: str, patience: float) -> tuple[Status, str]:
    job = replace(answer, queue=queue).enqueue("The doctor's check", urgent=True, probe=probe)
    asked, deadline = Job.objects.filter(pk=job.pk), time.monotonic() + patience
    while not (reply := asked.values_list("result", flat=True).first()) and time.monotonic() < deadline:
        time.sleep(0.1)
    asked.delete()
    if not reply:
        running = Job.objects.filter(queue=queue, status=Job.Status.RUNNING)
        if busy := running.filter(heard_at__gt=timezone.now() - SILENCE).first():
            return "ok", f"A worker is busy: {busy.title}."
        return "failed", f"None answered in {patience:g} s. Start `serve`, or `worker --queue {queue}`."
    if reply["key"] != key_fingerprint():
        return "failed", "A worker has another secret key. Give each the same CORTEX_REVIEW_SECRET_KEY."
    if not reply["sees_files"]:
        return "failed", "A worker does not see the same files. All must share a home folder or a bucket."
    if reply.get("vocabulary") != vocabulary_digest():
        return "warning", (
            f"A worker has another vocabulary. Give every process the same {SETTING}, "
            "and restart them all after changing that file."
        )
    return "ok", "A worker answered."


def _disk() -> tuple[Status, str]:
    free = shutil.disk_usage(settings.HOME).free
    room = f"{free / 1e9:,.1f} GB is free under {settings.HOME}."
    if free < _LEAST_FREE:
        return "failed", f"Only {room} Make room: when it runs out, verdicts cannot be saved."
    growth = settings.CACHE_BYTES - (Scan.objects.aggregate(n=Sum("cached_bytes"))["n"] or 0)
    if not settings.BUCKET and growth > free - _LEAST_FREE:
        need = f"Prepared scans may take {growth / 1e9:,.1f} GB more."
        return "warning", f"{room} {need} Lower CORTEX_REVIEW_CACHE_GB."
    return "ok", room


def _space() -> tuple[Status, str]:
    sizes = sorted(space_used().items(), key=lambda pair: -pair[1])
    used = listed([f"{name} {filesizeformat(size)}" for name, size in sizes if size], len(sizes))
    said = f"In use: {used}." if used else "Nothing takes up space yet."
    if (backups := len(automatic_backups())) > BACKUPS_KEPT:
        return (
            "warning",
            f"{said} There are {backups} automatic backups. `clean_up` keeps the newest {BACKUPS_KEPT}.",
        )
    if unused := unused_pictures():
        return "ok", f"{said} `clean_up` would remove {count(len(unused), 'unused picture')}."
    return "ok", said


def _scan_folders() -> tuple[Status, str]:
    if closed := [root for root in settings.SCAN_ROOTS if not os.access(root, os.R_OK | os.X_OK)]:
        return "failed", f"CORTEX_REVIEW_SCAN_ROOTS names folders that cannot be read: {listed(closed)}."
    paths = list(Scan.objects.exclude(path="").filter(exclusion="").values_list("path", flat=True))
    if gone := [path for path in paths if not os.access(path, os.R_OK)]:
        return "failed", (
            f"{len(gone):,} of {count(len(paths), 'scan')} cannot be read, such as {gone[0]}. "
            "Mount their disk, or run add_scans on where they are now."
        )
    return "ok", f"{count(len(paths), 'scan')} can be read." if paths else "No scan has been added yet."


def _pictures() -> tuple[Status, str]:
    sets = Scan.objects.filter(pictures__isnull=False).values_list("pictures", flat=True)
    named = {one["file"] for pictures in sets.iterator() for one in pictures or [] if "file" in one}
    if gone := named - {Path(name).name for name in files_in(shared_folder("figures"))}:
        missing = f"{len(gone):,} of {len(named):,} {'is' if len(gone) == 1 else 'are'} gone."
        return "failed", f"{missing} Import their dataset again, or restore a backup."
    if not named:
        return "ok", "No picture has been imported."
    return "ok", f"{count(len(named), 'imported picture')}, all there."


def _vocabulary() -> tuple[Status, str]:
    known = count(len(named_findings()), "finding")
    return "ok", f"{os.environ[SETTING]} can be used. With it, the vocabulary has {known}."


def _proxy() -> tuple[Status, str]:
    if settings.PROXIES:
        return "ok", f"A client's address is entry {settings.PROXIES} from the end of X-Forwarded-For."
    return "warning", (
        "Everyone seems to come from the proxy's address, so anyone's wrong passwords can lock a name out "
        "for all. If the proxy sets X-Forwarded-For, set CORTEX_REVIEW_PROXIES=1."
    )


def run_checks(patience: float) -> Iterator[Result]:
    probe, failed = f"doctor-{secrets.token_hex(4)}", set()
    # Each check's name, its function, and the earlier checks that must pass first.
    checks: list[tuple[str, Callable[[], tuple[Status, str]], tuple[str, ...]]] = [
        ("database", _database, ()),
        ("broker", _broker, ()),
        ("files", partial(_files, probe), ()),
        *(
            (f"{queue} worker", partial(_workers, queue, probe, patience), ("database", "broker", "files"))
            for queue in QUEUES
        ),
        ("disk", _disk, ("database",)),
        ("space", _space, ("database", "files")),
        ("scan folders", _scan_folders, ("database",)),
        ("pictures", _pictures, ("database", "files")),
    ]
    if os.environ.get(SETTING):
        checks.append(("vocabulary", _vocabulary, ()))
    if settings.SITE_URL.startswith("https:"):
        checks.append(("proxy", _proxy, ()))
    for name, check, needs in checks:
        if missing := [one for one in needs if one in failed]:
            yield Result(name, "skipped", f"It needs the {missing[0]}.")
            continue
        try:
            result = Result(name, *check())
        except (UserError, Unavailable, DatabaseError, OSError) as fault:
            result = Result(name, "failed", f"{first_line(fault)}.")
        if result.status == "failed":
            failed.add(name)
        yield result
    if "files" not in failed:
        remove(shared_folder("uploads") / probe)
