"""Agreement between readers on a nominal scale, with intervals from a bootstrap over patients.

Each statistic is written as a function of sums over items. Resampling patients is then one matrix
product, where a library's function would have to be called a thousand times on every item.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000
UNRATED = -1
# Too many resamples in which a statistic is undefined would make its interval mean something else.
_DEFINED_SHARE = 0.95


class Estimate(NamedTuple):
    """None means that it cannot be calculated, which is not the same as zero."""

    value: float | None
    low: float | None
    high: float | None


def numbered(patients: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(patient, len(numbers)) for patient in patients], int)


@lru_cache(1)
def _draws(patients: int) -> np.ndarray:
    """How often each patient is in each resample. A batch's stages mostly have the same patients."""
    chances = np.full(patients, 1 / patients)
    return np.random.default_rng(0).multinomial(patients, chances, RESAMPLES).astype(float)


def _bootstrapped(
    rows: np.ndarray,
    patients: Sequence[Hashable],
    statistic: Callable[[np.ndarray], Mapping[str, np.ndarray]],
) -> dict[str, Estimate]:
    groups = numbered(patients)
    sums = np.column_stack([np.bincount(groups, column, 1) for column in rows.T])
    with np.errstate(divide="ignore", invalid="ignore"):
        found = statistic(np.vstack([sums.sum(axis=0), _draws(len(sums)) @ sums]))
    estimates = {}
    for name, values in found.items():
        resampled = values[1:][np.isfinite(values[1:])]
        enough = len(sums) > 1 and len(resampled) >= _DEFINED_SHARE * RESAMPLES
        low, high = np.percentile(resampled, [2.5, 97.5]).tolist() if enough else (None, None)
        if low == high:
            # Resampling cannot show the uncertainty in a perfect score, and must not claim there is none.
            low = high = None
        estimates[name] = (
            Estimate(float(values[0]), low, high) if np.isfinite(values[0]) else Estimate(None, None, None)
        )
    return estimates


def _beyond_chance(observed: np.ndarray, chance: np.ndarray) -> np.ndarray:
    return np.where(np.isclose(chance, 1, rtol=0, atol=1e-12), np.nan, (observed - chance) / (1 - chance))


def agreement(ratings: np.ndarray, size: int, patients: Sequence[Hashable]) -> dict[str, Estimate]:
    """`ratings` has a row for each item and a column for each reader, and holds 0 to `size` - 1 or UNRATED.

    `cohen` is there only for one pair of readers.
    """
    counts = np.stack([(ratings == value).sum(axis=1) for value in range(size)], axis=1).astype(float)
    reads = counts.sum(axis=1, keepdims=True)
    paired = reads > 1
    agreeing = (counts * (counts - 1)).sum(axis=1, keepdims=True) / np.maximum(1, reads * (reads - 1))
    by_first = ratings[:, :1] == np.arange(size)
    columns = [
        paired,
        agreeing,
        paired * reads * (1 - agreeing),
        counts / np.maximum(1, reads),
        paired * counts,
    ]
    rows = np.hstack([*columns, paired * by_first])

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        pairs, raw, differing = sums[:, 0], sums[:, 1] / sums[:, 0], sums[:, 2]
        shares, pairable, first = np.split(sums[:, 3:], 3, axis=1)
        shares = shares / shares.sum(axis=1, keepdims=True)
        values = pairable.sum(axis=1)
        found = {
            "raw": raw,
            "ac1": _beyond_chance(raw, (shares * (1 - shares)).sum(axis=1) / (size - 1)),
            "fleiss": _beyond_chance(raw, (shares**2).sum(axis=1)),
            "alpha": 1 - (values - 1) * differing / (values**2 - (pairable**2).sum(axis=1)),
        }
        if ratings.shape[1] == 2:
            found["cohen"] = _beyond_chance(raw, (first * (pairable - first)).sum(axis=1) / pairs**2)
        return found

    return _bootstrapped(rows, patients, statistic)


def score_agreement(
    pairs: Sequence[tuple[float, float]], patients: Sequence[Hashable]
) -> dict[str, Estimate]:
    """Agreement between two sources of scores.

    `kappa` is Cohen's with quadratic weights, and `bias` the first minus the second.
    """
    one, other = np.array(pairs, float).T
    rows = np.column_stack(
        [np.ones(len(one)), one == other, one, other, one**2 + other**2, (one - other) ** 2]
    )

    def statistic(sums: np.ndarray) -> dict[str, np.ndarray]:
        _, exact, first, second, squares, apart = (sums / sums[:, :1]).T
        by_chance = squares - 2 * first * second
        return {
            "exact": exact,
            "bias": first - second,
            "kappa": np.where(by_chance > 1e-9, 1 - apart / by_chance, np.nan),
        }

    return _bootstrapped(rows, patients, statistic)
