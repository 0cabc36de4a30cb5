"""Turns a dataset's flags and scores into a risk for each trace, to order the traces by."""

import math
from collections import defaultdict
from dataclasses import dataclass

from cortex_review.common.bulk import columns_of
from cortex_review.language.checks.flags import CHECKS
from cortex_review.scoring.judges import judges_of
from cortex_review.scoring.models import Flag, Score
from cortex_review.traces.models import Dataset


@dataclass
class Signals:
    """Values from 0 (no doubt) to 1, by record id. A missing record was not flagged, or not scored."""

    flagged: dict[int, float]
    shortfall: dict[int, float]
    failing: set[int]

    def risk(self, record: int) -> float:
        # A trace that passes the rubric ranks below any that fails it or is flagged.
        doubt = self.shortfall.get(record, 0) * (0.9 if record in self.failing else 0.1)
        return 1 - (1 - self.flagged.get(record, 0)) * (1 - doubt)

    def suspects(self, record: int) -> bool:
        return record in self.flagged or record in self.failing


def flag_risk(rules: set[str]) -> float:
    return 1 - math.prod(1 - CHECKS.get(rule, 0) for rule in sorted(rules))


def flag_risks(dataset: Dataset) -> dict[int, float]:
    rules = defaultdict(set)
    columns = columns_of(Flag.objects.filter(record__dataset=dataset), "record", "rule")
    for record, rule in zip(*columns, strict=True):
        rules[record].add(rule)
    return {record: flag_risk(own) for record, own in rules.items()}


def signals_of(dataset: Dataset) -> Signals:
    judge = next((one for one in judges_of(dataset) if one.scored), None)
    scores = Score.objects.filter(judge=judge, lowest__isnull=False)
    scored, shortfall, passes = columns_of(scores, "record", "shortfall", "passes")
    failing = {record for record, passed in zip(scored, passes, strict=True) if not passed}
    return Signals(flag_risks(dataset), dict(zip(scored, shortfall, strict=True)), failing)
