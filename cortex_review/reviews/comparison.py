"""The outputs for one question as a reader in a blind comparison knows them, and their ranking of them."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

from django.db import transaction

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch
from cortex_review.common.errors import Conflict, UserError
from cortex_review.reviews.models import Ranking
from cortex_review.reviews.servings import require_reviewer
from cortex_review.reviews.submission import CLOSED


def _outputs(assignment: Assignment, reader: User) -> list[Assignment]:
    theirs = Assignment.objects.filter(batch=assignment.batch_id, scan=assignment.scan_id, reader=reader)
    return list(
        theirs.filter(item__question=assignment.item.question_id)
        .select_related("item__record")
        .order_by("pk")
    )


def comparison_for(assignment: Assignment, reader: User) -> dict[str, Any] | None:
    """Nothing in it names a run. Step by step, an output's text waits until it has been read."""
    if not assignment.item.question_id:
        return None
    key = {"batch": assignment.batch_id, "reader": reader, "question": assignment.item.question_id}
    ranks = Ranking.objects.filter(**key).values_list("ranks", flat=True).first() or {}
    outputs = []
    for label, one in zip(ascii_uppercase, _outputs(assignment, reader), strict=False):
        withheld = assignment.batch.step_by_step and one.state != Assignment.State.SUBMITTED
        stages = [] if withheld else one.item.record.trace().stages
        texts = [{"title": stage.label, "text": stage.text} for stage in stages]
        outputs.append({"id": one.pk, "label": label, "rank": ranks.get(str(one.item_id)), "stages": texts})
    return {"outputs": outputs}


@transaction.atomic
def save_ranking(assignment: Assignment, reader: User, ranks: Mapping[int, int]) -> None:
    """`ranks` are by assignment, with 1 for the best. With none, the ranking is taken back."""
    require_reviewer(assignment, reader)
    if assignment.batch.state == Batch.State.CLOSED:
        raise Conflict(CLOSED, "closed")
    if not assignment.item.question_id:
        if ranks:
            raise UserError("This batch does not compare models, so there is nothing to rank.")
        return
    items = {one.pk: one.item_id for one in _outputs(assignment, reader)}
    if ranks and (ranks.keys() != items.keys() or len(items) < 2):
        raise UserError("Give a rank to each of your outputs for this question, or to none.")
    key: dict[str, Any] = {
        "batch": assignment.batch,
        "reader": reader,
        "question_id": assignment.item.question_id,
    }
    if ranks:
        Ranking.objects.update_or_create(
            **key, defaults={"ranks": {str(items[pk]): rank for pk, rank in ranks.items()}}
        )
    else:
        Ranking.objects.filter(**key).delete()
