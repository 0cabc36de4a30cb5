"""Seeded random draws whose inclusion probabilities are known exactly."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from cortex_review.common.errors import UserError

Unit = TypeVar("Unit")
ALLOCATIONS = ("proportional", "equal")


class Stratum(NamedTuple):
    name: str
    population: int
    sample: int


def lot(seed: int | None, *key: str) -> bytes:
    """A sort key for a seeded shuffle. It does not depend on import order or on the version of Python."""
    return hashlib.sha256("\0".join((str(seed), *key)).encode()).digest()


def allocate(sizes: Mapping[str, int], sample: int, allocation: str) -> list[Stratum]:
    """Every stratum gets at least one, or its members could never be drawn."""
    if sample < len(sizes):
        raise UserError(
            f"A sample of {sample:,} cannot cover {len(sizes):,} strata. Draw more, or use fewer strata."
        )
    given = dict.fromkeys(sorted(sizes), 1)

    def claim(name: str) -> tuple[float, str]:
        # Sainte-Laguë's divisors, which favour neither large strata nor small ones.
        return given[name] if allocation == "equal" else -sizes[name] / (2 * given[name] + 1), name

    waiting = sorted(claim(name) for name in given if sizes[name] > 1)
    for _ in range(sample - len(sizes)):
        name = heapq.heappop(waiting)[1]
        given[name] += 1
        if given[name] < sizes[name]:
            heapq.heappush(waiting, claim(name))
    return [Stratum(name, sizes[name], number) for name, number in given.items()]


def stratified(
    units: Sequence[Unit],
    sample: int,
    allocation: str,
    stratum_of: Callable[[Unit], str],
    lot_of: Callable[[Unit], Any],
) -> tuple[list[tuple[Unit, float]], list[Stratum]]:
    """A simple random sample from each stratum, as (unit, its inclusion probability)."""
    members = defaultdict(list)
    for unit in units:
        members[stratum_of(unit)].append(unit)
    strata = allocate({name: len(group) for name, group in members.items()}, sample, allocation)
    drawn = [
        (unit, stratum.sample / stratum.population)
        for stratum in strata
        for unit in sorted(members[stratum.name], key=lot_of)[: stratum.sample]
    ]
    return drawn, strata


def systematic(units: Sequence[Unit], sample: int, start: bytes) -> list[tuple[Unit, float]]:
    """Evenly spaced from a random start, so a list sorted by stratum gives each stratum its share."""
    size, sample = len(units), min(sample, len(units))
    offset = int.from_bytes(start) % size
    return [(units[(offset + step * size) // sample], sample / size) for step in range(sample)]
