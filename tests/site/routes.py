"""Every operation under /api/v1, who may use it, and a request that it accepts."""

import json
import re
import uuid
from types import SimpleNamespace
from typing import Any, NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import get_resolver
from PIL import Image

from cortex_review.accounts.credentials import invite, issue_token, set_password
from cortex_review.accounts.people import add_person
from cortex_review.anatomy.preparation import prepare_regions, version_of
from cortex_review.batches.creation import create_batch
from cortex_review.batches.plan import Plan
from cortex_review.exports.creation import create_export
from cortex_review.exports.tasks import queue_export
from cortex_review.runs.importer import import_run
from cortex_review.scans.models import Mask
from cortex_review.scoring.models import Judge
from cortex_review.scoring.rubrics import BUILT_IN, built_in_content, find_rubric
from cortex_review.scoring.tasks import queue_check
from cortex_review.traces.companions import keep_companions
from tests.findings.reading import answer, answers_to, take_list
from tests.reviews.work import (
    REJECT,
    decide,
    decision,
    dispute_on,
    edit,
    import_files,
    load,
    make_batch,
    ok,
    prepared_scan,
    send,
    submit,
    take,
)
from tests.support import record, run_queued_jobs, submission, write_records

OPEN, SIGNED_IN, ADMIN = "open", "signed in", "admin"
# A scan is for its batch's readers and for admins. An assignment or a token is for its holder alone.
READER, HOLDER = "reader", "holder"
ADJUDICATOR = "adjudicator"
PASSWORD = "quiet pleural recess"
APP_SECRET = "A" * 32
UPLOADS = ("imports/", "id-lists/", "scoring/generate/", "scoring/import/", "runs/", "runs/{pk}/verdicts/")
SECRET_WORDS = "only the second reader wrote this"


class Route(NamedTuple):
    who: str
    method: str
    pattern: str
    path: str
    body: Any


def served():
    """(method, pattern) of everything that the URL configuration serves under /api."""

    def walk(patterns, prefix):
        for entry in patterns:
            pattern = prefix + str(entry.pattern)
            if hasattr(entry, "url_patterns"):
                yield from walk(entry.url_patterns, pattern)
            elif pattern.lstrip("^").startswith("api"):
                view = entry.callback
                names = getattr(view, "actions", None) or dir(view.cls)
                for method in {"get", "post", "put", "patch", "delete"}.intersection(names):
                    yield method, re.sub(r"<\w+:(\w+)>", r"{\1}", pattern.removeprefix("api/v1/"))

    return set(walk(get_resolver().url_patterns, ""))


def stage(api, admin, first, second, folder):
    """A batch that `second` has reviewed and `first` has open, with one of everything else."""
    scan = prepared_scan(folder)
    prepare_regions.run_here("Find the regions", scan_id=scan.pk)
    unsure = prepared_scan(folder, "unsure.nii.gz")
    unsure.status = "needs_metadata"
    unsure.save(update_fields=["status"])
    batch = make_batch([first, second], readers=2, report="on_request")
    keep_companions(batch.dataset, {"prompts/scoring/openended.md": "Score {trace}."})
    scan.report = {"Findings": "A nodule."}
    scan.save(update_fields=["report"])
    place = {"scan": scan.pk, "content": scan.content, "kind": "point", "points": [[0, 0, 30]]}
    pin = place | {"plane": "axial", "center": 40, "width": 400, "start": 0, "end": 4}
    theirs = take(api(second))
    words = submission(theirs, answer=edit(SECRET_WORDS, pins=[pin])) | {"comment": SECRET_WORDS}
    ok(send(api(second), theirs, words))
    dispute, settled = _disputes(api, admin, second, folder)
    pictured = _pictured(first, folder)
    findings = _findings(api, admin, first, second, folder)
    load([record("unread")], "unread")
    unread = create_batch(Plan("unread", {"dataset": "unread"}, [second]))
    export = create_export(batch, "audit")
    queue_export(export, admin)
    run_queued_jobs()
    for person in (admin, first):
        set_password(person, PASSWORD)
    issue_token(first)
    return SimpleNamespace(
        scan=scan,
        unsure=unsure,
        pictured=pictured,
        findings=findings,
        batch=batch,
        unread=unread,
        export=export,
        dispute=dispute,
        settled=settled,
        pin=pin,
        own=take(api(first), batch=batch.pk),
        first=first,
        second=second,
    )


def _disputes(api, admin, second, folder):
    """Two disputes in a batch that `first` has no part in, one of them settled."""
    readers = [second, add_person("fourth", "reviewer")]
    load([record("a", "other.nii.gz"), record("b", "other.nii.gz")], "other")
    prepared_scan(folder, "other.nii.gz")
    batch = create_batch(Plan("disputed", {"dataset": "other"}, readers, 2))
    for reader, verdict in zip(readers, (edit(SECRET_WORDS), REJECT), strict=True):
        while assignment := take(api(reader), batch=batch.pk):
            ok(submit(api(reader), assignment, answer=verdict))
    dispute, settled = (dispute_on(api(admin), item) for item in batch.items.all())
    ok(decide(api(admin), settled))
    return dispute, settled


def _findings(api, admin, first, second, folder):
    """A list that `first` has open and `second` has answered, and two that others differ on, one settled."""
    load([record(name, f"{name}.nii.gz", observation="There is a nodule.") for name in "xyz"], "listed")
    for name in "xyz":
        prepared_scan(folder, f"{name}.nii.gz")
    others = [second, add_person("fifth", "reviewer")]
    for readers, ids in (([first, second], ["x"]), (others, ["y", "z"])):
        plan = Plan(f"list {ids[0]}", {"dataset": "listed", "ids": ids}, readers, 2, read="findings-first")
        batch = create_batch(plan)
        for reader in set(readers) - {first}:
            while listed := take_list(api(reader), batch=batch.pk):
                answer(api(reader), listed=listed, added=[{"text": SECRET_WORDS}] * (reader == second))
    dispute, settled = (
        ok(api(admin).get(f"/api/v1/findings-disputes/{one.pk}/")) for one in batch.findings_lists.all()
    )
    given = {"basis": settled["basis"], "answers": answers_to(settled)}
    ok(api(admin).post(f"/api/v1/findings-disputes/{settled['id']}/decide/", given))
    return SimpleNamespace(own=take_list(api(first)), dispute=dispute, settled=settled, batch=batch)


def _pictured(first, folder):
    """A MedRCube item in a batch of `first`, and a run on it."""
    Image.new("L", (4, 4)).save(folder / "a.png")
    item = {"id": "1", "image_path": "a.png", "question": "Which?", "gt_answer": "This"}
    import_files(write_records(folder / "test.json", [item]), dataset="pictured")
    results = write_records(folder / "results.json", [item | {"model_response": "A", "correct": True}])
    import_run.run_here("Import", path=str(results), dataset="pictured", name="model")
    return create_batch(Plan("pictured", {"dataset": "pictured"}, [first])).items.get()


def routes(made, folder):
    item, secret = made.batch.items.get(), invite(made.second).partition("#")[2]
    ids = {
        "assignments": made.own["id"],
        "tokens": made.first.tokens.earliest("pk").pk,
        "people": made.second.pk,
        "records": item.record_id,
        "scans": made.scan.pk,
        "scans/{pk}/trust/": made.unsure.pk,
        "scans/{pk}/figures/{file}": made.pictured.scan_id,
        "runs": made.pictured.record.dataset.runs.get().pk,
        "batches": made.batch.pk,
        "items": item.pk,
        "items/{pk}/reopen/": made.settled["id"],
        "datasets": made.unread.dataset_id,
        "delete batches/{pk}/": made.unread.pk,
        "disputes": made.dispute["id"],
        "findings-reviews": made.findings.own["id"],
        "findings-disputes": made.findings.dispute["id"],
        "findings-lists": made.findings.settled["id"],
        "judges": Judge.objects.create(
            dataset=made.batch.dataset, rubric=find_rubric(BUILT_IN), model="failed"
        ).pk,
        "masks": Mask.objects.get_or_create(scan_name="other.nii.gz", path="/masks/other.nii.gz")[0].pk,
        "exports": made.export.pk,
        "jobs": made.export.job_id,
        "jobs/{pk}/stop/": queue_check("other", None).pk,
    }
    sent = {"request_id": str(uuid.uuid4()), "base_revision": 0, "comment": "Hm.", "active_seconds": 1.5}
    sent |= {"scan_content": made.scan.content, "without_scan": False, "slices_seen": 3}
    sent["coverage"] = [
        {"scan": "chest.nii.gz", "plane": "axial", "window": "lung", "of": 12, "slices": [[1, 3]]}
    ]
    verdicts = submission(made.own, task=edit("Left.", pins=[made.pin], significant=True))["verdicts"]
    criteria = {"dataset": "cortex", "task_type": "openended", "scan": "chest.nii.gz", "search": "nodule"}
    criteria |= {"has_scan": True}
    options = {
        "reviewers": ["first"],
        "guidelines": "Be strict.",
        "report": "hide",
        "allow_missing_scans": True,
        "due": "2030-01-31",
        "release_after_days": 7,
    }
    plan = {"name": "new", "filter": criteria, "readers": 1, "sample": 1, "seed": 1, "pool": True}
    design = {
        "unit": "scan",
        "per_scan": 2,
        "stratify": ["task_type"],
        "allocation": "equal",
        "order": "random",
    }
    design |= {
        "answer_key": "disputed",
        "calibration": 1,
        "double_share": 0,
        "filter": criteria | {"ids": ["one"]},
    }
    draft = {"base_revision": 0, "base_version": 0, "writer": "tab", "content": "Le"}
    details = {"side": "left", "lobes": ["upper"], "size_mm": 4.5, "number": "2", "degree": "small"}
    answered = {
        "answers": [
            one | details | {"answer": "correct", "together": False, "problem": "misread"}
            for one in answers_to(made.findings.own)
        ],
        "added": [{"finding": "lung mass", **details}, {"text": "Odd."}],
    }
    table = {
        OPEN: {
            "post session/": {"username": "first", "password": PASSWORD, "code": ""},
            "get session/options/": None,
            "post invitations/check/": {"secret": secret},
            "post invitations/accept/": {"secret": secret, "password": PASSWORD, "username": ""},
        },
        SIGNED_IN: {
            **dict.fromkeys(["get session/", "delete session/", "get schema/", "get docs/"]),
            **dict.fromkeys(["get tokens/", "post tokens/", "get queue/", "get exports/audit-schema/"]),
            "post account/password/": {"current": PASSWORD, "password": PASSWORD},
            "post account/second-factor/secret/": None,
            "post account/second-factor/": {"current": PASSWORD, "secret": APP_SECRET, "code": "123456"},
            "post account/second-factor/remove/": {"current": PASSWORD},
            "post anatomy-links/": {
                "texts": ["The left lung."],
                "findings": [{"finding": "lung mass", "side": "left", "lobes": ["upper"]}],
            },
            "get assignments/": {"page": 1, "page_size": 5},
            "post assignments/next/": {"batch": made.batch.pk},
            **dict.fromkeys(["get findings/", "get findings-reviews/"]),
            "post findings-reviews/next/": {"batch": made.findings.own["batch"]["id"]},
            "get scans/": {"name": "chest.nii.gz", "search": "chest", "status": "ready"},
        },
        HOLDER: {
            **dict.fromkeys(
                ["delete tokens/{pk}/", "get assignments/{pk}/", "post assignments/{pk}/report/"]
            ),
            "post assignments/{pk}/submit/": sent | {"verdicts": verdicts, "scores": {"task": 5}},
            "post assignments/{pk}/skip/": sent | {"reason": "needs_prior"},
            "put assignments/{pk}/draft/": draft,
            "get findings-reviews/{pk}/": None,
            "post findings-reviews/{pk}/submit/": sent | answered | {"scan_content": ""},
            "post findings-reviews/{pk}/skip/": sent | {"reason": "needs_prior"},
            "put findings-reviews/{pk}/draft/": draft,
            "put assignments/{pk}/ranking/": {"ranks": []},
            "post assignments/{pk}/reveal/": {"stages": 2},
        },
        READER: {
            **dict.fromkeys(
                ["get scans/{pk}/", "get scans/{pk}/preview.png", "get scans/{pk}/figures/{file}"]
            ),
            **dict.fromkeys(["get scans/{pk}/regions/", "get scans/{pk}/maps/{version}/{part}"]),
            "get scans/{pk}/locate/": {"text": "left lung"},
            "get scans/{pk}/volume/": {"ahead": False},
            "get scans/{pk}/slabs/{content}/{index}": {"check": True},
            "get scans/{pk}/slices/{plane}/{index}.png": {"center": 40, "width": 400},
        },
        ADJUDICATOR: {
            **dict.fromkeys(["get disputes/", "get disputes/{pk}/"]),
            "put disputes/{pk}/draft/": {"base_version": 0, "content": {"any": "JSON"}},
            **dict.fromkeys(["get findings-disputes/", "get findings-disputes/{pk}/"]),
            "get disputes/quick/": {"after": 0, "examination": "other.nii.gz"},
            "put findings-disputes/{pk}/draft/": {"base_version": 0, "content": {"any": "JSON"}},
            "post findings-disputes/{pk}/decide/": answered | {"basis": made.findings.dispute["basis"]},
            "post disputes/{pk}/check/": {"verdicts": decision(made.dispute)["verdicts"]},
            "post disputes/{pk}/decide/": decision(made.dispute) | {"scan_content": ""},
        },
        ADMIN: {
            **dict.fromkeys(["post items/{pk}/reopen/", "get events/actions/", "get batches/{pk}/figures/"]),
            "get events/": {"action": "exported", "actor": "admin", "search": "pilot"},
            **dict.fromkeys(
                [
                    "get people/",
                    "post people/{pk}/link/",
                    "post people/{pk}/second-factor/remove/",
                    "get datasets/",
                    "get batches/",
                ]
            ),
            **{f"get {name}/{{pk}}/": None for name in ("records", "batches", "items", "exports", "jobs")},
            **dict.fromkeys(["get scans/summary/", "post scans/{pk}/trust/", "get exports/{pk}/file/"]),
            "post people/": {"username": "ada", "role": "reviewer"},
            "patch people/{pk}/": {
                "role": "adjudicator",
                "is_active": False,
                "specialty": "Chest",
                "years_of_experience": 9,
            },
            "post imports/": {"dataset": "more", "files": [SimpleUploadedFile("a.json", b"[]")]},
            **dict.fromkeys(["get datasets/{pk}/findings/", "get batches/{pk}/findings/"]),
            **dict.fromkeys(["get findings-lists/{pk}/", "post findings-lists/{pk}/reopen/"]),
            "get findings-lists/": {"batch": made.findings.batch.pk, "state": "settled"},
            "get scans/{pk}/findings/": {"dataset": "cortex"},
            "get records/": criteria | {"page": 1},
            "post scans/add/": {"path": str(folder), "reports": "", "trust_header": False},
            "post scans/prepare/": {"ids": [made.scan.pk]},
            "post scans/{pk}/exclude/": {"reason": ""},
            "post batches/": plan | options,
            "patch batches/{pk}/": options | {"state": "paused"},
            "patch datasets/{pk}/": {"name": "renamed"},
            **{f"get {name}/{{pk}}/deletion/": None for name in ("datasets", "batches")},
            **{f"delete {name}/{{pk}}/": None for name in ("datasets", "batches")},
            "post batches/preview/": plan | options | design,
            "post batches/{pk}/reassign/": {"reader": "first", "to": "fourth"},
            **dict.fromkeys(
                [
                    "get batches/{pk}/estimate/",
                    "get batches/{pk}/machines/",
                    "get rubrics/",
                    "post jobs/{pk}/stop/",
                ]
            ),
            "get batches/plan/": {
                "dataset": "cortex",
                "margin": 0.02,
                "error_rate": 0.1,
                "correlation": 0,
                "per_scan": 3,
                "gain": 2,
            },
            **{
                name: {"dataset": "cortex"}
                for name in ("get scoring/summary/", "post scoring/check/", "get rubrics/draft/")
            },
            "delete judges/{pk}/": None,
            "post rubrics/": {"name": "ours", "content": built_in_content()},
            "post scoring/score/": {
                "filter": {"dataset": "cortex"},
                "model": "m",
                "rubric": "stagewise",
                "limit": 1,
                "token_limit": 9,
            },
            "post scoring/generate/": {
                "dataset": "new",
                "model": "m",
                "file": SimpleUploadedFile("qa.json", json.dumps([record("q")]).encode()),
            },
            "post scoring/import/": {
                "dataset": "cortex",
                "model": "m",
                "file": SimpleUploadedFile("s.csv", b"id,task,observation,reason,answer\none,5,5,5,5"),
            },
            "get runs/": {"dataset": "pictured", "basis": "readers"},
            "get runs/{pk}/results/": {"basis": "reread", "task": "unknown", "group": "A", "misread": False},
            "get runs/summary/": {"dataset": "cortex", "basis": "authors"},
            "get runs/{pk}/differences/": {
                "other": made.pictured.record.dataset.runs.get().pk,
                "task_type": "",
            },
            "get runs/{pk}/outputs/": {
                "measure": "benchmark.metric:Accuracy",
                "task_type": "",
                "finding": "",
            },
            "get runs/{pk}/outputs/{record}/": None,
            "post runs/{pk}/verdicts/": {"model": "m", "file": SimpleUploadedFile("v.json", b"[]")},
            "post runs/": {"dataset": "pictured", "name": "m", "file": SimpleUploadedFile("r.json", b"[]")},
            "get batches/{pk}/needed-scans/": {"masks": True},
            **dict.fromkeys(["get batches/{pk}/coverage/", "delete masks/{pk}/"]),
            "get masks/": {"scan": "chest.nii.gz"},
            "post masks/add/": {"path": str(folder), "scan": "chest.nii.gz"},
            "post id-lists/": {"file": SimpleUploadedFile("ids.csv", b"one")},
            "get items/": {"batch": made.batch.pk, "state": "pending", "skipped": False},
            "post items/{pk}/exclude/": {"reason": "A head."},
            "get exports/": {"batch": made.batch.pk, "dataset": "cortex", "kind": "source"},
            "post exports/": {
                "batch": made.batch.pk,
                "format": "source",
                "also": [made.batch.pk],
                "prefer": [made.batch.pk],
                "licence": "mit",
            },
            "get jobs/": {"status": "done", "kind": "write_export"},
        },
    }
    parts = {"content": made.scan.content, "index": 0, "plane": "axial", "part": "regions"}
    parts["record"] = made.pictured.record_id
    parts["version"] = version_of(made.scan, [])
    parts["file"] = made.pictured.scan.pictures[0]["file"]
    return [
        Route(
            who,
            method,
            pattern,
            pattern.format(
                pk=ids.get(operation) or ids.get(pattern) or ids.get(pattern.split("/")[0]), **parts
            ),
            body,
        )
        for who, operations in table.items()
        for operation, body in operations.items()
        for method, pattern in [operation.split()]
    ]


def attempt(client, route, **raw):
    """Sends the request and undoes what it did, so that each finds things as they were staged."""
    options = raw or {"data": route.body}
    if route.pattern in UPLOADS and not raw:
        options["format"] = "multipart"
        if "file" in route.body:
            route.body["file"].seek(0)
    client.cookies.clear()
    with transaction.atomic():
        response = getattr(client, route.method)(f"/api/v1/{route.path}", **options)
        response.body = response.getvalue()
        transaction.set_rollback(True)
    return response
