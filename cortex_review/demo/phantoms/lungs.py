"""The lungs: their outline, lobes and fissures, and the vessels and bronchi inside them."""

import numpy as np
from numpy.typing import NDArray

from . import grid, tissues
from .grid import LEFT, RIGHT, SHAPE, Field, box_between, coordinates, mottle, profile
from .mediastinum import Mediastinum
from .shapes import Shape, carve, paint, rod, rounded_max
from .skeleton import vertebral_column
from .trees import Branches, grow_tree, scatter_twigs

LUNGS = box_between((-140, -96, -280), (140, 94, 5))
LUNG_VESSEL = 120
# Where each lobe's artery, vein and bronchus leave the hilum, and how often they then fork.
HILA = {
    (RIGHT, "upper"): ((-46, -3, -110), (-52, -10, -124), (-52, 10, -98), 10),
    (RIGHT, "middle"): ((-52, 4, -122), (-52, -10, -124), (-42, 14, -126), 9),
    (RIGHT, "lower"): ((-56, 16, -132), (-52, 22, -158), (-48, 22, -140), 11),
    (LEFT, "upper"): ((46, 12, -94), (52, -10, -124), (56, 2, -110), 11),
    (LEFT, "lower"): ((57, 28, -126), (52, 22, -158), (49, 24, -138), 11),
}


def pleural_spaces(cavity: Field, abdomen: Field, mediastinum: Mediastinum) -> Field:
    """Distance to the pleura: the chest cavity, less everything else that lives in it."""
    x, y, z = coordinates(LUNGS)
    apex = 0.7 * (z + 11 + ((np.abs(x) - 46) ** 2 + (y - 22) ** 2) / 130)
    space = rounded_max(cavity[LUNGS], apex, 8)
    space = rounded_max(space, -abdomen[LUNGS], 5)
    septum = profile(y, [(-90, 2), (-62, 7), (-35, 25), (0, 24), (28, 12), (55, 19), (85, 27)])
    septum = septum + profile(z, [(0, 12), (-45, 4), (-90, 0)])
    pleura = np.full(SHAPE, 30, dtype=np.float32)
    pleura[LUNGS] = rounded_max(space, septum - np.abs(x), 14)
    carve(pleura, vertebral_column().grown(2), 12)
    carve(pleura, mediastinum.heart.grown(2.5), 12)
    for shape in (*mediastinum.vessels, *mediastinum.airways, mediastinum.oesophagus):
        carve(pleura, shape.grown(1), 7)
    return pleura


def behind_oblique_fissure(x: Field, y: Field, z: Field) -> Field:
    """Distance into the lower lobe, on either side."""
    return 0.78 * (y - 14) - 0.62 * (z + 128) - (np.abs(x) - 75) ** 2 / 420


def above_horizontal_fissure(y: Field, z: Field) -> Field:
    return z + 121 + (y + 15) ** 2 / 500


def draw_lungs(hu: Field, pleura: Field, rng: np.random.Generator) -> None:
    x, y, z = coordinates(LUNGS)
    lung = np.full(SHAPE, tissues.LUNG, dtype=np.float32)
    # Lung is denser toward the back in a patient lying supine.
    lung[LUNGS] += 0.2 * y + 12 * mottle(rng, LUNGS, 3)
    oblique = behind_oblique_fissure(x, y, z)
    lung[LUNGS] += 75 * (1 - np.abs(oblique) / 1.5).clip(0)
    horizontal = (1 - np.abs(above_horizontal_fissure(y, z)) / 2).clip(0)
    lung[LUNGS] += 55 * horizontal * ((oblique < 0) & (x < 0))

    twigs, bronchi = [], []
    for (side, lobe), targets in _points_by_lobe(pleura, rng).items():
        artery, vein, bronchus, forks = HILA[side, lobe]
        arteries = grow_tree(artery, rng.choice(targets, 2**forks), radius=0.43 * forks)
        veins = grow_tree(vein, rng.choice(targets, 2 ** (forks - 1)), radius=0.39 * forks)
        for generation in (*arteries, *veins):
            if generation[0, 0, 3] < 1.25:
                twigs.append(generation)
                continue
            for start, end in generation:
                paint(lung, rod(start, end), LUNG_VESSEL, edge=2)
        bronchi += _bronchi_beside(arteries, bronchus)
    scatter_twigs(lung, np.concatenate(twigs), LUNG_VESSEL)
    for airway in bronchi:
        paint(lung, airway.grown(0.9), -150)
    for airway in bronchi:
        paint(lung, airway, tissues.AIR)
    paint(hu, Shape(LUNGS, pleura[LUNGS]), lung[LUNGS])


def _points_by_lobe(pleura: Field, rng: np.random.Generator) -> dict[tuple[int, str], NDArray[np.float64]]:
    voxels = rng.uniform(0, np.array(SHAPE) - 1, (200_000, 3))
    k, j, i = np.rint(voxels).astype(int).T
    inside = pleura[k, j, i] < -2
    points = grid.ORIGIN + grid.SPACING * voxels[inside, ::-1]
    x, y, z = grid.X.ravel()[i[inside]], grid.Y.ravel()[j[inside]], grid.Z.ravel()[k[inside]]
    middle = (x < 0) & (above_horizontal_fissure(y, z) < 0)
    lobes = np.select([behind_oblique_fissure(x, y, z) > 0, middle], ["lower", "middle"], "upper")
    return {(side, lobe): points[(np.sign(x) == side) & (lobes == lobe)] for side, lobe in HILA}


def _bronchi_beside(arteries: list[Branches], hilum: tuple[int, int, int]) -> list[Shape]:
    """Each larger artery has a bronchus of about its own width running alongside."""
    aside = np.array(hilum) - arteries[0][0, 0, :3]
    aside /= np.linalg.norm(aside)
    generations = [generation.copy() for generation in arteries[:5]]
    for generation in generations:
        generation[..., :3] += aside * (1.8 * generation[..., 3:] + 0.8)
        generation[..., 3] *= 0.75
    generations[0][0, 0, :3] = hilum
    return [rod(start, end, margin=3) for generation in generations for start, end in generation]
