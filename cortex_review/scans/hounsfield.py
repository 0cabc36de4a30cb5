"""Turns stored values into Hounsfield units, and judges from the voxels whether they are."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cortex_review.scans.readers.source import Frame, NeedsMetadata, Rescale, Source

# Marks a place with no data, so no real value is allowed to reach it.
OUTSIDE = -32768
_HIGHEST = 32767
_AIR, _DENSEST = -1024, 3071


@dataclass(frozen=True)
class ValueMapping:
    """`override` replaces the file's own rescale. Values that are not HU are multiplied by `scale`."""

    override: Rescale | None = None
    decision: str = ""
    warning: str = ""
    hounsfield: bool = True
    scale: float = 1
    window: dict[str, float] | None = None


def rescaled(stored: np.ndarray, rescale: Rescale) -> tuple[np.ndarray, bool]:
    """The values as int16, and whether all of them fitted."""
    slope, intercept = rescale
    whole = stored.dtype.kind in "iu" and slope == 1 and intercept % 1 == 0 and abs(intercept) < _HIGHEST
    if whole and int(stored.min()) + intercept > OUTSIDE and int(stored.max()) + intercept <= _HIGHEST:
        values = stored.astype(np.int16, copy=False)
        return (values + np.int16(intercept) if intercept else values), True
    exact: Any = np.float32 if stored.dtype.itemsize <= 2 or stored.dtype.str[1:] == "f4" else np.float64
    with np.errstate(invalid="ignore", over="ignore"):
        values = np.rint(stored.astype(exact) * exact(slope) + exact(intercept))
    if values.min() > OUTSIDE and values.max() <= _HIGHEST:
        return values.astype(np.int16), True
    # Very low values are a scanner's padding, so only clipping at the top changes what is seen.
    fitted = not (values > _HIGHEST).any()
    return np.nan_to_num(np.clip(values, OUTSIDE + 1, _HIGHEST), nan=OUTSIDE).astype(np.int16), fitted


def padding_of(frame: Frame) -> np.ndarray | None:
    """Where a frame has declared padding that would not look like air."""
    if frame.padding is None:
        return None
    ends = np.multiply(frame.padding, frame.rescale.slope) + frame.rescale.intercept
    if ends.max() <= -1000:
        return None
    padded = (frame.stored >= frame.padding[0]) & (frame.stored <= frame.padding[1])
    if ends.min() > _DENSEST:
        return padded
    # Tissue can have this value too, so only what reaches in from the picture's edge is padding.
    reached = np.zeros_like(padded)
    for axis in (0, 1):
        reached |= np.logical_and.accumulate(padded, axis)
        reached |= np.flip(np.logical_and.accumulate(np.flip(padded, axis), axis), axis)
    return reached


def display_values(frame: Frame, mapping: ValueMapping) -> tuple[np.ndarray, bool]:
    """A frame as it is kept for the viewer, and whether all of its values fitted."""
    slope, intercept = mapping.override or frame.rescale
    stored, padded = frame.stored, padding_of(frame)
    if padded is not None:
        stored = np.where(padded, stored[~padded].min() if not padded.all() else 0, stored)
    values, fitted = rescaled(stored, Rescale(slope * mapping.scale, intercept * mapping.scale))
    if padded is not None:
        values = np.where(padded, np.int16(_AIR if mapping.hounsfield else OUTSIDE), values)
    return values, fitted


def looks_like_hu(values: np.ndarray) -> bool:
    """A CT has air or lung near -1000, and little as dense as bone.

    Air alone is not enough: padding in raw values can be -1024, with the whole body near +1000.
    """
    air = values[(values >= -1100) & (values <= -500)]
    dense = np.count_nonzero(values > 700)
    only_padding = bool((air == -1024).all())
    most_dense = 0.01 * values.size if only_padding else max(0.1 * values.size, 0.25 * _tissue(values))
    return bool(air.size >= 0.005 * values.size and dense <= most_dense)


def _rescaled_twice(values: np.ndarray) -> bool:
    """Whether the body lies where air belongs, and air far below that."""
    tissue, below_air = _tissue(values), _without_padding(values[(values > -2200) & (values < -1500)])
    if tissue < 0.08 * values.size and below_air > max(2 * tissue, values.size / 50):
        return True
    body = np.count_nonzero(values > -300)
    not_air = np.count_nonzero((values > OUTSIDE) & (np.abs(values + 1025.0) > 75)) - body
    return bool(body < 0.02 * values.size < not_air)


def _fits_header(values: np.ndarray, changed: bool) -> bool:
    """A looser test for a header that gives a rescale. It allows much bone, or no air in view."""
    if looks_like_hu(values):
        return True
    tissue, dense = _tissue(values), np.count_nonzero(values > 700)
    air = values[(values >= -1100) & (values <= -500)]
    if np.count_nonzero(air != _AIR) >= 0.005 * values.size:
        return bool(dense <= tissue)
    # Raw values and grey levels have no fat, which lies below zero.
    fat = np.count_nonzero((values > -500) & (values < -30))
    return bool(tissue and dense <= tissue / 4 and (changed or fat >= 0.005 * values.size))


def _needed_rescaling(values: np.ndarray) -> bool:
    """Whether rescaled values are HU, and not HU rescaled a second time.

    A second rescale turns tissue into air, which can pass for a CT. But it leaves little tissue, and puts
    the real air near -2000, where only padding belongs.
    """
    below_air = _without_padding(values[values < -1500])
    return looks_like_hu(values) and _tissue(values) >= 0.02 * values.size > below_air


def _without_padding(values: np.ndarray) -> int:
    """Counts the values other than the commonest, since padding has a single value."""
    return values.size - int(np.unique(values, return_counts=True)[1].max(initial=0))


def _tissue(values: np.ndarray) -> int:
    return int(np.count_nonzero((values > -300) & (values < 300)))


def metadata_rescale(metadata: Mapping[str, Any]) -> Rescale | None:
    return Rescale(*metadata["rescale"]) if "rescale" in metadata else None


def mapping_from_voxels(
    name: str, source: Source, sample: list[Frame], metadata: Mapping[str, Any], trust_header: bool
) -> ValueMapping:
    """Decides from a sample of each frame, so that a rescale is never applied twice or left out."""
    if source.hounsfield_basis == "none":
        return _non_hu_mapping(sample, source.inverted)
    values = _joined(sample)
    listed = metadata_rescale(metadata)
    if source.hounsfield_basis == "header":
        # A rewritten series may have lost the rescale of only some of its images.
        plain = [frame for frame in sample if frame.rescale == (1, 0)]
        fits = _fits_header(values, not plain) and (not plain or _fits_header(_joined(plain), False))
        if fits and not _rescaled_twice(values):
            return ValueMapping(None, "Hounsfield units from each image's rescale.")
    elif looks_like_hu(values) and not _rescaled_twice(values):
        unused = " The metadata's rescale was not applied." if listed else ""
        return ValueMapping(None, f"The file's values are already Hounsfield units.{unused}")
    if listed and _needed_rescaling(_joined(sample, listed)):
        line = f"slope {listed.slope:g}, intercept {listed.intercept:g}"
        return ValueMapping(listed, f"Hounsfield units from the metadata: {line}.")
    if trust_header:
        return replace(
            _non_hu_mapping(sample, source.inverted),
            decision="The file's values are shown as they are, trusted by an admin.",
            warning="The values do not look like Hounsfield units, so they are not labelled HU.",
        )
    if listed:
        advice = ", with or without the metadata's rescale. Correct its RescaleSlope and RescaleIntercept"
    elif metadata:
        advice = ", and its row in the metadata lacks RescaleSlope or RescaleIntercept. Fill that in"
    elif source.hounsfield_basis == "header":
        advice = ", so its rescale was probably lost or applied twice. Export the series again"
    else:
        advice = ". Add it again with its metadata (--metadata)"
    raise NeedsMetadata(
        f"The values in {name} do not look like Hounsfield units{advice}, "
        "or have them shown as they are (--trust-header)."
    )


def _joined(sample: list[Frame], override: Rescale | None = None) -> np.ndarray:
    return np.concatenate([display_values(frame, ValueMapping(override))[0].ravel() for frame in sample])


def _non_hu_mapping(sample: list[Frame], inverted: bool) -> ValueMapping:
    """A power of ten that keeps their detail in 16 bits, and a window that covers nearly all of them."""
    parts = []
    for frame in sample:
        padded = padding_of(frame)
        stored = frame.stored.ravel() if padded is None else frame.stored[~padded]
        parts.append(stored.astype(float) * frame.rescale.slope + frame.rescale.intercept)
    values = np.concatenate(parts)
    values = values[np.abs(values) < 1e30]
    if not values.any():
        return ValueMapping(hounsfield=False, window={"center": 0, "width": 2})
    reach = np.abs(values).max()
    whole = reach <= _HIGHEST and not (values % 1).any()
    # Half of the range is left for values that the sample missed.
    scale = 1 if whole else 10.0 ** np.floor(np.log10(_HIGHEST / 2 / reach))
    above = values[values > values.min()]
    # A lowest value that lies far below all the others is padding.
    if above.size and above.min() - values.min() > np.ptp(above) / 3 and len(np.unique(above)) > 16:
        values = above
    scale = float(-scale if inverted else scale)
    low, high = np.percentile(values * scale, [0.1, 99.9])
    if high - low < 2:
        low, high = sorted((values.min() * scale, values.max() * scale))
    window = {"center": float(round((low + high) / 2)), "width": float(max(2, round(high - low)))}
    return ValueMapping(hounsfield=False, scale=scale, window=window)
