"""The `preference` format: JSON Lines with a corrected message as chosen, and its original as rejected."""

from collections.abc import Iterator
from typing import Any

from cortex_review.batches.models import Item
from cortex_review.exports.formats import Format, Progress
from cortex_review.exports.models import Export
from cortex_review.exports.streams import resolution_groups
from cortex_review.exports.training import training_line
from cortex_review.traces.models import Record


def _pairs(export: Export, progress: Progress | None = None) -> Iterator[tuple[Record, dict[str, Any]]]:
    for rows in resolution_groups(export.resolution_ids, progress):
        for resolution in rows.select_related("item__record__scan"):
            record = resolution.item.record
            original, corrected = record.messages({}), record.messages(resolution.changes)
            for at, (before, after) in enumerate(zip(original, corrected, strict=True)):
                if before != after and after["role"] == "assistant":
                    yield record, {"prompt": corrected[:at], "chosen": [after], "rejected": [before]}


def count(export: Export) -> int:
    return sum(1 for _ in _pairs(export))


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    return (training_line(export, record, row) for record, row in _pairs(export, progress))


FORMAT = Format(write, "jsonl", states=(Item.State.VERIFIED,), edited_only=True, unit="line", counter=count)
