"""The `report` format: the study report, as one printable HTML page that needs no other file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string

from cortex_review.batches.models import Batch
from cortex_review.exports.formats import Format, Progress
from cortex_review.exports.models import Export
from cortex_review.reports.study_report import study_of


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    export.facts["studies"] = [study_of(batch) for batch in batches]


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    context = {"studies": export.facts["studies"], "made": export.created_at}
    yield render_to_string("exports/report.html", context).encode()


FORMAT = Format(write, "html", prepare=prepare)
