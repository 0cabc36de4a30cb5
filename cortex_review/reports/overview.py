"""A batch with its progress and pace, as its page and `report_batch` show it."""

from collections.abc import Sequence
from typing import Any

from cortex_review.batches.models import Batch
from cortex_review.batches.serializers import BatchDetailSerializer
from cortex_review.batches.summary import describe_design
from cortex_review.reports.pace import batch_pace, reads_by_day
from cortex_review.reports.progress import batch_progress, change_stamp, reader_progress, stranded


def with_progress(batches: Sequence[Batch]) -> Sequence[Batch]:
    progress = batch_progress(batches)
    for batch in batches:
        batch.progress = progress[batch.pk]  # type: ignore[attr-defined]
    return batches


def batch_detail(batch: Batch) -> dict[str, Any]:
    readers = reader_progress(batch)
    vars(batch).update(
        design=describe_design(batch),
        by_reader=readers,
        stamp=change_stamp(readers),
        by_day=reads_by_day(batch),
        pace=batch_pace(readers, stranded(batch).count()),
    )
    return dict(BatchDetailSerializer(with_progress([batch])[0]).data)
