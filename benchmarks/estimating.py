"""Simulated studies of a dataset the size of CORTEX, to see how often the interval holds the truth."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from benchmarks.results import Result
from cortex_review.stats.survey import Predictors, survey

PATIENTS, TRACES, READ_PATIENTS, READ_EACH = 1304, 76_160, 200, 8
_POPULATIONS = 20


def simulate(error_rate: float, correlation: float, good: bool, studies: int = 1000) -> dict[str, float]:
    """Patients differ in their number of traces, so the weights do.

    Each one's error rate is drawn from a beta.
    """
    chance = np.random.default_rng([round(1000 * error_rate), round(1000 * correlation)])
    covered, widths, gains = [], [], []
    for _ in range(_POPULATIONS):
        scans = 1 + chance.poisson(3039 / PATIENTS - 1, PATIENTS)
        sizes = np.maximum(READ_EACH, np.round(scans * TRACES / scans.sum()).astype(int))
        spread = 1 / correlation - 1
        faulty = chance.random(sizes.sum()) < np.repeat(
            chance.beta(error_rate * spread, (1 - error_rate) * spread, PATIENTS), sizes
        )
        # A good judge fails 85% of faulty traces and 3% of sound ones. A useless one fails any 10%.
        fails = chance.random(len(faulty)) < (np.where(faulty, 0.85, 0.03) if good else 0.1)
        signals = np.column_stack([fails, np.where(fails, 0.7, 0.15) + chance.normal(0, 0.1, len(faulty))])
        starts, means = np.cumsum(sizes) - sizes, signals.mean(axis=0)
        for _ in range(studies // _POPULATIONS):
            patients = chance.choice(PATIENTS, READ_PATIENTS, replace=False)
            read = np.concatenate(
                [starts[one] + chance.choice(sizes[one], READ_EACH, replace=False) for one in patients]
            )
            of = np.repeat(patients, READ_EACH)
            (_, low, high), _, gain = survey(
                faulty[read].astype(float),
                sizes[of].astype(float),
                of,
                Predictors(signals[read], means),
                1 - len(read) / len(faulty),
            )
            assert low is not None and high is not None
            covered.append(low <= faulty.mean() <= high)
            widths.append((high - low) / 2)
            gains.append(gain)
    return {
        "coverage": float(np.mean(covered)),
        "half_width": float(np.mean(widths)),
        "gain": float(np.median(gains)),
    }


def coverage(_: Any) -> Iterator[Result]:
    for error_rate, correlation, good in product((0.01, 0.05, 0.2), (0.02, 0.1, 0.3), (True, False)):
        found = simulate(error_rate, correlation, good)
        name = f"{error_rate:.0%} errors, correlation {correlation}, {'good' if good else 'useless'} judge"
        yield Result(f"Coverage: {name}", 100 * found["coverage"], "%", at_least=93)
        yield Result(
            "Its half-width",
            100 * found["half_width"],
            "points",
            at_most=2 if (error_rate, correlation) == (0.05, 0.1) else None,
        )
        yield Result("Reading saved", 100 * (1 - 1 / found["gain"]), "%")
