"""`serve` on SQLite, through a power cut and a full disk."""

import os
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import numpy as np
import pytest
import requests

from tests.servers import Site, accepts, children_of, is_running, until
from tests.services import kill_outright
from tests.support import record, small_chest, submission, write_nifti, write_records

LONG = "Clear." + " " * 8400 + "Clear."


def begin(site, traces):
    admin = site.person("admin", "admin")
    site.serve()
    admin.finished(admin.post("scans/add/", {"path": str(write_nifti(site.folder / "chest.nii.gz"))}))
    admin.finished(admin.upload("read", [record(f"t{number}") for number in range(traces)]))
    admin.post("batches/", {"name": "b", "filter": {"dataset": "read"}, "reviewers": ["admin"]})
    return admin


def sql(site, query):
    with closing(sqlite3.connect(site.home / "cortex-review.sqlite3", timeout=20)) as database, database:
        return database.execute(query).fetchone()


def reviews(admin):
    return {item["id"]: len(item["reviews"]) for item in admin.export(1, "audit")["items"] if item["reviews"]}


def test_what_was_acknowledged_survives_everything_being_killed_and_serve_starts_again(tmp_path):
    with Site(tmp_path) as site:
        admin, acknowledged, in_flight = begin(site, 1000), [], []
        port = int(site.url.rpartition(":")[2])

        def read():
            with suppress(requests.RequestException):
                while assignment := admin.post("assignments/next/"):
                    in_flight[:] = assignment, submission(assignment)
                    admin.post(f"assignments/{assignment['id']}/submit/", in_flight[1])
                    acknowledged.append(assignment["record"]["id"])
                    time.sleep(0.05)

        reading = ThreadPoolExecutor(1).submit(read)
        until(lambda: len(acknowledged) > 10)
        job = admin.upload("large", [record(f"r{number}", reason=LONG) for number in range(3000)])
        everything = site.server.pid, *children_of(site.server.pid)
        until(lambda: sql(site, "SELECT count(*) > 1000 FROM traces_record")[0], pause=0.02)
        kill_outright(*everything)
        reading.result()

        sql(site, "UPDATE jobs_job SET heard_at = '2000-01-01 00:00:00'")
        site.serve("serve", "--port", port)
        assert [admin.ended(job)[key] for key in ("status", "attempts")] == ["done", 2]
        assert set(acknowledged) <= set(reviews(admin))
        assignment, body = in_flight
        admin.post(f"assignments/{assignment['id']}/submit/", body)
        assert reviews(admin) == dict.fromkeys([*acknowledged, assignment["record"]["id"]], 1)
        assert sql(site, "SELECT count(*) FROM traces_record") == (4000,)

        # Killed alone, the launcher still takes its children with it.
        assert "already in use" in site.run("serve", "--port", port, status=1).stderr
        children = children_of(site.server.pid)
        site.server.kill()
        until(lambda: not any(map(is_running, children)))
        assert not accepts(port)


@contextmanager
def small_disk(folder):
    folder.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", folder], capture_output=True
    ).returncode:
        pytest.skip("only root can make a small disk")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder, leaving):
    with (folder / "ballast").open("ab", buffering=0) as ballast, suppress(OSError):
        while True:
            ballast.write(bytes(1 << 20))
    os.truncate(folder / "ballast", (folder / "ballast").stat().st_size - leaving)


def test_a_full_disk_refuses_work_with_the_cause_and_loses_none(tmp_path):
    with small_disk(tmp_path / "home"), Site(tmp_path) as site:
        admin, acknowledged = begin(site, 100), []
        large = [record(f"r{number}", reason=LONG) for number in range(700)]
        admin.finished(admin.upload("long", large))
        admin.post("batches/", {"name": "long", "filter": {"dataset": "long"}, "reviewers": ["admin"]})
        noise = np.random.default_rng(0).integers(0, 200, (24, 512, 512), np.int16)
        noisy = write_nifti(tmp_path / "noisy.nii", small_chest(noise.shape) + noise)
        admin.finished(admin.post("scans/add/", {"path": str(noisy)}))
        until(lambda: all(job["finished_at"] for job in admin.get("jobs/")["results"]))

        fill(site.home, leaving=3 << 20)
        export = admin.post("exports/", {"batch": 2, "format": "audit"})
        assert "No space left on device" in admin.ended(export["job"])["error"]
        assert not admin.get(f"exports/{export['id']}/")["ready"]
        [scan] = admin.get("scans/?name=noisy.nii")["results"]
        picture = f"scans/{scan['id']}/slices/axial/0.png"
        until(lambda: admin.send("GET", picture).status_code == 409)
        assert "disk is full" in admin.send("GET", picture).json()["detail"]
        file = write_records(
            tmp_path / "large.json", [record(f"r{number}", reason=LONG) for number in range(3000)]
        )
        with file.open("rb") as opened, suppress(requests.ConnectionError):
            refused = admin.send("POST", "imports/", data={"dataset": "more"}, files={"files": opened})
            assert (refused.status_code, refused.json()["code"]) == (503, "unavailable")
        assert "disk is full" in site.run("import_traces", file, "--dataset", "more", status=1).stderr

        # SQLite would go on for as long as it could reuse the room that its log already has.
        (site.home / "ballast").unlink()
        until(lambda: sql(site, "PRAGMA wal_checkpoint(TRUNCATE)")[0] == 0)
        while (answer := admin.send("POST", "assignments/next/")).ok:
            path, body = f"assignments/{answer.json()['id']}/submit/", submission(assignment := answer.json())
            if not (answer := admin.send("POST", path, body)).ok:
                break
            acknowledged.append(assignment["record"]["id"])
            fill(site.home, leaving=0)
        assert (answer.status_code, answer.json()["detail"]) == (
            503,
            "The server's disk is full. Try again shortly.",
        )
        assert "verdicts cannot be saved" in site.run("doctor", "--wait", 0, status=1).stdout

        (site.home / "ballast").unlink()
        assert [one["name"] for one in admin.get("datasets/")] == ["long", "read"]
        assert reviews(admin) == dict.fromkeys(acknowledged, 1)
        assignment = admin.post("assignments/next/")
        admin.post(f"assignments/{assignment['id']}/submit/", submission(assignment))
        file = f"exports/{export['id']}/file/"
        until(lambda: admin.request("GET", file).status_code == 200)
        assert len(admin.get(file)["items"]) == 700
        assert admin.finished(admin.upload("more", large[:5]))["added"] == 5
