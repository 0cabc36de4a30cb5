"""Recording what an export holds, and writing its file."""

from collections.abc import Sequence
from typing import BinaryIO

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.batches.models import Batch
from cortex_review.common.errors import UserError
from cortex_review.common.text import listed
from cortex_review.exports.attribution import picture_facts
from cortex_review.exports.formats import Progress, format_named
from cortex_review.exports.models import EDITION, Export
from cortex_review.exports.outcomes import chosen_outcomes, items_on_excluded_scans
from cortex_review.exports.release_contents import release_batches
from cortex_review.reviews.models import Resolution
from cortex_review.traces.models import Record
from cortex_review.traces.selectors import find_dataset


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
    version: str = "",
    without_conflicts: bool = False,
) -> Export:
    """A format that is of the whole dataset takes only the dataset from `batch`."""
    batches, kind = list(dict.fromkeys([batch, *also])), format_named(format)
    if kind.whole_dataset:
        batch = (batches := release_batches(batch.dataset))[0]
    if strangers := [one.name for one in prefer if one not in batches]:
        raise UserError(f"{listed(strangers)} cannot win, because it is not among the batches exported.")
    if blind := next((one for one in batches if one.runs and kind.states and not kind.takes_outputs), None):
        raise UserError(
            f"{blind.name} compares models, and has none of the dataset's traces. Export preference pairs."
        )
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
        left_out = Resolution.objects.filter(item__in=items_on_excluded_scans(batches))
        excluded = set(left_out.values_list("pk", flat=True))
        export.resolution_ids = [pk for pk in chosen if pk not in excluded]
        export.on_excluded_scans = len(chosen) - len(export.resolution_ids)
    elif export.also and not kind.whole_dataset:
        raise UserError(f"The {format} format is about one batch. Export each batch on its own.")
    winners = [one.name for one in prefer]
    if kind.prepare:
        options = {"prefer": winners, "licence": licence, "url": url, "creator": creator}
        kind.prepare(export, batches, options | {"version": version, "without_conflicts": without_conflicts})
    if kind.counter:
        export.records = kind.counter(export)
    else:
        export.records = len(export.resolution_ids) if kind.states else batch.items.count()
    records = (
        Record.objects.current().filter(dataset=batch.dataset_id)
        if kind.whole_dataset
        else Record.objects.filter(items__batch__in=batches)
    )
    export.facts |= picture_facts(batch.dataset, records, licence)
    export.save()
    detail = {"format": format, "records": export.records, "unit": export.unit}
    detail |= {"prefer": winners} if winners else {}
    log_event(by, "exported", ", ".join(one.name for one in batches), **detail)
    return export


def batch_of_release(dataset: str, format: str) -> Batch:
    if not format_named(format).whole_dataset:
        raise UserError(f"The {format} format is made from batches. Only a release is of a whole dataset.")
    return release_batches(find_dataset(dataset))[0]


def log_fetch(export: Export, by: User | None) -> None:
    log_event(by, "export_fetched", export.batch.name, format=export.format, export=export.pk)


def stream_export(export: Export, file: BinaryIO, progress: Progress) -> None:
    # It is read back from the database, so that the first file is made from the same values as later ones.
    stored, kind = Export.objects.get(pk=export.pk), format_named(export.format)
    file.writelines(kind.write(stored, progress))
    if stored.unit != kind.unit:
        # An export of an earlier edition counted the traces that it was made from.
        export.records, export.unit = kind.counter(stored) if kind.counter else stored.records, kind.unit
        export.save(update_fields=["records", "unit"])
