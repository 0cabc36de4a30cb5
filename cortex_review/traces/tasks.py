from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from cortex_review.accounts.models import User
from cortex_review.common.uploads import kept_uploads, share_upload
from cortex_review.jobs.models import Job
from cortex_review.traces.companions import checked_companions
from cortex_review.traces.importer import import_traces

UPLOAD_LIMIT = 4 << 30


def queue_upload(
    dataset: str, files: Sequence[UploadedFile], by: User, companions: dict[str, str] | None = None
) -> Job:
    companions = checked_companions(companions or {})
    with kept_uploads(files) as (folder, paths):
        given: dict[str, Any] = {
            "paths": paths,
            "dataset": dataset,
            "upload": share_upload(folder),
            "companions": companions,
        }
        return import_traces.enqueue(f"Import into {dataset}", by=by, **given)
