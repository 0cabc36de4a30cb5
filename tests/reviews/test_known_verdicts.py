import pytest

from cortex_review.batches.creation import create_batch
from cortex_review.batches.plan import Plan
from cortex_review.exports.creation import create_export
from cortex_review.scans.models import Scan
from tests.reviews.work import (
    REJECT,
    content_of,
    edit,
    exported,
    load,
    ok,
    planned,
    reopen,
    review,
    review_all,
    skip,
    spread,
    states,
    submit,
    take,
)
from tests.support import record


@pytest.fixture
def key(api, third):
    """An expert has found `sound` sound, and an error in `faulty`. The study's own traces are 0.0 to 3.0."""
    load([record("sound", "valid_8_a_1.nii.gz"), record("faulty", "valid_9_a_1.nii.gz")], "expert")
    load(spread(4))
    Scan.objects.update(status="found")
    create_batch(Plan("key", {"dataset": "expert"}, [third]))
    review(api(third))
    review(api(third), observation=edit("On the left."))


def scores(client, batch):
    rows = ok(client.get(f"/api/v1/batches/{batch.pk}/figures/"))["calibration"]
    return [tuple(row.values()) for row in rows]


@pytest.mark.parametrize("pool", [False, True])
def test_calibration_is_mixed_in_unmarked_scored_and_left_out_of_figures_and_exports(
    api, admin, first, second, key, pool
):
    batch = planned(api(admin), [first, second], readers=2, answer_key="key", calibration=2, pool=pool)
    served = []
    while assignment := take(api(first)):
        ok(submit(api(first), assignment, observation=edit("Left.")))
        served.append(reopen(api(first), assignment))
    assert [one["record"]["id"] in ("sound", "faulty") for one in served] == [
        False,
        True,
        False,
        False,
        True,
        False,
    ]
    assert {(one["expected"], one["batch"]["practice"]) for one in served} == {(None, False)}
    assert "On the left" not in str(served)
    assert len(review_all(api(second))) == 6
    assert scores(api(admin), batch) == [("first", 1, 1, 1, 0), ("second", 1, 0, 1, 1)]
    missed = ok(api(admin).get("/api/v1/items/", {"batch": batch.pk, "behind": "missed:second"}))["results"]
    assert [item["source_id"] for item in missed] == ["faulty"]
    assert states(batch) == ["known"] * 2 + ["disputed"] * 4
    assert ok(api(admin).get(f"/api/v1/batches/{batch.pk}/figures/"))["reviews"] == 8
    assert (exported(batch), content_of(create_export(batch, "stepwise"))) == ([], b"")
    assert [item["inclusion_probability"] for item in exported(batch, "audit")["items"]] == [None] * 2 + [
        1
    ] * 4


def test_a_calibration_trace_stays_one_when_excluded_and_included_again(api, admin, first, key):
    batch = planned(api(admin), [first], answer_key="key", calibration=2)
    review_all(api(first))
    item = batch.items.filter(state="known").first()
    answers = [
        ok(api(admin).post(f"/api/v1/items/{item.pk}/exclude/", {"reason": reason}))
        for reason in ("Blurred.", "")
    ]
    assert ([one["state"] for one in answers], len(exported(batch))) == (["excluded", "known"], 4)


def test_practice_shows_the_expected_verdicts_afterwards_and_scores_the_first_try(
    api, admin, first, second, key
):
    batch = planned(api(admin), [first], filter={"dataset": "expert"}, answer_key="key", practice=True)
    client = api(first)
    skipped = take(client)
    ok(skip(client, skipped))
    assert reopen(client, skipped)["expected"] is None
    faulty = review(client)
    after = reopen(client, faulty)
    assert (faulty["expected"], after["expected"][1]["text"]) == (None, "On the left.")
    ok(submit(client, after, observation=REJECT))
    assert scores(api(admin), batch) == [("first", 1, 0, 0, 0)]
    ok(api(admin).patch(f"/api/v1/batches/{batch.pk}/", {"reviewers": ["first", "second"]}))
    assert review_all(api(second)) == ["sound", "faulty"]
    assert (exported(batch), ok(api(admin).get(f"/api/v1/batches/{batch.pk}/"))["pace"]["left"]) == ([], 0)


def test_a_key_needs_enough_settled_traces(api, admin, first, key):
    assert "has 2 settled traces, not 3" in planned(
        api(admin), [first], status=400, answer_key="key", calibration=3
    )
    planned(api(admin), [first], "unread")
    assert "cannot be a key yet" in planned(
        api(admin), [first], status=400, answer_key="unread", practice=True
    )


def test_a_reviewer_who_joins_late_is_calibrated_too(api, admin, first, second, key):
    batch = planned(api(admin), [first], answer_key="key", calibration=2)
    ok(api(admin).patch(f"/api/v1/batches/{batch.pk}/", {"reviewers": ["first", "second"]}))
    assert sorted(review_all(api(second))) == ["faulty", "sound"]
