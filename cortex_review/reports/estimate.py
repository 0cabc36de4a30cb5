"""How much of a dataset is sound, estimated from a batch that is a probability sample of it."""

from typing import Any

import numpy as np

from cortex_review.batches.describing import describe_population
from cortex_review.batches.models import Batch, Frame, Item
from cortex_review.core.formats import FORMATS, cortex
from cortex_review.core.survey import Predictors, Surveyed, survey
from cortex_review.core.text import count
from cortex_review.reports.reads import Items, places, reads_of
from cortex_review.scoring.risk import Signals, signals_of
from cortex_review.store.bulk import columns_of

FEW_PATIENTS, FEW_WITH_ERRORS = 30, 10
_MUCH_SKIPPED = 0.05


class _Opinions:
    """By item: the share of its readers who found a fault, or the adjudicator's word if there was one."""

    def __init__(self, items: Items) -> None:
        self.reads, self.size = reads_of(items)[0], len(items)
        self.ruled = {at: stages for at, stages, without_scan in items.rulings() if not without_scan}
        self.readers = np.bincount(self.reads.item, minlength=self.size)
        self.given = (self.readers > 0) | np.isin(np.arange(self.size), list(self.ruled))

    def faulty(self, stage: str = "") -> np.ndarray:
        found = self.reads.faulty[:, [key.startswith(stage) for key in self.reads.stages]].any(axis=1)
        shares = np.bincount(self.reads.item, found, self.size) / np.maximum(1, self.readers)
        shares[list(self.ruled)] = [any(key.startswith(stage) for key in one) for one in self.ruled.values()]
        return shares


def why_no_estimate(batch: Batch) -> str | None:
    if batch.practice:
        return "A practice batch enters no estimate."
    if batch.order == Batch.Order.RISK:
        return "It is ordered by risk, so what has been read says nothing of the rest. Draw a random sample."
    if batch.criteria.get("flag"):
        return "Its traces were chosen by their flags, so they say nothing of the rest. Draw a random sample."
    if batch.order != Batch.Order.RANDOM and batch.items.filter(state=Item.State.PENDING).exists():
        return "It is not read in random order, so what has been read is not a random sample."
    return None


def estimate_soundness(batch: Batch) -> dict[str, Any]:
    if reason := why_no_estimate(batch):
        return {"unavailable": reason, "estimate": None}
    items = Items(batch)
    opinions, weight = _Opinions(items), _weights(items)
    observed, skipped, accounting = _account_for(items, opinions.given)
    if not observed.any():
        return {"unavailable": "No trace has been read with its scan yet.", "estimate": None}
    population, faulty = _Population(items, signals_of(batch.dataset)), opinions.faulty()

    def sound(errors: np.ndarray, task_type: int | None = None) -> tuple[int, Surveyed]:
        rows = np.flatnonzero(observed if task_type is None else observed & (items.task_type == task_type))
        errors, weights = errors[rows], weight[rows]
        # Excluded traces are outside the population, though the frame still counts them.
        size = population.size(task_type) - (accounting["excluded"] if task_type is None else 0)
        # The part that was sampled most thinly gives most of the variance, so its fraction is the one used.
        unread = 1 - weights.sum() / weights.max() / size if size > len(rows) else 0 if size > 0 else 1
        found = survey(errors, weights, items.patient[rows], population.predictors(rows, task_type), unread)
        # What has been read is known, whatever the rest holds.
        known = ((len(rows) - errors.sum()) / size, 1 - errors.sum() / size) if size > len(rows) else (0, 1)
        value, high, low = (
            None if part is None else float(np.clip(1 - part, *known)) for part in found.estimate
        )
        return len(rows), found._replace(estimate=found.estimate._replace(value=value, low=low, high=high))

    def row(name: str, errors: np.ndarray, task_type: int | None = None) -> dict[str, Any]:
        traces, found = sound(errors, task_type)
        return {"name": name, "traces": traces, **found.estimate._asdict()}

    stages = [stage for name in batch.dataset.formats or [cortex.NAME] for stage in FORMATS[name].STAGES]
    read, (overall, gain) = sound(faulty)
    patients, with_errors = (len(np.unique(items.patient[of])) for of in (observed, observed & (faulty > 0)))
    return {
        "unavailable": None,
        "estimate": {
            "population": describe_population(batch),
            "sound": overall._asdict(),
            "by_stage": [row(stage, opinions.faulty(stage)) for stage in stages],
            "by_task_type": [
                row(items.records.task_types[kind], faulty, kind)
                for kind in np.unique(items.task_type[observed]).tolist()
            ],
            "patients": patients,
            "gain": gain,
            "judge": population.signals.judge and str(population.signals.judge),
            "accounting": accounting,
            "extremes": _extremes(
                weight[observed], faulty[observed], weight[skipped].sum(), overall.value or 0
            ),
            "warnings": []
            if overall.low == overall.high is not None
            else _warnings(patients, with_errors, read, accounting),
        },
    }


def _weights(items: Items) -> np.ndarray:
    sampled = items.batch.items.filter(known__isnull=True, probability__gt=0, probability__lt=1)
    (pk, probability), weights = columns_of(sampled, "pk", "probability"), np.ones(len(items))
    weights[places(items.pk, pk)] = 1 / np.array(probability, float)
    return weights


def _account_for(items: Items, judged: np.ndarray) -> tuple[np.ndarray, np.ndarray, dict[str, int]]:
    """Every trace that someone has judged counts, settled or not: disputes are rich in errors."""
    excluded, pending, disputed = map(
        items.are, (Item.State.EXCLUDED, Item.State.PENDING, Item.State.DISPUTED)
    )
    observed, unjudged = judged & ~excluded, ~judged & ~excluded
    skipped = unjudged & items.passed_on()
    unfinished = unjudged & ~skipped & pending & items.showable
    kinds = {
        "settled": observed & ~pending & ~disputed,
        "disputed": observed & disputed,
        "partly_read": observed & pending,
        "skipped": skipped,
        "without_scan": unjudged & ~skipped & ~unfinished,
        "unfinished": unfinished,
        "excluded": excluded,
    }
    return observed, skipped, {kind: int(which.sum()) for kind, which in kinds.items()}


class _Population:
    """The traces that the batch was drawn from, and the automated signals that are known for all of them."""

    def __init__(self, items: Items, signals: Signals) -> None:
        self.signals, self.total, records = signals, items.batch.population, items.records
        self.task_type, self.record_of = records.task_type, places(records.pk, items.record)
        frame = Frame.objects.filter(batch=items.batch).first()
        self.members = np.isin(records.pk, frame.members() if frame else [])
        columns: tuple[dict[int, float], ...] = (
            signals.flagged,
            signals.shortfall,
            dict.fromkeys(signals.failing, 1),
            dict.fromkeys(signals.shortfall, 1),
        )
        # The last row takes the signals of any record that has been imported since.
        self.rows = np.zeros((len(records.pk) + 1, len(columns)))
        for at, column in enumerate(columns):
            self.rows[places(records.pk, list(column)), at] = list(column.values())

    def _of(self, task_type: int | None) -> np.ndarray:
        return self.members if task_type is None else self.members & (self.task_type == task_type)

    def size(self, task_type: int | None) -> int:
        return int(self._of(task_type).sum()) or (self.total if task_type is None else 0)

    def predictors(self, items: np.ndarray, task_type: int | None) -> Predictors | None:
        if not (members := self._of(task_type)).any():
            return None
        return Predictors(
            self.rows[self.record_of[items]], members.astype(float) @ self.rows[:-1] / members.sum()
        )


def _extremes(weights: np.ndarray, faulty: np.ndarray, skipped: float, sound: float) -> list[float]:
    """The estimate if every skipped trace and every difference between readers went one way, or the other."""
    read, split = weights.sum(), weights * ((faulty > 0) & (faulty < 1))
    worst, best = sound * read - split @ (1 - faulty), sound * read + split @ faulty + skipped
    return [float(np.clip(total / (read + skipped), 0, 1)) for total in (worst, best)]


def _warnings(patients: int, with_errors: int, read: int, accounting: dict[str, int]) -> list[str]:
    doubts = {
        (
            f"It rests on {count(patients, 'patient')}. "
            f"With fewer than {FEW_PATIENTS}, the intervals are doubtful."
        ): patients < FEW_PATIENTS,
        (
            f"Errors were found in {count(with_errors, 'patient')}. "
            f"With fewer than {FEW_WITH_ERRORS}, how they cluster is poorly known."
        ): with_errors < FEW_WITH_ERRORS,
        "Many traces were skipped, and they may differ from those that were judged.": accounting["skipped"]
        > _MUCH_SKIPPED * read,
        "Some traces have no scan to be read with. The estimate takes them to be like the rest.": accounting[
            "without_scan"
        ]
        > 0,
    }
    return [warning for warning, holds in doubts.items() if holds]
