"""Small invented releases of MedRCube and DDx-TRACE. Their records and runs are in data/.

Each has one error on purpose: the reference answer of MedRCube's seventh item, and the importance of
DDx-TRACE's third examination. The pictures are slices of the phantoms, drawn when the demo is set up.
"""

import shutil
from pathlib import Path

import nibabel
import numpy as np
from PIL import Image

from cortex_review.demo.phantoms.grid import ORIGIN, SPACING
from cortex_review.demo.traces import DATA

# Each dataset's runs, by the name of the model.
RUNS = {
    "toy-medrcube": {model: f"runs/{model}/results.json" for model in ("invented-terse", "invented-wordy")},
    "toy-ddx-trace": {"invented-terse": "runs/benchmark_full.json"},
}
# The phantom, the height of the slice in millimetres, and the window's centre and width.
_PICTURES = {
    "toy-medrcube": {
        "Invented/pictures/nodule.png": (1, -65, -600, 1500),
        "Invented/pictures/effusion.png": (2, -190, 40, 400),
        "Invented/pictures/haze.png": (3, -176, -600, 1500),
    },
    "toy-ddx-trace": {
        "images/1/1.png": (1, -65, -600, 1500),
        "images/1/2.png": (1, -65, 40, 400),
        "images/1/3.png": (1, -190, -600, 1500),
    },
}


def write_release(dataset: str, folder: Path, phantoms: Path) -> None:
    shutil.copytree(DATA / dataset, folder, dirs_exist_ok=True)
    for name, (patient, height, center, width) in _PICTURES[dataset].items():
        volume = nibabel.Nifti1Image.from_filename(phantoms / f"synthetic_{patient}_a_1.nii.gz")
        values = np.asarray(volume.dataobj[:, :, round((height - ORIGIN[2]) / SPACING[2])]).T
        grey = ((values - center) / width + 0.5).clip(0, 1) * 255
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(grey.astype(np.uint8)).save(folder / name)
