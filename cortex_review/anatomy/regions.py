"""A scan's map of structures, and the box and centre of each region in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from cortex_review.anatomy.lungs import LEFT, RIGHT, TRACHEA, computed_lungs
from cortex_review.anatomy.placement import placed_mask
from cortex_review.anatomy.structures import AIR, BY_CODE, CANDIDATES, NODULE, STRUCTURES, paint
from cortex_review.anatomy.voxels import Voxels, point_at, spacing_of
from cortex_review.common.errors import UserError
from cortex_review.scans.geometry import Geometry
from cortex_review.scans.masks import fingerprint_of_mask
from cortex_review.scans.models import Mask

MASK, COMPUTED = SOURCES = ("mask", "computed")
MOST_CANDIDATES = 250
# A few stray voxels are not a place to send a reader to.
_SMALLEST_ML = 0.1
_SMALLEST_EFFUSION_ML = 1
_SEARCHED_VOXELS = 100_000
_IS_REGION = np.isin(np.arange(256), [one.code for one in STRUCTURES])
_IS_CANDIDATE = np.isin(np.arange(256), [one.code for one in CANDIDATES])
_LUNGS = [one.code for one in STRUCTURES if one.tissue == AIR]
Box = tuple[slice, ...]


@dataclass
class Anatomy:
    geometry: Geometry
    regions: list[dict[str, Any]]
    region_map: np.ndarray
    # Each has a number of its own in `candidate_map`.
    candidates: list[dict[str, Any]]
    candidate_map: np.ndarray
    # By mask: why it was refused, or nothing if it fits.
    causes: dict[int, str]


def anatomy_of(voxels: Voxels, masks: Sequence[Mask]) -> Anatomy:
    """A later mask takes the place of an earlier one for the structures that it has."""
    codes, found = np.zeros((2, *voxels.values.shape), np.uint8)
    causes = {}
    for mask in masks:
        try:
            if not fingerprint_of_mask(Path(mask.path)):
                raise UserError(f"It is no longer at {mask.path}.")
            placed = placed_mask(Path(mask.path), mask.task, voxels)
        except UserError as fault:
            causes[mask.pk] = str(fault)
            continue
        causes[mask.pk], present = "", _present(placed)
        for layer, wanted in ((codes, _IS_REGION), (found, _IS_CANDIDATE)):
            if (own := present & wanted).any():
                layer[own[layer]] = 0
                paint(layer, where := own[placed], placed[where])
    computed: set[int] = set()
    if not (present := _present(codes))[_LUNGS].any() and (lungs := computed_lungs(voxels)) is not None:
        computed = {RIGHT, LEFT} if present[TRACHEA] else {RIGHT, LEFT, TRACHEA}
        np.copyto(codes, lungs, where=(codes == 0) & ((lungs != TRACHEA) | (TRACHEA in computed)))
    regions = list(_regions(codes, computed, voxels.geometry))
    return Anatomy(voxels.geometry, regions, codes, *_candidates(found, voxels.geometry), causes)


def _present(codes: np.ndarray) -> np.ndarray:
    return np.array([False, *(box is not None for box in ndimage.find_objects(codes, 255))])


def _regions(codes: np.ndarray, computed: set[int], geometry: Geometry) -> Iterator[dict[str, Any]]:
    boxes = {code: box for code, box in enumerate(ndimage.find_objects(codes), 1) if box}
    parts = defaultdict(list)
    for code in boxes:
        for name in filter(None, (BY_CODE[code].name, BY_CODE[code].whole)):
            parts[name].append(code)
    for name, own in parts.items():
        edges = zip(*(boxes[code] for code in own), strict=True)
        box = tuple(slice(min(one.start for one in axis), max(one.stop for one in axis)) for axis in edges)
        measured = _measured(np.isin(np.arange(256), own)[codes[box]], box, geometry)
        first = BY_CODE[own[0]]
        if measured["millilitres"] >= _SMALLEST_ML:
            yield {
                "name": name,
                "source": COMPUTED if computed.issuperset(own) else MASK,
                "side": first.side,
                "lobe": first.lobe if name == first.name else "",
                "codes": own,
                **measured,
            }


def _candidates(found: np.ndarray, geometry: Geometry) -> tuple[list[dict[str, Any]], np.ndarray]:
    """Each separate lesion, the largest first."""
    numbered = np.zeros_like(found)
    listed: list[dict[str, Any]] = []
    boxes = ndimage.find_objects(found, 255) if found.any() else [None] * 255
    for kind in CANDIDATES:
        if not (around := boxes[kind.code - 1]):
            continue
        inside = found[around] == kind.code
        parts, _ = ndimage.label(inside, np.ones((3, 3, 3)))
        sizes, own_boxes = np.bincount(parts[inside]), ndimage.find_objects(parts)
        least = 0 if kind.name == NODULE else 1000 * _SMALLEST_EFFUSION_ML / spacing_of(geometry).prod()
        for part in np.argsort(-sizes, kind="stable")[: MOST_CANDIDATES // len(CANDIDATES)]:
            if sizes[part] > least:
                own = own_boxes[part - 1]
                box = tuple(
                    slice(a.start + b.start, a.start + b.stop) for a, b in zip(around, own, strict=True)
                )
                numbered[box][shape := parts[own] == part] = (code := len(listed) + 1)
                about = {"name": kind.name, "source": MASK, "side": "", "lobe": "", "codes": [code]}
                listed.append(about | _measured(shape, box, geometry))
    return listed, numbered


def _measured(inside: np.ndarray, box: Box, geometry: Geometry) -> dict[str, Any]:
    start, spacing = np.array([one.start for one in box]), spacing_of(geometry)
    rows = inside.sum(axis=2, dtype=np.int32)
    profiles = (rows.sum(axis=1), rows.sum(axis=0), inside.sum(axis=(0, 1), dtype=np.int32))
    centre = np.array([np.average(np.arange(len(one)), weights=one) for one in profiles])
    edges = [(one.start - 0.5, one.stop - 0.5) for one in box]
    corners = np.array([point_at(geometry, np.array(corner)) for corner in product(*edges)])
    return {
        "point": point_at(geometry, start + _deep_inside(inside, centre, spacing)).round(2).tolist(),
        "centre": point_at(geometry, start + centre).round(2).tolist(),
        "box": [corners.min(axis=0).round(2).tolist(), corners.max(axis=0).round(2).tolist()],
        "millilitres": round(float(rows.sum() * spacing.prod() / 1000), 3),
    }


def _deep_inside(inside: np.ndarray, centre: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """The voxel nearest to the centre that is clear of the edge. The centre of a rib is not in the rib."""
    nearest = np.rint(centre).astype(int)
    if (nearest > 0).all() and inside[tuple(slice(at - 1, at + 2) for at in nearest)].sum() == 27:
        return nearest
    step = max(1, round((inside.size / _SEARCHED_VOXELS) ** (1 / 3)))
    step = step if inside[::step, ::step, ::step].any() else 1
    sample = inside[::step, ::step, ::step]
    core = ndimage.binary_erosion(sample)
    voxels = np.argwhere(core if core.any() else sample) * step
    return np.asarray(voxels[np.argmin((((voxels - centre) * spacing) ** 2).sum(axis=1))])
