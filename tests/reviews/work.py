"""Sets up batches of invented traces, and reads them through the API as a reviewer would."""

import io
import json
import tempfile
import uuid
from pathlib import Path

from cortex_review.batches.creation import create_batch
from cortex_review.batches.models import Batch
from cortex_review.batches.plan import Plan
from cortex_review.exports.creation import create_export, stream_export
from cortex_review.scans.models import Scan
from cortex_review.scans.tasks import add_scans, request_scan
from cortex_review.traces.importer import import_traces
from tests.support import record, run_queued_jobs, submission, write_nifti, write_records

REJECT = {"verdict": "reject", "reasons": ["false_finding"]}


def edit(text, reason="wrong_location", **more):
    return {"verdict": "edit", "text": text, "reasons": [reason], **more}


def import_files(*paths, dataset="cortex"):
    return import_traces.run_here("Import", paths=[str(path) for path in paths], dataset=dataset)


def load(records, dataset="cortex"):
    with tempfile.TemporaryDirectory() as folder:
        return import_files(write_records(Path(folder) / "records.json", records), dataset=dataset)


def spread(scans, each=1):
    """Records 'SCAN.N', each scan being a patient of its own, listed so that scans alternate."""
    return [record(f"{scan}.{n}", f"valid_{scan}_a_1.nii.gz") for n in range(each) for scan in range(scans)]


def make_batch(
    reviewers, records=None, readers=1, name="pilot", found=True, sample=None, seed=None, **options
):
    """With `found`, missing scans count as found though they have no file, which is enough to be served."""
    if records != []:
        load([record("one")] if records is None else records)
    if found:
        Scan.objects.filter(status="missing").update(status="found")
    read = options.pop("read", Batch.Read.TRACES)
    return create_batch(
        Plan(name, {"dataset": "cortex"}, reviewers, readers, sample, seed, options, read=read)
    )


def planned(client, reviewers, name="study", status=201, **plan):
    """Makes a batch of what has been loaded, through the API."""
    Scan.objects.filter(status="missing").update(status="found")
    body = {
        "name": name,
        "filter": {"dataset": "cortex"},
        "reviewers": [str(one) for one in reviewers],
        **plan,
    }
    made = ok(client.post("/api/v1/batches/", body), status)
    return Batch.objects.get(pk=made["id"]) if status == 201 else made["detail"]


def prepared_scan(folder, name="chest.nii.gz"):
    add_scans.run_here("Add", path=str(write_nifti(folder / name)))
    request_scan(Scan.objects.get(name=name))
    run_queued_jobs()
    return Scan.objects.get(name=name, status="ready")


def ok(response, status=200):
    assert response.status_code == status, response.content
    return response.json() if response.content else None


def refusal(response):
    return response.status_code, response.json().get("code")


def take(client, **body):
    response = client.post("/api/v1/assignments/next/", body)
    return None if response.status_code == 204 else ok(response)


def reopen(client, assignment):
    return ok(client.get(f"/api/v1/assignments/{assignment['id']}/"))


def send(client, assignment, body):
    return client.post(f"/api/v1/assignments/{assignment['id']}/submit/", body)


def submit(client, assignment, **changed):
    return send(client, assignment, submission(assignment, **changed))


def review(client, **changed):
    """Reviews the next trace, and returns it as it was served."""
    assignment = take(client)
    ok(submit(client, assignment, **changed))
    return assignment


def review_all(client):
    read = []
    while assignment := take(client):
        ok(submit(client, assignment))
        read.append(assignment["record"]["id"])
    return read


def skip(client, assignment, reason="needs_prior", **more):
    body = {"request_id": str(uuid.uuid4()), "base_revision": assignment["revision"], "reason": reason}
    return client.post(f"/api/v1/assignments/{assignment['id']}/skip/", body | more)


def save(client, assignment, content, version=0, writer="tab"):
    body = {"base_revision": assignment["revision"], "base_version": version, "writer": writer}
    return client.put(f"/api/v1/assignments/{assignment['id']}/draft/", body | {"content": content})


def dispute_on(client, item):
    return ok(client.get(f"/api/v1/disputes/{item.pk}/"))


def decision(dispute, **changed):
    return {
        "basis": dispute["basis"],
        "verdicts": submission(dispute | {"revision": 0}, **changed)["verdicts"],
    }


def decide(client, dispute, **changed):
    return client.post(f"/api/v1/disputes/{dispute['id']}/decide/", decision(dispute, **changed))


def states(batch):
    return list(batch.items.order_by("record").values_list("state", flat=True))


def content_of(export):
    file = io.BytesIO()
    stream_export(export, file, lambda share: None)
    return file.getvalue()


def exported(batch, format="source"):
    return json.loads(content_of(create_export(batch, format)))
