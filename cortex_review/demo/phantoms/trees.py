"""Branching trees that fill a region, as the pulmonary vessels fill a lobe."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .grid import ORIGIN, SHAPE, SPACING, Field

# Indexed [branch, start or end, (x, y, z, radius)].
Branches = NDArray[np.float64]

NARROWING = 0.803


def grow_tree(root: ArrayLike, targets: NDArray[np.float64], radius: float) -> list[Branches]:
    """The branches of each generation. The number of targets must be a power of two.

    A branch grows part of the way toward the middle of the targets it feeds, then forks and gives
    half of them to each child.
    """
    groups = targets[np.newaxis]
    starts = np.array([root], dtype=float)
    generations: list[Branches] = []
    while True:
        middles = groups.mean(axis=1)
        last = groups.shape[1] == 1
        ends = starts + (middles - starts) * (0.9 if last else 0.45 if generations else 0.25)
        radii = np.broadcast_to([[radius], [radius * NARROWING]], (len(starts), 2, 1))
        generations.append(np.concatenate([np.stack([starts, ends], axis=1), radii], axis=2))
        if last:
            return generations
        groups = _halve(groups, middles, middles - starts)
        starts = ends.repeat(2, axis=0)
        radius *= NARROWING


def scatter_twigs(hu: Field, twigs: Branches, value: float) -> None:
    """Add branches thinner than a voxel, each brightening voxels by the share of them it fills."""
    lengths = np.linalg.norm(twigs[:, 1, :3] - twigs[:, 0, :3], axis=1)
    steps = np.ceil(lengths / 0.9).astype(int).clip(1)
    twig = np.arange(len(twigs)).repeat(steps)
    along = (np.arange(len(twig)) - (steps.cumsum() - steps)[twig] + 0.5) / steps[twig]
    samples = twigs[twig, 0] + along[:, np.newaxis] * (twigs[twig, 1] - twigs[twig, 0])
    share = np.pi * samples[:, 3] ** 2 * (lengths / steps)[twig] / SPACING.prod()
    part, whole = np.modf(((samples[:, :3] - ORIGIN) / SPACING)[:, ::-1])
    filled = np.zeros(hu.size, dtype=np.float32)
    for corner in np.ndindex(2, 2, 2):
        voxels = np.ravel_multi_index(tuple((whole.astype(int) + corner).T), SHAPE, mode="clip")
        weight = np.where(corner, part, 1 - part).prod(axis=1)
        np.add.at(filled, voxels, (share * weight).astype(np.float32))
    touched = np.flatnonzero(filled)
    hu.flat[touched] += filled[touched].clip(0, 1) * (value - hu.flat[touched])


def _halve(
    groups: NDArray[np.float64], middles: NDArray[np.float64], headings: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Split each group across its widest spread, favouring a split that sends the children sideways."""
    offsets = groups - middles[:, np.newaxis]
    ahead = (headings / (np.linalg.norm(headings, axis=1, keepdims=True) + 1e-9))[:, np.newaxis]
    offsets -= 0.4 * ahead * (offsets * ahead).sum(axis=2, keepdims=True)
    widest = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets).eigenvectors[:, :, -1:]
    order = (offsets @ widest).argsort(axis=1)
    return np.take_along_axis(groups, order, axis=1).reshape(2 * len(groups), -1, 3)
