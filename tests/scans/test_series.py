"""A series is what its headers say, whatever folders and identifiers its files were given."""

import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pydicom
import pytest
from pydicom import uid

from cortex_review.scans.discovery import find_scans
from cortex_review.scans.models import Scan
from tests.scans.builders import SAGITTAL, move, phantom, retag, write_dicom, zipped
from tests.scans.viewing import add, scan

VALUES, OTHER = phantom((9, 10, 12)), phantom((9, 10, 12), seed=1)
ANONYMOUS = {"PatientID": None, "PatientName": None, "StudyInstanceUID": None}


def names():
    return sorted(Scan.objects.values_list("name", flat=True))


def lowered(files, by):
    for file in files:
        x, y, z = pydicom.dcmread(file).ImagePositionPatient
        retag([file], ImagePositionPatient=[x, y, z - by])
    return files


@pytest.mark.parametrize("packed", [False, True], ids=["loose", "zipped"])
@pytest.mark.parametrize("own_uids", [False, True], ids=["one UID", "a UID each"])
@pytest.mark.parametrize(
    "place",
    [
        lambda at: "more" if at > 4 else "",
        lambda at: f"part{at // 4}",
        lambda at: f"{at % 2}",
        lambda at: f"{at * 4 % 9}/image",
    ],
    ids=["subfolder", "siblings", "dealt out", "a folder a slice"],
)
def test_a_series_in_several_folders_is_one_scan(viewer, folder, place, own_uids, packed):
    for at, file in enumerate(write_dicom(folder / "chest", VALUES)):
        if own_uids:
            retag([file], SeriesInstanceUID=f"1.2.{at}", FrameOfReferenceUID=f"1.3.{at}")
        move([file], folder / "chest" / place(at))
    assert add(zipped(folder) if packed else folder)["problems"] == []
    assert np.array_equal(viewer.values("chest"), VALUES)
    assert (names(), len(scan().warnings)) == (["chest"], int(own_uids))


def test_a_change_in_any_folder_of_a_series_is_noticed(viewer, folder):
    files = write_dicom(folder, VALUES)
    move(files[:4], folder / "a")
    last = move(files[4:], folder / "b")[-1]
    add(folder)
    viewer.volume()
    last.unlink()
    assert np.array_equal(viewer.values(), VALUES[:-1])
    assert "The source file changed" in scan().warnings[0]


def test_a_folder_that_arrives_later_is_joined_when_added_again(viewer, folder, tmp_path):
    move(write_dicom(folder, VALUES)[5:], tmp_path / "late")
    add(folder)
    viewer.volume()
    (tmp_path / "late").rename(folder / "late")
    assert add(folder)["updated"] == 1
    assert np.array_equal(viewer.values(), VALUES)
    assert "Images were added" in scan().warnings[0]


def test_a_series_does_not_continue_outside_the_allowed_folders(viewer, folder, tmp_path, settings):
    settings.SCAN_ROOTS = [str(folder)]
    move(write_dicom(folder, VALUES)[5:], tmp_path / "private")
    (folder / "more").symlink_to(tmp_path / "private")
    assert "outside the allowed" in add(folder, confined=True)["problems"][0]["cause"]
    assert np.array_equal(viewer.values(), VALUES[:5])


def test_a_whole_copy_is_a_scan_of_its_own_and_a_partial_one_is_not(viewer, folder):
    files = write_dicom(folder / "a", VALUES)
    shutil.copytree(folder / "a", folder / "b")
    (folder / "a" / "keys").mkdir()
    for file in files[2:4]:
        shutil.copy(file, folder / "a" / "keys")
    assert (add(folder)["problems"], names()) == ([], ["a", "b"])
    for name in "ab":
        assert np.array_equal(viewer.values(name), VALUES)
        assert scan(name).warnings == []


@pytest.mark.parametrize("shift", [0, 1.25, 100], ids=["same place", "between", "far apart"])
@pytest.mark.parametrize("tags", [{}, ANONYMOUS, {**ANONYMOUS, "SeriesInstanceUID": None}], ids=len)
def test_two_scans_with_the_same_identifiers_are_not_mixed(viewer, folder, tags, shift):
    write_dicom(folder / "a", VALUES, **tags)
    move(lowered(write_dicom(folder / "b", OTHER, **tags), shift)[5:], folder / "b" / "more")
    add(folder)
    assert np.array_equal(viewer.values("a"), VALUES)
    assert np.array_equal(viewer.values("b"), OTHER)
    assert ("do not fit" in str(scan("a").warnings)) == (shift > 0 and "SeriesInstanceUID" not in tags)


def test_two_patients_with_one_series_uid_in_one_folder_are_kept_apart_and_reported(viewer, folder):
    write_dicom(folder, VALUES)
    lowered(write_dicom(folder, OTHER, seed=1, PatientID="another"), 1.25)
    assert "one series number" in add(folder)["problems"][0]["cause"]
    assert {viewer.values(name).tobytes() for name in names()} == {VALUES.tobytes(), OTHER.tobytes()}


def test_single_images_that_form_no_stack_stay_apart(db, folder):
    for at in (0, 1, 8):
        move(write_dicom(folder.parent / str(at), VALUES, series=at + 1)[at : at + 1], folder)
    add(folder)
    assert names() == ["scans_1", "scans_2", "scans_9"]


def test_a_repeated_instance_uid_hides_no_image(viewer, folder):
    write_dicom(folder / "one", VALUES, SOPInstanceUID="1.2.3")
    for seed, values in enumerate((VALUES, OTHER)):
        write_dicom(folder / "two", values, series=2, seed=seed, SOPInstanceUID="1.2.3")
    add(folder)
    assert np.array_equal(viewer.values("one"), VALUES)
    assert "lie at the same position" in viewer.refusal("two")


@pytest.mark.parametrize("shift", [0, 1.25, 13.75], ids=["same place", "interleaved", "overlapping"])
@pytest.mark.parametrize(
    ("tag", "values", "labels"),
    [
        ("AcquisitionNumber", (2, 10), ("acquisition2", "acquisition10")),
        ("ConvolutionKernel", ("B30f", "B70f"), ("B30f", "B70f")),
        ("EchoNumbers", (1, 2), ("echo1", "echo2")),
        ("TemporalPositionIdentifier", (1, 2), ("phase1", "phase2")),
    ],
    ids=["acquisitions", "kernels", "echoes", "phases"],
)
def test_volumes_that_share_a_series_are_added_apart(viewer, folder, tag, values, labels, shift):
    write_dicom(folder, VALUES, **{tag: values[0]})
    lowered(write_dicom(folder, OTHER, seed=1, **{tag: values[1]}), shift)
    [problem] = add(folder)["problems"]
    for label, expected in zip(labels, (VALUES, OTHER), strict=True):
        assert f"scans_{label}" in problem["cause"]
        assert np.array_equal(viewer.values(f"scans_{label}"), expected)


@pytest.mark.parametrize("shift", [1.25, 13.75], ids=["interleaved", "overlapping"])
@pytest.mark.parametrize("times", [("101010", "101130"), ("235950", "000110")], ids=["by day", "at midnight"])
@pytest.mark.parametrize("pace", [0, 0.1], ids=["a time a pass", "a time an image"])
def test_passes_that_differ_only_in_time_are_added_apart(viewer, folder, shift, times, pace):
    for seed, values in enumerate((VALUES, OTHER)):
        for at, file in enumerate(lowered(write_dicom(folder, values, seed=seed), seed * shift)):
            retag([file], AcquisitionNumber=1, AcquisitionTime=f"{float(times[seed]) + at * pace:08.1f}")
    assert "scans_time1, scans_time2" in add(folder)["problems"][0]["cause"]
    assert np.array_equal(viewer.values("scans_time1"), VALUES)
    assert np.array_equal(viewer.values("scans_time2"), OTHER)


@pytest.mark.parametrize(
    ("modality", "time"),
    [
        ("CT", lambda at: ("235950", "235958", "000006")[at // 3]),
        ("CT", lambda at: ("101010", "101011")[at % 2]),
        ("CT", lambda at: ("101010", "")[at % 2]),
        ("MR", lambda at: ("101010", "101210")[at % 2]),
    ],
    ids=["steps past midnight", "one breath", "times left out", "MR takes every other slice"],
)
def test_one_pass_is_not_divided_by_its_times(db, folder, modality, time):
    for at, file in enumerate(write_dicom(folder, VALUES, Modality=modality)):
        retag([file], AcquisitionTime=time(at))
    assert (add(folder)["problems"], names()) == ([], ["scans"])


@pytest.mark.parametrize("size", [1, 3])
def test_step_and_shoot_is_one_volume_and_a_second_pass_is_another(viewer, folder, size):
    for seed, values in enumerate((VALUES, OTHER)):
        for at, file in enumerate(write_dicom(folder, values, seed=seed)):
            retag([file], AcquisitionNumber=1 + 9 * seed + at // size)
        if not seed:
            assert add(folder)["problems"] == []
            assert np.array_equal(viewer.values(), VALUES)
    add(folder)
    assert np.array_equal(viewer.values("scans_acquisition10"), OTHER)
    assert "scans_acquisition1, scans_acquisition10" in viewer.refusal("scans")


def test_a_slice_at_which_two_acquisitions_meet_is_kept_once(viewer, folder):
    write_dicom(folder, VALUES[:5], AcquisitionNumber=1)
    lowered(write_dicom(folder, VALUES[4:], seed=1, AcquisitionNumber=2), 10)
    add(folder)
    assert np.array_equal(viewer.values(), VALUES)
    assert scan().warnings == ["Left out 1 image where acquisitions meet."]


def test_a_zip_reports_two_folders_with_one_name(viewer, folder):
    for patient, values in (("a", VALUES), ("b", OTHER)):
        write_dicom(folder / patient / "S1", values, PatientID=patient)
    result = add(zipped(folder))
    assert (result["added"], result["failed"], names()) == (0, 1, ["S1"])
    assert all(str(Path("scans.zip", patient, "S1")) in viewer.refusal() for patient in "ab")


@pytest.mark.parametrize("kind", ["REF_SURVIEW", "OTHER"])
def test_summary_pictures_do_not_rename_the_series_beside_them(db, folder, kind):
    write_dicom(folder, VALUES)
    tags = {"SOPClassUID": uid.SecondaryCaptureImageStorage, "ImageType": ["DERIVED", "SECONDARY", kind]}
    write_dicom(folder, VALUES[..., :2], layout=SAGITTAL, series=401, **tags)
    assert (add(folder)["problems"], names()) == ([], ["scans"])


def test_a_search_keeps_far_less_than_each_header(folder):
    write_dicom(folder, phantom((150, 4, 4)))
    list(find_scans(folder))
    tracemalloc.start()
    try:
        assert len(list(find_scans(folder))) == 1
        assert tracemalloc.get_traced_memory()[1] < 150 * 3000
    finally:
        tracemalloc.stop()
