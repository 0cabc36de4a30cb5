"""The `audit` format: every item of a batch, with all its reviews and decisions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple

import orjson

from cortex_review.batches.models import Batch, Item
from cortex_review.common.bulk import id_list, rows_of
from cortex_review.exports.attribution import terms_of
from cortex_review.exports.formats import Format, Progress
from cortex_review.exports.formats.findings import examinations, note_findings
from cortex_review.exports.models import Export
from cortex_review.exports.outcomes import items_on_excluded_scans
from cortex_review.exports.streams import IdSet, in_groups, json_array
from cortex_review.reviews.history import reviews_by_item
from cortex_review.reviews.models import Resolution, Review
from cortex_review.reviews.outcomes import latest_resolutions
from cortex_review.traces.models import texts_of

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


class _Item(NamedTuple):
    """Each field is the path of a column."""

    pk: int
    readers: int
    stratum: str
    probability: float | None
    known: Any
    entrant: str | None
    question__source_id: str | None
    scan__name: str
    record__source_id: str
    record__task_type: str
    record__format: str
    record__text: str
    record__spans: Any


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
    for ids in in_groups(item_ids, progress):
        rows = rows_of(Item.objects.filter(pk__in=id_list(ids)), *_Item._fields)
        items = {row[0]: _Item._make(row) for row in rows}
        questions, originals = {}, {}
        for pk, item in items.items():
            questions[pk], originals[pk] = texts_of(
                item.record__format, item.record__text, item.record__spans
            )
        reviews = reviews_by_item(originals, reader="pseudonym", among=review_ids, edition=export.edition)
        resolutions = _resolutions(ids, resolution_ids)
        for item in map(items.__getitem__, ids):
            history = resolutions[item.pk]
            resolution = history[-1] if history else _PENDING
            verified = resolution["state"] == Item.State.VERIFIED
            known = item.known and not resolution["decided_at"]
            yield {
                "id": item.record__source_id,
                "task_type": item.record__task_type,
                "scan": item.scan__name,
                "question": questions[item.pk],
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
                **terms_of(export, item.scan__name),
            }


def _design_of(item: _Item) -> dict[str, Any]:
    return {
        "readers": item.readers,
        "stratum": item.stratum or None,
        "inclusion_probability": item.probability,
        "known": item.known,
        **(
            {"run": item.entrant, "question_id": item.question__source_id} if item.question__source_id else {}
        ),
    }


def _undone_and_excluded(export: Export, item: _Item, history: Sequence[Any]) -> dict[str, Any]:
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
    return {"undone_adjudications": undone, "scan_exclusion": export.facts["exclusions"].get(item.scan__name)}


def _cause_of(resolution: Any) -> str:
    if resolution["state"] == Item.State.EXCLUDED:
        return "excluded"
    return "reopened" if resolution["decided_by__pseudonym"] else "amended"


def _resolutions(item_ids: Sequence[int], latest: IdSet) -> dict[int, list[Any]]:
    """Each item's resolutions, oldest first, up to the one that stood when the export was made."""
    every, found = defaultdict(list), defaultdict(list)
    rows = Resolution.objects.filter(item__in=id_list(item_ids)).order_by("pk")
    columns = ("pk", "item", "changes", *_PENDING)
    for values in rows_of(rows, *columns):
        row = dict(zip(columns, values, strict=True))
        every[row["item"]].append(row)
        if row["pk"] in latest:
            found[row["item"]] = every[row["item"]].copy()
    return found


FORMAT = Format(write, "json", prepare=prepare)
