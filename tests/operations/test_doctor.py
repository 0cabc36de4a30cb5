"""A well installation is examined in test_backup.py and tests/faults, and a full disk there too."""

import json
import re
import shutil

import pytest
from PIL import Image

from cortex_review.jobs.models import Job
from cortex_review.operations import doctor
from tests.reviews.work import import_files, prepared_scan
from tests.servers import Site, free_port
from tests.support import run_queued_jobs, write_records


def results():
    return {one.check: f"{one.status}: {one.detail}" for one in doctor.run_checks(patience=0.05)}


@pytest.mark.django_db(transaction=True)
def test_it_names_what_has_gone_and_leaves_nothing_behind(settings, tmp_path):
    prepared_scan(tmp_path / "disk")
    Image.new("L", (4, 4)).save(tmp_path / "a.png")
    item = {"id": "1", "image_path": "a.png", "question": "?", "gt_answer": "A"}
    import_files(write_records(tmp_path / "test.json", [item]))
    jobs, before = Job.objects.count(), results()
    assert (before["scan folders"], before["pictures"]) == (
        "ok: 1 scan can be read.",
        "ok: 1 imported picture, all there.",
    )
    assert before["bulk worker"].startswith("failed: None answered")
    shutil.rmtree(tmp_path / "disk")
    shutil.rmtree(settings.HOME / "figures")
    after = results()
    assert after["scan folders"].startswith(
        f"failed: 1 of 1 scan cannot be read, such as {tmp_path}/disk/chest"
    )
    assert after["pictures"].startswith("failed: 1 of 1 is gone")
    assert (Job.objects.count(), list((settings.HOME / "uploads").iterdir())) == (jobs, [])


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("name", "said"), [("SECRET_KEY", "another secret key"), ("HOME", "not see the same files")]
)
def test_a_worker_that_is_set_up_differently_is_found_out(settings, monkeypatch, tmp_path, name, said):
    def work_elsewhere(seconds):
        own = getattr(settings, name)
        setattr(settings, name, str(tmp_path / "other"))
        run_queued_jobs()
        setattr(settings, name, own)

    monkeypatch.setattr(doctor.time, "sleep", work_elsewhere)
    assert said in {one.check: one.detail for one in doctor.run_checks(patience=60)}["scans worker"]


def test_it_still_reports_when_the_database_and_the_broker_are_down_and_shows_no_password(tmp_path):
    urls = {
        "DATABASE_URL": f"postgres://a:hush@127.0.0.1:{free_port()}/b",
        "REDIS_URL": f"redis://:hush@127.0.0.1:{free_port()}",
    }
    done = Site(tmp_path, **urls).run("doctor", "--json", status=1)
    statuses = [one["status"] for one in json.loads(done.stdout)["checks"]]
    assert statuses == ["failed", "failed", "ok", *["skipped"] * 6]
    assert "hush" not in done.stdout + done.stderr


@pytest.mark.parametrize(("proxies", "status"), [(0, "warning"), (1, "ok")])
def test_behind_https_it_warns_until_the_proxy_is_declared(settings, monkeypatch, proxies, status):
    settings.SITE_URL, settings.PROXIES = "https://review.example.org", proxies
    monkeypatch.setattr(doctor, "_database", lambda: ("failed", "It is not needed here."))
    assert {one.check: one.status for one in doctor.run_checks(0)}["proxy"] == status


def test_it_reads_the_operators_vocabulary_and_names_a_fault_in_it(tmp_path):
    site = Site(tmp_path, CORTEX_REVIEW_VOCABULARY=str(own := tmp_path / "own.toml"))

    def result(content):
        own.write_text(content)
        checks = json.loads(site.run("doctor", "--json", "--wait", 0, status=1).stdout)["checks"]
        return next(f"{one['status']}: {one['detail']}" for one in checks if one["check"] == "vocabulary")

    assert result('[findings.x]\norgan = "lung"\n').startswith(f"ok: {own} can be used.")
    assert re.fullmatch(r"failed: .*own\.toml.*needs an organ.*", result("[findings.x]\n"))


@pytest.mark.django_db(transaction=True)
def test_a_worker_with_another_vocabulary_is_found_out(monkeypatch):
    monkeypatch.setattr(doctor.time, "sleep", lambda seconds: run_queued_jobs())
    monkeypatch.setattr(doctor, "vocabulary_digest", lambda: "of the file as it is now")
    found = {one.check: one for one in doctor.run_checks(patience=60)}["bulk worker"]
    assert (found.status, "another vocabulary" in found.detail) == ("warning", True)
