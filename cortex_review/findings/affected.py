"""What a findings review does to its reader's traces: some are brought back, and some need no reading."""

from collections.abc import Mapping, Sequence

from django.utils import timezone

from cortex_review.batches.models import Assignment, Batch, FindingsAssignment, Item
from cortex_review.findings.assignments import own_traces
from cortex_review.formats.verdicts import ACCEPT
from cortex_review.language.conflicts.comparison import Comparison, compare
from cortex_review.language.conflicts.facts import Fact
from cortex_review.language.trace_reading import ReadTrace, read_trace, with_edits
from cortex_review.reviews.outcomes import lock_item, resolve
from cortex_review.reviews.selectors import edits_of, own_review
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Record

OPEN, UNREAD = Assignment.State.OPEN, Assignment.State.UNREAD


class Readings:
    """Keeps each trace as it was read, so that most of that work is done before a lock is taken."""

    def __init__(self) -> None:
        self._read: dict[object, ReadTrace] = {}

    def of(self, record: Record, edits: Mapping[str, str]) -> ReadTrace:
        if (key := (record.pk, *edits.items())) not in self._read:
            self._read[key] = read_trace(with_edits(record.trace(), edits), record.task_type)
        return self._read[key]


def apply_to_traces(
    assignment: FindingsAssignment, before: Sequence[Fact] | None, after: Sequence[Fact], readings: Readings
) -> int:
    """Returns how many more of their traces are now left unread. The caller holds the list's lock."""
    screens = assignment.batch.read == Batch.Read.FINDINGS_ONLY
    if before is None and not screens:
        return 0
    scans = Scan.objects.filter(examination=assignment.examination)
    ids = {*assignment.batch.items.filter(scan__in=scans).values_list("pk", flat=True)}
    ids |= {one.item_id for one in own_traces(assignment, in_conflicts=True)}
    items, left_unread = {pk: lock_item(pk) for pk in sorted(ids)}, 0
    for one in [one for one in own_traces(assignment, in_conflicts=True) if one.item_id in items]:
        record, state = one.item.record, one.state
        if state == Assignment.State.SUBMITTED:
            state = OPEN if before is not None and _is_affected(one, before, after, readings) else state
        elif screens and one.batch_id == assignment.batch_id and state in (OPEN, UNREAD) and not one.revision:
            needed = (
                compare(readings.of(record, {}), after).conflicts
                or one.drafts.filter(reader=one.reader).exists()
            )
            state = OPEN if needed else UNREAD
        if state == one.state:
            continue
        # Releasing does not lock the item, so the reader is matched once more.
        held = Assignment.objects.filter(pk=one.pk, reader=assignment.reader_id)
        if held.update(state=state, started_at=timezone.now() if state == OPEN else None):
            left_unread += state == UNREAD
            if items[one.item_id].state != Item.State.EXCLUDED:
                resolve(items[one.item_id], record.originals())
    return left_unread


def _faults(compared: Comparison) -> set[tuple[str, int, str]]:
    return {(one.stage, one.sentence.end, one.message) for one in compared.conflicts}


def _confirmed(compared: Comparison) -> set[tuple[str, int]]:
    return {(stage, one.sentence.end) for stage, own in compared.agreed.items() for one in own}


def _is_affected(
    assignment: Assignment, before: Sequence[Fact], after: Sequence[Fact], readings: Readings
) -> bool:
    """Whether the reader's verdicts were given on the strength of an answer that they have now changed."""
    review = own_review(assignment, assignment.reader) if assignment.reader else None
    verdicts, record = list(review.verdicts.all()) if review else [], assignment.item.record
    final = readings.of(record, edits_of(review))
    was, now = compare(final, before), compare(final, after)
    if _faults(now) - _faults(was) or _confirmed(was) - _confirmed(now):
        return True
    original = readings.of(record, {})
    changed = any(one.verdict != ACCEPT for one in verdicts)
    return changed and bool(_faults(compare(original, before)) - _faults(compare(original, after)))
