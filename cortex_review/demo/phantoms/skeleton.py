"""Spine, ribs, sternum and shoulder girdle."""

import numpy as np

from . import tissues
from .grid import LEFT, RIGHT, Field, Z, box_between, coordinates, mottle, profile
from .shapes import Shape, ellipsoid, paint, tube, union
from .wall import BEARING, CAGE_BACK, CAGE_FRONT

LEVEL_MM = 23.5
FIRST_RIB_Z = -8
CANAL_BEHIND_BODY_MM = 23


def vertebral_column() -> Shape:
    """Vertebral bodies and discs as one column, with room around it to indent the lungs."""
    box = box_between((-55, -25, -280), (55, 112, 5))
    x, y, z = coordinates(box)
    radius = profile(z, [(0, 14), (-272, 20)])
    return Shape(box, np.sqrt(x * x + (1.1 * (y - _body_y(z))) ** 2) - radius)


def draw_skeleton(hu: Field, cavity: Field, rng: np.random.Generator) -> None:
    _draw_ribs(hu, cavity)
    _draw_spine(hu, rng)
    _paint_bone(hu, _sternum(), rng)
    for side in (RIGHT, LEFT):
        _paint_bone(hu, _scapula(side).outside(cavity, 11), rng)
        clavicle = tube((side * 20, -45, -27, 9), (side * 60, -42, -14, 6), (side * 115, -5, 8, 6))
        _paint_bone(hu, clavicle, rng)
        _paint_bone(hu, ellipsoid((side * 139, 2, 2), (17, 20, 22)), rng)


def _body_y(z: Field) -> Field:
    return profile(z, CAGE_BACK) - profile(z, [(0, 32), (-272, 42)])


def _paint_bone(hu: Field, bone: Shape, rng: np.random.Generator) -> None:
    paint(hu, bone, tissues.CORTICAL_BONE)
    paint(hu, bone.grown(-1.6), tissues.MARROW + 30 * mottle(rng, bone.box, 2.5))


def _draw_spine(hu: Field, rng: np.random.Generator) -> None:
    column = vertebral_column()
    x, y, z = coordinates(column.box)
    behind = y - _body_y(z) - CANAL_BEHIND_BODY_MM
    # Height above the nearest rib head, which meets the upper half of its vertebra.
    level = (z - FIRST_RIB_Z + LEVEL_MM / 2) % LEVEL_MM - LEVEL_MM / 2
    from_disc = np.abs((level - 7 + LEVEL_MM / 2) % LEVEL_MM - LEVEL_MM / 2)
    body = np.maximum(column.distance + 0.12 * from_disc, 2 - from_disc)
    canal = np.sqrt(x * x + behind * behind) - 8
    foramina = np.minimum(np.abs(level + 2) - 6, 2 - behind)
    arch = np.maximum(np.abs(canal - 2.5) - 2.8, foramina)
    wings = np.sqrt((behind - 4 - 0.42 * np.abs(x)) ** 2 + (0.7 * level) ** 2) - 4.2
    wings = np.maximum(wings, np.abs(x) - 29)
    slope = (level + 0.8 * behind + LEVEL_MM / 2) % LEVEL_MM - LEVEL_MM / 2
    spinous = np.maximum(np.sqrt(x * x + (0.4 * slope) ** 2) - 3.4, np.abs(behind - 21) - 13)
    bone = np.minimum(np.minimum(body, arch), np.minimum(wings, spinous))
    paint(hu, column, tissues.DISC)
    _paint_bone(hu, Shape(column.box, np.maximum(bone, -canal)), rng)
    paint(hu, Shape(column.box, canal), tissues.FLUID)
    paint(hu, Shape(column.box, canal + 4), tissues.SPINAL_CORD)


def _draw_ribs(hu: Field, cavity: Field) -> None:
    """Ribs fall from the spine toward the front, where their cartilages rise to the sternum."""
    fall = profile(BEARING, [(0, 0), (22, 0), (90, 38), (140, 66), (180, 52)])[0]
    k, j, i = np.nonzero(np.abs(cavity - 4.5) < 6)
    bearing = BEARING[0, j, i]
    z = Z.ravel()[k]
    upper_ribs_are_flatter = np.interp(z, [-110, 0], [1, 0.55])
    height = z + fall[j, i] * upper_ribs_are_flatter - FIRST_RIB_Z
    rib_number = np.rint(-height / LEVEL_MM).clip(0, 11)
    distance = np.hypot(cavity[k, j, i] - 4.5, 0.6 * (height + rib_number * LEVEL_MM)) - 3.9
    ossified = (bearing < np.interp(rib_number, [0, 5, 11], [150, 146, 95])) & (bearing > 9)
    tissue = tissues.CORTICAL_BONE + (tissues.MARROW - tissues.CORTICAL_BONE) * (-distance - 1.3).clip(0, 1)
    tissue = np.where(ossified, tissue, tissues.CARTILAGE)
    present = ossified | ((bearing > 90) & (rib_number < 8))
    hu[k, j, i] += (0.5 - distance / 1.6).clip(0, 1) * present * (tissue - hu[k, j, i])


def _sternum() -> Shape:
    box = box_between((-32, -108, -215), (32, -30, -22))
    x, y, z = coordinates(box)
    half_width = profile(z, [(-28, 14), (-42, 27), (-72, 13), (-165, 16), (-185, 7), (-205, 3)])
    plate = 5.5 * (((x / half_width) ** 4 + ((y - profile(z, CAGE_FRONT) + 6.5) / 5.5) ** 4) ** 0.25 - 1)
    return Shape(box, np.maximum(plate, np.abs(z + 118) - 88))


def _scapula(side: int) -> Shape:
    blade = ellipsoid((side * 108, 62, -58), (42, 2.8, 72), turn=side * -44, margin=8)
    border = tube((side * 134, 33, -14, 9), (side * 130, 42, -60, 5), (side * 112, 68, -128, 3.5))
    ridge = tube((side * 84, 84, -32, 2.5), (side * 112, 68, -18, 4), (side * 134, 56, 0, 5))
    return union([blade, border, ridge], blend=3)
