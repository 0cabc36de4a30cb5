"""Reads a source once, as a stream, into chunks of Hounsfield units."""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cortex_review.common.files import write_promptly
from cortex_review.scans.chunks import chunk_path, encode_chunk, oriented_chunks
from cortex_review.scans.geometry import Geometry, geometry_of
from cortex_review.scans.hounsfield import ValueMapping, mapping_from_voxels, metadata_rescale, shown
from cortex_review.scans.png import preview_png
from cortex_review.scans.readers.source import Frame, Source

_SAMPLES_A_SIDE = 32
_CHUNKS_IN_FLIGHT = 4


@dataclass(frozen=True)
class Converted:
    """`content` names the voxels and their geometry, so it changes if what is shown changes."""

    geometry: Geometry
    content: str
    size: int
    unit: str
    scale: float
    window: dict[str, float] | None
    preview: bytes
    decisions: list[str]
    warnings: list[str]


def convert(
    source: Source,
    folder: Path,
    name: str,
    metadata: Mapping[str, Any],
    trust_header: bool = False,
    report: Callable[[float], None] = lambda share: None,
) -> Converted:
    geometry = geometry_of(source)
    listed = source.hounsfield_basis == "voxels" and source.orientation_assumed
    # The voxels have the last word, but guessing first means that nearly every file is read once.
    guess = ValueMapping(metadata_rescale(metadata) if listed else None)
    written = _Pass(source, geometry, folder, guess, report)
    mapping = mapping_from_voxels(name, source, written.sample, metadata, trust_header)
    if mapping.override != guess.override or not mapping.hounsfield:
        written = _Pass(source, geometry, folder, mapping, report)
    limit = f"{32767 / mapping.scale:,g}"
    clipped = "" if written.fitted else f"Values above {limit} are shown as {limit}."
    digest = hashlib.sha256(json.dumps([geometry.as_json(), sorted(written.checksums.items())]).encode())
    return Converted(
        geometry=geometry,
        content=digest.hexdigest()[:16],
        size=written.size,
        unit="HU" if mapping.hounsfield else "",
        scale=mapping.scale,
        window=mapping.window,
        preview=preview_png(written.axial, written.coronal, geometry, mapping.window),
        decisions=[text for text in (*source.decisions, mapping.decision) if text],
        warnings=[
            text for text in (*source.warnings, mapping.warning, clipped, *geometry.warnings()) if text
        ],
    )


class _Pass:
    """One reading of the source, and what was learnt on the way."""

    def __init__(
        self,
        source: Source,
        geometry: Geometry,
        folder: Path,
        mapping: ValueMapping,
        report: Callable[[float], None],
    ) -> None:
        self.sample: list[Frame] = []
        self.fitted = True
        self.size = 0
        self.checksums: dict[int, str] = {}
        self.coronal = np.empty((len(geometry.positions), geometry.columns), np.int16)
        middle, offset = divmod(len(geometry.positions) // 2, geometry.slab_slices)
        writing: deque[Future[int]] = deque()
        with ThreadPoolExecutor(2) as pool:
            for index, chunk in oriented_chunks(self._values(source, mapping, report), geometry, folder):
                start = index * geometry.slab_slices
                self.coronal[start : start + len(chunk)] = chunk[:, geometry.rows // 2]
                if index == middle:
                    self.axial = chunk[offset].copy()
                writing.append(pool.submit(self._write, folder, index, chunk))
                if len(writing) > _CHUNKS_IN_FLIGHT:
                    self.size += writing.popleft().result()
        self.size += sum(future.result() for future in writing)

    def _values(
        self, source: Source, mapping: ValueMapping, report: Callable[[float], None]
    ) -> Iterator[np.ndarray]:
        stride = max(1, min(source.rows, source.columns) // _SAMPLES_A_SIDE)
        for number, frame in enumerate(source.frames(), 1):
            self.sample.append(frame._replace(stored=frame.stored[::stride, ::stride].copy()))
            values, fitted = shown(frame, mapping)
            self.fitted &= fitted
            report(number / len(source.positions))
            yield values

    def _write(self, folder: Path, index: int, chunk: np.ndarray) -> int:
        data = encode_chunk(chunk)
        self.checksums[index] = data[-8:].hex()
        return write_promptly(chunk_path(folder, index), data)
