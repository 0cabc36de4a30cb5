"""Finds the two lungs and the trachea in a chest CT from its air, for a scan with no mask of them."""

import numpy as np
from scipy import ndimage

from cortex_review.anatomy.structures import CODE_OF
from cortex_review.anatomy.voxels import Voxels, spacing_of, strides_for

RIGHT, LEFT, TRACHEA = CODE_OF["lung_right"], CODE_OF["lung_left"], CODE_OF["trachea"]
# The trachea's wall is thin where it lies against a lung, so only darker thresholds part the two.
_AIR_HU, _AIRWAY_HU = -400, (-750, -920)
_WORKING_VOXELS = 2_300_000
_SMALLEST_LUNG_ML = 250
_AIRWAY_MM2 = (40, 900)
# A lesion or a vessel makes a bay in the lung's outline. One narrower than twice this is closed.
_CLOSING_MM = 14
_BRONCHUS_MM = 6
_MOST_EROSIONS = 6
# Neighbours within a slice.
_FLAT = ndimage.generate_binary_structure(3, 1) & (np.arange(3) == 1)[:, None, None]


def computed_lungs(voxels: Voxels) -> np.ndarray | None:
    """Their codes on the grid of `voxels`, or None unless there are plainly two lungs."""
    if not voxels.in_hounsfield_units:
        return None
    strides = strides_for(voxels.geometry, _WORKING_VOXELS)
    values = voxels.values[:: strides[0], :: strides[1], :: strides[2]]
    spacing = spacing_of(voxels.geometry) * strides
    body = _body(values)
    air = body & (values < _AIR_HU)
    if air.sum() * spacing.prod() < 2000 * _SMALLEST_LUNG_ML:
        return None
    midline = float(np.average(np.arange(body.shape[2]), weights=body.sum(axis=(0, 1))))
    airway = np.logical_or(*(_airway(air & (values < most), spacing, midline) for most in _AIRWAY_HU))
    airway = ndimage.binary_dilation(airway, _FLAT) & air
    if not (lungs := _two_lungs(air & ~airway, spacing, midline)):
        return None
    # The inside of each is taken from the working grid, and its edge from the finer one.
    inside, near = np.zeros((2, *air.shape), np.uint8)
    for code, lung, other in ((RIGHT, *lungs), (LEFT, *lungs[::-1])):
        box = _box(lung, np.ceil(_CLOSING_MM / spacing).astype(int) + 1)
        whole = _closed(lung[box], spacing) & ~(other[box] | airway[box])
        near[box][ndimage.binary_dilation(whole, _FLAT) & ~other[box]] = code
        inside[box][ndimage.binary_erosion(whole, _FLAT)] = code
    box = _box(airway, np.ones(3, int))
    near[box][ndimage.binary_dilation(airway[box], _FLAT)] = TRACHEA
    inside, near = (_refined(one, strides, voxels.values.shape) for one in (inside, near))
    return np.maximum(inside, near * (voxels.values < _AIR_HU))


def _refined(codes: np.ndarray, strides: tuple[int, ...], shape: tuple[int, ...]) -> np.ndarray:
    for axis, stride in enumerate(strides):
        codes = codes.repeat(stride, axis) if stride > 1 else codes
    return codes[: shape[0], : shape[1], : shape[2]]


def _box(mask: np.ndarray, margins: np.ndarray) -> tuple[slice, ...]:
    found = ndimage.find_objects(mask.view(np.uint8)) or [(slice(0, 1),) * 3]
    return tuple(
        slice(max(0, own.start - more), own.stop + more) for own, more in zip(found[0], margins, strict=True)
    )


def _filled(mask: np.ndarray) -> np.ndarray:
    """With what it encloses in each slice. This is many times quicker than `binary_fill_holes`."""
    parts, _ = ndimage.label(np.pad(~mask, ((0, 0), (1, 1), (1, 1)), constant_values=True), _FLAT)
    return np.asarray(parts[:, 1:-1, 1:-1] != parts[:, :1, :1])


def _body(values: np.ndarray) -> np.ndarray:
    """The table is thin-walled, so eroding it leaves nothing that joins the patient."""
    filled = _filled(values > _AIR_HU)
    parts, count = ndimage.label(ndimage.binary_erosion(filled, _FLAT))
    return parts == 1 + np.bincount(parts.ravel(), minlength=count + 2)[1:].argmax()


def _airway(air: np.ndarray, spacing: np.ndarray, midline: float) -> np.ndarray:
    """The trachea and main bronchi: the longest run of small, dark sections near the midline."""
    sections, count = ndimage.label(air, _FLAT)
    areas = np.bincount(sections[air], minlength=count + 1) * spacing[1:].prod()
    small = ((areas >= _AIRWAY_MM2[0]) & (areas <= _AIRWAY_MM2[1]))[sections] & air
    small &= abs(np.arange(air.shape[2]) - midline) * spacing[2] < 50
    tubes, _ = ndimage.label(small)
    best, longest = np.zeros_like(air), 20.0
    for number, box in enumerate(ndimage.find_objects(tubes), 1):
        length = (box[0].stop - box[0].start) * spacing[0]
        own = tubes[box] == number
        top = box[2].start + np.nonzero(own[0])[1].mean()
        central = abs(top - midline) * spacing[2] < 35
        # Below the lungs' apices, a tube of gas is the oesophagus or the bowel.
        high = air[: box[0].start].sum() < 0.25 * air.sum() if central and length > longest else False
        if high:
            best, longest = tubes == number, length
    return best


def _two_lungs(air: np.ndarray, spacing: np.ndarray, midline: float) -> tuple[np.ndarray, np.ndarray] | None:
    """Right, then left. Lungs that touch are worn down until they part, and then grown back."""
    box = _box(air, np.ones(3, int))
    within = air[box]
    # The first erosions take away any bronchus that is still joined to a lung.
    erosions = max(1, round(_BRONCHUS_MM / spacing[2]))
    core = ndimage.binary_erosion(within, _FLAT, erosions)
    for _ in range(_MOST_EROSIONS):
        parts, count = ndimage.label(core)
        sizes = np.bincount(parts[core], minlength=count + 3)
        largest = np.argsort(sizes)[-2:]
        if sizes[largest[0]] > 0.15 * sizes[largest[1]]:
            centres = np.array([np.mean(np.nonzero(parts == one), axis=1) for one in largest])
            across = (centres[:, 2] + box[2].start - midline) * spacing[2]
            # Gas in the stomach lies well below a lung, and the halves of one lung lie on one side.
            level = abs(centres[0, 0] - centres[1, 0]) * spacing[0] < 80
            if across.min() < -15 and across.max() > 15 and level:
                break
        core, erosions = ndimage.binary_erosion(core, _FLAT), erosions + 1
    else:
        return None
    right, left = (parts == one for one in largest[np.argsort(across)])
    aside = within & (abs(np.arange(air.shape[2])[box[2]] - midline) * spacing[2] > 30)
    for step in range(2 * erosions + 16):
        # Near the midline they stop early, or they would grow back along the bronchi.
        within = aside | right | left if step > 2 * erosions else within
        right = _grown(right) & within & ~left
        left = _grown(left) & within & ~right
    lungs = np.zeros((2, *air.shape), bool)
    lungs[0][box], lungs[1][box] = right, left
    large = lungs.sum(axis=(1, 2, 3)).min() * spacing.prod() >= 1000 * _SMALLEST_LUNG_ML
    return (lungs[0], lungs[1]) if large else None


def _grown(mask: np.ndarray) -> np.ndarray:
    """By a voxel along each axis. This is many times quicker than `binary_dilation`."""
    grown = mask.copy()
    for axis in range(3):
        old, new = mask.swapaxes(0, axis), grown.swapaxes(0, axis)
        new[1:] |= old[:-1]
        new[:-1] |= old[1:]
    return grown


def _closed(lung: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    grown = ndimage.distance_transform_edt(~lung, spacing) <= _CLOSING_MM
    return _filled(lung | (ndimage.distance_transform_edt(grown, spacing) > _CLOSING_MM))
