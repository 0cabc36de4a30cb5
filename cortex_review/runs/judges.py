"""Judges' verdicts on a run's outputs: storing them, importing them, and counting them."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.runs.models import Judgement, Run, RunJudge
from cortex_review.runs.tally import JURY, Tally

_CHUNK = 2000


def store_judgements(judge: RunJudge, given: Mapping[int, Mapping[str, Any]]) -> None:
    """By output: whether each stage is `right`, and any `scores` and `reply_id`."""
    rows = (Judgement(judge=judge, output_id=output, **own) for output, own in given.items())
    while chunk := list(islice(rows, _CHUNK)):
        with transaction.atomic():
            Judgement.objects.bulk_create(
                chunk,
                update_conflicts=True,
                unique_fields=["judge", "output"],
                update_fields=["right", "scores", "reply"],
            )
            RunJudge.objects.filter(pk=judge.pk).update(changed_at=timezone.now())


def judge_counts(run: Run, tally: Tally) -> dict[str, dict[int, bool]]:
    """Adds the judges' and the jury's counts to the tally. Returns each judge's verdicts on answers."""
    position = {record: at for at, record in enumerate(tally.records.tolist())}
    by_stage: dict[str, dict[str, dict[int, bool]]] = defaultdict(lambda: defaultdict(dict))
    for judge in run.judges.order_by("pk"):
        for record, right in judge.judgements.values_list("output__record", "right").iterator():
            for stage in STAGE_NAMES if record in position else ():
                if stage in right:
                    by_stage[stage][judge.name][record] = right[stage]
    empty = tally.counts["output.empty"][0] > 0
    for stage, judges in by_stage.items():
        table = np.full((len(judges), len(position)), -1, np.int8)
        for row, verdicts in zip(table, judges.values(), strict=True):
            row[[position[record] for record in verdicts]] = list(verdicts.values())
        for name, row in zip(judges, table, strict=True):
            tally.counts[f"{stage}.judge:{name}"] = _with_empty(row > 0, row >= 0, empty)
        if len(judges) > 1:
            majority = 2 * (table > 0).sum(axis=0) > len(judges)
            tally.counts[f"{stage}.{JURY}"] = _with_empty(majority, table.min(axis=0) >= 0, empty)
    return dict(by_stage.get("answer", {}))


def _with_empty(right: np.ndarray, judged: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """An empty or missing output that nobody judged is wrong.

    Where only some of the others were judged, it counts for that share, so that a sample stays a fair one.
    """
    share = judged[~empty].mean() if (~empty).any() else 1
    return np.array([right & judged, np.where(judged, 1, empty * share)], np.float32)
