import pytest

from cortex_review.scans.models import Scan
from cortex_review.scoring.models import Flag
from cortex_review.scoring.rule_checks import check_traces
from tests.reviews.work import exported, load, ok, planned, review, review_all, states, take
from tests.support import record, run_queued_jobs

CITES = {"reason": "The report states that it is so."}


def traces():
    """Ten on each of three scans. 0.4 has one flag, and 2.7 two."""
    faults = {"0.4": CITES, "2.7": CITES | {"task": ""}}
    return [
        record(id := f"{scan}.{n}", f"valid_{scan}_a_1.nii.gz", **faults.get(id, {}))
        for scan in range(3)
        for n in range(10)
    ]


@pytest.fixture
def checked(db):
    load(traces())
    run_queued_jobs()


def test_an_import_is_checked_and_only_what_changes_is_checked_again(api, admin, checked):
    summary = ok(api(admin).get("/api/v1/scoring/summary/", {"dataset": "cortex"}))
    assert (summary["checked"], summary["flagged"], summary["by_check"]["empty"], summary["endpoint"]) == (
        30,
        2,
        1,
        None,
    )
    kept = Flag.objects.get(record__source_id="0.4").pk
    load([record("2.7", "valid_2_a_1.nii.gz")])
    run_queued_jobs()
    flagged = ok(api(admin).get("/api/v1/records/", {"flag": "any"}))["results"]
    assert ([one["source_id"] for one in flagged], Flag.objects.get(record__source_id="0.4").pk) == (
        ["0.4"],
        kept,
    )


@pytest.mark.parametrize("pool", [False, True])
def test_suspects_come_first_riskiest_foremost_and_then_each_scan_whole(api, admin, first, checked, pool):
    batch = planned(api(admin), [first], order="risk", pool=pool)
    assert len(take(api(first))["same_scan"]) == 1
    read = review_all(api(first))
    assert (read[:2], [id[0] for id in read[2:]]) == (["2.7", "0.4"], ["2"] * 9 + ["0"] * 9 + ["1"] * 10)
    assert states(batch) == ["verified"] * 30
    assert "ordered by risk" in ok(api(admin).get(f"/api/v1/batches/{batch.pk}/estimate/"))["unavailable"]


def test_the_riskiest_alone_can_be_taken_and_have_no_inclusion_probability(api, admin, first, checked):
    batch = planned(api(admin), [first], top=1)
    assert [
        (item["id"], item["inclusion_probability"], item["state"])
        for item in exported(batch, "audit")["items"]
    ] == [("2.7", None, "pending")]


def test_a_reader_gets_flags_only_if_the_batch_says_so_and_none_that_quotes_a_hidden_report(
    api, admin, first
):
    load([record("one", observation="A nodule in the left lung.", **CITES)])
    Scan.objects.update(report={"Findings": "A nodule in the right lung."})
    check_traces.run_here("Check", dataset="cortex")
    batch = planned(api(admin), [first], sample=1)

    def shown(**settings):
        ok(api(admin).patch(f"/api/v1/batches/{batch.pk}/", settings))
        return sorted(flag["check"] for flag in take(api(first))["flags"])

    assert [shown(), shown(show_flags=True), shown(report="on_request"), shown(report="show")] == [
        [],
        ["cites_report"],
        ["cites_report"],
        ["cites_report", "report"],
    ]
    review(api(first))
    assert exported(batch, "audit")["items"][0]["reviews"][0]["flags_shown"]


def test_a_large_dataset_is_checked_in_other_processes_with_the_same_result(db, monkeypatch):
    monkeypatch.setattr("cortex_review.language.checks.parallel._WORTH_PROCESSES", 0)
    monkeypatch.setattr("cortex_review.scoring.rule_checks._COMPARED", 4)
    load(traces())
    assert check_traces.run_here("Check", dataset="cortex")["checked"] == 30
    assert list(Flag.objects.values_list("record__source_id", "rule")) == [
        ("0.4", "cites_report"),
        ("2.7", "empty"),
        ("2.7", "cites_report"),
    ]


def test_an_examinations_reconstructions_are_compared_with_each_other_and_with_its_report(db):
    right, left = (f"There is a nodule in the {side} upper lobe." for side in ("right", "left"))
    load([record("odd", "valid_1_a_2.nii.gz", observation=left)])
    run_queued_jobs()
    assert not Flag.objects.exists()
    load([record(f"{n}", "valid_1_a_1.nii.gz", observation=right) for n in range(4)])
    run_queued_jobs()
    assert list(Flag.objects.values_list("record__source_id", "rule")) == [("odd", "other_traces")]
    Scan.objects.filter(name="valid_1_a_1.nii.gz").update(report={"Findings": right})
    check_traces.run_here("Check", dataset="cortex")
    assert list(Flag.objects.values_list("record__source_id", "rule")) == [("odd", "report")]
