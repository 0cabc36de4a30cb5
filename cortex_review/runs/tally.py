"""A run's counts for each question, and the measures, intervals and differences that are made from them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from cortex_review.runs.metrics.stages import OUTCOMES, crg
from cortex_review.stats.clustered import Formula, difference, estimate, ratio

JURY, READERS = "jury", "readers"
_GROUPS = {
    "output": "Whole output",
    "task": "Task",
    "observation": "Observation",
    "reason": "Reasoning",
    "answer": "Answer",
    "labels": "Reports, by CT-RATE's 18 labels",
    "benchmark": "The benchmark's measures",
}
_TITLES = {
    "well_formed": "Well formed, with all four stages",
    "empty": "Empty or missing",
    "outdated": "Missing because the question has changed",
    "consistent": "Complete and consistent, by the rule checks",
    "present": "Has this stage",
    "accuracy": "Right option",
    "unreadable": "Unreadable choice",
    "wrong_basis": "Right option on a wrong observation",
    "precision": "Precision against the reference",
    "recall": "Recall against the reference",
    "f1": "F1 against the reference",
    "crg": "CRG",
    "wrong_side": "Findings on the wrong side",
    "wrong_lobe": "Findings in the wrong lobe",
    "reader_precision": "Precision against a radiologist's findings",
    "reader_recall": "Recall against a radiologist's findings",
    "judge": "Right, by {}",
    JURY: "Right, by the judges' majority",
    READERS: "Sound, by blind readers",
    "first": "Ranked first by blind readers",
    "metric": "{}",
}
_FAULTS = ("empty", "outdated", "unreadable", "wrong_basis", "wrong_side", "wrong_lobe")


class Measure(NamedTuple):
    """Its key is GROUP.KIND, and then :NAME for a judge's or a benchmark's own."""

    key: str
    group: str
    title: str
    lower_is_better: bool


def _parts(key: str) -> tuple[str, str, str]:
    group, _, rest = key.partition(".")
    kind, _, name = rest.partition(":")
    return group, kind, name


def described(keys: Sequence[str]) -> list[Measure]:
    """In the order in which they are shown."""
    ordered = sorted(
        set(keys), key=lambda key: ([*_GROUPS].index(_parts(key)[0]), [*_TITLES].index(_parts(key)[1]), key)
    )
    return [
        Measure(key, _GROUPS[group], _TITLES[kind].format(name), kind in _FAULTS)
        for key in ordered
        for group, kind, name in [_parts(key)]
    ]


def _formula(key: str) -> Formula:
    return crg if key == "labels.crg" else ratio


@dataclass
class Tally:
    """Each array has an element for each question. A measure has a row for its part and its whole."""

    records: np.ndarray
    patients: np.ndarray
    task_types: np.ndarray
    counts: dict[str, np.ndarray]
    # A row for each finding of each question: the question's position, the finding's, and its outcome's.
    findings: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), int))
    finding_names: np.ndarray = field(default_factory=lambda: np.zeros(0, str))

    def of_type(self, task_type: str) -> np.ndarray:
        return np.flatnonzero(self.task_types == task_type if task_type else np.ones(len(self.records), bool))

    def measures(self, task_type: str = "") -> dict[str, dict[str, Any]]:
        chosen, found = self.of_type(task_type), {}
        for key, counts in self.counts.items():
            own = chosen[counts[-1][chosen] > 0]
            measured = estimate(list(counts[:, own]), self.patients[own], _formula(key))
            if measured.value is not None:
                found[key] = {**measured._asdict(), "questions": len(own)}
        return found

    def by_task_type(self) -> dict[str, dict[str, dict[str, Any]]]:
        """The empty name is for all of them together."""
        return {name: self.measures(name) for name in ("", *np.unique(self.task_types).tolist())}

    def by_finding(self) -> list[dict[str, Any]]:
        table = np.zeros((len(self.finding_names), len(OUTCOMES)), int)
        np.add.at(table, (self.findings[:, 1], self.findings[:, 2]), 1)
        return [
            {"finding": name, **dict(zip(OUTCOMES, row, strict=True))}
            for name, row in zip(self.finding_names.tolist(), table.tolist(), strict=True)
        ]

    def behind(self, measure: str, task_type: str = "", finding: str = "") -> list[tuple[int, bool]]:
        """The records that a figure counts, each with whether it is at fault. Those at fault come first."""
        if finding:
            rows = self.findings[self.finding_names[self.findings[:, 1]] == finding]
            positions, faulty = rows[:, 0], rows[:, 2] > 0
        elif measure in self.counts:
            counts = self.counts[measure]
            positions = np.flatnonzero(counts[-1] > 0)
            part, whole = counts[0][positions], counts[-1][positions]
            faulty = part > 0 if _parts(measure)[1] in _FAULTS else part < whole
            faulty = counts[1:3, positions].any(axis=0) if measure == "labels.crg" else faulty
        else:
            return []
        kept = np.flatnonzero(np.isin(positions, self.of_type(task_type)))
        kept = kept[np.argsort(~faulty[kept], kind="stable")]
        return list(zip(self.records[positions[kept]].tolist(), faulty[kept].tolist(), strict=True))


def differences(one: Tally, other: Tally, task_type: str = "") -> dict[str, dict[str, Any]]:
    """The first run's measures less the second's, on the questions that both have."""
    _, own, theirs = np.intersect1d(one.records, other.records, assume_unique=True, return_indices=True)
    chosen = np.isin(own, one.of_type(task_type))
    found = {}
    for key in one.counts.keys() & other.counts.keys():
        first, second = one.counts[key][:, own], other.counts[key][:, theirs]
        # A judge or a reader may have seen only some outputs, and those seen in both runs are compared.
        sampled = _parts(key)[1] in ("judge", JURY, READERS, "first", "metric")
        kept = chosen & (np.minimum if sampled else np.maximum)(first[-1] > 0, second[-1] > 0)
        measured = difference(
            list(first[:, kept]), list(second[:, kept]), one.patients[own][kept], _formula(key)
        )
        if measured.value is not None:
            clear = (
                measured.low is not None and measured.high is not None and measured.low * measured.high > 0
            )
            found[key] = {**measured._asdict(), "questions": int(kept.sum()), "within_noise": not clear}
    return found


def agreements(verdicts: Mapping[str, Mapping[int, bool]]) -> Iterator[dict[str, Any]]:
    """For each pair of raters, how often they say the same of an answer that both have judged."""
    for (one, first), (other, second) in combinations(verdicts.items(), 2):
        if shared := first.keys() & second.keys():
            agreed = sum(first[record] == second[record] for record in shared)
            yield {"raters": [one, other], "answers": len(shared), "agreed": agreed}
