"""Tells a mask from a scan, since a dataset often gives both the same file name, and lists CT-RATE's."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
from django.db import transaction

from cortex_review.common.errors import UserError
from cortex_review.common.text import unstorable
from cortex_review.scans.models import NAME_LENGTH, Mask
from cortex_review.scans.readers.nifti import is_nifti
from cortex_review.scans.readers.source import Source

_NAMED = re.compile(r"mask|label|seg(?!ment\b)|(?<![a-z])(gt|roi)(?![a-z])", re.I)
# TotalSegmentator's highest label is 117, and a picture in 256 grey levels goes well above that.
_HIGHEST_LABEL = 127
_FEW_LABELS = 16
TASKS = ("ts_total", "ts_lung_nodules", "ts_pleural_pericard_effusion")


class IsMask(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is a mask, not a scan. Add the scan that it belongs to.")


def in_mask_folder(parts: Iterable[str]) -> bool:
    """CT-RATE keeps its masks under ts_seg."""
    return "ts_seg" in parts


def task_of(path: Path) -> str:
    """Which of CT-RATE's sets of masks this file is in. It is empty for any other file."""
    named = [part for part in path.parts[:-1] if part in TASKS]
    return named[-1] if named and is_nifti(path.name) else ""


def masks_beside(scan: Path) -> list[Path]:
    """CT-RATE keeps dataset/valid/P/E/FILE's masks in dataset/ts_seg/TASK/valid_fixed/P/E/FILE."""
    if len(scan.parts) < 5:
        return []
    split, *rest = scan.parts[-4:]
    fixed = f"{split.removesuffix('_fixed')}_fixed"
    places = (scan.parents[3].joinpath("ts_seg", task, fixed, *rest) for task in TASKS)
    return [one for one in places if os.path.isfile(one)]  # noqa: PTH113 (it does not raise for a closed folder)


@transaction.atomic
def register_masks(files: Iterable[Path]) -> int:
    """Notes CT-RATE's masks, which are checked when their scan is opened. Returns how many were new."""
    fit = (one for one in files if len(one.name) <= NAME_LENGTH and not unstorable(str(one)))
    wanted = {(one.name, task_of(one)): str(one) for one in fit}
    known = {(one.scan_name, one.task): one for one in Mask.objects.exclude(task="")} if wanted else {}
    new = {key: path for key, path in wanted.items() if key not in known or known[key].path != path}
    for key in new.keys() & known.keys():
        known[key].delete()
    masks = (Mask(scan_name=name, task=task, path=path) for (name, task), path in new.items())
    Mask.objects.bulk_create(masks, ignore_conflicts=True)
    return len(new)


def fingerprint_of_mask(path: Path) -> str:
    """A digest of its files' names, sizes and times. It is empty when the mask cannot be reached."""
    try:
        files = sorted(one for one in path.iterdir() if is_nifti(one.name)) if path.is_dir() else [path]
        stamps = [(file.name, stat.st_size, stat.st_mtime_ns) for file in files for stat in [file.stat()]]
    except OSError:
        return ""
    return hashlib.sha256(ascii(stamps).encode()).hexdigest()[:16]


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
