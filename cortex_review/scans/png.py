"""PNG pictures of a prepared scan, in radiological convention."""

import io

import numpy as np
from PIL import Image

from cortex_review.common.storage import SharedPath
from cortex_review.scans.chunks import read_chunk
from cortex_review.scans.geometry import Geometry, Grid
from cortex_review.scans.hounsfield import OUTSIDE

_PREVIEW_SIDE = 224
_SIDE_LIMIT = 4096
_LUNG_AND_HEART = {"center": -250.0, "width": 1500.0}


def slice_png(
    folder: SharedPath, geometry: Geometry, plane: str, index: int, center: float, width: float
) -> bytes:
    picture = windowed(_reslice(folder, geometry, plane, index), center, width)
    if plane != "axial":
        grid = geometry.grid(plane)
        height = round(grid.height * float(np.linalg.norm(grid.down) / np.linalg.norm(grid.right)))
        picture = picture.resize((grid.width, min(max(1, height), _SIDE_LIMIT)), Image.Resampling.BILINEAR)
    return _png(picture)


def preview_png(
    axial: np.ndarray, coronal: np.ndarray, geometry: Geometry, window: dict[str, float] | None
) -> bytes:
    """The middle axial and coronal pictures side by side."""
    sheet = Image.new("L", (2 * _PREVIEW_SIDE, _PREVIEW_SIDE))
    across = geometry.columns * np.linalg.norm(geometry.column_step)
    steps = np.array([geometry.row_step, geometry.slice_step])
    for place, (values, step) in enumerate(zip((axial, coronal), steps, strict=True)):
        size = np.array([across, len(values) * np.linalg.norm(step)])
        width, height = np.maximum(1, size * _PREVIEW_SIDE / size.max()).astype(int).tolist()
        corner = (place * _PREVIEW_SIDE + (_PREVIEW_SIDE - width) // 2, (_PREVIEW_SIDE - height) // 2)
        picture = windowed(values, **(window or _LUNG_AND_HEART))
        sheet.paste(picture.resize((width, height), Image.Resampling.BILINEAR), corner)
    return _png(sheet)


def windowed(values: np.ndarray, center: float, width: float) -> Image.Image:
    """DICOM's linear window (PS3.3 C.11.2.1.2)."""
    share = (values.astype(np.float32) - (center - 0.5)) / max(width - 1, 1e-3) + 0.5
    return Image.fromarray(np.rint(np.clip(share, 0, 1) * 255).astype(np.uint8))


def _reslice(folder: SharedPath, geometry: Geometry, plane: str, index: int) -> np.ndarray:
    if plane == "axial":
        return read_chunk(folder, index // geometry.slab_slices, geometry)[index % geometry.slab_slices]
    if not geometry.aligned:
        return _resampled(folder, geometry, geometry.grid(plane), index)
    chunks = (read_chunk(folder, at, geometry) for at in range(geometry.chunk_count))
    return np.concatenate([chunk.take(index, axis=1 if plane == "coronal" else 2) for chunk in chunks])


def _resampled(folder: SharedPath, geometry: Geometry, grid: Grid, index: int) -> np.ndarray:
    """Blends the two slices on either side of each point. Where slices are missing it draws nothing."""
    y, x = np.indices((grid.height, grid.width)).reshape(2, -1, 1)
    points = np.add(grid.origin, np.multiply(index, grid.step)) + x * grid.right + y * grid.down
    depths, last = geometry.depths, len(geometry.positions) - 1
    depth = points @ geometry.normal
    place = np.interp(depth, depths, np.arange(last + 1))
    nearest = np.rint(place).astype(int)
    unblended = np.isin(place.astype(int), geometry.gaps) | (depth < depths[0]) | (depth > depths[-1])
    outside = unblended & (np.abs(depth - depths[nearest]) > geometry.usual_step / 2)
    place = np.where(unblended, nearest, place)
    total = np.zeros(len(points))
    for at in range(geometry.chunk_count):
        for number, values in enumerate(read_chunk(folder, at, geometry), at * geometry.slab_slices):
            near = np.flatnonzero(np.abs(place - number) < 1)
            offsets = points[near] - geometry.positions[number]
            row, column = np.rint(offsets @ geometry.to_plane.T).astype(int).T
            inside = (row >= 0) & (row < geometry.rows) & (column >= 0) & (column < geometry.columns)
            outside[near[~inside]] = True
            near = near[inside]
            total[near] += values[row[inside], column[inside]] * (1 - np.abs(place[near] - number))
    return np.where(outside, OUTSIDE, np.rint(total)).astype(np.int16).reshape(grid.height, grid.width)


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=1)
    return file.getvalue()
