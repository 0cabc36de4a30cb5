"""Queues the import of uploaded records."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile

from cortex_review.accounts.models import User
from cortex_review.common.uploads import kept_uploads, share_upload
from cortex_review.jobs.models import Job
from cortex_review.traces.companions import Companions, checked_companions
from cortex_review.traces.importer import import_traces

UPLOAD_LIMIT = 4 << 30


def queue_upload(
    dataset: str, files: Sequence[UploadedFile], by: User, companions: Companions | None = None
) -> Job:
    title, companions = f"Import into {dataset}", checked_companions(companions or {})
    with kept_uploads(files) as (folder, paths):
        return import_traces.enqueue(
            title, by=by, paths=paths, dataset=dataset, upload=share_upload(folder), companions=companions
        )
