import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cortex_review.scans.models import Scan
from cortex_review.traces.models import Dataset
from tests.reviews.work import load, ok, refusal, spread
from tests.support import record, run_queued_jobs


def upload(client, *contents, name="records.json"):
    files = [SimpleUploadedFile(name, content.encode()) for content in contents]
    return client.post("/api/v1/imports/", {"dataset": "cortex", "files": files}, format="multipart")


def finished(client, response):
    run_queued_jobs()
    return ok(client.get(f"/api/v1/jobs/{ok(response, 202)['id']}/"))


@pytest.mark.parametrize("name", ["records.json", "../../up.json", "🫁" * 200, "a" + "." * 70])
def test_uploaded_files_are_imported_by_a_job_and_then_deleted(api, admin, settings, name):
    client = api(admin)
    job = finished(client, upload(client, json.dumps(spread(2)), json.dumps([record("x"), 1]), name=name))
    assert (job["status"], job["result"]["added"], len(job["result"]["set_aside"])) == ("done", 3, 1)
    [dataset] = ok(client.get("/api/v1/datasets/"))
    described = {
        "name": "cortex",
        "records": 3,
        "task_types": {"openended": 3},
        "formats": ["cortex"],
        "licence": "",
    }
    assert dataset == described | {"id": Dataset.objects.get().pk}
    assert list((settings.HOME / "uploads").iterdir()) == []


def test_an_upload_that_does_not_parse_is_named_as_the_admin_knows_it(api, admin, settings):
    job = finished(api(admin), upload(api(admin), "[oops]"))
    assert job["status"] == "failed"
    assert job["error"].startswith("records.json, line 1, column 2")
    assert list((settings.HOME / "uploads").iterdir()) == []


def test_an_upload_over_the_limit_is_refused(api, admin, monkeypatch):
    monkeypatch.setattr("cortex_review.traces.views.UPLOAD_LIMIT", 100)
    assert refusal(upload(api(admin), json.dumps(spread(1)))) == (413, "too_large")


def test_an_upload_of_too_many_files_is_refused(api, admin):
    assert refusal(upload(api(admin), *["[]"] * 101)) == (413, "too_large")


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({"dataset": "cortex"}, "abc"),
        ({"task_type": "report"}, "b"),
        ({"scan": "other.nii.gz"}, "c"),
        ({"has_scan": "true"}, "c"),
        ({"has_scan": "false", "dataset": "cortex"}, "ab"),
        ({"search": "GROUND glass"}, "a"),
        ({"search": 'épais "5%"'}, "b"),
        ({"search": "%"}, "b"),
    ],
)
def test_records_are_filtered_and_searched(api, admin, query, ids):
    a, b = record("a", reason="Ground glass."), record("b", type="report", answer='épais "5%"')
    load([a, b, record("c", "other.nii.gz")])
    load([record("d")], dataset="another")
    Scan.objects.filter(name="other.nii.gz").update(status="found")
    found = ok(api(admin).get("/api/v1/records/", query))["results"]
    assert "".join(one["source_id"] for one in found) == ids
