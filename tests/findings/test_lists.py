import io
import json

import pytest
from django.core.management import call_command

from cortex_review.common.errors import UserError
from cortex_review.findings.serializers import FindingListSerializer
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Record
from tests.findings.examinations import (
    EFFUSION,
    NODULE,
    ODD,
    OTHER,
    SHARP,
    SOFT,
    list_of,
    outline,
    trace,
    traces,
)
from tests.reviews.work import edit, load, make_batch, ok, review
from tests.runs.releases import CUBE, load_release
from tests.support import run_queued_jobs

FIRST = [
    ("lung nodule", "present", ["a", "b"]),
    ("pleural effusion", "present", ["a"]),
    ("pleural effusion", "absent", ["b"]),
]


@pytest.fixture
def loaded(db):
    load(traces())


def listed(*arguments, dataset="cortex"):
    call_command("list_findings", "--dataset", dataset, *arguments, stdout=(output := io.StringIO()))
    return json.loads(output.getvalue())


def test_the_command_lists_each_examination_once_with_no_scan_file_and_no_check(loaded):
    found = listed("--json")
    assert outline(found["findings"]) == [*FIRST, ("pleural effusion", "present", ["c"])]
    assert [row["scan"] for row in found["findings"]] == [SOFT, SOFT, SOFT, OTHER]
    nodule = {"side": "right", "lobes": ["upper"], "size_mm": 8, "labels": ["Lung nodule"]}
    assert found["findings"][0].items() >= (nodule | {"scans": [SOFT, SHARP]}).items()
    assert found["findings"][0]["mentions"][1].items() >= {"stage": "observation", "text": NODULE}.items()
    assert [
        (
            one["examination"],
            one["traces"],
            one["sentences"],
            [unread["id"] for unread in one["not_understood"]],
        )
        for one in found["examinations"]
    ] == [("valid_1_a", 2, 5, ["b"]), ("valid_2_a", 1, 2, ["c"])]


def test_a_named_scan_gives_its_whole_examination_under_its_own_name(loaded):
    rows = listed("--json", "--scan", SHARP)["findings"]
    assert (outline(rows), {row["scan"] for row in rows}) == (FIRST, {SHARP})


def test_other_processes_make_the_same_lists(loaded, monkeypatch):
    alone = listed("--json")
    monkeypatch.setattr("cortex_review.language.checks.parallel._WORTH_PROCESSES", 0)
    assert listed("--json") == alone


def test_an_examination_whose_traces_state_nothing_adds_no_row(db):
    load([trace("a", SOFT, ODD)])
    assert listed("--json")["findings"] == []
    load([trace("b", OTHER, NODULE), trace("c", "last.nii.gz", ODD)])
    assert outline(listed("--json")["findings"]) == [("lung nodule", "present", ["b"])]


def test_a_superseded_trace_and_another_datasets_are_left_out(loaded):
    load([trace("c", OTHER, NODULE)])
    load([trace("d", OTHER, EFFUSION)], "later")
    assert outline(listed("--json", "--scan", OTHER)["findings"]) == [("lung nodule", "present", ["c"])]


def test_the_table_gives_the_rows_their_disagreements_and_what_was_not_understood(loaded, capsys):
    load([trace("d", SOFT, "There is possible emphysema.")])
    call_command("list_findings", "--dataset", "cortex", "--scan", SOFT)
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == f"{SOFT}, {SHARP}: 4 findings in 3 traces."
    assert {
        "Lung nodule, right upper lobe 8 mm 2",
        "Emphysema (uncertain) – 1",
        "No pleural effusion – 1",
        "Pleural effusion, left: 1 other trace says there is none.",
        "Not understood: 1 of 6 sentences. --json lists them.",
    } <= set(lines)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--dataset", "absent"], "There is no dataset absent. There are: cortex, later."),
        (["--dataset", "cortex", "--scan", "valid_1"], "There is no scan valid_1. Give its whole name"),
        (["--dataset", "later", "--scan", SOFT], f"later has no traces of {SOFT}"),
    ],
)
def test_what_cannot_be_listed_is_refused_before_anything_is_printed(loaded, capsys, arguments, cause):
    load([trace("d", OTHER, EFFUSION)], "later")
    with pytest.raises(UserError, match=cause):
        call_command("list_findings", *arguments, "--json")
    assert capsys.readouterr().out == ""


def test_another_format_has_no_list(api, admin):
    load_release(CUBE)
    with pytest.raises(UserError, match=r"d has no CORTEX traces.*MedRCube"):
        listed(dataset="d")
    found = ok(list_of(api(admin), Scan.objects.earliest("pk").name))
    assert (found["dataset"], found["datasets"], found["traces"], found["findings"]) == (None, [], 0, [])


def test_the_api_gives_the_list_as_its_schema_says_with_the_words_of_each_mention(api, admin, loaded):
    found = ok(list_of(api(admin), SHARP))
    assert json.loads(json.dumps(FindingListSerializer(found).data)) == found
    assert (outline(found["findings"]), found["scans"], found["traces"]) == (FIRST, [SOFT, SHARP], 2)
    record, mention = Record.objects.get(source_id="b"), found["findings"][0]["mentions"][1]
    [(start, end)] = mention["spans"]["finding"]
    assert (mention["record"], mention["question"]) == (record.pk, "Question b?")
    assert record.originals()["observation"][start:end] == "nodule"
    assert found["not_understood"] == [{"id": "b", "record": record.pk, "stage": "observation", "text": ODD}]


def test_the_latest_dataset_with_traces_of_the_examination_is_the_default(api, admin, loaded):
    load([trace("d", SHARP, EFFUSION)], "later")
    load([trace("e", OTHER, EFFUSION)], "latest")
    client = api(admin)
    found = ok(list_of(client, SOFT))
    assert (found["dataset"], found["datasets"], found["traces"]) == ("later", ["later", "cortex"], 1)
    assert outline(ok(list_of(client, SOFT, dataset="cortex"))["findings"]) == FIRST
    assert ok(list_of(client, SOFT, dataset="latest"))["findings"] == []
    assert "no dataset absent" in ok(list_of(client, SOFT, dataset="absent"), 400)["detail"]


def test_the_list_tells_an_admin_nothing_of_flags_verdicts_or_the_report(api, admin, first, loaded):
    before = ok(list_of(api(admin), SOFT))
    make_batch([admin, first], [], readers=2)
    Scan.objects.update(report={"Findings": "A nodule in the left lower lobe."})
    run_queued_jobs()
    review(api(first), observation=edit("There is emphysema."))
    assert Record.objects.filter(flags__rule="report").exists()
    assert ok(list_of(api(admin), SOFT)) == before
