"""Tells a segmentation from a scan, since a dataset often gives both the same file name."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from cortex_review.common.errors import UserError
from cortex_review.scans.readers.source import Source

_NAMED = re.compile(r"mask|label|seg(?!ment\b)|(?<![a-z])(gt|roi)(?![a-z])", re.I)
# TotalSegmentator's highest label is 117, and a picture in 256 grey levels goes well above that.
_HIGHEST_LABEL = 127
_FEW_LABELS = 16


class IsMask(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is a mask, not a scan. Add the scan that it belongs to.")


def in_mask_folder(parts: Iterable[str]) -> bool:
    """CT-RATE keeps its masks under ts_seg."""
    return "ts_seg" in parts


def holds_labels(source: Source, path: Path) -> bool:
    """Whether the voxels are labels on a background of zero. Most scans fail at the first slice."""
    # Noise keeps a scan from compressing to a bit a voxel, so a large one need not be opened.
    voxels = source.rows * source.columns * len(source.positions)
    if path.suffix == ".gz" and path.stat().st_size > max(1 << 20, voxels // 8):
        return False
    named = bool(_NAMED.search("/".join(path.parts[-2:])))
    labels: set[float] = set()
    filled = edges = 0
    with suppress(UserError):
        for stored, rescale, _ in source.frames():
            if float(stored[0, 0]) * rescale.slope + rescale.intercept < -0.01:
                return False
            # Every value of a row stands at the start of a run, and a mask has few runs.
            starts = np.ones(stored.shape, bool)
            np.not_equal(stored[:, 1:], stored[:, :-1], out=starts[:, 1:])
            values = np.unique(stored[starts]).astype(float) * rescale.slope + rescale.intercept
            if not (np.isfinite(values).all() and values.min() > -0.01):
                return False
            labels.update(values.round().tolist())
            small = max(labels) <= _HIGHEST_LABEL
            if np.abs(values - values.round()).max() > 0.01 or len(labels) > 1000:
                return False
            if len(labels) > 2 and not (small or named):
                return False
            filled += int(np.count_nonzero(stored))
            edges += int(np.count_nonzero(stored[starts]))
        return 0 in labels and (len(labels) <= (_FEW_LABELS if small else 2) or edges < filled / 2)
    return False
