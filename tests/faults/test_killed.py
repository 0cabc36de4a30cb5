"""Each part is killed outright while a submit, an import, a preparation and an export are all half done."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests

from tests.faults.team import Gate, ask, hurry_the_sweeper
from tests.reviews.work import edit, spread
from tests.servers import Site, until
from tests.services import kill_outright, postgres, redis
from tests.support import record, submission, write_nifti

_numbers = itertools.count()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("killed")
    with (
        postgres() as database,
        redis() as broker,
        Site(folder, DATABASE_URL=database.url, REDIS_URL=broker.url) as site,
    ):
        site.database, site.broker, site.admin = database, broker, site.person("admin", "admin")
        # A second for the bulk queue, so that an import and an export can run at once.
        site.extra = site.start("worker", "--queue", "bulk")
        site.serve()
        for name in ("chest", "0", "1", "2", "3"):
            write_nifti(folder / f"scans/{name}.nii.gz")
        site.admin.finished(site.admin.post("scans/add/", {"path": str(folder / "scans")}))
        site.admin.finished(site.admin.upload("read", [record(f"t{number}") for number in range(9)]))
        site.reader = site.admin.invite("reader")
        site.admin.post("batches/", {"name": "b", "filter": {"dataset": "read"}, "reviewers": ["reader"]})
        site.picture = site.admin.picture("chest.nii.gz")
        yield site
    assert "The answer of" not in site.log.read_text()


def settled(site):
    hurry_the_sweeper(site.database.url, "queued")
    return not ask(site.database.url, "SELECT count(*) FROM jobs_job WHERE finished_at IS NULL")


def sent(reader, assignment, body):
    with suppress(requests.ConnectionError):
        return reader.send("POST", f"assignments/{assignment['id']}/submit/", body).status_code


def kill_the_web_server(site, gate):
    kill_outright(*site.started("web_server"))


def kill_the_workers(site, gate):
    kill_outright(site.extra.pid, *site.started("worker --queue"))
    hurry_the_sweeper(site.database.url, "running")
    site.extra = site.start("worker", "--queue", "bulk")


def kill_redis(site, gate):
    site.broker.kill()
    gate.open()
    until(lambda: not site.admin.get("jobs/?status=running")["count"])
    # Reading goes on, and new work waits for the broker.
    assignment = site.reader.post("assignments/next/")
    assert sent(site.reader, assignment, submission(assignment)) == 200
    assert site.admin.picture("chest.nii.gz") == site.picture
    assert site.admin.post("exports/", {"batch": 1})["job"]["status"] == "queued"
    site.broker.start()


def kill_postgresql(site, gate):
    site.database.kill()
    refused = site.reader.send("POST", "assignments/next/")
    assert (refused.status_code, refused.json()["code"]) == (503, "unavailable")
    assert requests.get(f"{site.url}/healthz").status_code == 503
    until(lambda: site.log.read_text().count("was cut off") >= 3)
    site.database.start()
    hurry_the_sweeper(site.database.url, "running")


@pytest.mark.parametrize("kill", [kill_the_web_server, kill_redis, kill_postgresql, kill_the_workers])
def test_no_verdict_is_lost_or_doubled_nothing_half_made_is_served_and_the_jobs_finish(site, kill):
    admin, reader, number = site.admin, site.reader, next(_numbers)
    until(lambda: settled(site))
    assignment = reader.post("assignments/next/")
    body = submission(assignment, answer=edit(f"Left, {number}."))
    [scan] = admin.get(f"scans/?name={number}.nii.gz")["results"]

    def held(count):
        hurry_the_sweeper(site.database.url, "queued")
        return gate.holds() == count

    gate = Gate(site.database)
    try:
        gate.close("reviews_pin", to_readers=True)
        export = admin.post("exports/", {"batch": 1, "format": "audit"})
        for table in ("accounts_event", "scans_rendition", "reviews_resolution"):
            gate.close(table)
        admin.upload(f"new-{number}", spread(5))
        admin.post("scans/prepare/", {"ids": [scan["id"]]})
        first_try = ThreadPoolExecutor(1).submit(sent, reader, assignment, body)
        until(lambda: held(4))
        assert list(site.home.glob("exports/.*.part"))
        assert admin.send("GET", f"exports/{export['id']}/file/").status_code == 202
        assert admin.send("GET", f"scans/{scan['id']}/slices/axial/0.png").status_code == 202
        assert f"new-{number}" not in [one["name"] for one in admin.get("datasets/")]
        kill(site, gate)
    finally:
        gate.open()

    assert first_try.result() == {kill_the_web_server: None, kill_postgresql: 503}.get(kill, 200)
    assert sent(reader, assignment, body) == 200
    until(lambda: settled(site))
    assert admin.get("jobs/?status=failed")["results"] == []
    [item] = (one for one in admin.export(1, "audit")["items"] if one["id"] == assignment["record"]["id"])
    assert (item["state"], [one["verdicts"][3]["text"] for one in item["reviews"]]) == (
        "verified",
        [f"Left, {number}."],
    )
    assert {one["name"]: one["records"] for one in admin.get("datasets/")}[f"new-{number}"] == 5
    assert ask(site.database.url, "SELECT count(*) FROM traces_record") == 9 + 5 * (number + 1)
    assert admin.picture(scan["name"]) == site.picture
    assert len(admin.get(f"exports/{export['id']}/file/")["items"]) == 9
    assert len(site.started("worker --queue")) == 2
