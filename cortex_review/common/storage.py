"""The files that the web server and the workers share: in the home folder, or else in a bucket."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal, cast

from django.conf import settings

from cortex_review.common.bucket import BucketPath
from cortex_review.common.files import written_whole

SharedPath = Path | BucketPath
Kind = Literal["cache", "previews", "figures", "exports", "uploads"]
_ABANDONED_SECONDS = 24 * 3600


def shared_folder(kind: Kind) -> SharedPath:
    return BucketPath(kind) if settings.BUCKET else Path(settings.HOME, kind)


def scratch_folder() -> Path:
    """A local folder for work in progress. It is in the cache folder, which may be a separate disk."""
    (folder := Path(settings.HOME, "cache/scratch")).mkdir(parents=True, exist_ok=True)
    return folder


def clear_abandoned() -> None:
    """Deletes the partial files that killed processes left behind."""
    for left in [*scratch_folder().iterdir(), *Path(settings.HOME).glob("*/.*.part")]:
        with suppress(OSError):
            if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(left) if left.is_dir() else left.unlink()


@contextmanager
def writing(place: SharedPath) -> Iterator[BinaryIO]:
    """Opens a file that nobody can read until all of it has been written."""
    if isinstance(place, Path):
        place.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(place) as file:
            yield file
    else:
        with tempfile.TemporaryFile(dir=scratch_folder()) as spool:
            yield cast(BinaryIO, spool)
            place.upload(spool)


def size_of(file: SharedPath) -> int:
    return file.stat().st_size if isinstance(file, Path) else file.size()


def files_in(folder: SharedPath) -> list[str]:
    if isinstance(folder, BucketPath):
        return folder.files()
    return [file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()]


def move_in(folder: Path, place: SharedPath) -> None:
    """Moves a local folder into shared storage."""
    if isinstance(place, Path):
        place.parent.mkdir(parents=True, exist_ok=True)
        folder.replace(place)
        return
    for name in files_in(folder):
        with (folder / name).open("rb") as file:
            (place / name).upload(file)
    shutil.rmtree(folder)


def remove(folder: SharedPath) -> None:
    if isinstance(folder, Path):
        shutil.rmtree(folder, ignore_errors=True)
    else:
        folder.remove()
