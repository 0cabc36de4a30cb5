"""Each phantom's organs, under the labels that TotalSegmentator gives them."""

import numpy as np
from numpy.typing import NDArray

from cortex_review.anatomy.structures import CODE_OF

from .abdomen import liver_and_spleen
from .grid import SHAPE, Field, coordinates
from .lungs import LUNGS, above_horizontal_fissure, behind_oblique_fissure
from .mediastinum import Mediastinum


def draw_mask(
    pleura: Field, mediastinum: Mediastinum, cavity: Field, abdomen: Field, hu: Field
) -> NDArray[np.uint8]:
    labels = np.zeros(SHAPE, np.uint8)
    x, y, z = coordinates(LUNGS)
    lower, left = behind_oblique_fissure(x, y, z) > 0, np.broadcast_to(x > 0, labels[LUNGS].shape)
    lobes = {
        "lung_lower_lobe_left": left & lower,
        "lung_upper_lobe_left": left,
        "lung_lower_lobe_right": lower,
        "lung_middle_lobe_right": above_horizontal_fissure(y, z) < 0,
    }
    codes = np.select(
        list(lobes.values()), [CODE_OF[name] for name in lobes], CODE_OF["lung_upper_lobe_right"]
    )
    # An effusion lies in the pleural space and is no part of a lobe, but a nodule and the vessels are.
    aerated = hu[LUNGS] < -300
    enclosed = np.maximum.accumulate(aerated[:, ::-1], axis=1)[:, ::-1]
    labels[LUNGS] = codes * ((pleura[LUNGS] < 0) & enclosed)
    liver, spleen = liver_and_spleen(cavity, abdomen)
    organs = {
        "liver": liver,
        "spleen": spleen,
        "esophagus": mediastinum.oesophagus,
        "aorta": mediastinum.vessels[0],
        "heart": mediastinum.heart,
        "trachea": mediastinum.airways[0],
    }
    for name, shape in organs.items():
        labels[shape.box][shape.distance < 0] = CODE_OF[name]
    return labels
