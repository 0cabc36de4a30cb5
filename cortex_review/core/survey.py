"""A share from a weighted sample whose observations cluster by patient, with a 95% interval.

The interval is Korn and Graubard's (Survey Methodology 24, 1998): Clopper and Pearson's, at the size
of the simple random sample that would be as precise. Unlike Wald's or a bootstrap's, it stays honest
when errors are rare, and does not shrink to nothing when none is seen.
"""

from typing import NamedTuple

import numpy as np

from cortex_review.core.agreement import Estimate

# Below these, a regression has too little to learn from, and would only add noise.
_PATIENTS_TO_REGRESS, _ERRORS_TO_REGRESS = 30, 5
# A good judge misses so few errors that a sample may hold none of them. The variance allows for this
# many more.
_UNSEEN_MISSES = 2


class Predictors(NamedTuple):
    """Automated signals: a row for each observation, and each signal's mean over the whole population."""

    rows: np.ndarray
    means: np.ndarray


class Surveyed(NamedTuple):
    """`gain` is how many times as much reading the same precision would have taken without the predictors."""

    estimate: Estimate
    gain: float = 1


def korn_graubard(value: float, size: float, patients: int) -> Estimate:
    """`size` is the effective sample size, before allowing for a variance judged from few patients."""
    # Here, since every command would otherwise wait for it.
    from scipy import special

    size *= (special.ndtri(0.975) / special.stdtrit(patients - 1, 0.975)) ** 2
    hits, misses = value * size, (1 - value) * size
    low = special.betaincinv(hits, misses + 1, 0.025) if hits > 0 else 0
    high = special.betaincinv(hits + 1, misses, 0.975) if misses > 0 else 1
    return Estimate(value, float(low), float(high))


def survey(
    values: np.ndarray,
    weights: np.ndarray,
    patients: np.ndarray,
    predictors: Predictors | None = None,
    unread: float = 1,
) -> Surveyed:
    """`values` are from 0 to 1, `patients` are numbers, and `unread` is the share of the population
    not read.
    """
    if not len(values):
        return Surveyed(Estimate(None, None, None))
    weights, groups = weights / weights.sum(), (np.cumsum(np.bincount(patients) > 0) - 1)[patients]
    value, count = float(np.clip(weights @ values, 0, 1)), int(groups.max()) + 1
    if unread <= 0:
        return Surveyed(Estimate(value, value, value))
    if count < 2:
        return Surveyed(Estimate(value, None, None))
    if np.ptp(values) == 0:
        # With no variation there is no telling how alike a patient's traces are, so each counts once.
        return Surveyed(
            korn_graubard(float(values[0]), 1 / np.sum(np.bincount(groups, weights) ** 2) / unread, count)
        )
    # Clustering never makes a sample better than a simple random one of its size.
    variance = max(
        _variance(values - value, weights, groups), float(weights @ (values - value) ** 2) / len(values)
    )
    unseen = _unseen_patient(weights, groups)
    variance += unseen
    size, gain = value * (1 - value) / variance, 1.0
    with_errors = len(np.unique(groups[values > 0]))
    if predictors and count >= _PATIENTS_TO_REGRESS and with_errors >= _ERRORS_TO_REGRESS:
        adjusted, narrower = _regressed(values, weights, groups, predictors)
        # Errors that the judge catches would show in the predictors, even in patients who were not read.
        narrower += unseen * min(1, narrower / (variance - unseen))
        if narrower < variance and 0 < adjusted < 1:
            value, size, gain = adjusted, adjusted * (1 - adjusted) / narrower, variance / narrower
    return Surveyed(korn_graubard(value, size / unread, count), gain)


def _variance(residuals: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> float:
    """Of a weighted mean, taking patients as drawn with replacement.

    Ignoring strata errs on the wide side.
    """
    totals = np.bincount(groups, weights * residuals)
    return float(totals.var(ddof=1) * len(totals))


def _unseen_patient(weights: np.ndarray, groups: np.ndarray) -> float:
    """Rare errors may lie mostly in a few patients, and a sample that misses them looks too steady.

    This is what one more patient with half their traces faulty would add, beyond the same errors unclustered.
    """
    totals = np.bincount(groups, weights)
    return float(totals @ totals - weights @ weights) / len(totals) / 4


def _regressed(
    values: np.ndarray, weights: np.ndarray, groups: np.ndarray, predictors: Predictors
) -> tuple[float, float]:
    """The regression estimate and its variance.

    A useless predictor gets a slope near zero, and does no harm.
    """
    value, centre = weights @ values, weights @ predictors.rows
    centred = predictors.rows - centre
    inverse = np.linalg.pinv(centred.T @ (weights[:, None] * centred), hermitian=True, rcond=1e-8)
    calibrated = weights * (1 + centred @ inverse @ (predictors.means - centre))
    residuals = values - value - centred @ inverse @ (centred.T @ (weights * values))
    # A fit bends towards its own outliers, so each residual is what it would be had it been left out.
    leverage = weights * (1 + np.einsum("ij,jk,ik->i", centred, inverse, centred))
    residuals /= np.maximum(1 - leverage, 0.05)
    unseen = _UNSEEN_MISSES * float(weights @ weights) / len(weights)
    return float(calibrated @ values), _variance(residuals, calibrated, groups) + unseen


def margin_of(
    error_rate: float, traces: int, patients: int, correlation: float, gain: float = 1, unread: float = 1
) -> float:
    """The half-width to expect of an interval, for planning."""
    if unread <= 0:
        return 0
    design_effect = 1 + (traces / patients - 1) * correlation
    spread = error_rate * (1 - error_rate)
    variance = spread * design_effect / traces + (1 / patients - 1 / traces) / patients / 4
    _, low, high = korn_graubard(error_rate, spread / variance * gain / unread, max(2, patients))
    return ((high or 0) - (low or 0)) / 2
