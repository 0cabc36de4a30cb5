"""The `preference` format: JSON Lines with a corrected message as chosen, and its original as rejected.

A blind comparison adds the better and the worse of two outputs.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cortex_review.batches.models import Batch, Item
from cortex_review.exports.compared_pairs import preferred_pairs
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
    for better, worse in export.facts.get("preferred", ()):
        chosen, rejected = (Record.objects.select_related("scan").get(pk=pk) for pk in (better, worse))
        *prompt, reply = chosen.messages({})
        yield chosen, {"prompt": prompt, "chosen": [reply], "rejected": rejected.messages({})[-1:]}


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    if pairs := preferred_pairs(batches):
        export.facts["preferred"] = pairs


def count(export: Export) -> int:
    return sum(1 for _ in _pairs(export))


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    return (training_line(export, record, row) for record, row in _pairs(export, progress))


FORMAT = Format(
    write,
    "jsonl",
    states=(Item.State.VERIFIED,),
    edited_only=True,
    takes_outputs=True,
    unit="line",
    counter=count,
    prepare=prepare,
)
