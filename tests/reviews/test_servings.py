"""Removed readers, paused batches, and the record of what each person was sent."""

from datetime import timedelta

import pytest
from django.utils import timezone

from cortex_review.accounts.people import add_person
from cortex_review.batches.models import Assignment, Batch
from cortex_review.batches.reviewers import deactivate
from cortex_review.common.errors import Conflict
from cortex_review.exports.creation import create_export
from cortex_review.reviews.drafts import save_draft
from cortex_review.reviews.tasks import release_abandoned
from cortex_review.scans.importer import exclude_scans
from cortex_review.scans.models import Scan
from tests.reports.walk import listed
from tests.reviews.work import (
    REJECT,
    content_of,
    decide,
    dispute_on,
    exported,
    load,
    make_batch,
    ok,
    planned,
    refusal,
    reopen,
    review,
    save,
    send,
    skip,
    spread,
    states,
    submit,
    take,
)
from tests.support import record, submission


@pytest.fixture
def change(api, admin):
    return lambda batch, **body: ok(api(admin).patch(f"/api/v1/batches/{batch.pk}/", body))


@pytest.fixture
def judge(db):
    return add_person("judge", "adjudicator")


@pytest.fixture
def disputed(api, first, second):
    batch = make_batch([first, second], spread(2), readers=2)
    batch.read = [review(api(first)) for _ in range(2)]
    for _ in range(2):
        review(api(second), answer=REJECT)
    return batch


def disputes(client):
    return ok(client.get("/api/v1/disputes/"))["results"]


def test_a_removed_reader_cannot_amend_skip_or_save_until_they_are_back(api, admin, first, disputed, change):
    client = api(first)
    ok(decide(api(admin), dispute_on(api(admin), disputed.items.earliest("pk"))))
    change(disputed, reviewers=["second"])
    work = reopen(client, disputed.read[0])
    for response in (submit(client, work, answer=REJECT), skip(client, work), save(client, work, "Typed")):
        assert refusal(response) == (409, "removed")
    assert states(disputed) == ["verified", "disputed"]
    assert [one["can_amend"] for one in ok(client.get("/api/v1/assignments/"))["results"]] == [False] * 2
    change(disputed, reviewers=["first", "second"])
    assert [one["can_amend"] for one in ok(client.get("/api/v1/assignments/"))["results"]] == [True] * 2
    ok(submit(client, work, answer=REJECT))


def test_a_request_that_was_on_its_way_at_a_deactivation_is_refused(admin, first, disputed):
    assignment = first.assignments.earliest("pk")
    deactivate(first, admin)
    with pytest.raises(Conflict, match="no longer one of"):
        save_draft(assignment, first, base_revision=1, base_version=0, content="1")


def test_a_removed_reader_still_gets_the_receipt_of_what_they_sent_before(api, first, second, change):
    batch, client = make_batch([first]), api(first)
    work = take(client)
    receipt = ok(send(client, work, body := submission(work)))
    change(batch, reviewers=["second"])
    assert ok(send(client, work, body)) == receipt


def test_a_pause_takes_only_the_trace_in_hand_and_keeps_what_was_typed_on_others(api, first, change):
    batch, client = make_batch([first], spread(1, each=5)), api(first)
    done, in_hand = review(client), take(client)
    _, _, looked_at, ahead, unseen = (in_hand | {"id": one["id"]} for one in in_hand["same_scan"])
    reopen(client, looked_at)
    ok(client.get(f"/api/v1/assignments/{ahead['id']}/", {"ahead": True}))
    change(batch, state="paused")

    def assert_refused(work):
        path = f"/api/v1/assignments/{work['id']}/"
        asked = client.get(path), client.post(f"{path}reveal/", {"stages": 1}), client.post(f"{path}report/")
        for response in (*asked, submit(client, work), skip(client, work)):
            assert refusal(response) == (409, "paused")

    ok(save(client, ahead, "Typed"))
    assert_refused(ahead)
    assert_refused(unseen)
    ok(submit(client, reopen(client, done), answer=REJECT))
    ok(submit(client, reopen(client, in_hand)))
    assert_refused(looked_at)
    assert states(batch) == ["rejected", "verified", "pending", "pending", "pending"]
    change(batch, state="open")
    assert reopen(client, ahead)["draft"]["content"] == "Typed"
    ok(submit(client, ahead))


@pytest.mark.parametrize("at_first", [True, False])
def test_flags_shown_is_what_the_reader_was_sent_whatever_the_setting_is_now(api, first, change, at_first):
    batch, client = make_batch([first], show_flags=at_first), api(first)
    work = take(client)
    change(batch, show_flags=not at_first)
    ok(submit(client, work))
    ok(submit(client, reopen(client, work)))
    assert [one["flags_shown"] for one in exported(batch, "audit")["items"][0]["reviews"]] == [at_first, True]


@pytest.mark.parametrize("state", ["open", "closed"])
@pytest.mark.parametrize("pool", [True, False])
def test_work_that_was_never_opened_costs_an_adjudicator_no_dispute(
    api, judge, disputed, change, state, pool
):
    change(make_batch([judge], [], name="more", pool=pool), state=state)
    assert [one["still_to_read"] for one in disputes(api(judge))] == [state == "open"] * 2
    ok(decide(api(judge), dispute_on(api(judge), disputed.items.earliest("pk"))))
    assert exported(disputed, "audit")["items"][0]["adjudication"]["own_item"] is False


def test_a_trace_that_was_opened_stays_read_after_it_is_taken_away(api, judge, third, disputed, change):
    more = make_batch([judge], [], name="more")
    take(api(judge))
    change(more, reviewers=["third"])
    assert [one["id"] for one in disputes(api(judge))] == [disputed.items.latest("pk").pk]


def test_a_dispute_on_an_excluded_scan_is_not_offered_and_the_batch_says_why(api, admin, judge, disputed):
    item, other = disputed.items.order_by("pk")
    opened = dispute_on(api(judge), item)
    exclude_scans([item.scan], "Wrong patient", admin)
    assert [one["id"] for one in disputes(api(judge))] == [other.pk]
    assert refusal(decide(api(judge), opened)) == (409, "excluded")
    assert ok(api(admin).get(f"/api/v1/batches/{disputed.pk}/"))["progress"]["on_excluded_scans"] == 1
    assert listed(api(admin), disputed, behind="waiting:inclusion") == [item.record.source_id]
    exclude_scans([item.scan], "", admin)
    assert len(disputes(api(judge))) == 2


def test_work_on_an_excluded_reconstruction_holds_back_no_dispute(api, admin, judge, disputed):
    load([record("seen", "valid_0_a_1.nii.gz"), record("unreadable", "valid_0_a_2.nii.gz")], "later")
    planned(api(admin), [judge], filter={"dataset": "later"})
    exclude_scans(Scan.objects.filter(name="valid_0_a_2.nii.gz"), "Blurred", admin)
    review(api(judge))
    assert len(disputes(api(judge))) == 2


@pytest.mark.parametrize("page", ["disputes", "items"])
def test_a_review_says_that_its_reader_had_seen_other_readers_verdicts(api, admin, disputed, page):
    ok(api(admin).get(f"/api/v1/{page}/{disputed.items.earliest('pk').pk}/"))
    more = make_batch([admin], [], name="more")
    review(api(admin))
    review(api(admin))
    assert [one["reviews"][0]["verdicts_seen"] for one in exported(more, "audit")["items"]] == [True, False]
    assert b"1 review came after the reader had seen other" in content_of(create_export(more, "report"))


def test_every_release_is_logged_and_an_idle_one_is_automatic(api, admin, first, second, third, change):
    batch = make_batch([first, second, third], spread(3), release_after_days=1)
    ok(api(admin).patch(f"/api/v1/people/{first.pk}/", {"is_active": False}))
    change(batch, reviewers=["third"])
    Batch.objects.update(idle_since=timezone.now() - timedelta(days=2))
    release_abandoned()
    events = ok(api(admin).get("/api/v1/events/", {"action": "work_released"}))["results"]
    assert [(one["detail"]["reader"], one["actor"], one["automatic"]) for one in events] == [
        ("third", None, True),
        ("second", "admin", False),
        ("first", "admin", False),
    ]
    assert not Assignment.objects.exclude(reader=None).exists()
