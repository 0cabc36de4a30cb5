"""The `source` format: verified records in the shape and the order in which they were imported."""

from collections.abc import Iterator, Sequence

from cortex_review.batches.models import Item
from cortex_review.common.bulk import rows_of
from cortex_review.exports.formats import Format, Progress
from cortex_review.exports.models import Export
from cortex_review.exports.streams import json_array, resolution_groups
from cortex_review.formats.fields import strict_json
from cortex_review.traces.models import Record


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    return records_of(export.resolution_ids, progress)


def records_of(resolution_ids: Sequence[int], progress: Progress | None = None) -> Iterator[bytes]:
    columns = ("item__record__format", "item__record__text", "item__record__spans", "changes")
    yield from json_array(
        strict_json(Record(format=format, text=text, spans=spans).rewritten(changes) if changes else text)
        for rows in resolution_groups(resolution_ids, progress)
        for format, text, spans, changes in rows_of(rows, *columns)
    )
    yield b"\n"


FORMAT = Format(write, "json", states=(Item.State.VERIFIED,), unit="verified trace")
