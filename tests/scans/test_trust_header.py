import shutil

import numpy as np
import pytest

from tests.scans.builders import phantom, write_dicom, write_nifti_as
from tests.scans.viewing import add, scan


def test_a_header_without_orientation_is_shown_only_once_trusted(viewer, folder):
    add(write_nifti_as(folder / "a.nii", phantom(), form="neither"))
    assert viewer.ask("volume/").json()["code"] == "needs_metadata"
    add(folder, trust_header=True)
    assert viewer.volume()["orientation_assumed"]
    assert "assumed" in viewer.volume()["warnings"][0]


def test_trusted_raw_values_are_shown_but_not_labelled_hu(viewer, folder):
    add(write_nifti_as(folder / "a.nii", phantom() + 1024))
    assert "--trust-header" in viewer.refusal()
    assert len(add(folder)["problems"]) == 1
    assert viewer.client.post(f"/api/v1/scans/{scan().pk}/trust/").json()["status"] == "found"
    assert np.array_equal(viewer.values(), phantom() + 1024)
    assert viewer.volume()["unit"] == ""
    assert viewer.client.post(f"/api/v1/scans/{scan().pk}/trust/").status_code == 409


def test_trust_does_not_pass_to_another_file_of_the_same_name(viewer, folder):
    add(write_nifti_as(folder / "one" / "a.nii", phantom(), form="neither"), trust_header=True)
    add(write_nifti_as(folder / "two" / "a.nii", phantom(seed=1), form="neither"), replace=True)
    assert "no orientation" in viewer.refusal()


def test_dicom_without_a_rescale_waits_for_trust(viewer, folder):
    write_dicom(folder, phantom(), RescaleSlope=None, RescaleIntercept=None)
    add(folder)
    assert "no rescale" in viewer.refusal()
    add(folder, trust_header=True)
    assert viewer.volume()["unit"] == ""


def test_a_series_with_one_uncalibrated_image_is_not_labelled_hu(viewer, folder):
    values = phantom((20, 10, 12))
    files = write_dicom(folder / "a", values, rescale=(1, 0))
    shutil.copy(write_dicom(folder / "b", values, RescaleIntercept=None)[3], files[3])
    add(folder / "a", trust_header=True)
    assert viewer.volume()["unit"] == ""


@pytest.mark.parametrize("tag", ["ImageOrientationPatient", "ImagePositionPatient", "PixelSpacing"])
def test_dicom_that_cannot_be_placed_is_not_shown_even_if_trusted(viewer, folder, tag):
    write_dicom(folder, phantom(), **{tag: None})
    add(folder, trust_header=True)
    assert "cannot be placed in the patient" in viewer.refusal()


@pytest.mark.parametrize(
    ("tags", "unit"),
    [({"Modality": "MR"}, ""), ({"RescaleType": "MGML"}, ""), ({"RescaleType": "Hounsfield Unit"}, "HU")],
    ids=str,
)
def test_only_ct_numbers_are_labelled_hu(viewer, folder, tags, unit):
    write_dicom(folder, phantom(), **tags)
    add(folder)
    assert viewer.volume()["unit"] == unit


def test_values_beyond_16_bits_are_clipped_with_a_warning_and_never_wrap(viewer, folder):
    values = phantom().astype(float)
    values[0, 0, :3] = 40000, -50000, np.nan
    add(write_nifti_as(folder / "a.nii", values, dtype="<f4"))
    assert viewer.values()[0, 0, :3].tolist() == [32767, -32767, -32768]
    assert viewer.volume()["warnings"] == ["Values above 32,767 are shown as 32,767."]
