"""Everything that readers have submitted on some items, as plain data for an admin or an export."""

from collections import defaultdict
from collections.abc import Container, Mapping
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
    items = id_list(originals)
    pins = defaultdict(list)
    pinned = Pin.objects.filter(verdict__review__assignment__item__in=items).order_by("pk")
    for pin in pinned.prefetch_related("rendition__scan"):
        pins[pin.verdict_id].append(pin)
    verdicts = defaultdict(list)
    given = StageVerdict.objects.filter(review__assignment__item__in=items).order_by("pk")
    for row in rows_of(given, *of_verdict, "pk", "review", "review__assignment__item"):
        verdict, (pk, review, item) = dict(zip(of_verdict, row, strict=False)), row[-3:]
        verdict["text"], verdict["pins"] = verdict["text"] or None, []
        if pk in pins:
            final = verdict["text"] or originals[item][verdict["stage"]]
            verdict["pins"] = [describe_pin(pin, final) for pin in pins[pk]]
        verdicts[review].append(verdict)
    found: dict[int, list[dict[str, Any]]] = defaultdict(list)
    latest: dict[int, dict[str, Any]] = {}
    reviews = Review.objects.filter(assignment__item__in=items).order_by("pk")
    columns = ("assignment", "assignment__item", f"reader__{reader}", "skip_reason", "rendition__content")
    for pk, assignment, item, name, skip_reason, content, *values in rows_of(
        reviews, "pk", *columns, *of_review
    ):
        if among is None or pk in among:
            if assignment in latest:
                latest[assignment]["current"] = False
            latest[assignment] = {
                "reader": name,
                "current": True,
                **dict(zip(of_review, values, strict=True)),
                "scan_content": content,
                "skip_reason": skip_reason or None,
                "verdicts": verdicts[pk],
            }
            found[item].append(latest[assignment])
    return found
