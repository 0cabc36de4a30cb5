from collections import Counter, defaultdict

import pytest

from cortex_review.accounts.people import add_person
from cortex_review.batches.allocation import lay_out
from cortex_review.batches.models import Batch
from cortex_review.batches.plan import Plan
from cortex_review.scans.models import Scan
from tests.reviews.work import load, make_batch, ok, planned, review_all, spread, states
from tests.support import record

# Scans of 2 to 7 traces, the first of each being a report. Every third scan is from another site.
UNEVEN = [
    record(f"{scan}.{n}", f"valid_{scan}_a_1.nii.gz", "openended" if n else "report")
    | {"site": "AB"[scan % 3 == 0]}
    for scan in range(6)
    for n in range(scan + 2)
]


def traces(layout):
    return [one for examination in layout.examinations for one in examination.traces]


@pytest.mark.parametrize(
    "design",
    [
        {"sample": 8, "stratify": ["task_type"], "allocation": "equal"},
        {"sample": 4, "unit": "scan", "stratify": ["site", "task_type"], "allocation": "equal"},
        {"sample": 3, "per_scan": 3, "stratify": ["task_type"]},
    ],
)
def test_each_record_is_drawn_as_often_as_its_stated_probability(first, design):
    load(UNEVEN)
    draws, stated = 300, defaultdict(list)
    for seed in range(draws):
        for one in traces(lay_out(Plan("", {"dataset": "cortex"}, [first], seed=seed, **design))):
            stated[one.source_id].append(one.probability)
    assert len(stated) == len(UNEVEN)
    for probabilities in stated.values():
        assert (len(set(probabilities)), len(probabilities) / draws) == (
            1,
            pytest.approx(probabilities[0], abs=0.09),
        )


def test_the_batch_is_the_one_previewed_and_keeps_its_design(api, admin, first, second):
    load(UNEVEN)
    plan = {
        "filter": {"dataset": "cortex"},
        "reviewers": ["first", "second"],
        "sample": 9,
        "stratify": ["task_type"],
    }
    seen = ok(api(admin).post("/api/v1/batches/preview/", plan))
    assert not Batch.objects.exists()
    assert seen["hours"] == pytest.approx((seen["scans"] * 180 + 9 * 45) / 3600)
    batch = planned(
        api(admin), [first, second], **{key: plan[key] for key in ("sample", "stratify")}, seed=seen["seed"]
    )
    assert (
        batch.strata
        == seen["strata"]
        == [
            {"name": "openended", "population": 21, "sample": 7},
            {"name": "report", "population": 6, "sample": 2},
        ]
    )
    assert Counter(batch.items.values_list("stratum", "probability")) == {
        ("openended", 1 / 3): 7,
        ("report", 1 / 3): 2,
    }
    loads = Counter(batch.assignments.values_list("reader__username", flat=True))
    assert loads == {row["username"]: row["reads"] for row in seen["by_reader"]}


def test_scans_are_stratified_by_what_their_metadata_says(api, admin, first):
    load(UNEVEN)
    for scan, age in zip(Scan.objects.order_by("name"), ("36", "39", "40", "90+", ""), strict=False):
        Scan.objects.filter(pk=scan.pk).update(metadata={"facts": {"age": age}})
    batch = planned(api(admin), [first], sample=4, unit="scan", stratify=["age"])
    assert {row["name"]: row["population"] for row in batch.strata} == {
        "under 40": 2,
        "40 to 59": 1,
        "60 and over": 1,
        "unknown": 2,
    }


def test_any_scan_is_as_likely_as_another_to_be_read_first(first):
    load(UNEVEN)
    plans = (Plan("", {"dataset": "cortex"}, [first], seed=seed, order="random") for seed in range(300))
    firsts = Counter(traces(lay_out(plan))[0].scan for plan in plans)
    assert (len(firsts), min(firsts.values()) > 30, max(firsts.values()) < 70) == (6, True, True)


def test_a_list_of_ids_makes_a_batch_and_one_that_is_not_there_is_named(api, admin, first):
    load(UNEVEN)
    batch = planned(api(admin), [first], filter={"dataset": "cortex", "ids": ["3.1", "0.0"]})
    assert review_all(api(first)) == ["0.0", "3.1"]
    assert batch.population == 2
    wrong = {"dataset": "cortex", "ids": ["3.1", "3.10"]}
    assert "lacks 1 id of the list: 3.10" in planned(api(admin), [first], "other", 400, filter=wrong)


@pytest.mark.parametrize("pool", [False, True])
def test_a_share_is_read_twice_by_whole_examination_and_all_along_the_way(api, admin, first, second, pool):
    load([record(f"{n}.{k}", f"valid_{n}_a_{k}.nii.gz") for k in (1, 2) for n in range(8)])
    batch = planned(api(admin), [first, second], double_share=0.25, order="random", pool=pool)
    needs = list(batch.items.order_by("pk").values_list("scan__examination", "readers"))
    assert len(set(needs)) == 8
    assert [readers for _, readers in needs[::2]] == [2, 1, 1, 1, 2, 1, 1, 1]
    assert len(review_all(api(first)) + review_all(api(second))) == 20
    assert states(batch) == ["verified"] * 16


def test_a_large_examination_is_as_likely_to_be_read_twice_as_a_small_one(first, second):
    load(UNEVEN)
    plans = (
        Plan("", {"dataset": "cortex"}, [first, second], seed=seed, double_share=0.3) for seed in range(300)
    )
    twice = Counter(len(one.traces) for plan in plans for one in lay_out(plan).examinations if one.needs == 2)
    assert [twice[size] / 300 for size in range(2, 8)] == pytest.approx([1 / 3] * 6, abs=0.08)


def test_a_field_that_varies_within_a_scan_is_spread_and_leaves_the_others_their_strata(api, admin, first):
    load(UNEVEN)
    batch = planned(
        api(admin), [first], sample=4, per_scan=2, stratify=["task_type", "site"], allocation="equal"
    )
    assert (batch.stratify, batch.spread, [row["sample"] for row in batch.strata]) == (
        ["site"],
        ["task_type"],
        [2, 2],
    )
    assert Counter(batch.items.values_list("stratum", flat=True)) == {"A": 4, "B": 4}


def test_every_pair_of_readers_shares_some_work_and_loads_stay_even(db):
    readers = [add_person(f"r{n}", "reviewer") for n in range(4)]
    batch = make_batch(readers, spread(24), readers=2)
    teams = defaultdict(set)
    for item, reader in batch.assignments.values_list("item", "reader"):
        teams[item].add(reader)
    loads = Counter(reader for team in teams.values() for reader in team).values()
    assert (len({frozenset(team) for team in teams.values()}), max(loads) - min(loads) <= 1) == (6, True)


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"sample": 1, "stratify": ["task_type"]}, "cannot cover 2 strata"),
        ({"sample": 5, "stratify": ["sex"]}, "No record has a value for 'sex'"),
        ({"stratify": ["task_type"]}, "needs a sample size"),
        ({"sample": 7, "unit": "scan"}, "cannot be drawn from 6 scans"),
        ({"sample": 2, "unit": "trace", "per_scan": 2}, "draw by scan"),
        ({"sample": 2, "order": "import"}, "served in random order"),
        ({"double_share": 0.5}, "A double read needs 2 readers"),
        (
            {"sample": 2, "per_scan": 2, "stratify": ["task_type"], "allocation": "equal"},
            "only a draw by trace",
        ),
        ({"calibration": 2}, "need an answer key"),
    ],
)
def test_a_design_that_cannot_hold_says_why(api, admin, first, plan, cause):
    load(UNEVEN)
    assert cause in planned(api(admin), [first], status=400, **plan)


def test_the_scans_still_needed_are_listed_as_hugging_face_paths_in_reading_order(api, admin, first):
    names = ["valid_12_b_2.nii.gz", "train_3_a_1.nii.gz", "valid_1_a_1.nii.gz", "--include=*"]
    batch = make_batch([first], [record(f"{name}{n}", name) for name in names for n in (1, 2)], found=False)
    Scan.objects.filter(name=names[2]).update(status="found")
    assert ok(api(admin).get(f"/api/v1/batches/{batch.pk}/needed-scans/")) == {
        "files": [
            "dataset/valid_fixed/valid_12/valid_12_b/valid_12_b_2.nii.gz",
            "dataset/train_fixed/train_3/train_3_a/train_3_a_1.nii.gz",
        ],
        "others": ["--include=*"],
    }
