import gzip
import random
import struct
import zipfile

import numpy as np
import pytest

from cortex_review.common.storage import scratch_folder
from cortex_review.jobs.models import Job
from cortex_review.scans.models import Scan
from cortex_review.scans.readers import dicom_files
from tests.scans.builders import phantom, write_dicom, write_nifti_as
from tests.scans.viewing import add


def with_dimensions(data, *dimensions):
    return (
        data[:40] + struct.pack("<8h", len(dimensions), *dimensions, *[1] * (7 - len(dimensions))) + data[56:]
    )


def with_wrong_checksum(data):
    packed = gzip.compress(data)
    return packed[:-8] + bytes(4) + packed[-4:]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "is empty"),
        (lambda data: b"<html>Sign in</html>", "not a NIfTI file"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (lambda data: data[:-300], "cut short in slice 6 of 7"),
        (lambda data: gzip.compress(data)[:-200], "cut short"),
        (lambda data: gzip.compress(data)[:40], "cut short"),
        (with_wrong_checksum, "cannot be read"),
        (lambda data: with_dimensions(data, 12, 10, 3, 2), "not one three-dimensional volume"),
        (lambda data: data[:280] + bytes(48) + data[328:], "do not span a volume"),
    ],
)
def test_a_corrupt_nifti_fails_alone_with_its_cause(viewer, folder, damage, cause):
    (folder / "bad.nii.gz").write_bytes(damage(write_nifti_as(folder / "good.nii", phantom()).read_bytes()))
    add(folder)
    assert cause in viewer.refusal("bad.nii.gz")
    assert np.array_equal(viewer.values("good.nii"), phantom())
    assert list(scratch_folder().iterdir()) == []


def test_an_image_cut_short_in_its_pixels_is_named(viewer, folder):
    file = write_dicom(folder, phantom())[3]
    file.write_bytes(file.read_bytes()[:-50])
    add(folder)
    assert f"The pixels of {file.name} are damaged" in viewer.refusal()


def test_an_image_without_a_readable_header_is_left_out_with_a_warning(viewer, folder):
    file = write_dicom(folder, phantom())[0]
    file.write_bytes(file.read_bytes()[:400])
    add(folder)
    assert viewer.volume()["warnings"] == [f"{file.name} is damaged and was left out."]
    assert np.array_equal(viewer.values(), phantom()[1:])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["nifti", "classic", "enhanced"])
def test_no_damage_to_a_header_stops_the_rest_or_fails_without_a_cause(viewer, folder, kind):
    chance = random.Random(kind)
    for number in range(40):
        if kind == "nifti":
            file = write_nifti_as(folder / f"{number}.nii", phantom((2, 10, 12)), form="both")
        else:
            file = write_dicom(folder / str(number), phantom((2, 10, 12)), enhanced=kind == "enhanced")[0]
        data = bytearray(file.read_bytes())
        for at in chance.sample(range(40, 344) if kind == "nifti" else range(400, len(data) - 240), 4):
            data[at] = chance.randrange(256)
        file.write_bytes(data)
    add(folder)
    for name in Scan.objects.values_list("name", flat=True):
        assert viewer.wait_for("slices/coronal/0.png", name).status_code in (200, 409)
    assert not Job.objects.filter(error__contains="unexpected").exists()


@pytest.mark.parametrize(
    ("dimensions", "cause"),
    [
        ((5000, 10, 7), "The limits are"),
        ((4000, 4000, 4000), "The limits are"),
        ((900, 900, 900), "cut short"),
    ],
)
def test_an_impossible_size_is_refused_from_the_header_alone(db, folder, dimensions, cause):
    path = write_nifti_as(folder / "a.nii", phantom())
    path.write_bytes(with_dimensions(path.read_bytes(), *dimensions))
    assert cause in add(folder)["problems"][0]["cause"]


@pytest.mark.parametrize("tags", [{"Rows": 60000}, {"NumberOfFrames": 2_000_000_000}], ids=str)
def test_an_impossible_dicom_size_is_refused_from_the_header_alone(db, folder, tags):
    write_dicom(folder, phantom(), **tags)
    assert "The limits are" in add(folder)["problems"][0]["cause"]


def test_an_archive_that_inflates_absurdly_is_refused_unread(db, folder):
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.dcm", bytes(65 << 20))
    assert "inflates to more than" in add(folder)["problems"][0]["cause"]


def test_an_archive_of_too_many_files_is_refused(db, folder, monkeypatch):
    monkeypatch.setattr(dicom_files, "MEMBER_COUNT_LIMIT", 2)
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for name in "abc":
            archive.writestr(name, b"")
    assert "more than 2 files" in add(folder)["problems"][0]["cause"]


def test_a_broken_archive_or_link_does_not_stop_the_rest(db, folder):
    (folder / "a.zip").write_bytes(b"PK\3\4 cut")
    (folder / "b.nii").symlink_to(folder / "gone")
    (folder / "circle").symlink_to(folder)
    write_nifti_as(folder / "c.nii", phantom())
    assert [problem["name"] for problem in add(folder)["problems"]] == ["a", "b.nii"]
    assert Scan.objects.get(status="found").name == "c.nii"


def test_a_name_too_long_to_store_fails_alone(db, folder, tmp_path):
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for file in write_dicom(tmp_path / "loose", phantom()):
            archive.write(file, f"{'x' * 400}/{file.name}")
            archive.write(file, f"short/{file.name}")
    assert "longer than 300" in add(folder)["problems"][0]["cause"]
    assert Scan.objects.get().name == "short"
