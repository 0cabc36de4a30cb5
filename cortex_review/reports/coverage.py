"""How much of each scan a batch's readers had on screen, in each window."""

from collections import defaultdict
from typing import Any

import numpy as np
from django.db.models import FloatField, Max
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from cortex_review.anatomy.links import WINDOWS
from cortex_review.batches.models import Batch
from cortex_review.reviews.models import FindingsReview, Review


def coverage_by_reader(batch: Batch) -> list[dict[str, Any]]:
    """Coverage grows from trace to trace, so an examination counts once, with the most that was recorded."""
    most = {window: Max(Cast(KT(f"coverage__shares__{window}"), FloatField())) for window in WINDOWS}
    shares: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for reviews, reader in (
        (Review.objects.filter(skip_reason=""), "reader__username"),
        (FindingsReview.objects.all(), "assignment__reader__username"),
    ):
        own = reviews.filter(assignment__batch=batch, coverage__isnull=False, without_scan=False)
        for name, examination, *found in own.values_list(reader, "assignment__scan__examination").annotate(
            **most
        ):
            shares[name][examination] = np.maximum(shares[name].get(examination, 0), found)
    rows = []
    for name in sorted(shares):
        table = np.array(list(shares[name].values()))
        windows = {
            window: {"median": float(np.median(column)), "never": int((column == 0).sum())}
            for window, column in zip(WINDOWS, table.T, strict=True)
        }
        rows.append({"reader": name, "examinations": len(table), **windows})
    return rows
