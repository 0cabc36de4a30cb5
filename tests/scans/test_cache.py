import errno
import shutil
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from cortex_review.common.errors import UserError
from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import run_job
from cortex_review.scans import cache, preparation
from cortex_review.scans.chunks import chunk_path
from cortex_review.scans.models import Scan
from cortex_review.scans.tasks import expect_scan, request_scan, try_scans_again
from tests.scans.builders import phantom, write_nifti_as
from tests.scans.viewing import add, scan
from tests.support import run_queued_jobs

VALUES = phantom((19, 10, 12))


@pytest.fixture(autouse=True)
def room_for_two_of_three(viewer, folder, settings):
    for name in "abc":
        write_nifti_as(folder / f"{name}.nii", VALUES)
    add(folder)
    viewer.volume("a.nii")
    settings.CACHE_BYTES = int(2.5 * scan("a.nii").cached_bytes)


def ready():
    return sorted(name[0] for name in Scan.objects.filter(status="ready").values_list("name", flat=True))


def last_used(name, minutes_ago):
    Scan.objects.filter(name=name).update(used_at=timezone.now() - timedelta(minutes=minutes_ago))


def test_the_scan_unused_for_longest_makes_room_and_comes_back_the_same(viewer, settings):
    before = viewer.volume("b.nii")
    last_used("a.nii", 5)
    last_used("b.nii", 3)
    viewer.volume("a.nii")
    viewer.volume("c.nii")
    assert ready() == ["a", "c"]
    assert (
        sum(file.stat().st_size for file in (settings.HOME / "cache").rglob("*.slab")) <= settings.CACHE_BYTES
    )
    assert viewer.ask("preview.png", "b.nii").status_code == 200
    assert viewer.volume("b.nii") == before


@pytest.mark.parametrize(("minutes_ago", "kept"), [(1, ["a", "b"]), (60, ["b", "c"])])
def test_a_scan_fetched_ahead_pushes_out_only_those_not_being_read(viewer, minutes_ago, kept):
    viewer.volume("b.nii")
    last_used("a.nii", minutes_ago)
    expect_scan(scan("c.nii"))
    run_queued_jobs()
    assert ready() == kept


def test_a_scan_larger_than_the_whole_cache_is_still_shown(viewer, settings):
    settings.CACHE_BYTES = 1
    assert np.array_equal(viewer.values("b.nii"), VALUES)
    assert ready() == ["b"]


def test_a_waiting_reader_is_served_before_work_queued_earlier(viewer):
    earlier, later = expect_scan(scan("b.nii")), expect_scan(scan("c.nii"))
    assert viewer.ask("volume/", "c.nii").status_code == 202
    run_job(earlier.pk)
    assert list(Job.objects.filter(pk__gte=earlier.pk).order_by("finished_at")) == [later, earlier]
    assert "c" in ready()


def test_asking_again_queues_no_second_job_and_looking_ahead_queues_none(viewer):
    assert viewer.ask("volume/?ahead=true", "c.nii").status_code == 202
    for _ in range(3):
        viewer.ask("volume/", "b.nii")
    assert Job.objects.get(status="queued").title == "Prepare b.nii"


def test_a_deleted_cache_is_rebuilt(viewer, settings):
    shutil.rmtree(settings.HOME / "cache")
    assert viewer.ask("volume/", "a.nii").status_code == 202
    assert np.array_equal(viewer.values("a.nii"), VALUES)


DAMAGES = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-40]),
    "overwritten": lambda path: path.write_bytes(
        path.read_bytes()[:900] + bytes(9) + path.read_bytes()[909:]
    ),
    "swapped": lambda path: shutil.copy(path.with_name("1.slab"), path),
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("route", ["slices/axial/9.png", "slices/coronal/4.png", "slabs/{}/0?check=true"])
def test_a_damaged_chunk_is_rebuilt_and_never_shown(viewer, damage, route):
    route = route.format(scan("a.nii").content)
    before = viewer.ask(route, "a.nii").content
    DAMAGES[damage](chunk_path(cache.folder_of(scan("a.nii")), 0))
    assert viewer.ask(route, "a.nii").status_code == 202
    assert viewer.wait_for(route, "a.nii").content == before


def test_a_deleted_preview_is_rebuilt_when_an_admin_asks(viewer, settings):
    shutil.rmtree(settings.HOME / "previews")
    viewer.client.post("/api/v1/scans/prepare/", {"ids": [scan("a.nii").pk]})
    run_queued_jobs()
    assert viewer.ask("preview.png", "a.nii").status_code == 200


def test_a_scan_excluded_while_it_waits_is_not_kept(viewer):
    viewer.ask("volume/", "b.nii")
    viewer.client.post(f"/api/v1/scans/{scan('b.nii').pk}/exclude/", {"reason": "A head."})
    run_queued_jobs()
    assert (scan("b.nii").status, scan("b.nii").cached_bytes) == ("excluded", 0)


def test_a_scan_that_met_a_full_disk_says_so_and_is_tried_again_later(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(cache, "keep", full)
        request_scan(scan("b.nii"))
        run_queued_jobs()
    assert (scan("b.nii").status, "disk is full" in scan("b.nii").cause) == ("failed", True)
    try_scans_again()
    request_scan(scan("b.nii"))
    run_queued_jobs()
    assert scan("b.nii").status == "ready"


def test_a_scan_is_not_tried_again_because_of_how_its_cause_is_worded(monkeypatch):
    def damaged(*_):
        raise UserError("Cannot read the file called It can be opened again in a minute.")

    monkeypatch.setattr(preparation, "convert", damaged)
    request_scan(scan("b.nii"))
    run_queued_jobs()
    try_scans_again()
    assert scan("b.nii").status == "failed"
