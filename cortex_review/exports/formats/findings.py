"""The `findings` format: each examination's list as it was shown, with its reviews, pins and outcome."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import orjson

from cortex_review.batches.models import Batch
from cortex_review.exports.formats import Format, Progress
from cortex_review.exports.models import Export
from cortex_review.exports.streams import IdSet, json_array
from cortex_review.findings.assignments import shown_rows
from cortex_review.reviews.models import FindingsList, FindingsReview, Pin
from cortex_review.reviews.pins import describe_place
from cortex_review.reviews.settled_findings import latest_outcomes
from cortex_review.scans.models import Rendition

VERSION = 1
_REVIEW = (
    *("revision", "submitted_at", "active_seconds", "comment"),
    *("without_scan", "slices_seen", "coverage", "report_seen", "verdicts_seen"),
)


def note_findings(export: Export, batches: Sequence[Batch]) -> None:
    """Stores which outcomes and reviews there are now. In this order, an outcome's reviews are listed."""
    outcomes = list(latest_outcomes().filter(list__batch__in=batches).values_list("pk", flat=True))
    reviews = list(FindingsReview.objects.filter(list__batch__in=batches).values_list("pk", "list"))
    excluded = FindingsList.objects.filter(batch__in=batches).exclude(scan__exclusion="")
    export.facts["findings"] = {
        "outcomes": outcomes,
        "reviews": [pk for pk, _ in reviews],
        "lists": sorted({pk for _, pk in reviews}),
        "exclusions": dict(excluded.values_list("examination", "scan__exclusion")),
    }


def prepare(export: Export, batches: Sequence[Batch], options: Mapping[str, Any]) -> None:
    note_findings(export, batches)


def examinations(export: Export, progress: Progress, published: bool = False) -> Iterator[bytes]:
    """A JSON array of the reviewed examinations. Comments and admins' reasons are not published."""
    fields = [name for name in _REVIEW if not (published and name == "comment")]
    noted = export.facts["findings"]
    review_ids, outcome_ids = IdSet(noted["reviews"]), IdSet(noted["outcomes"])
    rendition = cache(lambda scan, content: Rendition.objects.get(scan=scan, content=content))

    def described(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
        def place(scan_id: int, content: str, **rest: Any) -> dict[str, Any]:
            return describe_place(Pin(rendition=rendition(scan_id, content), **rest))

        return [{**one, "pins": [place(**pin) for pin in one.get("pins", ())]} for one in entries]

    def examination(at: int, pk: int) -> bytes:
        progress(at / len(noted["lists"]))
        listed = FindingsList.objects.get(pk=pk)
        given = listed.reviews.select_related("assignment__reader", "rendition").order_by("pk")
        reviews = [one for one in given if one.pk in review_ids]
        latest = {one.assignment_id: one for one in reviews}
        outcome = next((one for one in listed.outcomes.all() if one.pk in outcome_ids), None)
        shown, exclusion = shown_rows(listed), noted["exclusions"].get(listed.examination)
        for sentence in (
            *(one for row in shown["findings"] for one in row["mentions"]),
            *shown["not_understood"],
        ):
            del sentence["record"]
        whole = {
            **shown,
            "scan_exclusion": "Excluded." if published and exclusion else exclusion,
            "state": outcome.state if outcome else FindingsList.State.PENDING,
            "outcome": outcome
            and {
                "answers": described(outcome.answers),
                "added": described(outcome.added),
                "decided_at": outcome.decided_at,
                "decided_by": outcome.decided_by and outcome.decided_by.pseudonym,
                "own_examination": outcome.own_examination,
                "without_scan": outcome.without_scan,
            },
            "reviews": [
                {
                    "reader": one.assignment.reader.pseudonym,
                    "current": one is latest[one.assignment_id],
                    **{name: getattr(one, name) for name in fields},
                    "scan_content": one.rendition and one.rendition.content,
                    "answers": described(one.answers),
                    "added": described(one.added),
                }
                for one in reviews
            ],
        }
        return orjson.dumps(whole, option=orjson.OPT_UTC_Z)

    return json_array(examination(at, pk) for at, pk in enumerate(noted["lists"]))


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    head = {
        "format": "cortex-review-findings",
        "version": VERSION,
        "exported_at": export.created_at,
        "batch": export.names["batches"][str(export.batch_id)],
        "dataset": export.names["dataset"],
    }
    yield orjson.dumps(head, option=orjson.OPT_UTC_Z).removesuffix(b"}") + b',"examinations":'
    yield from examinations(export, progress)
    yield b"}\n"


FORMAT = Format(
    write,
    "json",
    unit="examination",
    counter=lambda export: len(export.facts["findings"]["lists"]),
    prepare=prepare,
)
