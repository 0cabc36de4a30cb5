"""How the rule checks and a model judge compare with a batch's radiologists."""

from typing import Any

import numpy as np

from cortex_review.batches.models import Batch
from cortex_review.core.agreement import score_agreement
from cortex_review.reports.reads import ABSENT, Items, places, reads_of
from cortex_review.reviews.models import Review
from cortex_review.reviews.resolving import latest_reviews
from cortex_review.scoring.judging import judges_of
from cortex_review.scoring.models import Checked, Flag, Judge
from cortex_review.store.bulk import columns_of

_THRESHOLDS_SHOWN = 10


def _soundness(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """The records where the adjudicator decided or the readers so far agree, and which of them are sound."""
    reads = reads_of(items := Items(batch))[0]
    readers = np.bincount(reads.item, minlength=len(items))
    faulting = np.bincount(reads.item, reads.faulty.any(axis=1), len(items))
    for at, stages, _ in items.rulings():
        faulting[at] = readers[at] * bool(stages)
    agreed = (readers > 0) & ((faulting == 0) | (faulting == readers))
    return items.record[agreed], faulting[agreed] == 0


def _gate(name: str, sound: np.ndarray, passes: np.ndarray, dataset_share: float | None) -> dict[str, Any]:
    return {
        "name": name,
        "sound_passed": int(np.sum(sound & passes)),
        "sound_stopped": int(np.sum(sound & ~passes)),
        "faulty_passed": int(np.sum(~sound & passes)),
        "faulty_stopped": int(np.sum(~sound & ~passes)),
        "dataset_share": dataset_share,
    }


def _score_gates(judge: Judge, records: np.ndarray, sound: np.ndarray) -> list[dict[str, Any]]:
    scored, lowest, passes = map(
        np.array, columns_of(judge.scores.filter(lowest__isnull=False), "record", "lowest", "passes")
    )
    at, rules = places(scored, records), judge.rubric.rules
    if not (both := at != ABSENT).any():
        return []
    step = -(-(rules.high - rules.low) // _THRESHOLDS_SHOWN)
    passing = {"The rubric's thresholds": passes.astype(bool)} | {
        f"Every score at least {least}": lowest >= least
        for least in range(rules.low + step, rules.high + 1, step)
    }
    return [
        _gate(name, sound[both], passed[at[both]], float(passed.mean())) for name, passed in passing.items()
    ]


def machines_against_readers(batch: Batch) -> dict[str, Any]:
    """The judge is the one that has scored the most, among those with the batch's rubric if it has one."""
    (records, sound), gates = _soundness(batch), []
    if len(records) and Checked.objects.filter(dataset=batch.dataset_id).exists():
        [flagged] = columns_of(Flag.objects.all(), "record")
        gates.append(_gate("No flag", sound, ~np.isin(records, flagged), None))
    judge = next(
        (one for one in judges_of(batch.dataset) if one.scored and batch.rubric_id in (None, one.rubric_id)),
        None,
    )
    if not judge:
        return {"judge": None, "gates": gates, "criteria": []}
    gates += _score_gates(judge, records, sound)
    return {"judge": str(judge), "gates": gates, "criteria": _criteria(batch, judge)}


def _criteria(batch: Batch, judge: Judge) -> list[dict[str, Any]]:
    if not Review.objects.filter(scores__isnull=False).exists():
        return []
    given = latest_reviews().filter(
        assignment__batch=batch,
        assignment__item__known__isnull=True,
        scores__isnull=False,
        without_scan=False,
    )
    if not (
        theirs := list(given.values_list("assignment__item__record", "assignment__scan__patient", "scores"))
    ):
        return []
    scored = judge.scores.filter(lowest__isnull=False, record__items__batch=batch)
    scores: dict[int, Any] = dict(scored.values_list("record", "values"))
    rows = [row for row in theirs if row[0] in scores and scores[row[0]].keys() == (row[2] or {}).keys()]
    criteria = []
    for one in judge.rubric.rules.criteria if rows else ():
        found = score_agreement(
            [(scores[record][one.key], own[one.key]) for record, _, own in rows if own],
            [row[1] for row in rows],
        )
        criteria.append(
            {"name": one.key, "pairs": len(rows), **{name: value._asdict() for name, value in found.items()}}
        )
    return criteria
