import random
import shutil
import zipfile

import nibabel
import numpy as np
import pytest
from pydicom import uid

from cortex_review.scans import chunks
from tests.scans.builders import (
    FEET_FIRST,
    LAYOUTS,
    ORIGIN,
    PRONE,
    SAGITTAL,
    SPACING,
    SUPINE,
    phantom,
    write_dicom,
    write_nifti_as,
)
from tests.scans.viewing import add, position, scan

# More slices than a chunk holds, and not a multiple of that.
VALUES = phantom((19, 10, 12))
STORAGE = [
    ("i2", (1, 0)),
    ("i2", (0.5, -1024)),
    ("i2", (-1, 0)),
    ("u2", (1, -1024)),
    ("u2", (1, -40000)),
    ("i4", (1, -8192)),
    ("u4", (0.25, -1024)),
    ("i8", (1, 0)),
    ("f4", (1, 0)),
    ("f8", (4, 100)),
]
SYNTAXES = [
    uid.ImplicitVRLittleEndian,
    uid.ExplicitVRLittleEndian,
    uid.DeflatedExplicitVRLittleEndian,
    uid.RLELossless,
]


def assert_shown_truly(viewer, values, name=None):
    volume = viewer.volume(name)
    assert np.array_equal(viewer.values(name), values)
    axial = volume["grids"]["axial"]
    expected = [ORIGIN, (0, 0, -SPACING[0]), (0, SPACING[1], 0), (SPACING[2], 0, 0)]
    assert np.allclose([axial[key] for key in ("origin", "step", "down", "right")], expected, atol=0.01)
    assert (volume["unit"], volume["aligned"], volume["orientation_assumed"]) == ("HU", True, False)
    return volume


@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_a_nifti_looks_the_same_however_it_is_saved(viewer, folder, seed):
    chance = random.Random(seed)
    dtype, rescale = STORAGE[seed % len(STORAGE)]
    path = write_nifti_as(
        folder / chance.choice(["a.nii", "a.nii.gz"]),
        VALUES,
        layout=LAYOUTS[seed],
        version=chance.choice([1, 2]),
        dtype=chance.choice("<>") + dtype,
        form=chance.choice(["sform", "qform", "both"]),
        rescale=rescale,
    )
    add(folder)
    volume = assert_shown_truly(viewer, VALUES)
    assert volume["warnings"] == []
    point = position(volume["grids"]["axial"], 1, 6, 9)
    voxel = scan().renditions.get().geometry.source_voxel(point.tolist())
    assert nibabel.load(path).get_fdata()[tuple(voxel)] == VALUES[1, 6, 9] == VALUES.max()


@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_a_dicom_series_looks_the_same_however_it_is_saved(viewer, folder, seed):
    chance = random.Random(seed)
    values = phantom((5, 6, 7), seed)
    write_dicom(
        folder,
        values,
        layout=LAYOUTS[seed],
        syntax=chance.choice(SYNTAXES),
        rescale=chance.choice([(1, 0), (1, -1024), (0.5, -8192)]),
        enhanced=chance.random() < 0.4,
        seed=seed,
    )
    add(folder)
    assert assert_shown_truly(viewer, values)["warnings"] == []


@pytest.mark.parametrize("layout", [PRONE, FEET_FIRST], ids=["prone", "feet first"])
@pytest.mark.parametrize("enhanced", [False, True], ids=["classic", "enhanced"])
def test_jpeg_2000_frames_are_placed_by_position(viewer, folder, layout, enhanced):
    values = phantom((4, 40, 48))
    write_dicom(folder, values, layout=layout, syntax=uid.JPEG2000Lossless, enhanced=enhanced)
    add(folder)
    assert_shown_truly(viewer, values)


def test_sagittal_frames_too_many_for_memory_are_regrouped(viewer, folder, monkeypatch):
    monkeypatch.setattr(chunks, "_SPILL_BYTES", 2000)
    add(write_nifti_as(folder / "a.nii", VALUES, layout=SAGITTAL))
    assert_shown_truly(viewer, VALUES)


def test_each_image_has_its_own_rescale(viewer, folder):
    files = write_dicom(folder / "a", VALUES)
    others = write_dicom(folder / "b", VALUES, rescale=(0.5, -2000))
    shutil.copy(others[3], files[3])
    add(folder / "a")
    assert_shown_truly(viewer, VALUES)


def test_series_in_one_folder_are_told_apart_and_a_localizer_is_left_out(viewer, folder):
    write_dicom(folder, phantom(seed=1), series=2)
    write_dicom(folder, phantom(seed=2), series=3, layout=PRONE)
    write_dicom(folder, phantom()[..., :1], layout=SAGITTAL, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    assert add(folder) == {"added": 2, "updated": 0, "unchanged": 0, "failed": 0, "masks": 0, "problems": []}
    assert_shown_truly(viewer, phantom(seed=1), "scans_2")
    volume = assert_shown_truly(viewer, phantom(seed=2), "scans_3")
    assert [other["name"] for other in volume["reconstructions"]] == ["scans_2", "scans_3"]


@pytest.mark.parametrize("layout", [SAGITTAL, SUPINE], ids=["across", "of another size"])
def test_a_stray_image_inside_the_series_is_left_out_with_a_warning(viewer, folder, layout):
    write_dicom(folder, VALUES)
    stray = write_dicom(folder.parent / "stray", phantom((3, 8, 8)), layout=layout, SOPInstanceUID="1.2.3")
    stray[0].rename(folder / "0-first.dcm")
    add(folder)
    assert assert_shown_truly(viewer, VALUES)["warnings"] == [
        "Left out 1 image of another orientation or size."
    ]


def test_a_second_copy_of_an_image_is_ignored(viewer, folder):
    shutil.copy(write_dicom(folder, VALUES)[2], folder / "copy.dcm")
    add(folder)
    assert_shown_truly(viewer, VALUES)


@pytest.mark.parametrize("enhanced", [False, True], ids=["classic", "enhanced"])
def test_a_zip_is_read_where_it_lies(viewer, folder, tmp_path, enhanced):
    with zipfile.ZipFile(folder / "study.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in write_dicom(tmp_path / "loose", VALUES, layout=FEET_FIRST, enhanced=enhanced):
            archive.write(file, f"export/{file.name}")
            archive.writestr(f"__MACOSX/export/._{file.name}", b"\0\5\26\7")
    add(folder)
    assert assert_shown_truly(viewer, VALUES, "study")["warnings"] == []
    assert [file.name for file in folder.iterdir()] == ["study.zip"]


def test_a_nifti_measured_in_metres_is_shown_in_millimetres(viewer, folder):
    image = nibabel.load(write_nifti_as(folder / "mm.nii", VALUES))
    metres = nibabel.Nifti1Image(np.asarray(image.dataobj), np.diag([1e-3, 1e-3, 1e-3, 1]) @ image.affine)
    metres.header.set_xyzt_units("meter")
    nibabel.save(metres, folder / "m.nii")
    add(folder / "m.nii")
    assert_shown_truly(viewer, VALUES)


def test_a_header_that_contradicts_itself_about_sides_says_so(viewer, folder):
    image = nibabel.load(write_nifti_as(folder / "a.nii", VALUES))
    image.set_qform(np.diag([-1, 1, 1, 1]) @ image.affine, 1, update_affine=False)
    nibabel.save(image, folder / "b.nii")
    add(folder / "b.nii")
    assert viewer.volume()["orientation_assumed"]
    assert "disagree" in viewer.volume()["warnings"][0]
