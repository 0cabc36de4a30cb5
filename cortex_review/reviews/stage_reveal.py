"""How much of a trace a reader has been shown, and what they are asked at its end."""

from django.db import transaction

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment
from cortex_review.common.errors import UserError
from cortex_review.formats.rubrics import Rules
from cortex_review.formats.trace import Trace
from cortex_review.reviews.models import Reveal, Review
from cortex_review.reviews.outcomes import lock_item


def stages_shown(assignment: Assignment, reader: User, stages: int) -> int:
    if not assignment.batch.step_by_step:
        return stages
    # They saw it all if they judged it before the batch was set to go step by step.
    judged = Review.objects.filter(assignment=assignment, reader=reader, skip_reason="")
    if assignment.revision and judged.exists():
        return stages
    return min(stages, assignment.reveals.filter(reader=reader).values_list("stages", flat=True).first() or 1)


@transaction.atomic
def reveal_stages(assignment: Assignment, reader: User, wanted: int) -> None:
    """Asking twice for the same number reveals no more, so a retry is safe."""
    stages = len(lock_item(assignment.item_id).record.trace().stages)
    shown = stages_shown(assignment, reader, stages)
    if wanted > shown + 1:
        raise UserError(f"Stages are revealed one at a time, and you have {shown}.")
    if wanted > shown:
        Reveal.objects.update_or_create(assignment=assignment, reader=reader, defaults={"stages": wanted})


def rubric_for(assignment: Assignment, trace: Trace) -> Rules | None:
    asked = assignment.batch.rubric
    return trace.rubric or (asked.rules if asked else None)
