"""A spacing of exactly 1 mm on every axis: either the scan was resampled, or a converter lost its spacing."""

from collections.abc import Sequence

import numpy as np

DOUBTED = (
    "has a spacing of exactly 1 mm on every axis, which is what a converter leaves when it loses the true "
    "one. If it really was resampled to 1 mm, add it again with --trust-header."
)
INFERRED = "Its spacing is exactly 1 mm. Its size suggests that it was resampled, so that spacing is used."
TRUSTED = "A spacing of exactly 1 mm is assumed to be true, on an admin's word."
_NARROWEST_BODY_MM = 120
_MATRICES = (128, 256, 512, 768, 1024)


def matches(lengths: Sequence[float] | np.ndarray) -> bool:
    return bool(np.abs(np.subtract(lengths, 1)).max() < 1e-5)


def looks_resampled(shape: Sequence[int]) -> bool:
    """A volume that only lost its spacing still has a scanner's matrix, or is too small for a body."""
    return sorted(shape)[1] >= _NARROWEST_BODY_MM and all(list(shape).count(side) < 2 for side in _MATRICES)
