"""The `source` format: verified records in the input's own shape, in import order."""

from collections.abc import Iterator, Sequence

from cortex_review.exports.models import Export
from cortex_review.exports.streams import Report, in_chunks, json_array
from cortex_review.formats.fields import strict_json
from cortex_review.reviews.models import Resolution
from cortex_review.traces.models import Record


def write(export: Export, report: Report) -> Iterator[bytes]:
    return records_of(export.resolution_ids, report)


def records_of(resolution_ids: Sequence[int], report: Report) -> Iterator[bytes]:
    yield from json_array(_records(resolution_ids, report))
    yield b"\n"


def _records(resolution_ids: Sequence[int], report: Report) -> Iterator[bytes]:
    for ids in in_chunks(resolution_ids, report):
        rows = Resolution.objects.filter(pk__in=ids).order_by("item__record")
        columns = ("item__record__format", "item__record__text", "item__record__spans", "changes")
        for format, text, spans, changes in rows.values_list(*columns):
            yield strict_json(
                Record(format=format, text=text, spans=spans).rewritten(changes) if changes else text
            )
