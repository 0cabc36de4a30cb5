from datetime import timedelta

import pytest
from django.utils import timezone

from cortex_review.accounts.models import Event
from cortex_review.batches.models import Batch
from cortex_review.reviews.models import Review
from cortex_review.reviews.tasks import release_abandoned
from cortex_review.scans.models import Scan
from tests.reviews.work import (
    make_batch,
    ok,
    refusal,
    reopen,
    review,
    review_all,
    save,
    send,
    spread,
    states,
    submit,
    take,
)
from tests.support import submission


def change(client, batch, **body):
    return ok(client.patch(f"/api/v1/batches/{batch.pk}/", body))


def idle(client):
    return ok(client.get("/api/v1/queue/"))[0]["idle"]


def test_a_pause_serves_nothing_but_takes_the_trace_in_hand(api, admin, first):
    batch, client = make_batch([first], spread(1, each=2)), api(first)
    in_hand = take(client)
    change(api(admin), batch, state="paused", due="2030-01-31")
    ok(submit(client, in_hand))
    assert (take(client), idle(client)) == (None, "paused")
    change(api(admin), batch, state="open")
    assert (idle(client), take(client)["batch"]["due"]) == (None, "2030-01-31")


def test_a_closed_batch_takes_no_verdict_but_answers_a_retry_and_keeps_the_draft(api, admin, first):
    batch, client = make_batch([first], spread(2)), api(first)
    done = take(client)
    body = submission(done)
    receipt, in_hand = ok(send(client, done, body)), take(client)
    change(api(admin), batch, state="closed")
    ok(save(client, in_hand, "Half done"))
    assert (refusal(submit(client, in_hand)), idle(client)) == ((409, "closed"), "closed")
    assert ok(send(client, done, body)) == receipt
    change(api(admin), batch, state="open")
    assert reopen(client, in_hand)["draft"]["content"] == "Half done"


def test_a_reader_is_told_whether_the_rest_is_held_waiting_or_done(api, first, second):
    make_batch([first, second], pool=True)
    Scan.objects.update(status="missing")
    assert idle(api(second)) == "waiting_for_scans"
    Scan.objects.update(status="found")
    take(api(first))
    assert idle(api(second)) == "held_by_others"
    review(api(first))
    assert idle(api(second)) == "finished"


def test_reassigning_moves_only_unfinished_work_and_gives_nobody_a_trace_twice(
    api, admin, first, second, third
):
    batch = make_batch([first, second, third], spread(6), readers=2)
    review(api(first))
    moved = ok(api(admin).post(f"/api/v1/batches/{batch.pk}/reassign/", {"reader": "first", "to": "second"}))
    assert (moved, first.assignments.count()) == ({"moved": 2, "released": 1}, 1)
    for reader in (second, third):
        review_all(api(reader))
    assert states(batch) == ["verified"] * 6
    assert {"work_reassigned", "work_released"} <= set(Event.objects.values_list("action", flat=True))


@pytest.mark.parametrize("sign_of_life", [None, "served", "draft", "submit", "resumed"])
def test_work_is_released_only_from_a_reader_idle_for_the_whole_time(api, admin, first, second, sign_of_life):
    batch, client = (
        make_batch([first, second], spread(1, each=2), pool=True, release_after_days=3),
        api(first),
    )
    held, long_ago = take(client), timezone.now() - timedelta(days=3, minutes=1)
    Batch.objects.update(idle_since=long_ago)
    if sign_of_life != "served":
        batch.assignments.update(started_at=long_ago)
    if sign_of_life == "draft":
        ok(save(client, held, "Typing"))
    if sign_of_life == "submit":
        ok(submit(client, held))
    if sign_of_life == "resumed":
        change(api(admin), batch, state="paused")
        change(api(admin), batch, state="open")
    release_abandoned()
    assert review_all(api(second)) == ([] if sign_of_life else ["0.0", "0.1"])


def test_pace_and_the_expected_finish_follow_the_slowest_reader(api, admin, first, second):
    batch, now = make_batch([first, second], spread(6), readers=2), timezone.now()
    for reader, reads, seconds in ((first, 4, 30), (second, 2, 90)):
        assert ok(api(admin).get(f"/api/v1/batches/{batch.pk}/"))["pace"]["expected_finish"] is None
        for _ in range(reads):
            review(api(reader))
        Review.objects.filter(reader=reader).update(
            active_seconds=seconds, submitted_at=now - timedelta(days=4)
        )
    shown = ok(api(admin).get(f"/api/v1/batches/{batch.pk}/"))
    assert [(row["seconds_a_trace"], round(row["a_day"], 2)) for row in shown["by_reader"]] == [
        (30, 1),
        (90, 0.5),
    ]
    finishes = {
        str((time + timedelta(days=8)).date()) for time in (now, timezone.now() + timedelta(minutes=5))
    }
    assert shown["pace"].pop("expected_finish") in finishes
    assert shown["pace"] == {
        "done": 6,
        "left": 6,
        "active_seconds": 300,
        "seconds_a_trace": 50,
        "hours_left": 300 / 3600,
        "stranded": 0,
    }
    day = str((now - timedelta(days=4)).date())
    assert shown["by_day"] == [{"day": day, "reads": 6}]
    assert ok(api(admin).get("/api/v1/items/", {"batch": batch.pk, "behind": f"day:{day}"}))["count"] == 4


def test_work_that_no_reviewer_can_take_is_counted_and_has_no_finish(api, admin, first, second):
    batch = make_batch([first, second], spread(3), readers=2)
    review_all(api(first))
    review(api(second))
    pace = change(api(admin), batch, reviewers=["first"])["pace"]
    assert (pace["stranded"], pace["expected_finish"]) == (2, None)
    assert change(api(admin), batch, reviewers=["first", "second"])["pace"]["stranded"] == 0


def test_a_preview_uses_the_pace_of_what_has_been_read(api, admin, first):
    make_batch([first], spread(2, each=11))
    review_all(api(first))
    Review.objects.update(active_seconds=20)
    Review.objects.filter(assignment__item__record__source_id__endswith=".0").update(active_seconds=140)
    seen = ok(
        api(admin).post("/api/v1/batches/preview/", {"filter": {"dataset": "cortex"}, "reviewers": ["first"]})
    )
    assert seen["pace"] == {"seconds_a_scan": 120, "seconds_a_trace": 20, "measured": True, "share_read": 1}
