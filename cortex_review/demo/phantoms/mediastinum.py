"""The heart, great vessels, oesophagus and central airways."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import tissues
from .grid import Field
from .shapes import Shape, ellipsoid, paint, tube, union

# A large heart grows forward and to both sides from here, since the spine is behind it.
HEART_ANCHOR = np.array([4, 12, -172])
CARINA = (-2, 12, -92)


@dataclass(frozen=True)
class Mediastinum:
    heart: Shape
    chambers: list[Shape]
    vessels: list[Shape]
    oesophagus: Shape
    airways: list[Shape]


def plan_mediastinum(heart_scale: float) -> Mediastinum:
    stretch = np.array([heart_scale, heart_scale**0.1, heart_scale**0.5])

    def chamber(centre: tuple[int, int, int], radii: tuple[int, int, int], turn: int) -> Shape:
        grown = (radii[0] * heart_scale, radii[1] * heart_scale**0.7, radii[2] * heart_scale**0.5)
        return ellipsoid(HEART_ANCHOR + (centre - HEART_ANCHOR) * stretch, grown, turn, margin=30)

    left_ventricle = chamber((39, -28, -176), (45, 31, 41), -42)
    right_ventricle = chamber((11, -49, -174), (40, 23, 42), -22)
    right_atrium = chamber((-24, -22, -172), (22, 25, 36), 0)
    left_atrium = chamber((6, 3, -148), (32, 18, 26), 0)
    return Mediastinum(
        heart=union([left_ventricle, right_ventricle, right_atrium, left_atrium], blend=14),
        chambers=[
            right_ventricle.grown(-3).without(left_ventricle),
            left_ventricle.grown(-9.5),
            right_atrium.grown(-2),
            left_atrium.grown(-1.5),
        ],
        vessels=_great_vessels(),
        oesophagus=tube(
            (3, 1, 5, 5), (4, 25, -70, 5), (2, 27, -150, 5.5), (6, 14, -210, 6), (26, 0, -238, 7), margin=16
        ),
        airways=_central_airways(),
    )


def draw_mediastinum(hu: Field, mediastinum: Mediastinum) -> None:
    paint(hu, mediastinum.oesophagus, tissues.GUT_WALL)
    paint(hu, mediastinum.heart, tissues.MYOCARDIUM)
    for vessel in mediastinum.vessels:
        paint(hu, vessel, tissues.BLOOD)
    for chamber in mediastinum.chambers:
        paint(hu, chamber, tissues.BLOOD, edge=3)
    for airway in mediastinum.airways:
        paint(hu, airway.grown(1.5), tissues.GUT_WALL)
    for airway in mediastinum.airways:
        paint(hu, airway, tissues.AIR)


def _great_vessels() -> list[Shape]:
    aorta = [
        (22, -22, -168, 9),
        (0, -28, -140, 16),
        (-14, -36, -104, 15.5),
        (-4, -30, -62, 14),
        (21, 6, -56, 13),
        (26, 40, -78, 12.5),
        (25, 36, -150, 12),
        (14, 18, -225, 11),
        (8, 10, -285, 10.5),
    ]
    paths: list[Sequence[Sequence[float]]] = [
        aorta,
        [(-4, -27, -68, 6.5), (-10, -24, -40, 6), (-21, -16, 4, 4)],  # brachiocephalic artery
        [(8, -15, -60, 4), (13, -16, -35, 4), (18, -16, 4, 3.5)],  # left common carotid
        [(18, 1, -58, 5), (22, 0, -30, 4.5), (30, 0, 4, 4)],  # left subclavian
        [(-25, -20, -155, 10), (-35, -17, -105, 9), (-29, -22, -55, 8.5), (-33, -20, 4, 6)],  # superior cava
        [(-28, -24, -60, 6), (-6, -42, -48, 5.5), (24, -31, -32, 5.5), (33, -18, 4, 5.5)],  # its left feeder
        [(-23, -12, -190, 11), (-25, 4, -215, 11), (-23, 10, -285, 10.5)],  # inferior cava
        [(18, -56, -160, 12), (24, -50, -120, 13), (21, -18, -98, 12.5)],  # pulmonary trunk
        [(21, -20, -98, 11), (34, 4, -88, 10), (52, 22, -100, 8), (57, 28, -126, 6)],
        [(20, -20, -102, 11), (-10, -6, -112, 9.5), (-46, -3, -114, 8.5), (-56, 16, -132, 6)],
    ]
    for side in (-1, 1):
        paths.append([(6 + side * 18, 0, -138, 7), (side * 52, -10, -124, 5)])  # superior pulmonary vein
        paths.append([(6 + side * 18, 7, -150, 7), (side * 52, 22, -158, 5)])  # inferior pulmonary vein
    return [tube(*path, margin=14) for path in paths]


def _central_airways() -> list[Shape]:
    paths: list[Sequence[Sequence[float]]] = [
        [(0, -14, 5, 8), (-3, -2, -45, 8.5), (*CARINA, 8.5)],
        [(*CARINA, 7.5), (-26, 14, -108, 6.5), (-40, 15, -124, 5), (-48, 22, -140, 4)],
        [(-24, 14, -106, 5), (-52, 10, -98, 4)],
        [(*CARINA, 7), (24, 14, -112, 6), (43, 13, -120, 5), (49, 24, -138, 4)],
        [(40, 13, -119, 4.5), (56, 2, -110, 4)],
    ]
    return [tube(*path, margin=14) for path in paths]
