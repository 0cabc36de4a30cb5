"""What a reader has already done. Everything here is filtered by reader, which is what keeps reads blind."""

from typing import Any

from django.db.models import Q

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Item
from cortex_review.formats.verdicts import EDIT, REJECT
from cortex_review.reviews.models import Draft, Pin, Review
from cortex_review.reviews.outcomes import latest_reviews

MARKS = ("open", "accepted", "edited", "rejected", "skipped", "changed")
_MARK_OF = {None: "skipped", EDIT: "edited", REJECT: "rejected"}


def own_assignment(pk: int, reader: User) -> Assignment | None:
    return reader.assignments.filter(pk=pk).select_related("batch", "scan", "item__record").first()


def own_review(assignment: Assignment, reader: User) -> Review | None:
    if not assignment.revision:
        return None
    reviews = Review.objects.filter(assignment=assignment, reader=reader, revision=assignment.revision)
    return reviews.prefetch_related("verdicts__pins__rendition").first()


def on_the_same_scan(assignment: Assignment, reader: User) -> list[int]:
    """In a batch ordered by risk, what is still open in the other round is left out."""
    until = assignment.batch.suspects_until or 0
    theirs = Assignment.objects.filter(scan=assignment.scan_id, batch=assignment.batch_id, reader=reader)
    return [
        pk
        for _, pk, state, outcome in sorted(theirs.values_list("item", "pk", "state", "item__state"))
        if (outcome != Item.State.EXCLUDED or pk == assignment.pk)
        and (state != Assignment.State.OPEN or (pk <= until) == (assignment.pk <= until))
    ]


class OwnWork:
    """A reader's latest reviews of some assignments. It is read once for all that is sent with a trace."""

    def __init__(self, assignment_ids: list[int], reader: User) -> None:
        self.assignment_ids, self.reader = assignment_ids, reader
        reviews = latest_reviews().filter(assignment__in=assignment_ids, reader=reader).order_by("pk")
        columns = ("id", "assignment", "submitted_at", "without_scan", "verdicts__verdict", "verdicts__pins")
        # There is a row for each verdict or pin, and one for a skip.
        self.rows = list(reviews.values_list(*columns, named=True))
        drafts = Draft.objects.filter(assignment__in=assignment_ids, reader=reader)
        self.draft_is_empty = dict(drafts.values_list("assignment", Q(content="null")))

    def marks(self) -> dict[int, str]:
        """For each assignment, the gravest verdict that the reader gave, or that they have unsent changes."""
        found = dict.fromkeys(self.assignment_ids, "open")
        for row in self.rows:
            unchanged = self.draft_is_empty.get(row.assignment, True)
            mark = _MARK_OF.get(row.verdicts__verdict, "accepted") if unchanged else "changed"
            found[row.assignment] = max(found[row.assignment], mark, key=MARKS.index)
        return found

    def earlier_pins(self) -> list[dict[str, Any]]:
        """Each place that the reader pinned, once, with the phrase that they first gave it."""
        if not (ids := [row.verdicts__pins for row in self.rows if row.verdicts__pins]):
            return []
        found: dict[str, dict[str, Any]] = {}
        pins = Pin.objects.filter(pk__in=ids)
        for pin in pins.prefetch_related("rendition", "verdict__review__assignment__item__record"):
            if (place := f"{pin.rendition_id} {pin.points}") not in found:
                verdict, names = (
                    pin.verdict,
                    ("scan_id", "content", "kind", "points", "plane", "center", "width"),
                )
                text = verdict.text or verdict.review.assignment.item.record.originals()[verdict.stage]
                found[place] = {name: getattr(pin, name) for name in names}
                found[place]["phrase"] = text[pin.start : pin.end]
        return list(found.values())
