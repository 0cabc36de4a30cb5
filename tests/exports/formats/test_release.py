import hashlib
import io
import json
import zipfile

import pytest
from django.core.management import call_command

from cortex_review.common.errors import UserError
from cortex_review.exports.creation import create_export
from cortex_review.operations.deletion import Deletion
from cortex_review.reviews.outcomes import exclude_item
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Record
from tests.exports.release import opened, studied
from tests.findings import reading
from tests.reviews.work import (
    REJECT,
    content_of,
    edit,
    import_files,
    load,
    make_batch,
    ok,
    review,
    send,
    take,
)
from tests.runs import releases
from tests.support import record, run_queued_jobs


def lines(release, name="changes"):
    return [json.loads(line) for line in release.read(f"review/{name}.jsonl").splitlines()]


def statuses(release, field="status"):
    return {one["id"]: one[field] for one in lines(release)}


def released(tmp_path, *flags):
    call_command(
        "export_traces", "--dataset", "cortex", "--format", "release", "--out", tmp_path / "v2.zip", *flags
    )
    return zipfile.ZipFile(io.BytesIO((tmp_path / "v2.zip").read_bytes()))


def test_it_is_the_whole_dataset_with_the_review_applied(api, admin, first, second, tmp_path):
    studied(api, admin, [first, second], tmp_path / "source")
    load([record("in no batch", "valid_9_a_1.nii.gz", "closedended")])
    release = released(tmp_path, "--release-version", "2.1.0")
    assert list(statuses(release).items()) == [
        ("sound", "verified"),
        ("settled", "corrected"),
        ("rejected", "removed"),
        ("corrected", "corrected"),
        ("open", "unread"),
        ("in no batch", "unread"),
    ]
    before = Record.objects.get(source_id="settled").originals()["answer"]
    assert lines(release)[1] == {"id": "settled", "type": "closedended", "status": "corrected"} | {
        "findings": "unchecked",
        "edits": [{"stage": "answer", "before": before, "after": "Left."}],
    }
    files = {name: json.loads(release.read(f"data/{name}.json")) for name in ("closedended", "report")}
    assert [[one["id"] for one in own] for own in files.values()] == [
        ["sound", "settled", "in no batch"],
        ["corrected", "open"],
    ]
    assert json.loads(release.read("croissant.json"))["version"] == "2.1.0"
    assert "| closedended | 1 | 1 | 1 | 0 |" in release.read("CHANGES.md").decode()
    sums = dict(reversed(line.split("  ")) for line in release.read("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(release.read(name)).hexdigest() for name in release.namelist()[:-1]}
    assert not [
        name for name in sums for secret in (b'"first"', b"Dr Private") if secret in release.read(name)
    ]

    first_file = (tmp_path / "v2.zip").read_bytes()
    released(tmp_path, "--release-version", "2.1.0")
    assert (tmp_path / "v2.zip").read_bytes() == first_file
    result = import_files(tmp_path / "v2.zip")
    assert [result[name] for name in ("added", "unchanged", "superseded")] == [0, 3, 2]
    later = released(tmp_path)
    assert statuses(later)["settled"] == "unread" and list(statuses(later)) == list(statuses(release))
    assert "Outcomes on 2 earlier versions" in later.read("CHANGES.md").decode()


def test_it_stops_where_batches_differ_until_told_which_wins(api, first, second, tmp_path):
    make_batch([first], [record("one"), record("two")], name="early")
    make_batch([second], [], name="late")
    review(api(first))
    review(api(second), answer=REJECT)
    with pytest.raises(UserError, match=r"differ on 1 trace: one.*--prefer"):
        released(tmp_path)
    assert statuses(released(tmp_path, "--prefer", "early")) == {"one": "verified", "two": "unread"}
    assert statuses(released(tmp_path, "--prefer", "late")) == {"one": "removed", "two": "unread"}


def test_exclusions_are_removed_and_it_outlives_a_batch_that_nobody_read(api, admin, first, second):
    idle = make_batch([second], [record("one"), record("two"), record("three", "other.nii.gz")], name="idle")
    read = make_batch([first], [], name="read")
    review(api(first))
    exclude_item(idle.items.get(record__source_id="two").pk, "A duplicate.", admin)
    Scan.objects.filter(name="other.nii.gz").update(status="excluded", exclusion="It is of a head.")
    export = create_export(idle, "release")
    assert statuses(opened(export)) == {"one": "verified", "two": "removed", "three": "removed"}
    made = content_of(export)
    Deletion.of(idle).carry_out(None)
    assert (export.batch, content_of(export)) == (read, made)


def test_it_lists_the_questions_whose_right_option_changed(api, first):
    asked = {"question": "Where? (a) Left (b) Right", "answer": "(a) Left"}
    batch = make_batch([first], [record("moved", **asked), record("reworded", **asked)])
    review(api(first), answer=edit("(b) Right"))
    review(api(first), answer=edit("(a) Left, as seen", "wording"))
    [changed] = lines(opened(create_export(batch, "release")), "changed_answers")
    assert (changed["id"], changed["before"], changed["after"]) == ("moved", "A", "B")


def test_unread_traces_that_conflict_with_findings_are_marked_and_can_be_left_out(api, first, tmp_path):
    reading.findings_batch([first])
    reading.answer(api(first), reading.DRY, comment="Ask Dr Private.")
    wet = take(api(first))
    ok(send(api(first), wet, reading.with_proposals(wet)))
    release = released(tmp_path)
    found = statuses(release, "findings")
    assert [found[name] for name in ("wet", "damp", "dry", "far")] == [
        "consistent",
        "conflicts",
        "consistent",
        "unchecked",
    ]
    [examination] = json.loads(release.read("review/findings.json"))
    assert examination["reviews"][0]["reader"] == first.pseudonym and "Private" not in str(examination)
    strict = statuses(released(tmp_path, "--without-conflicts"))
    assert strict == statuses(release) | {"damp": "removed"} != statuses(release)


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        (releases.CUBE, ["InventedOpen/test.json", "InventedRestricted/test.json"]),
        (releases.CASES, [releases.MANIFEST]),
    ],
)
def test_the_sibling_benchmarks_keep_their_own_layouts(first, tmp_path, folder, files):
    added = releases.load_release(folder)["added"]
    release = opened(create_export(releases.batch_of([first]), "release", licence="cc-by-nc-4.0"))
    assert release.namelist()[: len(files)] == files
    assert [json.loads(release.read(name)) for name in files] == [
        releases.sample(f"{folder}/{name}") for name in files
    ]
    assert b"license: cc-by-nc-4.0" in release.read("README.md")
    release.extractall(tmp_path / "v2")
    assert import_files(tmp_path / "v2", dataset="d")["unchanged"] == added


def test_the_api_takes_a_dataset_only_for_a_release(api, admin, first):
    load([record("one")])
    client, body = api(admin), {"dataset": "cortex", "format": "release"}
    assert "no batch yet" in ok(client.post("/api/v1/exports/", body), 400)["detail"]
    batch = make_batch([first], [])
    for wrong in ({"format": "source"}, {"batch": batch.pk}, {"version": "2 | 0"}):
        ok(client.post("/api/v1/exports/", body | wrong), 400)
    create_export(batch, "audit")
    made = ok(client.post("/api/v1/exports/", body), 202)
    run_queued_jobs()
    [listed] = ok(client.get("/api/v1/exports/", {"dataset": "cortex", "kind": "release"}))["results"]
    assert (listed["id"], listed["ready"], listed["records"]) == (made["id"], True, 1)
    assert listed["file_name"].startswith("cortex-release-2.0.0-") and listed["version"] == "2.0.0"


def test_a_changed_option_is_found_in_a_later_turn(api, first):
    two = record("two turns")
    two["conversations"] += record("", question="Where? (a) Left (b) Right", answer="(a) Left")[
        "conversations"
    ]
    batch = make_batch([first], [two])
    review(api(first), answer_2=edit("(b) Right"))
    [changed] = lines(opened(create_export(batch, "release")), "changed_answers")
    assert (changed["stage"], changed["after"]) == ("answer_2", "B")


def test_the_card_says_what_was_judged_without_a_scan_and_names_no_idle_batch(api, first, second):
    make_batch([second], name="idle", found=False)
    batch = make_batch([first], [], found=False, allow_missing_scans=True)
    review(api(first))
    card = opened(create_export(batch, "release")).read("README.md").decode()
    assert "judged 1 of those without the scan" in card and "pilot" in card and "idle" not in card
