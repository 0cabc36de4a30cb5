"""What is not added is counted or reported."""

import gzip
import io
import shutil
import tarfile

import nibabel
import numpy as np
import pytest
from pydicom import uid

from cortex_review.common.errors import UserError
from cortex_review.scans.models import Scan
from tests.scans.builders import phantom, write_dicom, write_nifti_as, zipped
from tests.scans.viewing import add, scan

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"
LABELS = np.zeros((7, 10, 12), int)
LABELS[2:5, 2:8, 3:6], LABELS[2:5, 2:8, 7:10] = 10, 117


def tar():
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.nii"))
    return data.getvalue()


UNREAD = {
    "a.mha": (b"ObjectType = Image\n", "MetaImage"),
    "a.nrrd": (b"NRRD0004\n", "NRRD"),
    "a.npz": (b"PK\3\4", "NumPy"),
    "a.tar.gz": (tar(), "tar archive"),
    "a.7z": (b"7z\xbc\xaf\x27\x1c\0\4", "7-Zip"),
    "IM1.gz": (gzip.compress(bytes(128) + b"DICM\2\0\0\0"), "DICOM file compressed with gzip"),
    "a.nii.gz.part": (b"\x1f\x8b", "unfinished download"),
    "Unconfirmed 7.crdownload": (b"PK", "unfinished download"),
    "IM0001": (POINTER, "Git LFS pointer"),
    "1.2.840.3": (b"", "is empty"),
    "a.dcm": (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
}


@pytest.mark.parametrize("packed", [False, True], ids=["loose", "zipped"])
def test_each_file_that_looks_like_a_scan_is_reported_with_its_cause(db, folder, packed):
    for name, (content, _) in UNREAD.items():
        (folder / name).write_bytes(content)
    nibabel.save(nibabel.Nifti1Pair(phantom(), np.eye(4)), folder / "pair.img")
    for name in ("README", "LICENSE", "notes.txt", "table.csv.gz", "__init__.py", ".gitkeep"):
        (folder / name).touch()
    causes = {one["name"]: one["cause"] for one in add(zipped(folder) if packed else folder)["problems"]}
    assert causes.keys() == {*UNREAD, "pair.hdr"}
    assert [name for name, (_, cause) in UNREAD.items() if cause not in causes[name]] == []


@pytest.mark.parametrize("find", [bytes.index, bytes.rindex], ids=["file meta", "data set"])
@pytest.mark.parametrize("kept", [0, 9, 23])
def test_an_image_cut_off_within_its_sop_class_is_reported(db, folder, find, kept):
    last = write_dicom(folder, phantom())[-1]
    whole = last.read_bytes()
    last.write_bytes(whole[: find(whole, uid.CTImageStorage.encode()) + kept])
    assert [one["name"] for one in add(folder)["problems"]] == [last.name]


def test_a_nifti_or_a_zip_inside_a_zip_is_reported(db, folder):
    write_nifti_as(folder / "inner" / "a.nii.gz", phantom())
    zipped(folder / "inner")
    assert {one["name"] for one in add(zipped(folder))["problems"]} == {"a.nii.gz", "inner.zip"}


def test_broken_links_and_a_hidden_unfinished_download_are_reported(db, folder):
    for name in ("a.nii.gz", "IM7"):
        (folder / name).symlink_to("gone")
    (folder / ".cache/huggingface/download/valid").mkdir(parents=True)
    (folder / ".cache/huggingface/download/valid/abc.incomplete").touch()
    causes = {one["name"]: one["cause"] for one in add(folder)["problems"]}
    assert "is a link to 'gone'" in causes["a.nii.gz"]
    assert "is a link to 'gone'" in causes["IM7"]
    assert "1 unfinished file" in causes["scans"]


def test_many_files_with_one_fault_are_one_problem_and_their_series_says_so(db, folder):
    for file in write_dicom(folder, phantom((12, 10, 12)))[4:]:
        file.write_bytes(POINTER)
    [problem] = add(folder)["problems"]
    assert "The same goes for 7 more files" in problem["cause"]
    assert "could not be read and was left out" in scan().warnings[0]


@pytest.mark.parametrize("trusted", [False, True])
def test_masks_are_counted_and_never_added_as_scans(viewer, folder, trusted):
    write_nifti_as(folder / "valid" / "a.nii.gz", phantom())
    write_nifti_as(folder / "ts_seg" / "ts_total" / "a.nii.gz", phantom(seed=1))
    write_nifti_as(folder / "other" / "a.nii.gz", LABELS, dtype="<u1")
    write_nifti_as(folder / "b.nii", (LABELS > 0) * 255, dtype="<f4", form="neither")
    write_nifti_as(folder / "c_labels.nii", LABELS * 7)
    write_dicom(folder / "d", LABELS)
    result = add(folder, trust_header=trusted)
    assert (result["added"], result["masks"], len(result["problems"])) == (1, 5, 1)
    assert np.array_equal(viewer.values(), phantom())
    with pytest.raises(UserError, match="only 1 mask"):
        add(write_nifti_as(folder / "ts_seg" / "ts_other" / "a.nii.gz", LABELS).parent)


def test_a_file_that_is_cut_short_is_counted_as_failed(db, folder):
    files = [write_nifti_as(folder / name, phantom()) for name in ("a.nii", "b.nii.gz")]
    for file in (*files, write_dicom(folder / "c", phantom())[2]):
        file.write_bytes(file.read_bytes()[:-100])
    for _ in range(2):
        result = add(folder)
        assert [result[key] for key in ("added", "updated", "unchanged", "failed")] == [0, 0, 0, 3]


def test_a_series_that_is_still_damaged_stays_failed(viewer, folder):
    file = write_dicom(folder, phantom((4, 40, 48)), syntax=uid.JPEG2000Lossless)[2]
    sound = shutil.copy(file, folder.parent)
    file.write_bytes(file.read_bytes().replace(b"\xff\x4f\xff\x51", bytes(4)))
    add(folder)
    cause = viewer.refusal()
    assert add(folder)["problems"] == [{"name": "scans", "cause": cause}]
    assert scan().status == "failed"
    shutil.copy(sound, file)
    assert add(folder)["updated"] == 1


def test_a_failure_that_was_not_the_file_s_is_tried_again(db, folder):
    add(write_nifti_as(folder / "a.nii", phantom()))
    Scan.objects.update(status="failed", cause="The worker stopped.")
    assert (add(folder)["failed"], scan().status) == (0, "found")
