"""A backup is one ZIP: the database as a SQLite file, the secret key, and imported pictures."""

import json
import os
import zipfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.utils import timezone

from cortex_review.accounts.models import User
from cortex_review.common.files import written_whole
from cortex_review.common.home import SECRET_FILE
from cortex_review.common.storage import files_in, scratch_folder, shared_folder
from cortex_review.common.text import count
from cortex_review.operations.db_dump import Progress, copy_out
from cortex_review.reviews.models import Review
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Dataset, Record

VERSION = version("cortex-review")
FORMAT, FORMAT_VERSION = "cortex-review-backup", 1
MANIFEST, DATABASE = "manifest.json", "database.sqlite3"
_PIECE = 1 << 20


def back_up(path: Path, progress: Progress = lambda share: None) -> dict[str, Any]:
    manifest = {"format": FORMAT, "format_version": FORMAT_VERSION, "version": VERSION}
    manifest["made_at"] = timezone.now().isoformat(timespec="seconds")
    with TemporaryDirectory(dir=scratch_folder()) as scratch, written_whole(path) as file:
        os.fchmod(file.fileno(), 0o600)
        copy_out(database := Path(scratch, DATABASE), lambda share: progress(share / 2))
        # Pictures are listed after the copy: each is stored before a row names it, and none is deleted.
        pictures = shared_folder("figures")
        names = [name for name in files_in(pictures) if not name.endswith(".part")]
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
            packed.writestr(MANIFEST, json.dumps(manifest))
            packed.writestr(SECRET_FILE, settings.SECRET_KEY)
            with database.open("rb") as source, packed.open(DATABASE, "w", force_zip64=True) as member:
                while member.write(source.read(_PIECE)):
                    progress(0.5 + source.tell() / database.stat().st_size / 2)
            for name in names:
                packed.writestr(f"figures/{name}", (pictures / name).read_bytes(), zipfile.ZIP_STORED)
    return {"out": str(path), "bytes": path.stat().st_size, "pictures": len(names)}


def keep_a_copy(before: str) -> Path:
    """Backs up into the home folder, before an upgrade or a restore changes the whole database."""
    (folder := Path(settings.HOME, "backups")).mkdir(exist_ok=True)
    path = folder / f"before-{before}-{timezone.now():%Y%m%d-%H%M%S}.zip"
    back_up(path)
    return path


def holds_work() -> bool:
    return any(model.objects.exists() for model in (User, Dataset, Scan))


def contents() -> dict[str, int]:
    return {
        "people": User.objects.count(),
        "traces": Record.objects.current().count(),
        "reviews": Review.objects.count(),
    }


def described(counts: dict[str, Any]) -> str:
    people = "1 person" if counts["people"] == 1 else f"{counts['people']:,} people"
    return f"{people}, {count(counts['traces'], 'trace')} and {count(counts['reviews'], 'review')}"
