"""Replaces everything with a backup, which is checked in full before anything is changed."""

import json
import sqlite3
import zipfile
import zlib
from contextlib import closing, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from cortex_review.accounts.audit import log_event
from cortex_review.common.archives import archive_fault, unzip
from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.home import SECRET_FILE, store_secret
from cortex_review.common.storage import files_in, remove, scratch_folder, shared_folder, writing
from cortex_review.jobs.models import UNFINISHED, Job
from cortex_review.operations import backup
from cortex_review.operations.db_dump import Progress, copy_in, migrate_file
from cortex_review.operations.locks import exclusive_lock
from cortex_review.operations.upgrade import refuse_if_newer
from cortex_review.scans.models import Scan

_MANIFEST_LIMIT = 10_000
_CUT_OFF = "It had not finished when the backup was made. Run it again."


def restore(path: Path, overwrite: bool, progress: Progress = lambda share: None) -> dict[str, Any]:
    manifest, secret = _manifest_and_secret(path)
    if (in_use := backup.holds_work()) and not overwrite:
        raise Conflict(
            f"This installation is in use: it has {backup.described(backup.contents())}. "
            "Restore into an empty one, or give --overwrite to replace all of it."
        )
    with TemporaryDirectory(dir=scratch_folder()) as scratch, exclusive_lock() if in_use else nullcontext():
        database = unzip(path, Path(scratch)) / backup.DATABASE
        _check_and_migrate(database, path.name)
        replaced = backup.keep_a_copy("restore") if in_use else None
        for name in files_in(pictures := Path(scratch, "figures")):
            with writing(shared_folder("figures") / name) as kept:
                kept.write((pictures / name).read_bytes())
        _remove_derived_files()
        copy_in(database, progress)
        store_secret(settings.HOME, secret)
        _reset_scans_and_jobs()
    log_event(None, "restored", path.name, made_at=manifest["made_at"])
    return {"made_at": manifest["made_at"], **backup.contents(), "replaced": replaced and str(replaced)}


def _reset_scans_and_jobs() -> None:
    """The restored rows refer to prepared scans and to running jobs, which a backup does not hold."""
    volumes = Scan.objects.filter(pictures__isnull=True)
    volumes.filter(status__in=[Scan.Status.READY, Scan.Status.PREPARING]).update(status=Scan.Status.FOUND)
    volumes.update(cached_bytes=0)
    Job.objects.filter(status__in=UNFINISHED).update(
        status=Job.Status.FAILED, error=_CUT_OFF, finished_at=timezone.now()
    )


def _manifest_and_secret(path: Path) -> tuple[dict[str, Any], str]:
    if fault := archive_fault(path, "zip", "a backup"):
        raise UserError(f"{path} {fault} Nothing was changed.")
    try:
        with zipfile.ZipFile(path) as packed:
            packed.getinfo(backup.DATABASE)
            stated, secret = (
                packed.open(name).read(_MANIFEST_LIMIT).decode() for name in (backup.MANIFEST, SECRET_FILE)
            )
        manifest = json.loads(stated)
        if manifest["format"] != backup.FORMAT or not (
            isinstance(manifest["made_at"], str) and secret.strip()
        ):
            raise ValueError
        newer = manifest["format_version"] > backup.FORMAT_VERSION
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError):
        raise UserError(
            f"{path} is damaged, or is not a file that `backup` wrote. Nothing was changed."
        ) from None
    if newer:
        raise UserError(f"{path} was written by a newer CORTEX Review. Upgrade to restore it.")
    return manifest, secret


def _check_and_migrate(database: Path, name: str) -> None:
    try:
        with closing(sqlite3.connect(database)) as copy:
            if (found := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(found)
            applied = set(copy.execute("SELECT app, name FROM django_migrations"))
    except sqlite3.DatabaseError as fault:
        raise UserError(f"The database in {name} is damaged: {fault}. Nothing was changed.") from None
    refuse_if_newer(applied, loader := MigrationLoader(None), name)
    if set(loader.graph.leaf_nodes()) - applied:
        migrate_file(database)


def _remove_derived_files() -> None:
    """These files are named by row ids, which are about to mean other things. All can be made again."""
    for scan in Scan.objects.filter(cached_bytes__gt=0).values_list("pk", flat=True):
        remove(shared_folder("cache") / str(scan))
    remove(shared_folder("previews"))
    remove(shared_folder("exports"))
