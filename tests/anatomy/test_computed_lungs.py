import gzip

import numpy as np
import pytest

from tests.anatomy.masks import NODULE, SPACING, chest, located, ready, regions
from tests.scans.builders import write_nifti_as
from tests.scans.viewing import add
from tests.support import shared


def region_map(viewer):
    found = ready(viewer, "regions/")
    grid = found["grids"]["axial"]
    codes = np.frombuffer(gzip.decompress(viewer.ask(f"maps/{found['version']}/regions").content), np.uint8)
    return codes.reshape(grid["count"], grid["height"], grid["width"]), grid


def code_at(viewer, point):
    codes, grid = region_map(viewer)
    steps = np.array([grid["step"], grid["down"], grid["right"]]).T
    return codes[tuple(np.rint(np.linalg.solve(steps, np.subtract(point, grid["origin"]))).astype(int))]


def test_the_lesion_of_a_real_scan_is_inside_its_left_lung(viewer):
    add(shared("scans/lidc-idri-0001.nii.gz"))
    found = regions(viewer)
    assert {name: one["source"] for name, one in found.items()} == dict.fromkeys(
        ("trachea", "right lung", "left lung"), "computed"
    )
    assert [code_at(viewer, (56.2, 85.6, -117.5))] == found["left lung"]["codes"]
    assert found["right lung"]["point"][0] < found["trachea"]["point"][0] < found["left lung"]["point"][0]
    assert all([code_at(viewer, one["point"])] == one["codes"] for one in found.values())


@pytest.mark.parametrize("touching", [False, True])
def test_lungs_are_parted_and_their_lesions_closed(viewer, folder, touching):
    values, labels = chest(touching)
    add(write_nifti_as(folder / "case.nii.gz", values, SPACING))
    [left] = located(viewer, "a nodule in the left lower lobe")
    assert (left["name"], left["instead_of"], left["window"]) == ("left lung", "left lower lobe", "lung")
    assert [code_at(viewer, NODULE)] == left["codes"]
    found, true = region_map(viewer)[0] == left["codes"][0], np.isin(labels, (10, 11))
    assert 2 * (found & true).sum() / (found.sum() + true.sum()) > 0.97
    assert located(viewer, "the liver") == []


@pytest.mark.parametrize("kind", ["head", "abdomen", "one lung", "not in HU"])
def test_there_is_no_region_where_there_are_not_two_lungs(viewer, folder, kind):
    values, labels = chest()
    if real := {"head": "scans/head-tilted-uneven", "abdomen": "masks/body/ct.nii.gz"}.get(kind):
        add(shared(real))
    else:
        values = np.where(np.isin(labels, (10, 11)), 30, values) if kind == "one lung" else values * 7 + 9000
        add(write_nifti_as(folder / "case.nii.gz", values, SPACING), trust_header=True)
    assert regions(viewer) == {}
