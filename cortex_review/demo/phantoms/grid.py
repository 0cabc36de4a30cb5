"""The voxel grid. Arrays are indexed [z, y, x]; points are (x, y, z) in LPS millimetres.

So x grows toward the patient's left, y toward the back and z toward the head. The top slice is z = 0.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Field = NDArray[np.floating]
Box = tuple[slice, slice, slice]

SHAPE = (110, 320, 320)
SPACING = np.array([1.1, 1.1, 2.5])
ORIGIN = np.array([-175.45, -175.45, -272.5])
RIGHT, LEFT = -1, 1

X = (ORIGIN[0] + SPACING[0] * np.arange(SHAPE[2])).astype(np.float32).reshape(1, 1, -1)
Y = (ORIGIN[1] + SPACING[1] * np.arange(SHAPE[1])).astype(np.float32).reshape(1, -1, 1)
Z = (ORIGIN[2] + SPACING[2] * np.arange(SHAPE[0])).astype(np.float32).reshape(-1, 1, 1)


def box_between(low: ArrayLike, high: ArrayLike) -> Box:
    start, stop = np.clip(np.ceil((np.array([low, high]) - ORIGIN) / SPACING), 0, SHAPE[::-1]).astype(int)
    return slice(start[2], stop[2]), slice(start[1], stop[1]), slice(start[0], stop[0])


def coordinates(box: Box) -> tuple[Field, Field, Field]:
    """The x, y and z of a box's voxels, shaped to broadcast against each other."""
    return X[:, :, box[2]], Y[:, box[1]], Z[box[0]]


def profile(at: Field, knots: Sequence[tuple[float, float]]) -> Field:
    """A smooth curve through (position, value) knots, level beyond the outer ones."""
    positions, values = np.array(sorted(knots)).T
    reach = np.diff(positions).min() / 2
    samples = [np.interp(at + shift, positions, values) for shift in np.linspace(-reach, reach, 7)]
    return np.mean(samples, axis=0).astype(np.float32)


def mottle(rng: np.random.Generator, box: Box, grain_mm: float) -> Field:
    """Smooth random texture of about unit strength, with blobs of about `grain_mm`."""
    axes = [axis.ravel() / np.float32(grain_mm) for axis in reversed(coordinates(box))]
    axes = [axis - axis[0] for axis in axes]
    field = rng.standard_normal([int(axis[-1]) + 2 for axis in axes], dtype=np.float32)
    for dimension in (2, 1, 0):
        part, whole = np.modf(axes[dimension])
        weight = (part * part * (3 - 2 * part)).reshape([-1] + [1] * (2 - dimension))
        below, above = (field.take(whole.astype(int) + step, dimension) for step in (0, 1))
        field = below + (above - below) * weight
    return field
