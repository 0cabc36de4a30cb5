"""What every reader hands back: frames in the file's own order, and where they lie in the patient."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cortex_review.common.errors import UserError

SIDE_LIMIT = 4096
VOXEL_LIMIT = 1 << 30
UNIT_SPACING = (
    "has a spacing of exactly 1 mm on every axis, which is what a converter leaves when it loses the true "
    "one. If it really was resampled to 1 mm, add it again with --trust-header."
)
UNIT_SPACING_INFERRED = "Its spacing is exactly 1 mm. By its size it was resampled, so that is taken as true."
_NARROWEST_BODY_MM = 120
_MATRICES = (128, 256, 512, 768, 1024)
UNIT_SPACING_TRUSTED = "A spacing of exactly 1 mm is assumed to be true, on an admin's word."


class NeedsMetadata(UserError):
    """The file is sound, but showing it would mean guessing its geometry or Hounsfield units."""


class Rescale(NamedTuple):
    slope: float
    intercept: float


class Frame(NamedTuple):
    """`padding` is the lowest and highest stored value that stands for no data."""

    stored: np.ndarray
    rescale: Rescale
    padding: tuple[int, int] | None = None


@dataclass
class Source:
    """Vectors are in patient millimetres (LPS). `positions` holds the first voxel of each frame."""

    rows: int
    columns: int
    column_step: np.ndarray
    row_step: np.ndarray
    positions: np.ndarray
    thickness: float
    frames: Callable[[], Iterator[Frame]]
    # "header": HU unless the voxels contradict it. "voxels": HU only if they look it. "none": not HU.
    hounsfield_basis: str
    orientation_assumed: bool = False
    # Whether low values are meant to be white (MONOCHROME1).
    inverted: bool = False
    decisions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)

    def check(self) -> None:
        """Reads every frame, which raises if one is damaged."""
        for _ in self.frames():
            pass


def is_unit_spacing(lengths: Sequence[float] | np.ndarray) -> bool:
    return bool(np.abs(np.subtract(lengths, 1)).max() < 1e-5)


def looks_resampled(shape: Sequence[int]) -> bool:
    """Of a volume at 1 mm. One that lost its spacing has a scanner's matrix, or is too small for a body."""
    return sorted(shape)[1] >= _NARROWEST_BODY_MM and all(list(shape).count(side) < 2 for side in _MATRICES)


def check_size(name: str, shape: tuple[int, int, int]) -> None:
    size = "×".join(map(str, shape))
    if min(shape) < 1:
        raise UserError(f"{name} claims a size of {size}, so its header is damaged.")
    if max(shape) > SIDE_LIMIT or shape[0] * shape[1] * shape[2] > VOXEL_LIMIT:
        raise UserError(
            f"{name} claims {size} voxels. The limits are {SIDE_LIMIT:,} a side and {VOXEL_LIMIT:,} in all."
        )


def age_in_years(text: str) -> str:
    """From DICOM's 036Y. Ages from 90 up are grouped, since they can identify someone."""
    digits = text.strip().upper().removesuffix("Y")
    if not (digits.isascii() and digits.isdigit() and int(digits)):
        return ""
    return "90+" if int(digits) >= 90 else str(int(digits))
