"""A share from a weighted sample whose observations cluster by patient, with a 95% interval.

The interval starts from Korn and Graubard's (Survey Methodology 24, 1998): Clopper and Pearson's, at the size
of the simple random sample that would be as precise. Two rules are added to it. That size is capped, as
if a patient's traces always correlated a little. And the upper limit is never lower than it would have been
had only some of the errors been found, or none, when each patient counts once. docs/reference/estimate.md
gives the reasons.
"""

from typing import NamedTuple

import numpy as np

from cortex_review.stats.agreement import Estimate

LEAST_CORRELATION = 0.1
# Below these, a regression has too little to learn from, and would only add noise.
_PATIENTS_TO_REGRESS, _ERRORS_TO_REGRESS = 30, 5
# A good judge misses so few errors that a sample may hold none of them. The variance allows for this
# many more.
_UNSEEN_MISSES = 2
# The shares at which parts of the errors are tried. They must not depend on the sample.
_STEPS = 1 / (1 + np.exp(-np.arange(-12, 12, 0.04)))


class Predictors(NamedTuple):
    """Automated signals: a row for each observation, and each signal's mean over the whole population."""

    rows: np.ndarray
    means: np.ndarray


class ShareEstimate(NamedTuple):
    """`estimate` uses the predictors if they help, and is otherwise the `plain` one.

    `gain` is how many times as much reading the same precision would have taken without them.
    """

    estimate: Estimate
    plain: Estimate
    gain: float = 1


def _limit(share: np.ndarray | float, size: np.ndarray | float) -> np.ndarray:
    """Clopper and Pearson's upper limit."""
    # SciPy is imported here, because it would slow the start of every command.
    from scipy import special

    misses = (1 - share) * size
    return np.where(misses > 1e-9, special.betaincinv(share * size + 1, np.maximum(misses, 1e-9), 0.975), 1)


def interval_of(share: float, size: float) -> Estimate:
    return Estimate(share, float(1 - _limit(1 - share, size)), float(_limit(share, size)))


def discount_for(patients: int) -> float:
    """Korn and Graubard shrink the effective size by this, for a variance judged from few patients."""
    from scipy import special

    return float((special.ndtri(0.975) / special.stdtrit(patients - 1, 0.975)) ** 2)


class _Sample:
    """Weights add up to 1, and `groups` number the patients from 0."""

    def __init__(self, weights: np.ndarray, groups: np.ndarray, unread: float) -> None:
        self.weights, self.groups, self.totals = weights, groups, np.bincount(groups, weights)
        self.count, self.scale = len(self.totals), discount_for(len(self.totals)) / unread
        self.squares = float(self.totals @ self.totals)
        # With equal weights, and m of the n traces a patient, this is n / (1 + 0.1 (m - 1)).
        self.cap = 1 / float((1 - LEAST_CORRELATION) * weights @ weights + LEAST_CORRELATION * self.squares)
        # With no error seen there is no telling how errors cluster, so each patient counts once.
        self.unseen = float(_limit(0, self.scale / self.squares))

    def variance(self, terms: np.ndarray) -> float:
        """The variance of the sum, as if patients were drawn with replacement. Ignoring strata widens it."""
        return float(np.bincount(self.groups, terms).var(ddof=1) * self.count)

    def size(self, share: np.ndarray | float, variance: np.ndarray | float) -> np.ndarray:
        spread = np.maximum(share * (1 - share), 1e-300)
        return np.asarray(1 / np.maximum(1 / self.cap, np.where(variance > 1e-20, variance / spread, 0)))

    def upper_limit(self, errors: np.ndarray) -> float:
        """The highest limit that any subset of these errors would give, so that one more never lowers it."""
        value = min(1.0, float(errors.sum()))
        steps = _STEPS[: _STEPS.searchsorted(value, "right")]
        ends, least = (
            np.append(steps, value)[1:],
            max(self.unseen, float(_limit(value, self.cap * self.scale))),
        )

        def limits(squares: np.ndarray) -> np.ndarray:
            variance = (squares + steps**2 * self.squares) * self.count / (self.count - 1)
            return _limit(ends, self.size(steps, variance) * self.scale)

        # Most shares could not give the highest limit even if every patient were like the worst.
        rivals = limits(steps * errors.max()) > least
        steps, ends = steps[rivals], ends[rivals]
        kinds, repeats = np.unique(
            np.column_stack([errors, self.totals])[errors > 0], axis=0, return_counts=True
        )
        # For each share, the part with the most variance takes its errors from the worst patients first.
        adds = kinds[:, 0] - 2 * steps[:, None] * kinds[:, 1]
        order = np.argsort(-adds, axis=1)
        held = (kinds[:, 0] * repeats)[order]
        taken = np.clip(steps[:, None] - (held.cumsum(axis=1) - held), 0, held)
        return float(limits((taken * np.take_along_axis(adds, order, 1)).sum(axis=1)).max(initial=least))


def survey(
    values: np.ndarray,
    weights: np.ndarray,
    patients: np.ndarray,
    predictors: Predictors | None = None,
    unread: float = 1,
) -> ShareEstimate:
    """`values` are from 0 to 1, `patients` are numbers, and `unread` is the population's unread share."""
    if not len(values):
        return ShareEstimate(Estimate(None, None, None), Estimate(None, None, None))
    weights, groups = weights / weights.sum(), (np.cumsum(np.bincount(patients) > 0) - 1)[patients]
    value = float(np.clip(weights @ values, 0, 1) if np.ptp(values) else values[0])
    if unread <= 0 or not groups.any():
        limit = value if unread <= 0 else None
        return ShareEstimate(Estimate(value, limit, limit), Estimate(value, limit, limit))
    sample, errors = _Sample(weights, groups, unread), np.bincount(groups, weights * values)
    size = float(sample.size(value, sample.variance(weights * (values - value))))
    low = min(interval_of(value, size * sample.scale).low or 0, 1 - sample.unseen)
    plain = Estimate(value, low, sample.upper_limit(errors))
    enough = sample.count >= _PATIENTS_TO_REGRESS and np.count_nonzero(errors) >= _ERRORS_TO_REGRESS
    if not (predictors and enough and np.ptp(predictors.rows, axis=0).any()):
        return ShareEstimate(plain, plain)
    adjusted, variance = _regressed(values, sample, predictors)
    if not 0 < adjusted < 1 or (gain := value * (1 - value) / size / variance) <= 1:
        return ShareEstimate(plain, plain)
    found = interval_of(adjusted, adjusted * (1 - adjusted) / variance * sample.scale)
    # The error that first allows a regression must not lower the limit either.
    worst = np.where(errors.argsort().argsort() > sample.count - _ERRORS_TO_REGRESS, errors, 0)
    return ShareEstimate(found._replace(high=max(found.high or 0, sample.upper_limit(worst))), plain, gain)


def _regressed(values: np.ndarray, sample: _Sample, predictors: Predictors) -> tuple[float, float]:
    """The regression estimate and its variance.

    A useless predictor gets a slope near zero, and does no harm.
    """
    weights = sample.weights
    value, centre = weights @ values, weights @ predictors.rows
    centred = predictors.rows - centre
    inverse = np.linalg.pinv(centred.T @ (weights[:, None] * centred), hermitian=True, rcond=1e-8)
    adjusted_weights = weights * (1 + centred @ inverse @ (predictors.means - centre))
    residuals = values - value - centred @ inverse @ (centred.T @ (weights * values))
    # A fit bends towards its own outliers, so each residual is what it would be had it been left out.
    leverage = weights * (1 + np.einsum("ij,jk,ik->i", centred, inverse, centred))
    residuals /= np.maximum(1 - leverage, 0.05)
    least = float(weights @ residuals**2) / sample.cap
    unseen = _UNSEEN_MISSES * float(weights @ weights) / len(weights)
    return float(adjusted_weights @ values), max(
        sample.variance(adjusted_weights * residuals), least
    ) + unseen


def margin_of(
    error_rate: float, traces: int, patients: int, correlation: float, gain: float = 1, unread: float = 1
) -> float:
    """The half-width to expect of an interval, for planning."""
    if unread <= 0:
        return 0
    design_effect = 1 + (traces / patients - 1) * max(correlation, LEAST_CORRELATION)
    scale = discount_for(max(2, patients)) / unread
    _, low, high = interval_of(error_rate, traces / design_effect * gain * scale)
    return (max(high or 0, float(_limit(0, patients * scale))) - (low or 0)) / 2
