"""How the rule checks and a model judge compare with a batch's radiologists."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from cortex_review.batches.models import Batch
from cortex_review.reports.estimate import ItemFaults
from cortex_review.reports.population import Population, Scores
from cortex_review.reports.review_arrays import ABSENT, Items, positions
from cortex_review.reviews.models import Review
from cortex_review.reviews.outcomes import latest_reviews
from cortex_review.scoring.models import Judge
from cortex_review.stats.agreement import score_agreement

_THRESHOLDS_SHOWN = 10


class _Filter(NamedTuple):
    """For each item, whether an automated filter can be applied to it, and whether it passes."""

    applies: np.ndarray
    passes: np.ndarray
    dataset_share: float | None = None


class _Comparison:
    """Covers the traces that an adjudicator decided, and those on whose soundness the readers agree."""

    def __init__(self, batch: Batch) -> None:
        self.items = Items(batch)
        population, faults = Population(self.items), ItemFaults(self.items)
        faulty = faults.faulty()
        self.sound, self.faulty = faults.given & (faulty == 0), faults.given & (faulty == 1)
        self.scores = population.scores(batch.rubric_id)
        self.filters = dict(_score_filters(self.scores, population)) if self.scores else {}
        if population.checks.run:
            flagged = np.isin(self.items.record, population.checks.records)
            self.filters = {"No flag": _Filter(self.items.staged, ~flagged)} | self.filters

    def cells(self, name: str) -> dict[str, np.ndarray]:
        applies, passes, _ = self.filters[name]
        return {
            f"{truth}_{action}": applies & of_truth & of_action
            for truth, of_truth in (("sound", self.sound), ("faulty", self.faulty))
            for action, of_action in (("passed", passes), ("stopped", ~passes))
        }


def _score_filters(scores: Scores, population: Population) -> Iterator[tuple[str, _Filter]]:
    at, rules = positions(scores.at, population.record_of), scores.judge.rubric.rules
    step = -(-(rules.high - rules.low) // _THRESHOLDS_SHOWN)
    passing = {"The rubric's thresholds": scores.passes > 0} | {
        f"Every score at least {least}": scores.lowest >= least
        for least in range(rules.low + step, rules.high + 1, step)
    }
    for name, passed in passing.items():
        yield name, _Filter(at != ABSENT, passed[at], float(passed.mean()))


def compare_with_readers(batch: Batch) -> dict[str, Any]:
    """The judge is the one that has scored the most, among those with the batch's rubric if it has one."""
    compared, gates = _Comparison(batch), []
    for name, one in compared.filters.items():
        counts = {cell: int(which.sum()) for cell, which in compared.cells(name).items()}
        if any(counts.values()):
            gates.append({"name": name, **counts, "dataset_share": one.dataset_share})
    if not compared.scores:
        return {"judge": None, "gates": gates, "criteria": []}
    judge = compared.scores.judge
    return {"judge": str(judge), "gates": gates, "criteria": _criteria(compared.items, judge)}


def items_filtered(batch: Batch, tag: str) -> Iterable[int]:
    """`tag` is one of a filter's four counts, a colon and the filter's name."""
    (cell, _, name), compared = tag.partition(":"), _Comparison(batch)
    cells = compared.cells(name) if name in compared.filters else {}
    return compared.items.pk[cells[cell]] if cell in cells else []


def items_scored(batch: Batch, tag: str) -> Iterable[int]:
    compared = _Comparison(batch)
    return [item for item, *_ in _pairs(compared.items, compared.scores.judge)] if compared.scores else []


def _pairs(items: Items, judge: Judge) -> list[tuple[int, str, dict[str, float], dict[str, float]]]:
    """For each review that the judge also scored: its item, its patient, the judge's scores and its own."""
    if not Review.objects.filter(scores__isnull=False).exists():
        return []
    given = latest_reviews().filter(assignment__batch=items.batch, scores__isnull=False, without_scan=False)
    counted = set(items.pk[~items.excluded].tolist())
    scored = judge.scores.filter(lowest__isnull=False, record__items__batch=items.batch)
    scores: dict[int, Any] = dict(scored.values_list("record__items", "values"))
    return [
        (item, patient, scores[item], own)
        for item, patient, own in given.values_list("assignment__item", "assignment__scan__patient", "scores")
        if item in counted and own and scores.get(item, {}).keys() == own.keys()
    ]


def _criteria(items: Items, judge: Judge) -> list[dict[str, Any]]:
    rows, criteria = _pairs(items, judge), []
    for one in judge.rubric.rules.criteria if rows else ():
        scores = [(by_judge[one.key], by_reader[one.key]) for _, _, by_judge, by_reader in rows]
        found = score_agreement(scores, [patient for _, patient, *_ in rows])
        estimates = {name: estimate._asdict() for name, estimate in found.items()}
        criteria.append({"name": one.key, "pairs": len(rows), **estimates})
    return criteria
