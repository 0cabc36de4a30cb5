"""Solids as signed distances (negative inside, in mm), each computed only in a box around itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from .grid import SHAPE, Box, Field, box_between, coordinates

EDGE_MM = 1.6
FAR_MM = 99


@dataclass(frozen=True)
class Shape:
    box: Box
    distance: Field

    def grown(self, mm: float | Field) -> "Shape":
        return Shape(self.box, self.distance - mm)

    def within(self, region: Field, inset: float = 0) -> "Shape":
        """The part that lies inside a distance field covering the whole grid."""
        return Shape(self.box, np.maximum(self.distance, region[self.box] + inset))

    def outside(self, region: Field, gap: float = 0) -> "Shape":
        return Shape(self.box, np.maximum(self.distance, gap - region[self.box]))

    def without(self, other: "Shape") -> "Shape":
        region = np.full(SHAPE, FAR_MM, dtype=np.float32)
        region[other.box] = other.distance
        return self.outside(region)


def paint(hu: Field, shape: Shape, value: float | Field, edge: float = EDGE_MM) -> None:
    """Blend a tissue in. Voxels on the surface take a share of it, as partial volume does."""
    view = hu[shape.box]
    cover = shape.distance * np.float32(-1 / edge)
    cover += 0.5
    np.clip(cover, 0, 1, out=cover)
    cover *= value - view
    view += cover


def rounded_max(a: Field, b: Field, radius: float) -> Field:
    """The intersection of two solids, with the crease between them rounded off."""
    return np.maximum(a, b) + np.maximum(radius - np.abs(a - b), 0) ** 2 / (4 * radius)


def carve(region: Field, shape: Shape, radius: float) -> None:
    """Take a shape out of a region. The shape's margin must exceed `radius`, or its box shows."""
    region[shape.box] = rounded_max(region[shape.box], -shape.distance, radius)


def ellipsoid(centre: ArrayLike, radii: Sequence[float], turn: float = 0, margin: float = 4) -> Shape:
    """`turn` swings the first axis from the patient's left toward the back, in degrees."""
    middle = np.asarray(centre, dtype=np.float32)
    a, b, c = radii
    cos, sin = float(np.cos(np.radians(turn))), float(np.sin(np.radians(turn)))
    reach = np.array([np.hypot(a * cos, b * sin), np.hypot(a * sin, b * cos), c]) + margin
    box = box_between(middle - reach, middle + reach)
    x, y, z = (axis - at for axis, at in zip(coordinates(box), middle, strict=True))
    u, v, w = (x * cos + y * sin) / a, (y * cos - x * sin) / b, z / c
    level = np.sqrt(u * u + v * v + w * w) + 1e-4
    slope = np.sqrt((u / a) ** 2 + (v / b) ** 2 + (w / c) ** 2) + 1e-6
    return Shape(box, level * (level - 1) / slope)


def rod(start: ArrayLike, end: ArrayLike, margin: float = 2) -> Shape:
    """A tapering cylinder with round ends, each given as (x, y, z, radius)."""
    ends = np.array([start, end], dtype=np.float32)
    reach = ends[:, 3:] + margin
    box = box_between((ends[:, :3] - reach).min(axis=0), (ends[:, :3] + reach).max(axis=0))
    x, y, z = (axis - at for axis, at in zip(coordinates(box), ends[0, :3], strict=True))
    dx, dy, dz, taper = ends[1] - ends[0]
    along = ((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz + 1e-6)).clip(0, 1)
    from_axis = np.sqrt((x - along * dx) ** 2 + (y - along * dy) ** 2 + (z - along * dz) ** 2)
    return Shape(box, from_axis - ends[0, 3] - along * taper)


def tube(*path: Sequence[float], margin: float = 3) -> Shape:
    """A smooth tube steered by (x, y, z, radius) points. It cuts the corners between its ends."""
    points = np.array(path, dtype=np.float32)
    for _ in range(2 if len(path) > 2 else 0):
        cuts = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
        points = np.vstack([points[:1], cuts.reshape(-1, 4)[1:-1], points[-1:]])
    return union([rod(start, end, margin) for start, end in pairwise(points)])


def union(shapes: Sequence[Shape], blend: float = 0) -> Shape:
    starts = np.min([[side.start for side in shape.box] for shape in shapes], axis=0)
    stops = np.max([[side.stop for side in shape.box] for shape in shapes], axis=0)
    distance = np.full(stops - starts, FAR_MM, dtype=np.float32)
    for shape in shapes:
        sides = zip(shape.box, starts, strict=True)
        view = distance[tuple(slice(side.start - start, side.stop - start) for side, start in sides)]
        view[:] = -rounded_max(-view, -shape.distance, blend) if blend else np.minimum(view, shape.distance)
    z, y, x = map(slice, starts, stops)
    return Shape((z, y, x), distance)
