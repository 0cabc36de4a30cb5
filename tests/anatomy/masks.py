"""An invented chest with its mask, and the real masks with their known answers."""

from urllib.parse import quote

import nibabel
import numpy as np

from cortex_review.anatomy.tasks import add_masks
from tests.scans.builders import ORIGIN, write_nifti_as
from tests.support import run_queued_jobs

SPACING = (5.0, 4.0, 4.0)
# The scan, its mask, and for some regions their voxels and centre.
KNOWN = [
    (
        "masks/body/ct.nii.gz",
        "masks/body/total.nii.gz",
        {
            "spleen": (9452, (112.8, -122.6, 148.8)),
            "right kidney": (None, (-64.4, -125.3, 118.2)),
            "left lower lobe": (1312, (88.8, -96.6, 175.4)),
            "right lower lobe": (None, (-77.1, -106.0, 174.1)),
        },
    ),
    (
        "masks/chest/ct.nii.gz",
        "masks/chest/segmentations",
        {"heart": (198176, (23.6, -184.4, 646.6)), "pulmonary artery": (14261, (15.0, -161.4, 701.2))},
    ),
    (
        "scans/jpeg2000-series",
        "masks/jpeg2000-series-total.nii.gz",
        {"spleen": (130634, (94.5, -120.8, -785.3)), "liver": (None, (-76.0, -165.9, -785.0))},
    ),
]


def chest(touching=False):
    """HU and labels. The left lung is the smaller, and has a nodule in its lower lobe."""
    z, y, x = np.ogrid[:44, :60, :80]
    values, labels = np.full((44, 60, 80), -1000, np.int16), np.zeros((44, 60, 80), np.uint8)
    values[:, (((y - 30) / 26) ** 2 + ((x - 40) / 37) ** 2 < 1)[0]] = 40
    right = ((z - 18) / 16) ** 2 + ((y - 30) / 19) ** 2 + ((x - 22) / 13) ** 2 < 1
    left = ((z - 19) / 15) ** 2 + ((y - 33) / 16) ** 2 + ((x - 59) / 10) ** 2 < 1
    values[right | left] = -850
    if touching:
        values[16:20, 26:28, 30:56] = -850
    values[:12, 27:31, 38:42] = -1000
    values[24:26, 38:41, 58:61] = 30
    labels[left] = np.broadcast_to(np.where(z < 19, 10, 11), left.shape)[left]
    labels[right] = np.broadcast_to(np.where(z < 18, 12, 14), right.shape)[right]
    labels[37:, 20:42, 12:38] = 5
    return values + np.random.default_rng(0).integers(-20, 20, values.shape, np.int16), labels


def point_of(slice, row, column):
    return np.add(ORIGIN, [column * SPACING[2], row * SPACING[1], -slice * SPACING[0]]).tolist()


NODULE = point_of(24, 39, 59)


def write_mask(path, labels, **options):
    return write_nifti_as(path, labels, SPACING, dtype="<u1", **options)


def turned(source, path, layout):
    """The same voxels in the same places, saved along other axes."""
    order, reverse = layout
    orientation = np.array([order, [-1 if one else 1 for one in reverse]]).T
    path.parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(nibabel.load(source).as_reoriented(orientation), path)
    return path


def add_mask(path, scan=""):
    return add_masks.run_here("Add masks", path=str(path), scan=scan)


def ready(viewer, route, name=None):
    """The scan is prepared first, and then its regions."""
    for _ in range(3):
        if (response := viewer.ask(route, name)).status_code != 202:
            break
        assert response["Retry-After"]
        run_queued_jobs()
    assert response.status_code == 200, response.content
    return response.json()


def regions(viewer, name=None):
    return {one["name"]: one for one in ready(viewer, "regions/", name)["regions"]}


def located(viewer, text, name=None):
    return ready(viewer, f"locate/?text={quote(text)}", name)["regions"]
