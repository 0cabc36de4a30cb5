"""The abnormalities, drawn over healthy lungs."""

import numpy as np

from . import tissues
from .grid import Field, box_between, coordinates, mottle, profile
from .lungs import behind_oblique_fissure
from .shapes import Shape, ellipsoid, paint, rounded_max, tube


def draw_nodule(hu: Field, pleura: Field, rng: np.random.Generator) -> None:
    """A solid nodule of 14 mm in the right upper lobe, level with the aortic arch."""
    nodule = ellipsoid((-74, -8, -65), (7, 7, 7))
    paint(hu, nodule.grown(0.3 * mottle(rng, nodule.box, 4)), 48)


def draw_effusion(hu: Field, pleura: Field, rng: np.random.Generator) -> None:
    """Fluid layered at the back of the left chest, with collapsed lower lobe floating on it."""
    box = box_between((5, -30, -280), (140, 94, -45))
    x, y, z = coordinates(box)
    level = profile(z, [(-45, 98), (-90, 72), (-150, 54), (-210, 48), (-272, 42)])
    above_fluid = level - (x - 66) ** 2 / 85 - y

    band = profile(z, [(-115, -6), (-160, 17), (-215, 23), (-272, 18)]) - (x - 72) ** 2 / 330
    collapsed = rounded_max(above_fluid - band + 2 * mottle(rng, box, 13), -above_fluid - 3, 3)
    paint(hu, Shape(box, collapsed).within(pleura), 85 + 8 * mottle(rng, box, 4), edge=3)
    for tip_x, tip_y in ((46, 36), (74, 45), (104, 26)):
        bronchus = tube(
            (64, 36, -160, 1.4), ((64 + tip_x) / 2, tip_y + 4, -180, 1.2), (tip_x, tip_y, -205, 0.7)
        )
        paint(hu, bronchus, -850)
    paint(hu, Shape(box, above_fluid).within(pleura, -1), tissues.FLUID)


def draw_ground_glass(hu: Field, pleura: Field, rng: np.random.Generator) -> None:
    """A hazy patch of about 6 cm at the back of the right lower lobe."""
    patch = ellipsoid((-78, 54, -176), (33, 24, 32), turn=30, margin=16)
    outline = patch.distance + 3.5 * mottle(rng, patch.box, 11)
    lower_lobe = behind_oblique_fissure(*coordinates(patch.box)) > 0
    haze = (0.5 - outline / 10).clip(0, 1) * (-pleura[patch.box]).clip(0, 1) * lower_lobe
    haze *= 0.35 + 0.045 * mottle(rng, patch.box, 5)
    # Replacing only part of the air leaves the vessels visible, which is what makes it ground glass.
    view = hu[patch.box]
    view += haze * (-view).clip(0)
