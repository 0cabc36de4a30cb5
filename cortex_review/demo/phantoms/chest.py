"""Puts one phantom together, then gives it a scanner's blur and noise."""

import numpy as np
from numpy.typing import NDArray

from . import findings
from .abdomen import below_diaphragm, draw_abdomen
from .grid import Field
from .lungs import draw_lungs, pleural_spaces
from .mediastinum import draw_mediastinum, plan_mediastinum
from .patients import Patient
from .skeleton import draw_skeleton
from .wall import chest_cavity, draw_wall

NOISE_HU = 15


def draw_chest(patient: Patient) -> NDArray[np.int16]:
    """Hounsfield units on the grid, the same each time for the same patient."""
    rng = np.random.default_rng(patient.seed)
    cavity = chest_cavity()
    abdomen = below_diaphragm()
    mediastinum = plan_mediastinum(patient.heart_scale)
    pleura = pleural_spaces(cavity, abdomen, mediastinum)

    hu = draw_wall(cavity, patient.fat_mm, rng)
    draw_abdomen(hu, cavity, abdomen)
    draw_lungs(hu, pleura, rng)
    if patient.nodule:
        findings.draw_nodule(hu, rng)
    if patient.effusion:
        findings.draw_effusion(hu, pleura, rng)
    if patient.ground_glass:
        findings.draw_ground_glass(hu, pleura, rng)
    draw_mediastinum(hu, mediastinum)
    draw_skeleton(hu, cavity, rng)
    return _as_scanned(hu, rng)


def _as_scanned(hu: Field, rng: np.random.Generator) -> NDArray[np.int16]:
    hu[1:-1] = 0.8 * hu[1:-1] + 0.1 * (hu[:-2] + hu[2:])
    for image in hu:
        # Room air stays free of noise: no window shows it, and the file compresses much faster.
        matter = image > -999
        image[matter] += NOISE_HU * rng.standard_normal(np.count_nonzero(matter), dtype=np.float32)
        image[1:-1] = 0.76 * image[1:-1] + 0.12 * (image[:-2] + image[2:])
        image[:, 1:-1] = 0.76 * image[:, 1:-1] + 0.12 * (image[:, :-2] + image[:, 2:])
    return np.rint(hu).clip(-1024, 3071).astype(np.int16)
