"""The traces that a batch was drawn from, with their flags and scores. A later import changes none of it."""

from dataclasses import dataclass

import numpy as np

from cortex_review.batches.models import Frame
from cortex_review.common.bulk import columns_of
from cortex_review.reports.review_arrays import ABSENT, Items, positions
from cortex_review.scoring.models import Checked, Judge
from cortex_review.scoring.risk import flag_risks
from cortex_review.stats.survey import Predictors
from cortex_review.traces.models import Dataset


@dataclass
class Checks:
    """Whether the rule checks had been run, the records that they flagged, and each one's risk."""

    run: bool
    records: list[int]
    risks: list[float]

    @classmethod
    def now(cls, dataset: Dataset) -> "Checks":
        risks = flag_risks(dataset)
        return cls(Checked.objects.filter(dataset=dataset).exists(), list(risks), list(risks.values()))


@dataclass
class Scores:
    """One judge's readable scores. `at` holds each record's position among the dataset's."""

    judge: Judge
    at: np.ndarray
    lowest: np.ndarray
    shortfall: np.ndarray
    passes: np.ndarray


class Population:
    """Its arrays have an element for each of `items.records`. Excluded traces are not among the `members`."""

    def __init__(self, items: Items) -> None:
        self.batch, self.records = items.batch, items.records
        self.record_of = positions(self.records.pk, items.record)
        frame = Frame.objects.filter(batch=self.batch).first()
        self.checks = Checks(**frame.checks) if frame and frame.checks else Checks.now(self.batch.dataset)
        # For a batch with no stored frame, only the population's size and the batch's own items are known.
        self.drawn_from = np.isin(self.records.pk, frame.members() if frame else items.record)
        self.listed = bool(frame) or self.batch.population == len(items)
        self.members = self.drawn_from & ~self.records.on_excluded_scan
        self.members[self.record_of[items.excluded]] = False
        self.excluded = int((self.drawn_from & ~self.members).sum())

    def size(self, task_type: int | None = None) -> int:
        """Zero if it is unknown."""
        if self.listed:
            return int(self._of(task_type).sum())
        return self.batch.population - self.excluded if task_type is None else 0

    def _of(self, task_type: int | None) -> np.ndarray:
        return self.members if task_type is None else self.members & (self.records.task_type == task_type)

    def scores(self, rubric: int | None = None) -> Scores | None:
        """The scores of the judge that has scored the most of these traces. The later judge wins a tie."""
        found = []
        for judge in Judge.objects.filter(dataset=self.batch.dataset_id).select_related("rubric"):
            if rubric in (None, judge.rubric_id):
                readable = judge.scores.filter(lowest__isnull=False)
                record, *columns = columns_of(readable, "record", "lowest", "shortfall", "passes")
                at = positions(self.records.pk, record)
                own = np.append(self.drawn_from, False)[at]
                found.append(Scores(judge, at[own], *(np.array(one, float)[own] for one in columns)))
        best = max(found, key=lambda one: (len(one.at), one.judge.pk), default=None)
        return best if best and len(best.at) else None

    def signals(self, scores: Scores | None) -> np.ndarray:
        """A row for each record: its flags' risk, and its scores' shortfall, failure and presence."""
        rows, at = np.zeros((len(self.records.pk), 4)), positions(self.records.pk, self.checks.records)
        rows[at[at != ABSENT], 0] = np.array(self.checks.risks)[at != ABSENT]
        if scores:
            rows[scores.at, 1] = scores.shortfall
            rows[scores.at, 2] = 1 - scores.passes
            rows[scores.at, 3] = 1
        return rows

    def predictors(self, signals: np.ndarray, items: np.ndarray, task_type: int | None) -> Predictors | None:
        if not self.listed or not (members := self._of(task_type)).any():
            return None
        return Predictors(signals[self.record_of[items]], members.astype(float) @ signals / members.sum())
