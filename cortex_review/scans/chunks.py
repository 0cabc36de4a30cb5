"""The prepared form of a scan: a few whole slices of 16-bit values to a file, without loss.

Each value is stored as its difference from the one before, all low bytes and then all high
bytes, in gzip. That is about as small as PNG, far quicker, and the browser inflates it natively.
"""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from isal import igzip
from isal.igzip_lib import IsalError

from cortex_review.common.bucket import BucketPath
from cortex_review.common.storage import SharedPath
from cortex_review.scans.geometry import Geometry

Folder = TypeVar("Folder", Path, BucketPath, SharedPath)
_SPILL_BYTES = 32 << 20
# What reading a chunk raises when its file is gone, cut short or corrupt.
DAMAGE: tuple[type[Exception], ...] = (OSError, EOFError, ValueError, IsalError)  # type: ignore[assignment]


def chunk_path(folder: Folder, index: int) -> Folder:
    return folder / f"{index}.slab"


def encode_chunk(chunk: np.ndarray) -> bytes:
    values = chunk.ravel()
    differences = np.empty(values.size, "<i2")
    differences[0] = values[0]
    np.subtract(values[1:], values[:-1], out=differences[1:])
    # Zigzag keeps the high byte of a small negative difference at zero.
    folded = ((differences << 1) ^ (differences >> 15)).view("<u2")
    planes = np.empty((2, values.size), np.uint8)
    planes[0], planes[1] = folded, folded >> 8
    return igzip.compress(planes.data, compresslevel=1, mtime=0)


def read_chunk(folder: SharedPath, index: int, geometry: Geometry) -> np.ndarray:
    data = igzip.decompress(chunk_path(folder, index).read_bytes())
    low, high = np.frombuffer(data, np.uint8).reshape(2, -1)
    folded = high.astype(np.uint16) << 8 | low
    differences = (folded >> 1).view(np.int16) ^ -(folded & 1).view(np.int16)
    # An empty file inflates without complaint, so the reshape checks its length.
    slices = len(geometry.positions[index * geometry.slab_slices : (index + 1) * geometry.slab_slices])
    return np.cumsum(differences, dtype=np.int16).reshape(slices, geometry.rows, geometry.columns)


def oriented_chunks(
    frames: Iterable[np.ndarray], geometry: Geometry, scratch: Path
) -> Iterator[tuple[int, np.ndarray]]:
    """Regroups a source's frames into numbered chunks, holding only a few in memory."""
    total, size = len(geometry.positions), geometry.slab_slices
    flips = tuple(slice(None, None, -1 if reverse else 1) for reverse in geometry.source_reversed)
    order = range(geometry.chunk_count)[flips[0]]
    lengths = [min(size, total - index * size) for index in order]
    stream = iter(frames)
    if geometry.source_axes[0] == 0:
        blocks: Iterator[np.ndarray] = (
            np.stack(list(islice(stream, length))).transpose(geometry.source_axes) for length in lengths
        )
    else:
        blocks = _through_disk(stream, geometry, lengths, scratch)
    for index, block in zip(order, blocks, strict=True):
        yield index, block[flips]
    # The NIfTI reader verifies the gzip checksum only when it is asked for a frame after the last.
    next(stream, None)


def _through_disk(
    frames: Iterator[np.ndarray], geometry: Geometry, lengths: list[int], scratch: Path
) -> Iterator[np.ndarray]:
    """For sagittal or coronal frames, every one of which holds a line of every axial slice."""
    frame_axis = geometry.source_axes.index(0)
    frame_bytes = 2 * int(np.prod(geometry.shape)) // geometry.shape[frame_axis]
    with tempfile.TemporaryFile(dir=scratch) as file:
        pieces = []
        while group := list(islice(frames, max(1, _SPILL_BYTES // frame_bytes))):
            piece = np.ascontiguousarray(np.stack(group).transpose(geometry.source_axes))
            pieces.append((file.tell(), piece.shape[1:], piece[0].nbytes))
            file.write(piece.data)
        start = 0
        for length in lengths:
            parts = []
            for offset, shape, slice_bytes in pieces:
                file.seek(offset + start * slice_bytes)
                parts.append(np.frombuffer(file.read(length * slice_bytes), np.int16).reshape(length, *shape))
            yield np.concatenate(parts, axis=frame_axis)
            start += length
