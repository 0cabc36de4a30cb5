import numpy as np
import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.estimating import simulate
from cortex_review.exports.creation import create_export
from cortex_review.reports.planner import plan_study
from cortex_review.reports.study_report import study_of
from cortex_review.scans.importer import exclude_scans
from cortex_review.scans.models import Scan
from cortex_review.stats.survey import Predictors, survey
from tests.reviews.work import (
    REJECT,
    content_of,
    decide,
    dispute_on,
    edit,
    load,
    make_batch,
    ok,
    planned,
    review,
    skip,
    spread,
    submit,
    take,
)
from tests.support import record, run_queued_jobs


def estimate_of(client, batch):
    return ok(client.get(f"/api/v1/batches/{batch.pk}/estimate/"))["estimate"]


def read_all(client, is_faulty):
    while assignment := take(client):
        ok(submit(client, assignment, **({"reason": REJECT} if is_faulty(assignment["record"]) else {})))


def test_for_a_simple_random_sample_the_interval_is_clopper_and_pearsons():
    found = survey((np.arange(2000) < 30).astype(float), np.ones(2000), np.arange(2000)).estimate
    assert found[1:] == pytest.approx(stats.binomtest(30, 2000).proportion_ci(), abs=2e-5)


@settings(max_examples=150)
@given(st.data())
def test_one_more_error_never_raises_the_lower_limit_of_sound(data):
    shapes = st.tuples(st.integers(1, 12), st.sampled_from([1.0, 3, 20]), st.sampled_from([0, 0, 0, 0.5, 1]))
    sizes, weights, faulty = np.array(data.draw(st.lists(shapes, min_size=2, max_size=40))).T
    patients = np.repeat(np.arange(len(sizes)), sizes.astype(int))
    errors, highs = faulty[patients], []
    for trace in [*data.draw(st.lists(st.integers(0, len(errors) - 1), min_size=1, max_size=6)), 0]:
        highs.append(survey(errors, weights[patients], patients, unread=0.9).plain.high)
        errors[trace] = 1
    assert min(np.diff(highs)) > -1e-9


def test_the_error_that_first_allows_a_regression_does_not_raise_it_either():
    patients = np.arange(320) // 8
    flagged = (patients < 5) & (np.arange(320) % 8 < 4)
    predictors = Predictors(flagged[:, None].astype(float), np.array([0.04]))
    found = [
        survey(1.0 * (flagged & (patients < some)), np.ones(320), patients, predictors) for some in range(6)
    ]
    highs = [one.estimate.high for one in found]
    assert (highs, found[-1].gain > 1) == (sorted(highs), True)


def test_errors_spread_evenly_count_as_if_they_correlated_a_little():
    found = survey(1.0 * (np.arange(16_320) % 8 == 0), np.ones(16_320), np.arange(16_320) // 8).plain
    assert found[1:] == pytest.approx(stats.binomtest(1200, 9600).proportion_ci(), abs=2e-5)


@pytest.mark.parametrize("good", [True, False])
def test_the_interval_covers_when_errors_are_rare_and_cluster_whatever_the_judge(good):
    assert simulate(0.01, 0.3, good, studies=200)["coverage"] >= 0.93


def test_weights_undo_an_unequal_draw_and_a_full_read_leaves_no_doubt(api, admin, first):
    load([record(f"{n}", f"valid_{n}_a_1.nii.gz", "openended" if n >= 4 else "report") for n in range(20)])
    batch = planned(api(admin), [first], sample=8, stratify=["task_type"], allocation="equal")
    read_all(api(first), lambda trace: trace["task_type"] == "report")
    found = estimate_of(api(admin), batch)
    assert found["sound"]["low"] < found["sound"]["value"] == pytest.approx(0.8)
    assert [row["value"] for row in found["by_stage"]] == pytest.approx([1, 1, 0.8, 1])
    nothing = {"value": 0, "low": 0, "high": 0}
    read = {"name": "report", "traces": 4, "faulty": 4, "gain": 1}
    assert found["by_task_type"][1] == read | nothing | {"plain": nothing}
    assert "rests on 8 patients" in found["warnings"][0]
    assert "an estimated <b>80.0% (" in content_of(create_export(batch, "report")).decode()


def test_disputed_skipped_and_unfinished_traces_are_accounted_for(api, admin, first, second):
    batch = make_batch([first, second], spread(8), readers=2, sample=7, seed=1)
    for changed in ({"answer": edit("Reworded.", "wording")}, {"answer": REJECT}, {"answer": REJECT}, {}):
        review(api(first), **changed)
    ok(skip(api(first), take(api(first))))
    for changed in ({"answer": edit("Reworded.", "wording")}, {}, {}):
        review(api(second), **changed)
    ok(
        decide(
            api(admin), dispute_on(api(admin), batch.items.filter(state="disputed").first()), answer=REJECT
        )
    )
    found = estimate_of(api(admin), batch)
    assert found["accounting"] == {
        "settled": 2,
        "disputed": 1,
        "partly_read": 1,
        "skipped": 1,
        "without_scan": 0,
        "unfinished": 2,
        "excluded": 0,
    }
    assert (found["sound"]["value"], found["extremes"]) == (
        pytest.approx(2.5 / 4),
        pytest.approx([2 / 5, 4 / 5]),
    )


@pytest.mark.slow
def test_flags_that_predict_errors_narrow_the_interval_and_pull_it_to_the_truth(api, admin, first):
    cites = {"reason": "The report states that it is so."}
    load([record(f"{n}", f"valid_{n}_a_1.nii.gz", **(cites if n % 4 == 0 else {})) for n in range(200)])
    batch = planned(api(admin), [first], sample=50, seed=2)
    read_all(api(first), lambda trace: int(trace["id"]) % 4 == 0)
    plain = estimate_of(api(admin), batch)
    run_queued_jobs()
    load([record(f"later {n}", **cites) for n in range(50)])
    helped = estimate_of(api(admin), batch)
    assert (plain["gain"], plain["sound"]["value"] != 0.75, helped["sound"]["value"]) == (
        1,
        True,
        pytest.approx(0.75),
    )
    assert helped["plain"] == plain["sound"]
    assert (
        helped["sound"]["high"] - helped["sound"]["low"]
        < (plain["sound"]["high"] - plain["sound"]["low"]) / 1.5
    )


def test_a_batch_read_in_import_order_gives_no_estimate_until_it_is_whole(api, admin, first):
    batch = make_batch([first], spread(2))
    review(api(first))
    assert estimate_of(api(admin), batch) is None
    review(api(first), answer=REJECT)
    assert estimate_of(api(admin), batch)["sound"] == {"value": 0.5, "low": 0.5, "high": 0.5}


def test_the_planner_asks_for_more_scans_as_the_margin_narrows_or_errors_cluster(db):
    load(spread(300, each=10))
    wide, narrow, clustered, hopeless = (
        plan_study("cortex", *asked) for asked in ((0.03,), (0.02,), (0.02, 0.05, 0.3), (0.002,))
    )
    assert wide["scans"] < narrow["scans"] < clustered["scans"] < hopeless["scans"] == 300
    assert (0.0195 < narrow["margin"] <= 0.02, hopeless["reachable"]) == (True, False)
    assert narrow["hours"] == narrow["scans"] * (180 + 8 * 45) / 3600


@pytest.mark.slow
def test_a_stratum_that_was_read_whole_does_not_narrow_the_doubt_about_another(api, admin, first):
    load([record(f"{n}", f"valid_{n}_a_1.nii.gz", "openended" if n >= 20 else "report") for n in range(80)])
    batch = planned(api(admin), [first], sample=40, stratify=["task_type"], allocation="equal", seed=1)
    faults = iter([1] * 5 + [0] * 15)
    read_all(api(first), lambda trace: trace["task_type"] == "openended" and next(faults))
    errors, weights = np.repeat([0.0, 1, 0], [20, 5, 15]), np.repeat([1.0, 3], 20)
    expected = survey(errors, weights, np.arange(40), unread=2 / 3).estimate
    assert estimate_of(api(admin), batch)["sound"]["low"] == pytest.approx(1 - expected.high)


def test_an_interval_stays_within_what_the_unread_traces_could_make_it(api, admin, first):
    batch = make_batch([first], spread(2, each=3), sample=5, seed=1)
    read_all(api(first), lambda trace: trace["id"].startswith("0"))
    found = estimate_of(api(admin), batch)["sound"]
    assert found["high"] - found["low"] == pytest.approx(1 / 6)


def test_a_rejection_is_an_error_whatever_its_reason_and_whoever_gives_it(api, admin, first, second):
    batch, wording = (
        make_batch([first, second], spread(3), readers=2),
        {"verdict": "reject", "reasons": ["wording"]},
    )
    for reader, verdicts in ((first, [wording, wording]), (second, [wording, {"verdict": "accept"}])):
        for verdict in (*verdicts, edit("Reworded.", "wording")):
            review(api(reader), answer=verdict)
    ok(decide(api(admin), dispute_on(api(admin), batch.items.get(state="disputed")), answer=wording))
    assert estimate_of(api(admin), batch)["sound"]["value"] == pytest.approx(1 / 3)


def test_a_census_has_no_interval_overall_or_by_task_type_whatever_was_excluded(api, admin, first, capsys):
    records = [record(f"{n}", f"valid_{n}_a_1.nii.gz", ("report", "openended")[n % 2]) for n in range(10)]
    batch = make_batch([first], records)
    read_all(api(first), lambda trace: trace["id"] in "0129")
    ok(
        api(admin).post(
            f"/api/v1/items/{batch.items.get(record__source_id='8').pk}/exclude/", {"reason": "No."}
        )
    )
    exclude_scans(Scan.objects.filter(name="valid_9_a_1.nii.gz"), "Mirrored.", admin)
    found = estimate_of(api(admin), batch)
    assert [(row["low"], row["high"]) for row in found["by_task_type"]] == [(0.75, 0.75), (0.5, 0.5)]
    assert (found["census"], found["population"]) == (True, "10 traces in cortex, less 2 excluded")
    flow = study_of(batch)["flow"]
    assert (flow["excluded"], flow["settled"], flow["pending"]) == (2, 8, 0)
    call_command("report_batch", "pilot")
    for text in (capsys.readouterr().out, content_of(create_export(batch, "report")).decode()):
        assert ("62.5%" in text, "62.5% (62" in text, "75.0% (75" in text) == (True, False, False)


@pytest.mark.slow
def test_importing_the_dataset_again_changes_no_figure_of_a_finished_study(api, admin, first):
    def records(kind, each, side=lambda n: "left" if n % 16 == 0 else "right"):
        nodule = "There is a nodule in the {} upper lobe.".format
        return [
            record(f"{kind}{n}", f"valid_{n // each}_a_1.nii.gz", observation=nodule(side(n)))
            for n in range(60 * each)
        ]

    def figures():
        run_queued_jobs()
        return [
            ok(api(admin).get(f"/api/v1/batches/{batch.pk}/{part}/")) for part in ("estimate", "machines")
        ]

    load(records("", 4))
    batch = planned(api(admin), [first], sample=100, seed=2)
    read_all(api(first), lambda trace: int(trace["id"]) % 16 == 0)
    before = figures()
    assert before[0]["estimate"]["gain"] > 1
    load(records("later", 6, lambda n: "left") + records("", 4, lambda n: "left")[:20])
    assert figures() == before
