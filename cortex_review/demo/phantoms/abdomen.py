"""The diaphragm and the organs under it."""

import numpy as np

from . import tissues
from .grid import Field, X, Y, Z, coordinates
from .shapes import Shape, ellipsoid, paint, rounded_max, tube, union


def below_diaphragm() -> Field:
    """Distance to the two domes, negative in the abdomen. The right one is the higher."""
    right = -196 - _fall(X + 58, Y + 14)
    left = -211 - _fall(X - 62, Y + 10)
    height = rounded_max(right, left, 25)
    along_y, along_x = np.gradient(height[0], 1.1)
    return (Z - height) / np.sqrt(1 + along_x**2 + along_y**2)


def liver_and_spleen(cavity: Field, abdomen: Field) -> list[Shape]:
    lobes = [
        ellipsoid((-76, -2, -252), (66, 84, 78), margin=20),
        ellipsoid((-8, -52, -240), (66, 32, 42), turn=-8, margin=20),
    ]
    organs = (union(lobes, blend=16), ellipsoid((93, 38, -262), (46, 23, 44), turn=-48))
    return [organ.within(cavity, 2).within(abdomen, 1) for organ in organs]


def draw_abdomen(hu: Field, cavity: Field, abdomen: Field) -> None:
    def inside(organ: Shape) -> Shape:
        return organ.within(cavity, 2).within(abdomen, 1)

    liver, spleen = liver_and_spleen(cavity, abdomen)
    paint(hu, liver, tissues.LIVER)
    for tip in ((-105, 30, -262), (-82, -42, -258), (-22, -58, -246), (-112, -8, -244)):
        middle = (tip[0] / 2 - 16, tip[1] / 2, -228)
        paint(hu, inside(tube((-25, 3, -218, 4.5), (*middle, 3.2), (*tip, 1.2))), tissues.BLOOD - 25)
    paint(hu, spleen, tissues.SPLEEN)

    stomach = inside(ellipsoid((56, -10, -256), (31, 36, 38), turn=20))
    paint(hu, stomach, tissues.GUT_WALL + 20)
    lumen = stomach.grown(-4)
    paint(hu, lumen, tissues.FLUID + 10)
    _, y, _ = coordinates(lumen.box)
    paint(hu, Shape(lumen.box, np.maximum(lumen.distance, y + 26)), tissues.AIR)


def _fall(x: Field, y: Field) -> Field:
    spread = (x / 76) ** 2 + (y / 92) ** 2
    return 27 * spread + 17 * spread * spread
