"""A scan's values on a coarser grid, which is the grid that its regions are kept on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from cortex_review.common.storage import SharedPath, scratch_folder
from cortex_review.scans import cache
from cortex_review.scans.chunks import read_chunk
from cortex_review.scans.conversion import convert
from cortex_review.scans.geometry import Geometry
from cortex_review.scans.models import Scan
from cortex_review.scans.sources import open_source

MOST_VOXELS = 10_000_000


@dataclass(frozen=True)
class Voxels:
    values: np.ndarray
    # Of `values`, which hold every nth slice, row and column of the scan.
    geometry: Geometry
    strides: tuple[int, ...]
    scan: Geometry
    in_hounsfield_units: bool
    orientation_assumed: bool


def spacing_of(geometry: Geometry) -> np.ndarray:
    """Millimetres between slices, rows and columns."""
    steps = np.array([geometry.slice_step, geometry.row_step, geometry.column_step])
    return np.asarray(np.linalg.norm(steps, axis=1))


def point_at(geometry: Geometry, index: np.ndarray) -> np.ndarray:
    """The place in the patient of a slice, row and column, which need not be whole numbers."""
    positions = np.array(geometry.positions)
    start = [np.interp(index[0], np.arange(len(positions)), axis) for axis in positions.T]
    return np.asarray(start + index[1:] @ np.array([geometry.row_step, geometry.column_step]))


def strides_for(geometry: Geometry, most: int) -> tuple[int, ...]:
    """Thins out the finer of the slices and their pixels, until no more than `most` voxels are left."""
    between, within, spacing = 1, 1, spacing_of(geometry)
    while np.prod(-(-np.array(geometry.shape) // (between, within, within))) > most:
        if (between + 1) * spacing[0] < (within + 1) * spacing[1:].min():
            between += 1
        else:
            within += 1
    return between, within, within


def thinned(geometry: Geometry, strides: tuple[int, ...]) -> Geometry:
    return replace(
        geometry,
        rows=-(-geometry.rows // strides[1]),
        columns=-(-geometry.columns // strides[2]),
        row_step=[strides[1] * one for one in geometry.row_step],
        column_step=[strides[2] * one for one in geometry.column_step],
        positions=geometry.positions[:: strides[0]],
    )


def read_voxels(scan: Scan) -> Voxels:
    with _chunks_of(scan) as (folder, geometry, in_hounsfield_units, assumed):
        strides = strides_for(geometry, MOST_VOXELS)
        parts = []
        for index in range(geometry.chunk_count):
            first = -index * geometry.slab_slices % strides[0]
            chunk = read_chunk(folder, index, geometry)
            parts.append(chunk[first :: strides[0], :: strides[1], :: strides[2]].copy())
    own = thinned(geometry, strides)
    return Voxels(np.concatenate(parts), own, strides, geometry, in_hounsfield_units, assumed)


@contextmanager
def _chunks_of(scan: Scan) -> Iterator[tuple[SharedPath, Geometry, bool, bool]]:
    """From the cache, or else converted for the occasion, so that checking masks displaces nothing."""
    if scan.status == Scan.Status.READY and not cache.is_gone(scan):
        geometry = scan.renditions.get(content=scan.content).geometry
        yield cache.folder_of(scan), geometry, scan.unit == "HU", scan.orientation_assumed
        return
    with TemporaryDirectory(dir=scratch_folder()) as scratch:
        made = convert(open_source(scan), Path(scratch), scan.name, scan.metadata, scan.trust_header)
        yield Path(scratch), made.geometry, made.mapping.hounsfield, made.source.orientation_assumed
