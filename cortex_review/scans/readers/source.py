"""What every file reader returns: frames in the file's own order, and where they lie in the patient."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cortex_review.common.errors import UserError

SIDE_LIMIT = 4096
VOXEL_LIMIT = 1 << 30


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
