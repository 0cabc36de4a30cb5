"""Each figure on the Checks, Scans, Traces and Runs pages, beside the list that it opens."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cortex_review.runs.metrics.medrcube import AXES
from tests.reviews.work import load, ok
from tests.runs.releases import CUBE, load_release, load_run
from tests.scoring.endpoint import scores
from tests.scoring.test_llm_judge import score
from tests.support import record, run_queued_jobs


def traces(changed=""):
    """A change rewrites traces 0 to 2, and moves the only trace of one scan to another."""
    return [
        record(
            f"t{n}",
            f"valid_{9 if n == 0 and not changed else n % 3}_a_1.nii.gz",
            ("openended", "report")[n % 2],
            reason=f"{'According to the report, there is' if n % 2 == 0 else 'There is'} a nodule.",
            answer=f"A nodule{changed if n < 3 else ''}.",
        )
        for n in range(9)
    ]


def figures(get):
    """What each is, its number, and the address and filter of its list."""
    for dataset in get("datasets"):
        own = {"dataset": dataset["name"]}
        yield "traces", dataset["records"], "records", own
        for task_type, number in dataset["task_types"].items():
            yield "type", number, "records", own | {"task_type": task_type}
        summary = get("scoring/summary", **own)
        assert summary["flagged"] <= summary["checked"] <= summary["checkable"] <= dataset["records"]
        for flag, number in {"any": summary["flagged"], **summary["by_check"]}.items():
            yield "flag", number, "records", own | {"flag": flag}
        for judge in summary["judges"]:
            for flag, number in {
                "scored": judge["scored"],
                "passing": judge["passed"],
                "low_score": judge["scored"] - judge["passed"],
                "unscorable": judge["failed"],
            }.items():
                yield flag, number, "records", own | {"flag": flag, "judge": judge["id"]}
    for scan in get("scans")["results"]:
        yield "scan", scan["traces"], "records", {"scan": scan["name"]}
    for status, number in get("scans/summary")["statuses"].items():
        yield "status", number, "scans", {"status": status}
    for basis in ("authors", "reread"):
        [run] = get("runs", dataset="d", basis=basis)["results"]
        cube, replies, own = run["medrcube"], f"runs/{run['id']}/results", {"basis": basis}
        yield "accuracy", cube["overall"]["n"], replies, own
        yield "misread", cube["misread"], replies, own | {"misread": True}
        for axis in AXES:
            for row in cube["axes"][axis]:
                yield "axis", row["n"], replies, own | {axis: row["name"]}
        for row in cube["voxels"]:
            yield (
                "voxel",
                row["n"],
                replies,
                own | {axis: row[axis] for axis in ("task", "modality", "parts")},
            )
        for group, number in cube["group_items"].items():
            yield "group", number, replies, own | {"group": group}


@pytest.mark.slow
def test_every_figure_opens_the_traces_that_it_counts(api, admin, model):
    client = api(admin)

    def get(path, **query):
        return ok(client.get(f"/api/v1/{path}/", query))

    def walk():
        found = list(figures(get))
        assert [one for one in found if get(one[2], **one[3])["count"] != one[1]] == []
        return {kind for kind, number, *_ in found if number}

    load(traces())
    load(traces()[3:6], "another")
    load_release(CUBE)
    load_run("samples/medrcube/run/results.json")
    run_queued_jobs()
    said = {"t0": "No.", "t1": scores(1), "t4": "No.", "t5": scores(1)}
    model.script = lambda prompt: next((said[id] for id in said if f"task of {id}." in prompt), scores())
    score()
    rows = "id,task,observation,reason,answer\n" + "".join(f"t{n},5,5,5,{1 + n % 5}\n" for n in range(8))
    body = {"dataset": "cortex", "model": "other", "file": SimpleUploadedFile("s.csv", rows.encode())}
    ok(client.post("/api/v1/scoring/import/", body, format="multipart"))
    assert load(traces(" is seen"))["superseded"] == 3
    assert len(walk()) == 14
    assert get("scoring/summary", dataset="cortex")["checked"] == 6
    run_queued_jobs()
    summary = get("scoring/summary", dataset="cortex")
    assert (summary["flagged"], summary["checked"], summary["checkable"]) == (5, 9, 9)
    assert [(one["scored"], one["failed"]) for one in summary["judges"]] == [(5, 0), (5, 1)]
