"""Keeps uploaded files until a worker, perhaps on another machine, has used them."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.move import file_move_safe
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile

from cortex_review.common.bucket import BucketPath
from cortex_review.common.errors import Unavailable, UserError
from cortex_review.common.files import written_whole
from cortex_review.common.storage import move_in, remove, shared_folder
from cortex_review.common.text import storable


def _local_folder(upload: str = "") -> Path:
    return Path(settings.HOME, "uploads", Path(upload).name)


@contextmanager
def kept_uploads(files: Sequence[UploadedFile]) -> Iterator[tuple[str, list[str]]]:
    """Saves the files in a new folder, and yields it and their paths. It is deleted if the block fails."""
    _local_folder().mkdir(parents=True, exist_ok=True)
    folder, paths = tempfile.mkdtemp(dir=_local_folder()), []
    try:
        for number, file in enumerate(files):
            # Each has a folder, since two may share a name and the name can give the task type.
            path = Path(folder, str(number), storable(Path(file.name or "upload").name[-60:]))
            path.parent.mkdir()
            if isinstance(file, TemporaryUploadedFile):
                file_move_safe(file.temporary_file_path(), str(path))
            else:
                path.write_bytes(file.read())
            # The job that uses this file will survive a power cut, so the file must too.
            with path.open("rb") as kept:
                os.fsync(kept.fileno())
            paths.append(str(path))
        yield folder, paths
    except BaseException:
        discard_upload(upload=folder)
        raise


def share_upload(upload: str) -> str:
    """Moves the upload to the bucket, if there is one. Call this before queueing a job that uses it."""
    if isinstance(place := shared_folder("uploads") / Path(upload).name, BucketPath):
        move_in(Path(upload), place)
    return upload


def fetch_upload(upload: str, path: str) -> str:
    """Returns a local path for a job's file, downloading it from the bucket if there is one."""
    place = shared_folder("uploads") / Path(upload).name
    if not (upload and path and isinstance(place, BucketPath)):
        return path
    name = Path(path).relative_to(upload).as_posix()
    (own := _local_folder(upload) / name).parent.mkdir(parents=True, exist_ok=True)
    try:
        with written_whole(own) as file:
            (place / name).download(file)
    except FileNotFoundError:
        raise UserError(f"{own.name} is no longer in the S3 store. Upload it again.") from None
    return str(own)


def discard_upload(*, upload: str = "", **_: Any) -> None:
    if upload:
        shutil.rmtree(_local_folder(upload), ignore_errors=True)
        with suppress(Unavailable):
            remove(shared_folder("uploads") / Path(upload).name)
