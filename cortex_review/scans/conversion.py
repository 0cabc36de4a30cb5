"""Reads a source once, as a stream, into slabs of Hounsfield units."""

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
from cortex_review.scans.chunks import encode_slab, oriented_slabs, slab_path
from cortex_review.scans.geometry import Geometry, geometry_of
from cortex_review.scans.hounsfield import Calibration, calibration_from_voxels, metadata_rescale, shown
from cortex_review.scans.png import preview_png
from cortex_review.scans.readers.source import Frame, Source

_SAMPLES_A_SIDE = 32
_SLABS_IN_FLIGHT = 4


@dataclass(frozen=True)
class Rendered:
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


def render(
    source: Source,
    folder: Path,
    name: str,
    metadata: Mapping[str, Any],
    trust_header: bool = False,
    report: Callable[[float], None] = lambda share: None,
) -> Rendered:
    geometry = geometry_of(source)
    listed = source.calibration == "voxels" and source.orientation_assumed
    # The voxels have the last word, but guessing first means that nearly every file is read once.
    guess = Calibration(metadata_rescale(metadata) if listed else None)
    written = _Pass(source, geometry, folder, guess, report)
    calibration = calibration_from_voxels(name, source, written.sample, metadata, trust_header)
    if calibration.override != guess.override or not calibration.hounsfield:
        written = _Pass(source, geometry, folder, calibration, report)
    limit = f"{32767 / calibration.scale:,g}"
    clipped = "" if written.fitted else f"Values above {limit} are shown as {limit}."
    digest = hashlib.sha256(json.dumps([geometry.as_json(), sorted(written.checksums.items())]).encode())
    return Rendered(
        geometry=geometry,
        content=digest.hexdigest()[:16],
        size=written.size,
        unit="HU" if calibration.hounsfield else "",
        scale=calibration.scale,
        window=calibration.window,
        preview=preview_png(written.axial, written.coronal, geometry, calibration.window),
        decisions=[text for text in (*source.decisions, calibration.decision) if text],
        warnings=[
            text for text in (*source.warnings, calibration.warning, clipped, *geometry.warnings()) if text
        ],
    )


class _Pass:
    """One reading of the source, and what was learnt on the way."""

    def __init__(
        self,
        source: Source,
        geometry: Geometry,
        folder: Path,
        calibration: Calibration,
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
            for index, slab in oriented_slabs(self._values(source, calibration, report), geometry, folder):
                start = index * geometry.slab_slices
                self.coronal[start : start + len(slab)] = slab[:, geometry.rows // 2]
                if index == middle:
                    self.axial = slab[offset].copy()
                writing.append(pool.submit(self._write, folder, index, slab))
                if len(writing) > _SLABS_IN_FLIGHT:
                    self.size += writing.popleft().result()
        self.size += sum(future.result() for future in writing)

    def _values(
        self, source: Source, calibration: Calibration, report: Callable[[float], None]
    ) -> Iterator[np.ndarray]:
        stride = max(1, min(source.rows, source.columns) // _SAMPLES_A_SIDE)
        for number, frame in enumerate(source.frames(), 1):
            self.sample.append(frame._replace(stored=frame.stored[::stride, ::stride].copy()))
            values, fitted = shown(frame, calibration)
            self.fitted &= fitted
            report(number / len(source.positions))
            yield values

    def _write(self, folder: Path, index: int, slab: np.ndarray) -> int:
        data = encode_slab(slab)
        self.checksums[index] = data[-8:].hex()
        return write_promptly(slab_path(folder, index), data)
