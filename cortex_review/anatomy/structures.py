"""The structures that can be outlined, under TotalSegmentator's names and numbers."""

from typing import NamedTuple

import numpy as np

# What a structure is made of, which is how a mask is checked against its scan.
AIR, SOLID, BONE, FLUID = "air", "solid", "bone", "fluid"
NODULE, PLEURAL, PERICARDIAL = "nodule", "pleural effusion", "pericardial effusion"


class Structure(NamedTuple):
    # Its value in a map. Up to 117, this is also its label in TotalSegmentator's `total` task, version 2.
    code: int
    label: str
    name: str
    tissue: str = ""
    # The larger region that it is part of.
    whole: str = ""
    side: str = ""
    lobe: str = ""


def _pair(right: int, left: int, label: str, name: str, tissue: str = "") -> list[Structure]:
    sides = ((right, "right"), (left, "left"))
    return [Structure(code, f"{label}_{side}", f"{side} {name}", tissue, side=side) for code, side in sides]


_LOBES = [("left", "upper"), ("left", "lower"), ("right", "upper"), ("right", "middle"), ("right", "lower")]
_VERTEBRAE = [f"{part}{at}" for part, last in (("L", 5), ("T", 12), ("C", 7)) for at in range(last, 0, -1)]
_CHAMBERS = [(side, part) for part in ("atrium", "ventricle") for side in ("right", "left")]

STRUCTURES = [
    Structure(1, "spleen", "spleen", SOLID),
    *_pair(2, 3, "kidney", "kidney", SOLID),
    Structure(4, "gallbladder", "gallbladder"),
    Structure(5, "liver", "liver", SOLID),
    Structure(6, "stomach", "stomach"),
    Structure(7, "pancreas", "pancreas"),
    *_pair(8, 9, "adrenal_gland", "adrenal gland"),
    *(
        Structure(code, f"lung_{lobe}_lobe_{side}", f"{side} {lobe} lobe", AIR, f"{side} lung", side, lobe)
        for code, (side, lobe) in enumerate(_LOBES, 10)
    ),
    Structure(15, "esophagus", "oesophagus"),
    Structure(16, "trachea", "trachea"),
    Structure(17, "thyroid_gland", "thyroid"),
    Structure(18, "small_bowel", "small bowel", whole="bowel"),
    Structure(19, "duodenum", "duodenum", whole="bowel"),
    Structure(20, "colon", "colon", whole="bowel"),
    *(
        Structure(code, f"vertebrae_{level}", f"{level} vertebra", BONE, "spine")
        for code, level in enumerate(_VERTEBRAE, 27)
    ),
    Structure(51, "heart", "heart", SOLID),
    Structure(52, "aorta", "aorta", SOLID),
    Structure(53, "pulmonary_vein", "pulmonary veins"),
    Structure(62, "superior_vena_cava", "superior vena cava"),
    Structure(63, "inferior_vena_cava", "inferior vena cava"),
    *_pair(70, 69, "humerus", "humerus"),
    *_pair(72, 71, "scapula", "scapula"),
    *_pair(74, 73, "clavicula", "clavicle"),
    *(
        Structure(first + at, f"rib_{side}_{at + 1}", f"{side} rib {at + 1}", whole=f"{side} ribs", side=side)
        for first, side in ((92, "left"), (104, "right"))
        for at in range(12)
    ),
    Structure(116, "sternum", "sternum", BONE),
    *_pair(200, 201, "lung", "lung", AIR),
    Structure(202, "pulmonary_artery", "pulmonary artery", SOLID),
    # Where the masks of the heart and of the pulmonary artery overlap.
    Structure(208, "", "pulmonary artery", SOLID, "heart"),
    Structure(203, "heart_myocardium", "myocardium", SOLID, "heart"),
    *(
        Structure(code, f"heart_{part}_{side}", f"{side} {part}", SOLID, "heart")
        for code, (side, part) in enumerate(_CHAMBERS, 204)
    ),
]
# What the tasks for nodules and effusions find. These are never regions.
CANDIDATES = [
    Structure(250, "lung_nodules", NODULE),
    Structure(251, "pleural_effusion", PLEURAL, FLUID),
    Structure(252, "pericardial_effusion", PERICARDIAL, FLUID),
]
# The task for nodules marks this too. It serves only to check that the mask fits.
WHOLE_LUNG = Structure(253, "lung", "lungs", AIR)

BY_CODE = {one.code: one for one in (*STRUCTURES, *CANDIDATES, WHOLE_LUNG)}
CODE_OF = {one.label.lower(): one.code for one in BY_CODE.values() if one.label}
# For a file with no label table: what its values stand for in each task.
TASK_CODES = {
    "ts_total": {one.code: one.code for one in STRUCTURES if one.code <= 117},
    "ts_lung_nodules": {1: WHOLE_LUNG.code, 2: CODE_OF["lung_nodules"]},
    "ts_pleural_pericard_effusion": {2: CODE_OF["pleural_effusion"], 3: CODE_OF["pericardial_effusion"]},
}


def paint(codes: np.ndarray, where: np.ndarray, new: np.ndarray | int) -> None:
    """A structure covers whatever was there, unless the two together have a code."""
    shared = (codes[where] == CODE_OF["heart"]) & (new == CODE_OF["pulmonary_artery"])
    codes[where] = np.where(shared, 208, new)
