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

from cortex_review.core.files import write_promptly
from cortex_review.scans.calibration import Calibration, calibration_from_voxels, metadata_rescale, rescaled
from cortex_review.scans.geometry import Geometry, geometry_of
from cortex_review.scans.pictures import preview_png
from cortex_review.scans.readers.source import Rescale, Source
from cortex_review.scans.slabs import encode_slab, oriented_slabs, slab_path

_SAMPLES_A_SIDE = 32
_SLABS_IN_FLIGHT = 4


@dataclass(frozen=True)
class Rendered:
    """`content` names the voxels and their geometry, so it changes if what is shown changes."""

    geometry: Geometry
    content: str
    size: int
    unit: str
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
    checked = source.calibration == "voxels"
    # The voxels have the last word, but guessing first means that nearly every file is read once.
    calibration = Calibration(metadata_rescale(metadata) if checked and source.orientation_assumed else None)
    written = _Pass(source, geometry, folder, calibration.override, report)
    if checked:
        guess = calibration.override
        calibration = calibration_from_voxels(
            name, np.concatenate(written.sample), written.own_rescale, metadata, trust_header
        )
        if calibration.override != guess:
            written = _Pass(source, geometry, folder, calibration.override, report)
    clipped = "" if written.fitted else "Values above 32,767 are shown as 32,767."
    digest = hashlib.sha256(json.dumps([geometry.as_json(), sorted(written.checksums.items())]).encode())
    return Rendered(
        geometry=geometry,
        content=digest.hexdigest()[:16],
        size=written.size,
        unit="" if source.calibration == "none" or calibration.warning else "HU",
        preview=preview_png(written.axial, written.coronal, geometry),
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
        override: Rescale | None,
        report: Callable[[float], None],
    ) -> None:
        self.sample: list[np.ndarray] = []
        self.own_rescale = Rescale(1, 0)
        self.fitted = True
        self.size = 0
        self.checksums: dict[int, str] = {}
        self.coronal = np.empty((len(geometry.positions), geometry.columns), np.int16)
        middle, offset = divmod(len(geometry.positions) // 2, geometry.slab_slices)
        writing: deque[Future[int]] = deque()
        with ThreadPoolExecutor(2) as pool:
            for index, slab in oriented_slabs(self._values(source, override, report), geometry, folder):
                start = index * geometry.slab_slices
                self.coronal[start : start + len(slab)] = slab[:, geometry.rows // 2]
                if index == middle:
                    self.axial = slab[offset].copy()
                writing.append(pool.submit(self._write, folder, index, slab))
                if len(writing) > _SLABS_IN_FLIGHT:
                    self.size += writing.popleft().result()
        self.size += sum(future.result() for future in writing)

    def _values(
        self, source: Source, override: Rescale | None, report: Callable[[float], None]
    ) -> Iterator[np.ndarray]:
        stride = max(1, min(source.rows, source.columns) // _SAMPLES_A_SIDE)
        for number, (stored, self.own_rescale) in enumerate(source.frames(), 1):
            self.sample.append(stored[::stride, ::stride].flatten())
            values, fitted = rescaled(stored, override or self.own_rescale)
            self.fitted &= fitted
            report(number / len(source.positions))
            yield values

    def _write(self, folder: Path, index: int, slab: np.ndarray) -> int:
        data = encode_slab(slab)
        self.checksums[index] = data[-8:].hex()
        return write_promptly(slab_path(folder, index), data)
