"""Every correction that readers settle on reaches the measures."""

import pytest

from cortex_review.batches.models import Batch
from cortex_review.runs.importer import import_run
from cortex_review.scans.importer import exclude_scans
from cortex_review.scans.models import Scan
from tests.reviews.work import REJECT, decide, dispute_on, edit, import_files, ok, review, send, take
from tests.runs.releases import CASES, CUBE, batch_of, load_release, load_run, measured, sample
from tests.support import submission, write_records

MESSY = "samples/ddx-trace/runs/messy/benchmark_full.json"


def score(client, **changed):
    work = take(client)
    scores = {one["key"]: 3 for one in work["rubric"]["criteria"]}
    ok(send(client, work, submission(work, **changed) | {"scores": scores}))


def only_case(client):
    [case] = measured(client, "readers")[0]["ddx"]["cases"]
    return case


@pytest.mark.parametrize("settled_by", ["one reader", "both readers", "an adjudicator"])
def test_a_corrected_match_counts_though_another_turn_is_rejected(api, admin, first, second, settled_by):
    load_release(CASES)
    load_run(MESSY)
    readers = [first] if settled_by == "one reader" else [first, second]
    batch = batch_of(readers, "900002", dataset="d · model", readers=len(readers))
    said = take(api(first))["record"]["stages"][0]["text"].rpartition("Matched: ")[0]
    verdicts = {"turn_1": edit(f"{said}Matched: nothing"), "turn_3": REJECT}
    score(api(first), **verdicts)
    if settled_by == "both readers":
        score(api(second), **verdicts)
    if settled_by == "an adjudicator":
        score(api(second))
        ok(decide(api(admin), dispute_on(api(admin), batch.items.get()), **verdicts))
    case = only_case(api(admin))
    assert (case["metrics"]["S_ER"], case["metrics"]["B_inv"]) == (0, 1)
    assert (case["judged"]["S_ER"], case["judged"]["B_inv"]) == pytest.approx((0.5, 2 / 3))


# Figures 1 to 3 are essential, and the model asked for 1 and 2.
@pytest.mark.parametrize(
    ("optional", "recall", "also"),
    [("Figure 3", 1, {}), ("Figure 3", 1, {"history": REJECT}), ("Figure 2", 0.5, {})],
)
def test_a_correction_to_a_case_reaches_its_route_whether_or_not_its_turns_were_scored(
    api, admin, first, optional, recall, also
):
    load_release(CASES)
    load_run(MESSY)
    batch = batch_of([first], "900001")
    [step] = [one for one in batch.items.get().record.trace().stages if one.label == optional]
    review(api(first), **{step.key: edit(step.text.replace("essential", "optional"))}, **also)
    case = only_case(api(admin))
    assert (case["metrics"]["S_ER"], case["judged"]["S_ER"]) == pytest.approx((recall, 2 / 3))
    assert (case["metrics"]["S_dx"], case["judged"]["S_dx"]) == (None, None)
    Batch.objects.update(name="cases")
    batch_of([first], "900001", dataset="d · model")
    score(api(first))
    assert [only_case(api(admin))["metrics"][name] for name in ("S_ER", "S_dx")] == [recall, 1]
    exclude_scans(Scan.objects.all(), "The wrong pictures", admin)
    assert measured(api(admin), "readers")[0]["ddx"]["cases"] == []


def test_a_free_text_reply_is_not_scored_against_an_answer_that_readers_corrected(
    api, admin, first, tmp_path
):
    load_release(CUBE)
    blank = {f"option_{letter}": "" for letter in "ABCD"}
    items = [one | blank for one in sample(f"{CUBE}/InventedOpen/test.json")[:2]]
    import_files(write_records(tmp_path / "test.json", items), dataset="d")
    results = [{"id": one["id"], "model_response": one["gt_answer"], "correct": True} for one in items]
    import_run.run_here(
        "Import", path=str(write_records(tmp_path / "r.json", results)), dataset="d", name="m"
    )
    batch_of([first], *(one["id"] for one in items))
    review(api(first), reference=edit("Something else"))
    review(api(first))
    assert measured(api(admin), "readers")[0]["medrcube"]["overall"] == {"n": 1, "correct": 1, "accuracy": 1}
