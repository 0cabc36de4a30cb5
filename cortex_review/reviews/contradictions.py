"""Asks a reader once about a trace that still contradicts itself or their findings."""

from collections.abc import Sequence

from cortex_review.batches.assistance import dispensable
from cortex_review.batches.models import Assignment, Item
from cortex_review.common.errors import Conflict
from cortex_review.formats import cortex
from cortex_review.formats.verdicts import REJECT, Verdict, edits_in
from cortex_review.language.checks.corrected import contradictions
from cortex_review.language.checks.flags import Flag
from cortex_review.language.conflicts.comparison import RESTS
from cortex_review.language.conflicts.comparison import Conflict as Fault

ASK, OVERRULE = "ask", "overrule"
# Its stage, the sentence as its `text`, and a message that says what differs from what.
Contradiction = dict[str, str]


def contradictions_in(
    item: Item, verdicts: Sequence[Verdict], conflicts: Sequence[Fault]
) -> list[Contradiction]:
    """A trace with no edit is not checked against itself, since that would show flags its batch may hide."""
    record = item.record
    edits = edits_in(verdicts)
    found: dict[tuple[str, int], Flag] = {}
    if record.format != cortex.NAME or any(one.verdict == REJECT for one in verdicts):
        return []
    with dispensable("a check of its corrections", item.pk):
        found |= {(one.stage, one.end): one for one in contradictions(record.trace(), edits)} if edits else {}
    for one in conflicts:
        # A sentence that only may rest on a wrong one was marked, and has had its own verdict.
        if one.kind != RESTS:
            start, end = one.sentence.start, one.sentence.end
            found[one.stage, end] = Flag(one.stage, one.kind, start, end, one.message)
    texts = record.originals() | edits if found else {}
    return [
        {"stage": stage, "text": texts[stage][start:end], "message": message}
        for stage, _, start, end, message in sorted(
            found.values(), key=lambda one: (list(texts).index(one.stage), one.start)
        )
    ]


def ask_about(found: list[Contradiction], assignment: Assignment) -> None:
    """Raises, unless the review that is being amended has overruled them all already."""
    amended = assignment.reviews.filter(revision=assignment.revision)
    overruled = amended.values_list("overruled", flat=True).first() or []
    if any(one not in overruled for one in found):
        message = "The trace contradicts itself or your findings. Correct it, or submit it anyway."
        raise Conflict(message, "contradictory", contradictions=found)
