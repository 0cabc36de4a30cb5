"""Fixing what an export holds, and writing it as a stream."""

from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

from django.db.models import QuerySet

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.batches.models import Batch, Item
from cortex_review.common.errors import UserError
from cortex_review.exports import training
from cortex_review.exports.attribution import picture_facts
from cortex_review.exports.formats import audit, bundle, csv, source
from cortex_review.exports.formats import report as study_report
from cortex_review.exports.models import EDITION, Export
from cortex_review.exports.outcomes import chosen_outcomes
from cortex_review.exports.streams import Report
from cortex_review.reports.study_report import study_of
from cortex_review.reviews.models import Resolution, Review
from cortex_review.reviews.outcomes import latest_resolutions
from cortex_review.scans.models import Scan


class _Format(NamedTuple):
    write: Callable[[Export, Report], Iterator[bytes]]
    # The outcomes that it is made from. With none, it is about every item of one batch.
    states: tuple[str, ...] = ()
    edited_only: bool = False
    unit: str = "trace"
    # How many of them it writes, where that is not one for each trace.
    counter: Callable[[Export], int] | None = None


_VERIFIED = (Item.State.VERIFIED,)
_FORMATS: dict[str, _Format] = {
    Export.Format.SOURCE: _Format(source.write, _VERIFIED, unit="verified trace"),
    Export.Format.BUNDLE: _Format(bundle.write, _VERIFIED, unit="verified trace"),
    Export.Format.PREFERENCE: _Format(
        training.write_preferences,
        _VERIFIED,
        edited_only=True,
        unit="line",
        counter=training.count_preferences,
    ),
    Export.Format.STEPWISE: _Format(
        training.write_steps, (*_VERIFIED, Item.State.REJECTED), unit="line", counter=training.count_steps
    ),
    Export.Format.AUDIT: _Format(audit.write),
    Export.Format.CSV: _Format(csv.write, unit="row", counter=csv.count_rows),
    Export.Format.REPORT: _Format(study_report.write),
}


def create_export(
    batch: Batch,
    format: str,
    by: User | None = None,
    *,
    also: Sequence[Batch] = (),
    prefer: Sequence[Batch] = (),
    licence: str = "",
    url: str = "",
    creator: str = "",
) -> Export:
    batches, kind = list(dict.fromkeys([batch, *also])), _FORMATS[format]
    export = Export(
        batch=batch,
        also=[one.pk for one in batches[1:]],
        edition=EDITION,
        format=format,
        unit=kind.unit,
        resolution_ids=[],
        review_ids=[],
        allow_missing_scans=batch.allow_missing_scans,
        created_by=by,
    )
    if kind.states:
        chosen = chosen_outcomes(batches, prefer, kind.states, kind.edited_only)
        excluded = set(
            Resolution.objects.filter(item__in=_on_excluded_scans(batches)).values_list("pk", flat=True)
        )
        export.resolution_ids = [pk for pk in chosen if pk not in excluded]
        export.on_excluded_scans = len(chosen) - len(export.resolution_ids)
    elif export.also:
        raise UserError(f"The {format} format is about one batch. Export each on its own.")
    elif format != Export.Format.REPORT:
        export.resolution_ids = list(latest_resolutions(batch).values_list("pk", flat=True))
        # Reviews are listed second, so that every review behind a listed resolution is among them.
        export.review_ids = list(Review.objects.filter(assignment__batch=batch).values_list("pk", flat=True))
        export.facts["exclusions"] = dict(
            _on_excluded_scans(batches).values_list("scan__name", "scan__exclusion")
        )
    if kind.counter:
        export.records = kind.counter(export)
    else:
        export.records = len(export.resolution_ids) if kind.states else batch.items.count()
    if format == Export.Format.BUNDLE:
        if not export.records and export.on_excluded_scans:
            raise UserError("Every verified trace is on an excluded scan, so a bundle would be empty.")
        if not export.records:
            raise UserError("No trace is verified yet, so a bundle would be empty.")
        export.facts = bundle.facts_of(batch.dataset, licence) | {"prefer": [one.name for one in prefer]}
        export.facts |= {"url": url, "creator": creator}
    export.facts |= picture_facts(batches, licence)
    if format in (Export.Format.BUNDLE, Export.Format.REPORT):
        export.facts["studies"] = [study_of(one) for one in batches]
    export.save()
    preferred = {"prefer": [one.name for one in prefer]} if prefer else {}
    log_event(
        by,
        "exported",
        ", ".join(one.name for one in batches),
        format=format,
        records=export.records,
        unit=export.unit,
        **preferred,
    )
    return export


def _on_excluded_scans(batches: Sequence[Batch]) -> QuerySet[Item]:
    return Item.objects.filter(batch__in=batches, scan__in=Scan.objects.exclude(exclusion=""))


def log_fetch(export: Export, by: User | None) -> None:
    log_event(by, "export_fetched", export.batch.name, format=export.format, export=export.pk)


def stream_export(export: Export, file: BinaryIO, report: Report) -> None:
    # Read back, so that the first making sees just what any later one will.
    stored, kind = Export.objects.get(pk=export.pk), _FORMATS[export.format]
    file.writelines(kind.write(stored, report))
    if stored.unit != kind.unit:
        # An earlier edition counted the traces that it was made from.
        export.records, export.unit = kind.counter(stored) if kind.counter else stored.records, kind.unit
        export.save(update_fields=["records", "unit"])
