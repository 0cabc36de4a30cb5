"""Asks a reader once about a correction that leaves its trace contradicting itself."""

from collections.abc import Sequence

from cortex_review.batches.assistance import dispensable
from cortex_review.batches.models import Assignment
from cortex_review.common.errors import Conflict
from cortex_review.formats import cortex
from cortex_review.formats.verdicts import EDIT, REJECT, Verdict
from cortex_review.language.checks.corrected import contradictions

ASK, OVERRULE = "ask", "overrule"
# Its stage, the sentence as its `text`, and a message that says what differs from what.
Contradiction = dict[str, str]


def contradictions_in(assignment: Assignment, verdicts: Sequence[Verdict]) -> list[Contradiction]:
    """A trace with no edit is not checked, since that would show flags which its batch may hide."""
    record = assignment.item.record
    edits = {one.stage: one.text or "" for one in verdicts if one.verdict == EDIT}
    if edits and record.format == cortex.NAME and all(one.verdict != REJECT for one in verdicts):
        with dispensable("a check of its corrections", assignment.pk):
            texts = record.originals() | edits
            return [
                {
                    "stage": flag.stage,
                    "text": texts[flag.stage][flag.start : flag.end],
                    "message": flag.message,
                }
                for flag in contradictions(record.trace(), edits)
            ]
    return []


def ask_about(found: list[Contradiction], assignment: Assignment) -> None:
    """Raises, unless the review that is being amended has overruled them all already."""
    amended = assignment.reviews.filter(revision=assignment.revision)
    overruled = amended.values_list("overruled", flat=True).first() or []
    if any(one not in overruled for one in found):
        message = "The corrected trace contradicts itself. Correct it, or submit it anyway."
        raise Conflict(message, "contradictory", contradictions=found)
