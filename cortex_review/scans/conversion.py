"""Reads a source once, as a stream, into chunks of Hounsfield units."""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from cortex_review.common.files import write_promptly
from cortex_review.scans.chunks import chunk_path, encode_chunk, oriented_chunks
from cortex_review.scans.geometry import geometry_of
from cortex_review.scans.hounsfield import ValueMapping, display_values, mapping_from_voxels, metadata_rescale
from cortex_review.scans.readers.source import Frame, Source

_SAMPLES_A_SIDE = 32
_CHUNKS_IN_FLIGHT = 4


def convert(
    source: Source,
    folder: Path,
    name: str,
    metadata: Mapping[str, Any],
    trust_header: bool = False,
    report: Callable[[float], None] = lambda share: None,
) -> "Converted":
    listed = source.hounsfield_basis == "voxels" and source.orientation_assumed
    # The voxels decide the rescale, but guessing it first means that nearly every file is read only once.
    guess = ValueMapping(metadata_rescale(metadata) if listed else None)
    converted = Converted(source, folder, guess, report)
    mapping = mapping_from_voxels(name, source, converted.sample, metadata, trust_header)
    if mapping.override != guess.override or not mapping.hounsfield:
        return Converted(source, folder, mapping, report)
    converted.mapping = mapping
    return converted


class Converted:
    """Reads the source, writes its chunks to the folder, and holds what was learnt on the way."""

    def __init__(
        self, source: Source, folder: Path, mapping: ValueMapping, report: Callable[[float], None]
    ) -> None:
        geometry = geometry_of(source)
        self.source, self.geometry, self.mapping = source, geometry, mapping
        self.sample: list[Frame] = []
        self.fitted = True
        self.size = 0
        self.checksums: dict[int, str] = {}
        self.coronal = np.empty((len(geometry.positions), geometry.columns), np.int16)
        middle, offset = divmod(len(geometry.positions) // 2, geometry.slab_slices)
        writing: deque[Future[int]] = deque()
        with ThreadPoolExecutor(2) as pool:
            for index, chunk in oriented_chunks(self._values(report), geometry, folder):
                start = index * geometry.slab_slices
                self.coronal[start : start + len(chunk)] = chunk[:, geometry.rows // 2]
                if index == middle:
                    self.axial = chunk[offset].copy()
                writing.append(pool.submit(self._write, folder, index, chunk))
                if len(writing) > _CHUNKS_IN_FLIGHT:
                    self.size += writing.popleft().result()
        self.size += sum(future.result() for future in writing)
        digest = hashlib.sha256(json.dumps([asdict(geometry), sorted(self.checksums.items())]).encode())
        # It stands for the voxels and their geometry, so it changes whenever what is shown changes.
        self.content = digest.hexdigest()[:16]

    @property
    def decisions(self) -> list[str]:
        return list(filter(None, (*self.source.decisions, self.mapping.decision)))

    @property
    def warnings(self) -> list[str]:
        limit = f"{32767 / self.mapping.scale:,g}"
        clipped = "" if self.fitted else f"Values above {limit} are shown as {limit}."
        every = (*self.source.warnings, self.mapping.warning, clipped, *self.geometry.warnings())
        return list(filter(None, every))

    def _values(self, report: Callable[[float], None]) -> Iterator[np.ndarray]:
        source = self.source
        stride = max(1, min(source.rows, source.columns) // _SAMPLES_A_SIDE)
        for number, frame in enumerate(source.frames(), 1):
            self.sample.append(frame._replace(stored=frame.stored[::stride, ::stride].copy()))
            values, fitted = display_values(frame, self.mapping)
            self.fitted &= fitted
            report(number / len(source.positions))
            yield values

    def _write(self, folder: Path, index: int, chunk: np.ndarray) -> int:
        data = encode_chunk(chunk)
        self.checksums[index] = data[-8:].hex()
        return write_promptly(chunk_path(folder, index), data)
