"""Assembles each phantom, gives it a scanner's blur and noise, and saves it as NIfTI."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import nibabel
import numpy as np
from isal import igzip
from numpy.typing import NDArray

from cortex_review.common.files import written_whole

from .abdomen import below_diaphragm, draw_abdomen
from .findings import draw_effusion, draw_ground_glass, draw_nodule
from .grid import ORIGIN, SPACING, Field
from .lungs import draw_lungs, pleural_spaces
from .masks import draw_mask
from .mediastinum import draw_mediastinum, plan_mediastinum
from .skeleton import draw_skeleton
from .wall import chest_cavity, draw_wall, muscle_outline

NOISE_HU = 15


@dataclass(frozen=True)
class Patient:
    scan_name: str
    seed: int
    fat_mm: float
    finding: Callable[[Field, Field, np.random.Generator], None]
    heart_scale: float = 1.0


# The demo's traces describe these findings, so change both together.
PATIENTS = (
    Patient("synthetic_1_a_1.nii.gz", seed=1, fat_mm=9, finding=draw_nodule),
    Patient("synthetic_2_a_1.nii.gz", seed=2, fat_mm=13, finding=draw_effusion),
    Patient("synthetic_3_a_1.nii.gz", seed=3, fat_mm=17, finding=draw_ground_glass, heart_scale=1.36),
)


def write_phantoms(folder: Path) -> list[Path]:
    """Draws the phantoms and masks that the folder lacks, and returns the paths of all the phantoms."""
    (folder / "ts_seg" / "ts_total").mkdir(parents=True, exist_ok=True)
    # These are slow to compute, and the same in every patient.
    torso = chest_cavity(), muscle_outline(), below_diaphragm()
    for patient in PATIENTS:
        files = folder / patient.scan_name, folder / "ts_seg" / "ts_total" / patient.scan_name
        if not all(file.exists() for file in files):
            drawn: Sequence[NDArray[np.integer]] = draw_chest(patient, *torso)
            for voxels, file in zip(drawn, files, strict=True):
                if not file.exists():
                    _save(voxels, file)
    return [folder / patient.scan_name for patient in PATIENTS]


def draw_chest(
    patient: Patient, cavity: Field, muscle_surface: Field, abdomen: Field
) -> tuple[NDArray[np.int16], NDArray[np.uint8]]:
    """Hounsfield units and labels on the grid, the same each time for the same patient."""
    rng = np.random.default_rng(patient.seed)
    mediastinum = plan_mediastinum(patient.heart_scale)
    pleura = pleural_spaces(cavity, abdomen, mediastinum)

    hu = draw_wall(cavity, muscle_surface, patient.fat_mm, rng)
    draw_abdomen(hu, cavity, abdomen)
    draw_lungs(hu, pleura, rng)
    patient.finding(hu, pleura, rng)
    draw_mediastinum(hu, mediastinum)
    draw_skeleton(hu, cavity, rng)
    labels = draw_mask(pleura, mediastinum, cavity, abdomen, hu)
    return _as_scanned(hu, rng), labels


def _as_scanned(hu: Field, rng: np.random.Generator) -> NDArray[np.int16]:
    hu[1:-1] = 0.8 * hu[1:-1] + 0.1 * (hu[:-2] + hu[2:])
    for image in hu:
        # Room air stays free of noise: no window shows it, and the file compresses much faster.
        matter = image > -999
        image[matter] += NOISE_HU * rng.standard_normal(np.count_nonzero(matter), dtype=np.float32)
        image[1:-1] = 0.76 * image[1:-1] + 0.12 * (image[:-2] + image[2:])
        image[:, 1:-1] = 0.76 * image[:, 1:-1] + 0.12 * (image[:, :-2] + image[:, 2:])
    return np.rint(hu).clip(-1024, 3071).astype(np.int16)


def _save(voxels: NDArray[np.integer], path: Path) -> None:
    ras = np.diag([-1, -1, 1, 1]) @ nibabel.affines.from_matvec(np.diag(SPACING), ORIGIN)
    image = nibabel.Nifti1Image(voxels.T, ras)
    image.set_sform(ras, code=1)
    image.set_qform(ras, code=1)
    image.header.set_xyzt_units("mm")
    image.header["descrip"] = b"synthetic chest phantom, not a patient"
    with written_whole(path) as file:
        file.write(igzip.compress(image.to_bytes(), compresslevel=1))
