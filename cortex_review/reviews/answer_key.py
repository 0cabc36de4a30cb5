"""The verdicts that a batch settled on, for use in calibration and practice."""

from collections import defaultdict
from typing import Any

from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.batches.plan import AnswerKey
from cortex_review.common.errors import UserError
from cortex_review.formats.verdicts import is_faulty
from cortex_review.reviews.models import StageVerdict
from cortex_review.reviews.outcomes import latest_resolutions

_FIELDS = ("stage", "verdict", "text", "reasons", "significant")


def answer_key(batch: Batch) -> AnswerKey:
    """An adjudicator's verdicts, or the readers' where they agree on which stages hold an error."""
    given = defaultdict(list)
    rows = StageVerdict.objects.filter(review__assignment__batch=batch, review__without_scan=False)
    for review, *values in rows.values_list("review", *_FIELDS).iterator():
        given[review].append(dict(zip(_FIELDS, values, strict=True), text=values[2] or None))
    settled = latest_resolutions(batch).filter(state__in=[Item.State.VERIFIED, Item.State.REJECTED])
    settled = settled.filter(item__scan__exclusion="")
    verdicts = {}
    for record, review_ids, adjudication in settled.values_list("item__record", "review_ids", "adjudication"):
        opinions = [adjudication["verdicts"]] if adjudication else [given[pk] for pk in review_ids]
        text_only = adjudication and adjudication["without_scan"]
        if all(opinions) and not text_only and len({faulty_stages(opinion) for opinion in opinions}) == 1:
            verdicts[record] = opinions[0]
    if not verdicts:
        raise UserError(
            f"{batch.name} has no trace that was settled with its scan on screen, so it cannot be a key yet."
        )
    return AnswerKey(batch, verdicts)


def faulty_stages(verdicts: list[dict[str, Any]]) -> frozenset[str]:
    return frozenset(one["stage"] for one in verdicts if is_faulty(one["verdict"], one["reasons"]))


def expected_verdicts(assignment: Assignment) -> list[dict[str, Any]] | None:
    """Only in practice, and only afterwards. A calibration trace looks like any other."""
    shown = assignment.batch.practice and assignment.state == Assignment.State.SUBMITTED
    return assignment.item.known if shown else None
