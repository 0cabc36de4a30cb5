"""The `report` format: the study report, as one printable HTML page that needs no other file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string

from cortex_review.batches.models import Batch
from cortex_review.exports.formats import Format, Progress
from cortex_review.exports.models import Export
from cortex_review.reports.paper_kit import paper_kit
from cortex_review.reports.study_report import study_of


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    studies = {batch: study_of(batch) for batch in batches}
    export.facts["studies"] = [
        study | {"kit": None if batch.practice or batch.runs else paper_kit(batch, study)}
        for batch, study in studies.items()
    ]


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    context = {"studies": export.facts["studies"], "made": export.created_at}
    yield render_to_string("exports/report.html", context).encode()


FORMAT = Format(write, "html", prepare=prepare)
