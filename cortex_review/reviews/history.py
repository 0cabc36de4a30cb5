"""Everything that readers have submitted on some items, as plain data for an admin or an export."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from operator import itemgetter
from typing import Any

from cortex_review.common.bulk import id_list, rows_of
from cortex_review.reviews.models import Pin, Review, StageVerdict
from cortex_review.reviews.pins import describe_pin

_REVIEW = (
    "revision",
    "submitted_at",
    "active_seconds",
    "comment",
    "without_scan",
    "slices_seen",
    "report_seen",
)
_VERDICT = ("stage", "verdict", "text", "reasons", "significant", "accepted_with_rest")


def reviews_by_item(
    originals: Mapping[int, Mapping[str, str]],
    reader: str,
    among: Container[int] | None = None,
    edition: int | None = None,
) -> dict[int, list[dict[str, Any]]]:
    """`originals` gives each item's stages, and `reader` the field of User that names the reader.

    `edition` leaves out what the exports of that edition did not have.
    """
    of_review: tuple[str, ...]
    of_review, of_verdict = (
        (_REVIEW, _VERDICT)
        if edition == 1
        else ((*_REVIEW, "flags_shown", "scores"), (*_VERDICT, "assisted"))
    )
    if edition not in (1, 2):
        of_review = (*of_review, "verdicts_seen")
    if edition not in (1, 2, 3):
        of_review = (*of_review, "overruled")
    if edition not in (1, 2, 3, 4):
        of_review = (*of_review, "coverage")
    columns = (
        "pk",
        "assignment",
        "assignment__item",
        f"reader__{reader}",
        "skip_reason",
        "rendition__content",
    )
    reviews = Review.objects.filter(assignment__item__in=id_list(originals))
    rows = sorted(row for row in rows_of(reviews, *columns, *of_review) if among is None or row[0] in among)
    verdicts = _verdicts({row[0]: originals[row[2]] for row in rows}, of_verdict)
    found: dict[int, list[dict[str, Any]]] = defaultdict(list)
    latest: dict[int, dict[str, Any]] = {}
    for pk, assignment, item, name, skip_reason, content, *values in rows:
        if assignment in latest:
            latest[assignment]["current"] = False
        latest[assignment] = review = {"reader": name, "current": True}
        review.update(zip(of_review, values, strict=True))
        review.update(scan_content=content, skip_reason=skip_reason or None, verdicts=verdicts[pk])
        found[item].append(review)
    return found


def _verdicts(originals: Mapping[int, Mapping[str, str]], fields: Sequence[str]) -> dict[int, list[Any]]:
    """`originals` gives the stages that each review was of."""
    given = StageVerdict.objects.filter(review__in=id_list(originals))
    rows = rows_of(given, *fields, "review", "pk")
    pinned = Pin.objects.filter(verdict__in=id_list(row[-1] for row in rows)).order_by("pk")
    pins = defaultdict(list)
    for pin in pinned.prefetch_related("rendition__scan"):
        pins[pin.verdict_id].append(pin)
    found = defaultdict(list)
    for row in sorted(rows, key=itemgetter(-1)):
        verdict = dict(zip(fields, row, strict=False))
        verdict["text"], verdict["pins"] = verdict["text"] or None, []
        if row[-1] in pins:
            final = verdict["text"] or originals[row[-2]][verdict["stage"]]
            verdict["pins"] = [describe_pin(pin, final) for pin in pins[row[-1]]]
        found[row[-2]].append(verdict)
    return found
