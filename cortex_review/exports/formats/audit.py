"""The `audit` format: every item of a batch, with all its reviews and decisions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import pairwise
from typing import Any

import orjson

from cortex_review.batches.models import Batch, Item
from cortex_review.exports.attribution import terms_of
from cortex_review.exports.formats import Format, Progress
from cortex_review.exports.formats.findings import examinations, note_findings
from cortex_review.exports.models import Export
from cortex_review.exports.outcomes import items_on_excluded_scans
from cortex_review.exports.streams import IdSet, in_groups, json_array
from cortex_review.reviews.history import reviews_by_item
from cortex_review.reviews.models import Resolution, Review
from cortex_review.reviews.outcomes import latest_resolutions
from cortex_review.scans.models import Scan

VERSION = 1
SCHEMA = files("cortex_review.exports.formats") / "audit.schema.json"
_DESIGN = (
    "unit",
    "per_scan",
    "stratify",
    "spread",
    "allocation",
    "strata",
    "order",
    "double_share",
    "practice",
)
_PENDING: dict[str, Any] = {
    "state": Item.State.PENDING,
    "decided_at": None,
    "decided_by__pseudonym": None,
    "reason": "",
    "adjudication": None,
}


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    if export.batch.has_findings:
        note_findings(export, batches)
    export.resolution_ids = list(latest_resolutions(*batches).values_list("pk", flat=True))
    # Reviews are listed second, so that every review behind a listed resolution is among them.
    export.review_ids = list(
        Review.objects.filter(assignment__batch=export.batch).values_list("pk", flat=True)
    )
    excluded = items_on_excluded_scans(batches)
    export.facts["exclusions"] = dict(excluded.values_list("scan__name", "scan__exclusion"))


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    batch, names = export.batch, export.names
    head: dict[str, Any] = {
        "format": "cortex-review-audit",
        "version": VERSION,
        "exported_at": export.created_at,
        "batch": {
            "name": names["batches"][str(batch.pk)],
            "dataset": names["dataset"],
            "created_at": batch.created_at,
            "readers": batch.readers,
            "filter": batch.criteria | {"dataset": names["dataset"]},
            "population": batch.population,
            "sample": batch.sample,
            "seed": batch.seed,
            "allow_missing_scans": export.allow_missing_scans,
        },
    }
    if export.edition > 1:
        head["batch"] |= {name: getattr(batch, name) for name in _DESIGN}
    if "findings" in export.facts:
        head["batch"]["read"] = batch.read
    yield _json(head).removesuffix(b"}") + b',"items":'
    yield from json_array(map(_json, audited_items(export, progress)))
    if "findings" in export.facts:
        yield b',"findings_reviews":'
        yield from examinations(export, lambda share: progress(1))
    yield b"}\n"


def _json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)


def audited_items(export: Export, progress: Progress) -> Iterator[dict[str, Any]]:
    resolution_ids, review_ids = IdSet(export.resolution_ids), IdSet(export.review_ids)
    item_ids = list(export.batch.items.order_by("record").values_list("pk", flat=True))
    unused = [
        f"scan__{field.name}" for field in Scan._meta.concrete_fields if field.name not in ("id", "name")
    ]
    rows = Item.objects.select_related("record", "scan").defer(*unused).order_by("record")
    for ids in in_groups(item_ids, progress):
        items = list(rows.filter(pk__in=ids))
        traces = {item.pk: item.record.trace() for item in items}
        originals = {pk: {stage.key: stage.text for stage in trace.stages} for pk, trace in traces.items()}
        reviews = reviews_by_item(originals, reader="pseudonym", among=review_ids, edition=export.edition)
        resolutions = _resolutions(ids, resolution_ids)
        for item in items:
            history = resolutions[item.pk]
            resolution = history[-1] if history else _PENDING
            verified = resolution["state"] == Item.State.VERIFIED
            known = item.known and not resolution["decided_at"]
            yield {
                "id": item.record.source_id,
                "task_type": item.record.task_type,
                "scan": item.scan.name,
                "question": traces[item.pk].questions[0].text,
                "state": Item.State.KNOWN if known else resolution["state"],
                "decided_at": resolution["decided_at"],
                "decided_by": resolution["decided_by__pseudonym"],
                "reason": resolution["reason"] or None,
                "stages": [
                    {
                        "key": key,
                        "original": text,
                        "final": resolution["changes"].get(key, text) if verified else None,
                    }
                    for key, text in originals[item.pk].items()
                ],
                "reviews": reviews[item.pk],
                "adjudication": resolution["adjudication"],
                **(_design_of(item) if export.edition > 1 else {}),
                **(_undone_and_excluded(export, item, history) if export.edition > 2 else {}),
                **terms_of(export, item.scan.name),
            }


def _design_of(item: Item) -> dict[str, Any]:
    return {
        "readers": item.readers,
        "stratum": item.stratum or None,
        "inclusion_probability": item.probability,
        "known": item.known,
        **({"run": item.entrant, "question_id": item.question.source_id} if item.question else {}),
    }


def _undone_and_excluded(export: Export, item: Item, history: Sequence[Any]) -> dict[str, Any]:
    undone = [
        {
            "state": ruling["state"],
            "decided_at": ruling["decided_at"],
            "decided_by": ruling["decided_by__pseudonym"],
            "adjudication": ruling["adjudication"],
            "undone_at": after["decided_at"],
            "undone_by": after["decided_by__pseudonym"],
            "cause": _cause_of(after),
        }
        for ruling, after in pairwise(history)
        if ruling["adjudication"]
    ]
    return {"undone_adjudications": undone, "scan_exclusion": export.facts["exclusions"].get(item.scan.name)}


def _cause_of(resolution: Any) -> str:
    if resolution["state"] == Item.State.EXCLUDED:
        return "excluded"
    return "reopened" if resolution["decided_by__pseudonym"] else "amended"


def _resolutions(item_ids: Sequence[int], latest: IdSet) -> dict[int, list[Any]]:
    """Each item's resolutions, oldest first, up to the one that stood when the export was made."""
    every, found = defaultdict(list), defaultdict(list)
    rows = Resolution.objects.filter(item__in=item_ids).order_by("pk")
    for row in rows.values("pk", "item", "changes", *_PENDING):
        every[row["item"]].append(row)
        if row["pk"] in latest:
            found[row["item"]] = every[row["item"]].copy()
    return found


FORMAT = Format(write, "json", prepare=prepare)
