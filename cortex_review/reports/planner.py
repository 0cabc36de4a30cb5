"""How much reading a chosen margin of error needs."""

from collections import Counter
from typing import Any

import numpy as np
from django.db.models import Count

from cortex_review.batches.models import Batch
from cortex_review.common.errors import UserError
from cortex_review.reports.estimate import FEW_PATIENTS
from cortex_review.reports.pace import usual_pace
from cortex_review.stats.survey import margin_of
from cortex_review.traces.models import RecordQuerySet
from cortex_review.traces.selectors import select_records


def plan_study(
    dataset: str,
    margin: float,
    error_rate: float = 0.05,
    correlation: float = 0.1,
    per_scan: int = 8,
    gain: float = 1,
) -> dict[str, Any]:
    """The fewest scans, with a few traces read once from each, for which the interval is that narrow."""
    records = select_records({"dataset": dataset}).order_by()
    sizes = Counter(records.values_list("scan", "scan__patient"))
    if not sizes:
        raise UserError(f"{dataset} has no traces.")
    scans_of = np.array(list(Counter(patient for _, patient in sizes).values()))
    each, pace = np.minimum(list(sizes.values()), per_scan).mean(), usual_pace()
    for scans in range(1, len(sizes) + 1):
        # A patient may have several scans, so some of those drawn add no patient.
        patients = max(1, round(float(np.sum(1 - (1 - scans / len(sizes)) ** scans_of))))
        traces = round(scans * each)
        reached = margin_of(error_rate, traces, patients, correlation, gain, 1 - traces / sizes.total())
        if reached <= margin and patients >= min(FEW_PATIENTS, len(scans_of)):
            break
    return {
        "reachable": bool(reached <= margin),
        "margin": reached,
        "scans": scans,
        "per_scan": per_scan,
        "traces": traces,
        "patients": patients,
        "hours": pace.hours(scans, traces),
        "pace": pace._asdict(),
        "ways": [_way(read, scans, traces, records) for read in Batch.Read.values],
    }


def _way(read: str, scans: int, traces: int, records: RecordQuerySet) -> dict[str, Any]:
    """The hours for the sample and for the whole dataset. Reading findings only gives no estimate."""
    pace = usual_pace(read)
    opened = "scan" if read == Batch.Read.TRACES else "scan__examination"
    whole = records.aggregate(opened=Count(opened, distinct=True), traces=Count("*"))
    return {
        "read": read,
        "hours": None if read == Batch.Read.FINDINGS_ONLY else pace.hours(scans, traces),
        "hours_for_all": pace.hours(whole["opened"], whole["traces"]),
        "pace": pace._asdict(),
    }
