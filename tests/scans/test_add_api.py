import pytest

from cortex_review.jobs.models import Job
from cortex_review.scans.models import Scan
from tests.scans.builders import phantom, write_dicom, write_nifti_as
from tests.support import run_queued_jobs


@pytest.fixture
def post(api, admin, settings, folder):
    settings.SCAN_ROOTS = [str(folder)]
    return lambda **paths: api(admin).post("/api/v1/scans/add/", {k: str(v) for k, v in paths.items()})


def test_an_admin_adds_a_folder_under_a_root(post, folder):
    write_nifti_as(folder / "a.nii", phantom())
    assert post(path=folder).status_code == 202
    run_queued_jobs()
    assert (Job.objects.get().result["added"], Scan.objects.get().status) == (1, "found")


@pytest.mark.parametrize("field", ["path", "metadata", "reports", "non_chest"])
def test_no_path_outside_the_roots_is_taken(post, folder, field):
    outside = write_nifti_as(folder.with_name("scans-private") / "a.nii", phantom())
    (folder / "link").symlink_to(outside.parent)
    for path in (outside, folder / ".." / "scans-private", folder / "link", "scans"):
        assert post(**{"path": folder, field: path}).status_code == 400
    assert not Job.objects.exists()


def test_nothing_is_added_when_no_root_is_set(post, folder, settings):
    settings.SCAN_ROOTS = []
    assert "CORTEX_REVIEW_SCAN_ROOTS" in post(path=folder).json()["detail"]


def test_links_inside_a_root_do_not_lead_out_of_it(post, folder, tmp_path):
    (folder / "a.nii").symlink_to(write_nifti_as(tmp_path / "private" / "secret.nii", phantom()))
    (folder / "series").mkdir()
    for file in write_dicom(tmp_path / "private", phantom()):
        (folder / "series" / file.name).symlink_to(file)
    (folder / "whole").symlink_to(tmp_path / "private")
    post(path=folder)
    run_queued_jobs()
    assert not Scan.objects.exists()
    assert sorted(problem["name"] for problem in Job.objects.get().result["problems"]) == [
        "a.nii",
        "series",
        "whole",
    ]


@pytest.mark.parametrize("route", ["add", "prepare", "1/exclude", "1/trust"])
def test_a_reader_cannot_manage_scans(api, first, route):
    assert api(first).post(f"/api/v1/scans/{route}/", {}).status_code == 403
