"""The `csv` format: a row for each verdict, written so that a spreadsheet runs nothing in it."""

import codecs
from collections.abc import Iterator

from django.db.models import Count

from cortex_review.exports.formats import Format, Progress, audit
from cortex_review.exports.models import Export
from cortex_review.exports.spreadsheet import csv_rows
from cortex_review.exports.streams import IdSet
from cortex_review.reviews.models import Review

_ITEM = ("id", "task_type", "scan", "state")
_REVIEW = (
    "reader",
    "revision",
    "current",
    "submitted_at",
    "active_seconds",
    "without_scan",
    "skip_reason",
    "comment",
)
_VERDICT = ("stage", "verdict", "reasons", "significant", "accepted_with_rest", "text")
_LATER = ("assisted", "flags_shown", "stratum", "inclusion_probability")


def count(export: Export) -> int:
    among = IdSet(export.review_ids)
    sizes = (
        Review.objects.filter(assignment__batch=export.batch_id).values_list("pk").annotate(Count("verdicts"))
    )
    return sum(max(1, verdicts) for pk, verdicts in sizes.iterator() if pk in among)


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    later: tuple[str, ...] = _LATER if export.edition > 1 else ()
    later += ("licence", "attribution") if "credits" in export.facts else ()
    later += ("verdicts_seen", "scan_exclusion") if export.edition > 2 else ()
    later += ("run", "question_id") if export.batch and export.batch.runs else ()
    # Without the byte-order mark, Excel reads the file in the local code page.
    yield codecs.BOM_UTF8 + ",".join((*_ITEM, *_REVIEW, *_VERDICT, *later)).encode() + b"\r\n"
    for item in audit.audited_items(export, progress):
        rows = []
        for review in item["reviews"]:
            for verdict in review["verdicts"] or [{}]:
                values = [*map(item.get, _ITEM), *map(review.get, _REVIEW), *map(verdict.get, _VERDICT)]
                values += map((item | review | verdict).get, later)
                rows.append(values)
        yield csv_rows(rows)


FORMAT = Format(write, "csv", unit="row", counter=count, prepare=audit.prepare)
