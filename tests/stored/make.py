"""Writes a backup of a small store, and digests of its exports, that every later version must open.

    CORTEX_REVIEW_HOME=$(mktemp -d) python -m tests.stored.make VERSION

Run it once for a release that changes what is stored, and never again for that release.
"""

import hashlib
import json
import os
import sys
import tempfile
from pathlib import Path

import django

from cortex_review.common.home import prepare_home


def fill(folder):
    from rest_framework.test import APIClient

    from cortex_review.accounts.credentials import issue_token
    from cortex_review.accounts.people import add_person, find_person
    from cortex_review.accounts.second_factor import add_second_factor
    from tests.accounts.browser import code_for
    from tests.reviews import work
    from tests.support import record

    admin, first, second = (
        APIClient(SERVER_NAME="localhost", HTTP_AUTHORIZATION=f"Token {issue_token(add_person(name, role))}")
        for name, role in (("admin", "admin"), ("first", "reviewer"), ("second", "reviewer"))
    )
    admin.default_format = first.default_format = second.default_format = "json"
    scan = work.prepared_scan(folder)
    work.load([record(f"t{number}", question="Is the naïve reading right?") for number in range(8)])
    plan = {"name": "pilot", "filter": {"dataset": "cortex"}, "reviewers": ["first", "second"], "readers": 2}
    work.ok(admin.post("/api/v1/batches/", plan | {"sample": 7, "seed": 1}), 201)
    place = {"scan": scan.pk, "content": scan.content, "kind": "point", "points": [[0, 0, 30]]}
    pin = place | {"plane": "axial", "center": 40, "width": 400, "start": 0, "end": 4}
    for reader, words in ((first, "Left."), (second, "Right.")):
        work.ok(work.submit(reader, work.reopen(reader, work.review(reader)), task=work.edit("Both.")))
        work.review(reader, answer=work.REJECT)
        for _ in range(2):
            work.review(reader, answer=work.edit(words, pins=[pin]))
    dispute = work.ok(
        admin.get(f"/api/v1/disputes/{work.ok(admin.get('/api/v1/disputes/'))['results'][0]['id']}/")
    )
    work.ok(work.decide(admin, dispute, answer=work.edit("Left.")))
    work.ok(work.skip(first, work.take(first), comment="No prior."))
    work.ok(work.save(second, work.take(second), {"typed": "Half a thought"}))
    findings(admin, first, second, pin)
    machines(admin, folder)
    compared(admin, first, folder)
    masked(folder)
    add_second_factor(find_person("second"), "A" * 32, code_for("A" * 32))


def findings(admin, first, second, pin):
    """A list that was read twice and settled, with traces held to it, and a draft of another."""
    from tests.findings import reading
    from tests.reviews import work
    from tests.support import record

    stated = f"{reading.SPOT} {reading.FLUID}"
    work.load([record("wet", observation=stated), record("far", reading.OTHER, observation=stated)], "listed")
    plan = {
        "name": "findings",
        "filter": {"dataset": "listed"},
        "reviewers": ["first", "second"],
        "readers": 2,
    }
    plan |= {"read": "findings-first", "allow_missing_scans": True}
    batch = work.ok(admin.post("/api/v1/batches/", plan), 201)["id"]
    pinned = {reading.NODULE: {"answer": "correct", "size_mm": 12, "pins": [pin]}}
    for reader, given in ((first, reading.DRY), (second, {})):
        reading.answer(reader, given | pinned, added=[{"text": "A small hiatal hernia."}])
        wet = work.take(reader, batch=batch)
        work.ok(work.send(reader, wet, reading.with_proposals(wet)))
    dispute = work.ok(admin.get("/api/v1/findings-disputes/1/"))
    decision = {"basis": dispute["basis"], "answers": reading.answers_to(dispute, reading.DRY)}
    work.ok(admin.post("/api/v1/findings-disputes/1/decide/", decision))
    draft = {"base_revision": 0, "base_version": 0, "content": {"typed": "Half a list"}}
    work.ok(first.put(f"/api/v1/findings-reviews/{reading.take_list(first)['id']}/draft/", draft))


def machines(admin, folder):
    """Flags, a model's scores, a picture and a run on it."""
    from django.core.files.uploadedfile import SimpleUploadedFile
    from PIL import Image

    from cortex_review.runs.importer import import_run
    from tests.reviews import work
    from tests.support import record, run_queued_jobs, write_records

    work.load([record("flagged", reason="The report states that it is so.")])
    scores = SimpleUploadedFile("scores.csv", b"id,task,observation,reason,answer\nt1,5,4,5,2")
    given = {"dataset": "cortex", "model": "invented", "file": scores}
    work.ok(admin.post("/api/v1/scoring/import/", given, format="multipart"))
    Image.new("L", (4, 4), 99).save(folder / "a.png")
    item = {"id": "1", "image_path": "a.png", "question": "Which?", "gt_answer": "This"}
    work.import_files(write_records(folder / "test.json", [item]), dataset="pictured")
    results = write_records(folder / "results.json", [item | {"model_response": "A", "correct": True}])
    import_run.run_here("Import", path=str(results), dataset="pictured", name="invented")
    run_queued_jobs()


def compared(admin, first, folder):
    """A model's outputs with a judge's verdict, and a blind comparison with a ranking."""
    from tests.reviews import work
    from tests.runs import outputs
    from tests.support import record, run_queued_jobs

    asked = {"question": outputs.WHERE, "observation": outputs.NODULE, "answer": "(a) Left upper lobe"}
    work.load([record("q0", outputs.SCANS[0], **asked)], "asked")
    outputs.add_run(folder, outputs.careless()[:1], "careless", "asked")
    verdict = outputs.row(outputs.SCANS[0], "", is_correct=True)
    outputs.add_verdicts(folder, [verdict], "careless", "invented", "asked")
    run_queued_jobs()
    plan = {"name": "blind", "filter": {"dataset": "asked"}, "reviewers": ["first"], "seed": 1}
    plan |= {"runs": ["careless", "reference"], "allow_missing_scans": True}
    batch = work.ok(admin.post("/api/v1/batches/", plan), 201)["id"]
    for _ in range(2):
        work.ok(work.submit(first, served := work.take(first, batch=batch)))
    ranks = [{"id": one["id"], "rank": at} for at, one in enumerate(served["comparison"]["outputs"], 1)]
    work.ok(first.put(f"/api/v1/assignments/{served['id']}/ranking/", {"ranks": ranks}), 204)


def masked(folder):
    from tests.anatomy import masks
    from tests.scans.builders import write_nifti_as
    from tests.scans.viewing import add

    values, labels = masks.chest()
    add(write_nifti_as(folder / "case.nii.gz", values, masks.SPACING))
    masks.add_mask(masks.write_mask(folder / "case_seg.nii.gz", labels), "case.nii.gz")


def main(version):
    os.environ["DJANGO_SETTINGS_MODULE"] = "cortex_review.site.settings"
    prepare_home()
    django.setup()
    from cortex_review.batches.models import Batch
    from cortex_review.exports.creation import create_export
    from cortex_review.exports.formats import NAMES
    from cortex_review.operations.backup import back_up
    from cortex_review.operations.upgrade import prepare_store
    from tests.reviews.work import content_of

    prepare_store()
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder))
    exports = [create_export(Batch.objects.get(name="pilot"), format) for format in NAMES]
    exports += [
        create_export(Batch.objects.get(name="findings"), name) for name in ("findings", "audit", "report")
    ]
    exports += [create_export(Batch.objects.get(name="blind"), name) for name in ("audit", "preference")]
    exports += [create_export(Batch.objects.get(name="findings"), name) for name in ("release", "paper")]
    digests = {export.pk: hashlib.sha256(content_of(export)).hexdigest() for export in exports}
    back_up(Path(__file__).with_name(f"{version}.zip"))
    Path(__file__).with_name(f"{version}.json").write_text(json.dumps({"exports": digests}, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
