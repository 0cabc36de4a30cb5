"""The job that writes an export's file."""

from typing import Any

from django.db import transaction

from cortex_review.accounts.models import User
from cortex_review.common.storage import writing
from cortex_review.exports.creation import stream_export
from cortex_review.exports.models import Export
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task


@transaction.atomic
def queue_export(export: Export, by: User) -> None:
    title = f"Export {export.subject} ({export.format})"
    export.job = write_export.enqueue(title, by=by, key=f"export:{export.pk}", export_id=export.pk)
    export.save(update_fields=["job"])


@task(BULK)
def write_export(attempt: Attempt, *, export_id: int) -> dict[str, Any]:
    export = Export.objects.only("format", "records").get(pk=export_id)
    with writing(export.path) as file:
        stream_export(export, file, attempt.report)
    return {"records": export.records}
