import numpy as np
import pydicom
import pytest

from tests.scans.builders import write_nifti_as
from tests.scans.viewing import add, digest, position, scan
from tests.support import shared

LOSSLESS = ("1.2", "1.2.1", "1.2.1.99", "1.2.2", "1.2.5", "1.2.4.57", "1.2.4.70", "1.2.4.80", "1.2.4.90")


def encoded(syntax):
    return next(shared("scans/transfer-syntaxes").glob(f"CTImage.dcm_*_1.2.840.10008.{syntax}.dcm"))


@pytest.mark.parametrize(
    ("name", "voxel"), [("lidc-idri-0001", [316, 366, 89]), ("lidc-idri-0001.nii.gz", [316, 145, 89])]
)
def test_the_lidc_lesion_is_in_the_left_lung(viewer, name, voxel):
    assert add(shared(f"scans/{name}"))["problems"] == []
    volume, values = viewer.volume(name), viewer.values(name)
    assert digest(values) == "07f235d1b5b13d95"
    assert (values[43, 366, 316], values[43, 366, 511 - 316]) == (99, -860)
    assert (volume["unit"], volume["warnings"], volume["orientation_assumed"]) == ("HU", [], False)
    point = position(volume["grids"]["axial"], 43, 366, 316)
    assert point == pytest.approx([56.2, 85.6, -117.5], abs=0.06)
    assert scan().renditions.get().geometry.source_voxel(point.tolist()) == voxel
    picture = viewer.picture("axial", 43, center=40, width=400)
    assert (picture.shape, picture[366, 316], picture[366, 511 - 316]) == ((512, 512), 166, 0)


def test_the_lung_dx_mass_is_in_the_right_lung(viewer):
    add(shared("scans/lung-dx-a0002"))
    values = viewer.values()
    assert (digest(values), values[15, 300, 170]) == ("4de8529c57aa97d0", 84)
    assert viewer.volume()["grids"]["axial"]["step"] == pytest.approx([0, 0, -8])


def test_a_jpeg_2000_series_without_file_extensions_is_read(viewer):
    add(shared("scans/jpeg2000-series"))
    assert digest(viewer.values()) == "52f3e08938b668a5"


def test_a_tilted_uneven_head_is_kept_as_acquired_and_says_so(viewer):
    add(shared("scans/head-tilted-uneven"))
    volume = viewer.volume()
    assert digest(viewer.values()) == "08ffd157ea7a6ca6"
    assert (volume["aligned"], volume["gaps"]) == (False, [])
    assert ["unevenly" in volume["warnings"][0], "18.5°" in volume["warnings"][1]] == [True, True]


def test_a_real_head_saved_as_nifti_is_recognised_as_hu(viewer, folder):
    add(shared("scans/head-tilted-uneven"))
    values = viewer.values()[::3, ::4, ::4]
    add(write_nifti_as(folder / "head.nii", values))
    assert viewer.volume("head.nii")["unit"] == "HU"


def test_a_perfusion_map_is_never_labelled_hu(viewer):
    add(shared("scans/enhanced-ct"), trust_header=True)
    volume = viewer.volume()
    assert volume["unit"] == ""
    assert "The values are not Hounsfield units." in volume["warnings"]
    source = pydicom.dcmread(shared("scans/enhanced-ct/eCT_Supplemental.dcm"))
    heights = [
        f.PlanePositionSequence[0].ImagePositionPatient[2] for f in source.PerFrameFunctionalGroupsSequence
    ]
    frames = source.pixel_array[np.argsort(heights)[::-1]].astype(int) - 1024
    assert np.array_equal(viewer.values(), frames[:, :, ::-1])


@pytest.mark.parametrize("syntax", LOSSLESS)
def test_every_lossless_encoding_gives_the_same_values(viewer, syntax):
    add(shared("scans/transfer-syntaxes/CTImage.dcm"))
    add(encoded(syntax))
    assert np.array_equal(viewer.values(encoded(syntax).name), viewer.values("CTImage.dcm"))


@pytest.mark.parametrize("syntax", ["1.2.4.51", "1.2.4.53", "1.2.4.55"])
def test_an_encoding_that_cannot_be_decoded_is_named(viewer, syntax):
    add(encoded(syntax))
    cause = viewer.refusal()
    assert "JPEG" in cause
    assert f"(1.2.840.10008.{syntax})" in cause


@pytest.mark.parametrize("syntax", ["1.2.4.50", "1.2.4.81", "1.2.4.91"])
def test_a_lossy_encoding_is_shown_with_a_warning(viewer, syntax):
    add(encoded(syntax))
    assert "compressed with loss" in " ".join(viewer.volume()["warnings"])
