"""Puts a mask on its scan's grid, and refuses one that does not fit what the scan shows."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import ndimage

from cortex_review.anatomy.mask_files import Labels, read_mask
from cortex_review.anatomy.structures import AIR, BONE, BY_CODE, CANDIDATES, FLUID, SOLID, STRUCTURES, paint
from cortex_review.anatomy.voxels import Voxels, spacing_of
from cortex_review.common.errors import UserError

# For each tissue: the Hounsfield units that it may have, and how much of it may lie on others.
_TISSUES = {
    AIR: (-1100, -300, 0.4, "its lungs are not air in the scan"),
    SOLID: (-50, 32767, 0.2, "its solid organs lie on fat or air"),
    BONE: (20, 32767, 0.4, "its bones lie on something softer"),
    FLUID: (-300, 32767, 0.5, "its fluid lies on air"),
}
_SAMPLED = 300_000
_FEWEST_VOXELS = 30
_MIDLINE_MM = 30
_MIRRORED = "Its left and right are the other way round from the scan's, so one of the two is mirrored."


def placed_mask(path: Path, task: str, voxels: Voxels) -> np.ndarray:
    """The structures' codes on the grid of `voxels`."""
    placed, covered = np.zeros(voxels.values.shape, np.uint8), False
    is_empty, may_be_empty = True, False
    for labels in read_mask(path, task):
        own, overlaps = _on_grid(labels, voxels, path.name)
        paint(placed, where := own > 0, own[where])
        covered |= overlaps
        is_empty &= not labels.values.any()
        may_be_empty |= not path.is_dir() and any(one.code in labels.codes for one in CANDIDATES)
    if not covered or not (placed.any() or may_be_empty or is_empty):
        raise UserError(f"{path.name} marks nothing inside the scan. It is probably of another scan.")
    if is_empty and not may_be_empty:
        raise UserError(f"{path.name} is empty: it marks no structure.")
    if fault := _misfit(placed, voxels):
        raise UserError(f"{path.name} does not fit the scan. {fault}")
    return placed


def _on_grid(labels: Labels, voxels: Voxels, name: str) -> tuple[np.ndarray, bool]:
    """Also returns whether the two grids meet."""
    if not (labels.orientation_assumed or voxels.orientation_assumed):
        return _resampled(labels, voxels)
    # A header that is not true cannot place anything, so the two must match voxel for voxel.
    scan = voxels.scan
    turned = labels.values.transpose(scan.source_axes)
    if turned.shape != scan.shape:
        whose = "its own" if labels.orientation_assumed else "the scan's"
        sizes = ("×".join(map(str, shape[::-1])) for shape in (turned.shape, scan.shape))
        raise UserError(
            "{} cannot be placed, since {} header has no true geometry, and it has {} voxels where the "
            "scan has {}.".format(name, whose, *sizes)
        )
    turned = np.flip(turned, tuple(np.flatnonzero(scan.source_reversed)))
    return labels.codes[turned[tuple(slice(None, None, stride) for stride in voxels.strides)]], True


def _resampled(labels: Labels, voxels: Voxels) -> tuple[np.ndarray, bool]:
    """Each voxel takes the nearest label. A slice at a time, since slices may be tilted or uneven."""
    geometry, inverse = voxels.geometry, np.linalg.inv(labels.affine)
    steps = inverse[:3, :3] @ np.array([np.zeros(3), geometry.row_step, geometry.column_step]).T
    reach = steps[:, 1:] * (np.array(geometry.shape[1:]) - 1)
    placed, meets = np.zeros(geometry.shape, np.uint8), False
    for at, position in enumerate(geometry.positions):
        start = inverse[:3] @ [*position, 1]
        low, high = start + reach.clip(max=0).sum(axis=1), start + reach.clip(min=0).sum(axis=1)
        if (high > -0.5).all() and (low < np.array(labels.values.shape) - 0.5).all():
            meets = True
            output = placed[at : at + 1]
            ndimage.affine_transform(
                labels.values, steps, start, output=output, order=0, mode="grid-constant"
            )
    return labels.codes[placed], meets


def _misfit(placed: np.ndarray, voxels: Voxels) -> str:
    step = max(1, round((np.count_nonzero(placed) / _SAMPLED) ** (1 / 3)))
    index = np.array(np.nonzero(placed[::step, ::step, ::step])) * step
    codes = placed[tuple(index)]
    if _sides_are_swapped(codes, index[2]):
        return _MIRRORED
    if not voxels.in_hounsfield_units:
        return ""
    shares = _shares_astray(codes, index, voxels.values)
    across = _across(index[2], voxels)
    index[2] = placed.shape[2] - 1 - index[2]
    mirrored = _shares_astray(codes, index, voxels.values)
    if sum(mirrored.values()) < 0.5 * sum(shares.values()) - 0.02:
        return "It would fit with its left and right exchanged, so one of the two is mirrored."
    for tissue, share in shares.items():
        _, _, allowed, words = _TISSUES[tissue]
        if share > allowed:
            return f"{share:.0%} of {words}. It is probably of another scan, or has been moved or flipped."
    for one in STRUCTURES:
        own = across[codes == one.code] if one.side and one.tissue else across[:0]
        if len(own) >= _FEWEST_VOXELS and own.mean() * (1 if one.side == "right" else -1) > _MIDLINE_MM:
            return (
                f"Its {one.name} is on the other side. It is mirrored, or its labels are of another version."
            )
    return ""


def _across(columns: np.ndarray, voxels: Voxels) -> np.ndarray:
    """Millimetres to the left of the middle of the body."""
    body = (voxels.values[::4, ::4] > _TISSUES[AIR][1]).sum(axis=(0, 1)) + 1e-9
    return np.asarray(
        (columns - np.average(np.arange(len(body)), weights=body)) * spacing_of(voxels.geometry)[2]
    )


def _sides_are_swapped(codes: np.ndarray, columns: np.ndarray) -> bool:
    """Columns run from the patient's right to their left."""
    sided = defaultdict(list)
    for one in STRUCTURES:
        sided[one.side].append(one.code)
    right, left = (columns[np.isin(codes, sided[side])] for side in ("right", "left"))
    return min(len(right), len(left)) >= _FEWEST_VOXELS and bool(right.mean() > left.mean())


def _shares_astray(codes: np.ndarray, index: np.ndarray, values: np.ndarray) -> dict[str, float]:
    """How much of each tissue lies on values that it cannot have. A median evens out the noise."""
    slices, rows, columns = index
    around = [
        values[
            slices, (rows + down).clip(0, values.shape[1] - 1), (columns + right).clip(0, values.shape[2] - 1)
        ]
        for down, right in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))
    ]
    seen, shares = np.sort(around, axis=0)[2], {}
    for tissue, (low, high, _, _) in _TISSUES.items():
        own = seen[np.isin(codes, [one.code for one in BY_CODE.values() if one.tissue == tissue])]
        if len(own) >= _FEWEST_VOXELS:
            shares[tissue] = float(np.mean((own < low) | (own > high)))
    return shares
