"""The `report` format: one printable page that needs no other file, made from the export's own facts."""

from collections.abc import Iterator

from django.template.loader import render_to_string

from cortex_review.exports.models import Export
from cortex_review.exports.streams import Report


def write(export: Export, report: Report) -> Iterator[bytes]:
    about = {"studies": export.facts["studies"], "made": export.created_at}
    yield render_to_string("exports/report.html", about).encode()
