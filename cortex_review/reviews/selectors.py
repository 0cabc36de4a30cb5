"""What a reader has already done. Everything here is filtered by reader, which is what keeps reads blind."""

from operator import attrgetter
from typing import Any, Self

from django.db.models import F, FilteredRelation, Q

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Item
from cortex_review.batches.queue import WITH_TRACE
from cortex_review.formats.verdicts import EDIT, REJECT
from cortex_review.reviews.models import Pin, Review

MARKS = ("open", "accepted", "edited", "rejected", "skipped", "changed")
_PLACE = ("scan_id", "content", "kind", "points", "plane", "center", "width")
_MARK_OF = {None: "skipped", EDIT: "edited", REJECT: "rejected"}


# The parts of these queries that are the same for every request are built once.
_TO_SHOW = WITH_TRACE.filter(batch__complete=True)
_TO_SUBMIT = (
    Assignment.objects.filter(batch__complete=True)
    .select_related("batch", "scan", "item__record")
    .only(
        *("slot", "reader", "state", "revision", "scan__status", "scan__examination"),
        *("batch__allow_missing_scans", "batch__step_by_step", "batch__rubric"),
        *("batch__read", "batch__of_conflicts", "batch__dataset", "item__record__task_type"),
        *("item__record__format", "item__record__spans", "item__record__text"),
    )
)
_OWN_WORK = Assignment.objects.annotate(
    review=FilteredRelation(
        "reviews", condition=Q(reviews__revision=F("revision"), reviews__reader=F("reader"))
    ),
    draft=FilteredRelation("drafts", condition=Q(drafts__reader=F("reader"))),
    draft_is_empty=Q(draft__content="null"),
).values_list(
    *("id", "item", "state", "item__state", "draft_is_empty", "review__id", "review__submitted_at"),
    *("review__without_scan", "review__verdicts__verdict", "review__verdicts__pins"),
    named=True,
)


def own_assignment(pk: int, reader: User, *, to_submit: bool = False) -> Assignment | None:
    """Submitting needs few of the columns that showing a trace does, and is quicker without them."""
    return (_TO_SUBMIT if to_submit else _TO_SHOW).filter(pk=pk, reader=reader).first()


def own_review(assignment: Assignment, reader: User) -> Review | None:
    if not assignment.revision:
        return None
    reviews = Review.objects.filter(assignment=assignment, reader=reader, revision=assignment.revision)
    return reviews.prefetch_related("verdicts__pins__rendition").first()


def edits_of(review: Review | None) -> dict[str, str]:
    return {one.stage: one.text for one in review.verdicts.all() if one.text} if review else {}


class OwnWork:
    """A reader's assignments, with their drafts and latest reviews. One query serves all of a response."""

    def __init__(self, reader: User, **filters: Any) -> None:
        self.reader = reader
        # There is a row for each verdict or pin, and one for an assignment that has neither.
        self.rows = sorted(_OWN_WORK.filter(reader=reader, **filters), key=attrgetter("item"))

    @classmethod
    def on_the_same_scan(cls, assignment: Assignment, reader: User) -> Self:
        """In a batch ordered by risk, what is still open in the other round is left out."""
        work = cls(reader, scan=assignment.scan_id, batch=assignment.batch_id)
        if assignment.item.question_id:
            # Each reader has a question's outputs in an order of their own.
            work.rows.sort(key=attrgetter("id"))
        until = assignment.batch.suspects_until or 0
        work.rows = [
            row
            for row in work.rows
            if (row.item__state != Item.State.EXCLUDED or row.id == assignment.pk)
            and (row.state != Assignment.State.UNREAD or row.id == assignment.pk)
            and (row.state != Assignment.State.OPEN or (row.id <= until) == (assignment.pk <= until))
        ]
        return work

    def has_draft(self, assignment: Assignment) -> bool:
        return any(row.id == assignment.pk and row.draft_is_empty is not None for row in self.rows)

    def marks(self) -> dict[int, str]:
        """For each assignment, the gravest verdict that the reader gave, or that they have unsent changes."""
        found: dict[int, str] = {}
        for row in self.rows:
            mark = "open"
            if row.review__id and row.state != Assignment.State.OPEN:
                given = _MARK_OF.get(row.review__verdicts__verdict, "accepted")
                mark = "changed" if row.draft_is_empty is False else given
            found[row.id] = max(found.get(row.id, mark), mark, key=MARKS.index)
        return found

    def earlier_pins(self) -> list[dict[str, Any]]:
        """Each place that the reader pinned, once, with the phrase that they first gave it."""
        if not (ids := [row.review__verdicts__pins for row in self.rows if row.review__verdicts__pins]):
            return []
        found: dict[str, dict[str, Any]] = {}
        pins = Pin.objects.filter(pk__in=ids)
        for pin in pins.prefetch_related("rendition", "verdict__review__assignment__item__record"):
            if (place := f"{pin.rendition_id} {pin.points}") not in found:
                verdict = pin.verdict
                text = verdict.text or verdict.review.assignment.item.record.originals()[verdict.stage]
                found[place] = {name: getattr(pin, name) for name in _PLACE}
                found[place]["phrase"] = text[pin.start : pin.end]
        return list(found.values())
