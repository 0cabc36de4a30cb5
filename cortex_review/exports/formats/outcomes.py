"""The `outcomes` format: a row of CSV for each trace's final outcome."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cortex_review.batches.models import Batch, Item
from cortex_review.common.bulk import id_list
from cortex_review.exports.formats import Format, Progress
from cortex_review.exports.models import Export
from cortex_review.exports.outcomes import items_on_excluded_scans
from cortex_review.exports.spreadsheet import csv_rows
from cortex_review.exports.streams import IdSet, in_groups
from cortex_review.reports.final_outcomes import FinalOutcome, final_outcomes
from cortex_review.reviews.models import Resolution
from cortex_review.reviews.outcomes import latest_resolutions

_ITEM = {
    "id": "record__source_id",
    "task_type": "record__task_type",
    "scan": "scan__name",
    "stratum": "stratum",
    "inclusion_probability": "probability",
    "readers": "readers",
    "run": "entrant",
}
_OUTCOME = ("status", "adjudicated", "without_scan", "error", "significant", "faulty_stages", "reasons")


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    export.resolution_ids = list(latest_resolutions(export.batch).values_list("pk", flat=True))
    excluded = items_on_excluded_scans(batches).values_list("scan__name", flat=True)
    scans = (
        export.batch.items.order_by()
        .values_list("scan__name", "scan__patient", "scan__examination")
        .distinct()
    )
    # A scan's patient can change when its files are added.
    export.facts |= {"excluded_scans": sorted(set(excluded)), "scans": {name: own for name, *own in scans}}


def _cells(outcome: FinalOutcome) -> list[Any]:
    if (faults := outcome.faults) is None:
        return [outcome.status, *[None] * (len(_OUTCOME) - 1)]
    flags = (outcome.adjudicated, outcome.without_scan, bool(faults), any(one.significant for one in faults))
    reasons = {reason for one in faults for reason in one.reasons}
    return [
        outcome.status,
        *map(int, flags),
        sorted({one.stage.partition("_")[0] for one in faults}),
        sorted(reasons - {"wording"}),
    ]


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    latest, excluded = IdSet(export.resolution_ids), set(export.facts["excluded_scans"])
    items = export.batch.items.filter(known__isnull=True).order_by("record")
    yield codecs.BOM_UTF8 + csv_rows([[*_ITEM, "patient", "examination", *_OUTCOME]])
    for ids in in_groups(list(items.values_list("pk", flat=True)), progress):
        resolutions = [
            pk
            for pk in Resolution.objects.filter(item__in=id_list(ids)).values_list("pk", flat=True)
            if pk in latest
        ]
        outcomes = {one.item: one for one in final_outcomes(resolutions)}
        rows = []
        for pk, scan, *about in (
            Item.objects.filter(pk__in=id_list(ids))
            .order_by("record")
            .values_list("pk", "scan__name", *_ITEM.values())
        ):
            outcome = FinalOutcome(pk, Item.State.EXCLUDED) if scan in excluded else outcomes.get(pk)
            rows.append(
                [
                    *about,
                    *export.facts["scans"][scan],
                    *_cells(outcome or FinalOutcome(pk, Item.State.PENDING)),
                ]
            )
        yield csv_rows(rows)


def count(export: Export) -> int:
    return export.batch.items.filter(known__isnull=True).count()


FORMAT = Format(write, "csv", counter=count, prepare=prepare)
