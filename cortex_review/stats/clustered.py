"""95% intervals for measures of many questions about the same patients, by the jackknife."""

from collections.abc import Callable, Sequence

import numpy as np

from cortex_review.stats.agreement import Estimate
from cortex_review.stats.survey import discount_for, interval_of

# Makes a measure from totals. The first total is never more than the last.
Formula = Callable[..., np.ndarray]
UNDEFINED = Estimate(None, None, None)


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / whole


def _jackknife(
    counts: Sequence[np.ndarray], patients: np.ndarray, formula: Formula
) -> tuple[float, np.ndarray]:
    """The measure, and what it is without each patient. `counts` have an element for each question."""
    sums = [np.bincount(patients, one) for one in counts]
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(formula(*(one.sum() for one in sums))), formula(*(one.sum() - one for one in sums))


def _variance(without: np.ndarray) -> float:
    return float(np.var(without) * (len(without) - 1))


def estimate(counts: Sequence[np.ndarray], patients: np.ndarray, formula: Formula = ratio) -> Estimate:
    """For a measure from 0 to 1. The interval is Korn and Graubard's."""
    if not counts[-1].any():
        return UNDEFINED
    value, without = _jackknife(counts, patients, formula)
    without = without[np.bincount(patients, counts[-1]) > 0]
    if not np.isfinite(value):
        return UNDEFINED
    if len(without) < 2 or not np.isfinite(without).all():
        return Estimate(value, None, None)
    variance = _variance(without)
    # With no variation to judge by, each patient counts as one question.
    size = value * (1 - value) / variance if variance > 1e-18 and 0 < value < 1 else len(without)
    return interval_of(value, min(size, float(counts[-1].sum())) * discount_for(len(without)))


def difference(
    one: Sequence[np.ndarray], other: Sequence[np.ndarray], patients: np.ndarray, formula: Formula = ratio
) -> Estimate:
    """The first measure less the second, on the same questions."""
    if not (one[-1].any() and other[-1].any()):
        return UNDEFINED
    (first, without_first), (second, without_second) = (
        _jackknife(own, patients, formula) for own in (one, other)
    )
    without = (without_first - without_second)[np.bincount(patients, one[-1] + other[-1]) > 0]
    if not np.isfinite(value := first - second):
        return UNDEFINED
    if len(without) < 2 or not np.isfinite(without).all():
        return Estimate(value, None, None)
    # Two models that seldom differ would otherwise seem more surely alike than they are.
    variance = _variance(without) + 1 / float(min(one[-1].sum(), other[-1].sum()) + 1) ** 2
    margin = 1.959964 * np.sqrt(variance / discount_for(len(without)))
    return Estimate(value, max(-1.0, float(value - margin)), min(1.0, float(value + margin)))
