"""Writes the phantoms as NIfTI files."""

import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
from numpy.typing import NDArray

from .chest import draw_chest
from .grid import ORIGIN, SPACING
from .patients import PATIENTS


def write_phantoms(folder: Path) -> list[Path]:
    """Draw whichever phantoms the folder lacks, and return the paths of all of them."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for patient in PATIENTS:
        path = folder / patient.scan_name
        if not path.exists():
            _save(draw_chest(patient), path)
        paths.append(path)
    return paths


def _save(hu: NDArray[np.int16], path: Path) -> None:
    lps = nib.affines.from_matvec(np.diag(SPACING), ORIGIN)
    ras = np.diag([-1, -1, 1, 1]) @ lps
    image = nib.Nifti1Image(hu.T, ras)
    image.set_sform(ras, code=1)
    image.set_qform(ras, code=1)
    image.header.set_xyzt_units("mm")
    image.header["descrip"] = b"synthetic chest phantom, not a patient"
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        # The suffix makes nibabel compress, yet a leftover is not mistaken for a scan.
        partial = Path(scratch) / "partial.gz"
        with nib.openers.Opener(str(partial), "wb") as stream:
            stream.write(image.to_bytes())
        partial.replace(path)
