import nibabel
import numpy as np
import pytest

from tests.scans.builders import (
    LIDC_SPACING,
    ORIGIN,
    lidc_slices,
    metadata_row,
    phantom,
    write_csv,
    write_ct_rate,
)
from tests.scans.viewing import add, scan

NAME, OTHER = "valid_1_a_1.nii.gz", "valid_2_a_1.nii.gz"


@pytest.fixture
def chest():
    return lidc_slices()[:, ::2, ::2]


def metadata(folder, values, names=(NAME,), **cells):
    return write_csv(folder.parent / "metadata.csv", [metadata_row(name, values, **cells) for name in names])


@pytest.mark.parametrize("intercept", [-1024, -8192])
def test_both_releases_in_one_folder_show_the_same_patient(viewer, folder, chest, intercept):
    write_ct_rate(folder, NAME, chest, "original", intercept=intercept)
    write_ct_rate(folder, OTHER, chest, "corrected")
    assert add(folder, metadata=metadata(folder, chest, (NAME, OTHER), intercept=intercept))["problems"] == []
    for name in (NAME, OTHER):
        volume = viewer.volume(name)
        assert np.array_equal(viewer.values(name), chest)
        assert viewer.values(name)[2, 183, 158] == 99
        assert volume["grids"]["axial"]["origin"] == pytest.approx(ORIGIN)
        assert volume["grids"]["axial"]["right"] == pytest.approx([LIDC_SPACING[2], 0, 0])
        assert volume["grids"]["axial"]["step"] == pytest.approx([0, 0, -2.5])
        assert (volume["unit"], volume["facts"]) == ("HU", {"age": "36", "sex": "F", "kernel": "Br40f"})
        assert volume["orientation_assumed"] == bool(volume["warnings"]) == (name == NAME)
    assert viewer.ask("", NAME).json()["decisions"] == [
        "Geometry from the metadata, since the header has none.",
        f"Hounsfield units from the metadata: slope 1, intercept {intercept}.",
    ]
    assert viewer.ask("", OTHER).json()["decisions"] == [
        "Geometry from the header's sform.",
        "The file's values are already Hounsfield units. The metadata's rescale was not applied.",
    ]


def test_the_corrected_release_needs_no_metadata_and_keeps_its_padding(viewer, folder, chest):
    padded = np.where(chest < -1500, -8192, chest)
    add(write_ct_rate(folder, NAME, padded, "corrected"))
    assert np.array_equal(viewer.values(), padded)
    assert viewer.volume()["unit"] == "HU"


def test_geometry_and_calibration_are_decided_apart(viewer, folder, chest):
    write_ct_rate(folder, NAME, chest, "original", intercept=0)
    write_ct_rate(folder, OTHER, chest + 1024, "corrected")
    add(folder, metadata=metadata(folder, chest, (NAME, OTHER)))
    assert np.array_equal(viewer.values(NAME), chest)
    assert np.array_equal(viewer.values(OTHER), chest)


def test_the_original_release_waits_for_its_metadata(viewer, folder, chest):
    write_ct_rate(folder, NAME, chest, "original")
    assert "--metadata" in add(folder)["problems"][0]["cause"]
    assert "no orientation or spacing" in viewer.refusal()
    assert add(folder, metadata=metadata(folder, chest))["updated"] == 1
    add(folder)
    assert np.array_equal(viewer.values(), chest)


def test_metadata_reaches_a_scan_that_was_added_from_another_folder(viewer, folder, chest):
    add(write_ct_rate(folder, NAME, chest, "original"))
    add(write_ct_rate(folder, OTHER, chest, "corrected"), metadata=metadata(folder, chest))
    assert np.array_equal(viewer.values(NAME), chest)


def test_a_prone_original_is_turned_by_its_metadata(viewer, folder):
    write_ct_rate(folder, NAME, phantom()[:, ::-1, ::-1], "original")
    add(folder, metadata=metadata(folder, phantom(), ImageOrientationPatient="[-1, 0, 0, 0, -1, 0]"))
    assert np.array_equal(viewer.values(), phantom())


def test_metadata_for_a_volume_of_another_size_is_warned_of(viewer, folder):
    write_ct_rate(folder, NAME, phantom(), "original")
    add(folder, metadata=metadata(folder, phantom(), NumberofSlices=300))
    assert "The metadata lists 10×12×300 voxels" in viewer.volume()["warnings"][1]


@pytest.mark.parametrize("cells", [{"intercept": -8192}, {"RescaleSlope": 0}, {"RescaleSlope": ""}], ids=str)
def test_metadata_that_does_not_give_hu_holds_the_scan_back(viewer, folder, chest, cells):
    write_ct_rate(folder, NAME, chest, "original")
    add(folder, metadata=metadata(folder, chest, **cells))
    assert "do not look like Hounsfield units" in viewer.refusal()


@pytest.mark.parametrize("kind", ["no air", "much bone"])
def test_an_unusual_corrected_scan_is_never_rescaled_twice(viewer, folder, kind):
    values = phantom((7, 40, 48))
    if kind == "no air":
        values = values[:, 2:-3, 3:-2]
    else:
        values[:, 10:20] += 1000
    write_ct_rate(folder, NAME, values, "corrected")
    add(folder, metadata=metadata(folder, values))
    assert "do not look like Hounsfield units" in viewer.refusal()


def test_padding_around_a_small_raw_body_is_not_taken_for_air(viewer, folder):
    values = np.random.default_rng(0).integers(-1020, -980, (4, 32, 32), np.int16)
    values[:, :6], values[:, 12:20, 12:20] = -2048, 40
    write_ct_rate(folder, NAME, values, "original")
    add(folder, metadata=metadata(folder, values))
    assert np.array_equal(viewer.values(), values)


@pytest.mark.parametrize("order", [["dataset"], ["valid", "valid_fixed"], ["valid_fixed", "valid"]], ids=str)
def test_the_corrected_release_wins_a_shared_name(viewer, folder, order):
    write_ct_rate(folder, NAME, phantom(seed=1), "original")
    write_ct_rate(folder, NAME, phantom(seed=2), "corrected")
    for part in order:
        result = add(next(folder.rglob(part)), metadata=metadata(folder, phantom()))
        assert result["problems"] == []
        viewer.volume()
    assert np.array_equal(viewer.values(), phantom(seed=2))


def test_the_corrected_release_is_known_by_its_header_in_any_folder(viewer, folder):
    for place, release in (("a", "original"), ("b", "corrected")):
        (folder / place).mkdir()
        write_ct_rate(folder, NAME, phantom(), release).rename(folder / place / NAME)
    assert add(folder)["problems"] == []
    assert nibabel.load(scan().path).get_data_dtype() == np.int16


def test_reconstructions_of_one_examination_are_offered_together(viewer, folder):
    for name in (NAME, "valid_1_a_2.nii.gz", "valid_1_b_1.nii.gz", OTHER):
        write_ct_rate(folder, name, phantom(), "corrected")
    add(folder)
    assert [other["name"] for other in viewer.volume(NAME)["reconstructions"]] == [NAME, "valid_1_a_2.nii.gz"]
