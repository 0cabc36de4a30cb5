"""Where a prepared volume lies in the patient, and the grid of each plane cut from it.

A prepared volume is indexed [slice from the head, row from the front, column from the patient's
right]. Vectors are in patient millimetres: x to the left, y to the back, z to the head (LPS).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from cortex_review.common.errors import UserError
from cortex_review.common.text import count
from cortex_review.scans.readers.source import Source

PLANES = ("axial", "coronal", "sagittal")
_TOWARD = np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]])
_CHUNK_BYTES = 2 << 20
_REFORMAT_SIDE = 1024


@dataclass(frozen=True)
class Grid:
    """Pixel (x, y) of picture i lies at origin + x * right + y * down + i * step."""

    width: int
    height: int
    count: int
    origin: list[float]
    right: list[float]
    down: list[float]
    step: list[float]


@dataclass(frozen=True)
class Geometry:
    rows: int
    columns: int
    column_step: list[float]
    row_step: list[float]
    positions: list[list[float]]
    thickness: float
    # For slice, row and column: the source's axis (0 frame, 1 row, 2 column), and whether it is reversed.
    source_axes: list[int]
    source_reversed: list[bool]
    # The slices in one chunk. The name is part of the API and of stored layouts.
    slab_slices: int

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.positions), self.rows, self.columns

    @property
    def chunk_count(self) -> int:
        return -(-len(self.positions) // self.slab_slices)

    @cached_property
    def normal(self) -> np.ndarray:
        normal = np.cross(self.row_step, self.column_step)
        return np.asarray(normal / np.linalg.norm(normal))

    @cached_property
    def depths(self) -> np.ndarray:
        """Each slice's distance along the normal, which rises with its index."""
        return np.asarray(np.array(self.positions) @ self.normal)

    @cached_property
    def usual_step(self) -> float:
        steps = np.sort(np.diff(self.depths))
        return float(steps[(len(steps) - 1) // 2]) if len(steps) else self.thickness or 1.0

    @cached_property
    def gaps(self) -> list[int]:
        """The slices after which some are missing: a step much longer than those on both sides of it."""
        steps = np.diff(self.depths)
        if not (steps > 1.5 * steps.min(initial=np.inf)).any():
            return []
        if np.allclose(steps / self.usual_step, np.round(steps / self.usual_step), atol=0.05):
            return [int(at) for at in np.flatnonzero(steps > 1.5 * self.usual_step)]
        around = np.pad(steps, 1, mode="reflect")
        return [int(at) for at in np.flatnonzero(steps > 1.8 * np.maximum(around[:-2], around[2:]))]

    @cached_property
    def slice_step(self) -> np.ndarray:
        if len(self.positions) == 1:
            return self.normal * self.usual_step
        return np.asarray(np.subtract(self.positions[-1], self.positions[0]) / (len(self.positions) - 1))

    @cached_property
    def aligned(self) -> bool:
        """Whether rows and columns of voxels already form true coronal and sagittal pictures."""
        steps = np.array([self.slice_step, self.row_step, self.column_step])
        directions = steps / np.linalg.norm(steps, axis=1, keepdims=True)
        return _is_even(np.array(self.positions)) and bool(np.allclose(directions, _TOWARD, atol=0.002))

    @cached_property
    def to_plane(self) -> np.ndarray:
        """Turns an offset from a slice's first voxel into (row, column)."""
        return np.linalg.inv(np.array([self.row_step, self.column_step, self.normal]).T)[:2]

    def grid(self, plane: str) -> Grid:
        sizes, origin = np.array(self.shape), np.array(self.positions[0])
        steps = np.array([self.slice_step, self.row_step, self.column_step])
        if plane != "axial" and not self.aligned:
            across, down = (self.columns - 1) * steps[2], (self.rows - 1) * steps[1]
            corners = np.concatenate(
                [self.positions + offset for offset in (0 * down, across, down, across + down)]
            )
            along = corners @ _TOWARD.T
            extent = along.max(axis=0) - along.min(axis=0)
            pixel = max(np.linalg.norm(steps[1:], axis=1).min(), extent.max() / _REFORMAT_SIDE)
            sizes, steps = np.round(extent / pixel).astype(int) + 1, _TOWARD * pixel
            origin = along.min(axis=0) @ _TOWARD
        axes = {"axial": (2, 1, 0), "coronal": (2, 0, 1), "sagittal": (1, 0, 2)}[plane]
        width, height, pictures = (int(sizes[axis]) for axis in axes)
        return Grid(width, height, pictures, origin.tolist(), *(steps[axis].tolist() for axis in axes))

    def contains(self, point: list[float]) -> bool:
        """A point may lie up to one voxel beyond the centres of the outermost ones."""
        depth = float(np.dot(point, self.normal))
        nearest = self.positions[int(np.argmin(np.abs(self.depths - depth)))]
        row, column = self.to_plane @ np.subtract(point, nearest)
        within_slices = self.depths[0] - self.usual_step <= depth <= self.depths[-1] + self.usual_step
        return bool(within_slices and -1 <= row <= self.rows and -1 <= column <= self.columns)

    def source_voxel(self, point: list[float]) -> list[int]:
        """The nearest voxel as (i, j, k) in the source: NIfTI's own indices, or a DICOM series'
        column, row and place along the slice normal."""
        index = int(np.argmin(np.abs(self.depths - np.dot(point, self.normal))))
        prepared = [index, *np.round(self.to_plane @ np.subtract(point, self.positions[index]))]
        voxel = [0, 0, 0]
        for at, size, axis, reverse in zip(
            prepared, self.shape, self.source_axes, self.source_reversed, strict=True
        ):
            inside = min(max(int(at), 0), size - 1)
            voxel[2 - axis] = size - 1 - inside if reverse else inside
        return voxel

    def warnings(self) -> list[str]:
        found = []
        steps = np.diff(self.depths)
        for at in self.gaps[:5]:
            missing = count(max(1, round(steps[at] / self.usual_step) - 1), "slice")
            found.append(f"About {missing} missing between slices {at + 1} and {at + 2}.")
        if len(self.gaps) > 5:
            found.append(f"Slices are missing in {count(len(self.gaps) - 5, 'more place')}.")
        rest = np.delete(steps, self.gaps)
        if len(rest) and rest.max() > 1.1 * rest.min():
            found.append(f"Slices are unevenly spaced, from {rest.min():.2f} to {rest.max():.2f} mm apart.")
        tilt = np.degrees(np.arccos(min(1.0, abs(self.normal[2]))))
        if tilt > 1:
            found.append(f"Axial slices are tilted by {tilt:.1f}°. Coronal and sagittal views are corrected.")
        return found


def _is_even(positions: np.ndarray) -> bool:
    even = np.linspace(positions[0], positions[-1], len(positions))
    step = np.linalg.norm(positions[-1] - positions[0]) / max(1, len(positions) - 1)
    return bool(np.abs(positions - even).max() <= 0.05 * step)


def geometry_of(source: Source) -> Geometry:
    """Turns and flips the source's axes, without resampling, to the nearest standard orientation."""
    positions = source.positions
    normal = np.cross(source.column_step, source.row_step)
    normal /= np.linalg.norm(normal)
    if len(positions) > 1:
        frame_step = (positions[-1] - positions[0]) / (len(positions) - 1)
    else:
        frame_step = normal * (source.thickness or 1.0)
    steps = np.array([frame_step, source.row_step, source.column_step])
    directions = np.array([normal * np.sign(normal @ frame_step), *steps[1:]])
    closeness = directions / np.linalg.norm(directions, axis=1, keepdims=True) @ _TOWARD.T
    axes = max(permutations(range(3)), key=lambda order: np.abs(closeness[order, range(3)]).sum())
    reverse = [bool(closeness[axis, at] < 0) for at, axis in enumerate(axes)]
    sizes = [(len(positions), source.rows, source.columns)[axis] for axis in axes]
    steps, thickness = steps[list(axes)], source.thickness
    if axes[0] != 0:
        if not _is_even(positions):
            raise UserError("Its images are not axial and are unevenly spaced. Add the axial series instead.")
        positions = positions[0] + np.arange(sizes[0])[:, None] * steps[0]
        thickness = float(np.linalg.norm(steps[0]))
    for at in (1, 2):
        if reverse[at]:
            positions = positions + (sizes[at] - 1) * steps[at]
            steps[at] *= -1
    return Geometry(
        rows=sizes[1],
        columns=sizes[2],
        column_step=(steps[2] + 0.0).tolist(),
        row_step=(steps[1] + 0.0).tolist(),
        positions=((positions[::-1] if reverse[0] else positions).round(4) + 0.0).tolist(),
        thickness=thickness,
        source_axes=list(axes),
        source_reversed=reverse,
        slab_slices=min(16, max(1, _CHUNK_BYTES // (2 * sizes[1] * sizes[2]))),
    )
