"""What a reader has already done. Everything here is filtered by reader, which is what keeps reads blind."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Item
from cortex_review.common.compiled import compiled, first
from cortex_review.formats.verdicts import EDIT, REJECT
from cortex_review.reviews.models import Draft, Pin, Review
from cortex_review.reviews.outcomes import latest_reviews

MARKS = ("open", "accepted", "edited", "rejected", "skipped", "changed")
_MARK_OF = {None: "skipped", EDIT: "edited", REJECT: "rejected"}


@compiled
def _held(pk: int, reader: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(pk=pk, reader=reader).select_related("batch", "scan", "item__record")


def own_assignment(pk: int, reader: User) -> Assignment | None:
    return first(_held(pk, reader.pk)) if pk.bit_length() < 64 else None


def own_review(assignment: Assignment, reader: User) -> Review | None:
    if not assignment.revision:
        return None
    reviews = Review.objects.filter(assignment=assignment, reader=reader, revision=assignment.revision)
    return reviews.prefetch_related("verdicts__pins__rendition").first()


@compiled
def _verdicts(assignments: list[int], reader: int) -> QuerySet[Review, Any]:
    drafts = Draft.objects.filter(assignment=OuterRef("assignment"), reader=reader).exclude(content="null")
    reviews = latest_reviews().filter(assignment__in=assignments)
    return reviews.values_list("assignment", "reader", "verdicts__verdict", Exists(drafts))


def marks(assignment_ids: list[int], reader: User) -> dict[int, str]:
    """A word for each assignment: the gravest verdict that the reader gave it, or that a change is unsent."""
    found = dict.fromkeys(assignment_ids, "open")
    for pk, author, verdict, changed in _verdicts(assignment_ids, reader.pk):
        mark = "changed" if changed else _MARK_OF.get(verdict, "accepted")
        if author == reader.pk:
            found[pk] = max(found[pk], mark, key=MARKS.index)
    return found


def same_scan(scan: int, batch: int, reader: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(scan=scan, batch=batch, reader=reader)


@compiled
def _neighbours(scan: int, batch: int, reader: int) -> QuerySet[Assignment, Any]:
    return same_scan(scan, batch, reader).values_list("item", "pk", "state", "item__state")


def on_the_same_scan(assignment: Assignment, reader: User) -> list[int]:
    """In order of risk, what is still open in the other round is left out."""
    until = assignment.batch.suspects_until or 0
    return [
        pk
        for _, pk, state, outcome in sorted(_neighbours(assignment.scan_id, assignment.batch_id, reader.pk))
        if (outcome != Item.State.EXCLUDED or pk == assignment.pk)
        and (state != Assignment.State.OPEN or (pk <= until) == (assignment.pk <= until))
    ]


@compiled
def _pins(assignments: list[int]) -> QuerySet[Pin]:
    pins = Pin.objects.filter(verdict__review__in=latest_reviews().filter(assignment__in=assignments))
    return pins.prefetch_related("rendition", "verdict__review__assignment__item__record")


def earlier_pins(assignment_ids: list[int], reader: User) -> list[dict[str, Any]]:
    """Each place that the reader pinned on these assignments, once, with the phrase it was first given."""
    found: dict[str, dict[str, Any]] = {}
    for pin in _pins(assignment_ids):
        verdict = pin.verdict
        if (
            verdict.review.reader_id == reader.pk
            and (place := f"{pin.rendition_id} {pin.points}") not in found
        ):
            text = verdict.text or verdict.review.assignment.item.record.originals()[verdict.stage]
            names = ("scan_id", "content", "kind", "points", "plane", "center", "width")
            found[place] = {
                "phrase": text[pin.start : pin.end],
                **{name: getattr(pin, name) for name in names},
            }
    return list(found.values())
