"""The chest wall: the cavity it encloses, then skin, fat and muscle."""

import numpy as np

from . import tissues
from .grid import LEFT, RIGHT, SHAPE, Field, X, Y, Z, box_between, coordinates, mottle, profile
from .shapes import Shape, ellipsoid, paint

TRUNK = box_between((-176, -132, -280), (176, 132, 5))
# Degrees round the chest on either side: 0 at the spine, 180 at the sternum.
BEARING = np.degrees(np.arctan2(np.abs(X), Y))

CAGE_HALF_WIDTH = [(0, 42), (-20, 72), (-45, 99), (-85, 118), (-150, 130), (-215, 134), (-272, 132)]
CAGE_FRONT = [(0, -22), (-25, -38), (-55, -60), (-100, -78), (-170, -90), (-272, -92)]
CAGE_BACK = [(0, 50), (-30, 68), (-80, 82), (-150, 88), (-272, 84)]


def chest_cavity() -> Field:
    """Distance to the inner surface of the rib cage."""
    return _barrel(profile(Z, CAGE_HALF_WIDTH), profile(Z, CAGE_FRONT), profile(Z, CAGE_BACK))


def muscle_outline() -> Field:
    """Distance to the outer surface of the chest wall's muscles."""
    return _barrel(
        profile(Z, [(0, 156), (-60, 157), (-130, 151), (-200, 150), (-272, 148)]),
        profile(Z, [(0, -50), (-40, -74), (-90, -95), (-170, -104), (-272, -104)]),
        profile(Z, [(0, 88), (-50, 103), (-130, 109), (-272, 104)]),
    )


def draw_wall(cavity: Field, muscle_surface: Field, fat_mm: float, rng: np.random.Generator) -> Field:
    """A trunk lying on the scanner's table, with only fat in its cavity."""
    hu = np.full(SHAPE, tissues.AIR, dtype=np.float32)
    fat_depth = fat_mm * profile(BEARING, [(0, 0.6), (40, 0.7), (90, 0.9), (145, 1.3), (180, 0.8)])
    skin = Shape(TRUNK, muscle_surface[TRUNK] - fat_depth[:, TRUNK[1]] - 2)
    paint(hu, skin, tissues.SKIN)
    grain = mottle(rng, TRUNK, 5)
    paint(hu, skin.grown(-2.4), tissues.FAT + 6 * grain)

    muscle = tissues.MUSCLE + 5 * grain
    outward = cavity[TRUNK]
    paint(hu, Shape(TRUNK, np.abs(outward - 3.5) - 4), muscle)
    # Latissimus and serratus wrap the back and flanks, behind a thin plane of fat.
    sheet = profile(BEARING, [(0, 9), (35, 9), (70, 14), (100, 7), (120, 2), (150, 5), (180, 2)])
    depth = muscle_surface[TRUNK]
    wrap = np.abs(depth + sheet[:, TRUNK[1]] / 2) - sheet[:, TRUNK[1]] / 2 + 0.5 * grain
    paint(hu, Shape(TRUNK, wrap), muscle)
    for side in (RIGHT, LEFT):
        for belly in _muscle_bellies(side):
            belly = belly.within(muscle_surface).outside(cavity, 9)
            paint(hu, belly.grown(1.3), tissues.FAT / 2)
            paint(hu, belly, tissues.MUSCLE + 6 * mottle(rng, belly.box, 4))
    _draw_table(hu, 113 + 0.7 * fat_mm)
    return hu


def _barrel(half_width: Field, front: Field, back: Field) -> Field:
    """A stack of slightly squared ellipses, one a slice."""
    half_depth = (back - front) / 2
    u, v = np.abs(X) / half_width, np.abs(Y - (front + back) / 2) / half_depth
    level = (u**2.5 + v**2.5) ** 0.4
    across = u * u / (u * u + v * v + 1e-6)
    return (level - 1) * (half_depth + (half_width - half_depth) * across)


def _muscle_bellies(side: int) -> list[Shape]:
    return [
        ellipsoid((side * 86, -46, -58), (32, 8, 55), turn=side * 36),  # pectoralis minor
        ellipsoid((side * 62, -69, -68), (64, 13, 78), turn=side * 17),  # pectoralis major
        ellipsoid((side * 48, 66, -5), (52, 22, 62), turn=side * -8),  # trapezius and levator scapulae
        ellipsoid((side * 24, 94, -150), (23, 17, 230)),  # erector spinae
        ellipsoid((side * 112, 58, -52), (52, 23, 84), turn=side * -46),  # rotator cuff
        ellipsoid((side * 143, 22, -50), (15, 25, 62)),  # teres major
        ellipsoid((side * 52, 4, 4), (17, 15, 34)),  # scalenes
    ]


def _draw_table(hu: Field, top: float) -> None:
    box = box_between((-165, top - 20, -280), (165, top + 25, 5))
    x, y, _ = coordinates(box)
    sag = y - top + x * x / 2200
    paint(hu, Shape(box, np.broadcast_to(np.abs(sag - 8) - 8, hu[box].shape)), -930)
    paint(hu, Shape(box, np.broadcast_to(np.abs(sag - 17) - 1.2, hu[box].shape)), 250)
