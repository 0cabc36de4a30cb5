import pytest

from cortex_review.accounts.people import add_person
from cortex_review.batches.reviewers import deactivate
from tests.reviews.work import (
    REJECT,
    decision,
    dispute_on,
    make_batch,
    ok,
    refusal,
    reopen,
    review,
    save,
    send,
    skip,
    submit,
    take,
)
from tests.support import submission


@pytest.fixture
def client(api, first, second):
    make_batch([first, second])
    return api(first)


def test_a_draft_comes_back_as_it_was_typed(client):
    content = {"answer": " Half a sent\0ence 🫁\n", "pins": [1.5, None]}
    ok(save(client, take(client), content))
    assert take(client)["draft"] == {"version": 1, "content": content}


def test_a_tab_cannot_overwrite_typing_that_it_has_not_seen(client):
    assignment = take(client)
    version = ok(save(client, assignment, "Left.", writer="desk"))["version"]
    assert refusal(save(client, assignment, "Right.", writer="laptop")) == (409, "draft_changed")
    assert take(client)["draft"]["content"] == "Left."
    ok(save(client, assignment, "Right.", version, writer="laptop"))


def test_a_tab_that_missed_the_answer_to_its_own_save_carries_on(client):
    assignment = take(client)
    ok(save(client, assignment, "Le"))
    assert ok(save(client, assignment, "Left.")) == {"version": 2}


def test_submitting_clears_the_draft_and_a_late_save_does_not_bring_it_back(client):
    assignment = take(client)
    ok(save(client, assignment, "Le"))
    ok(submit(client, assignment))
    assert refusal(save(client, assignment, "Left.", 1)) == (409, "stale")
    assert reopen(client, assignment)["draft"] is None


def test_whoever_inherits_a_slot_does_not_get_its_draft(api, client, first, second):
    assignment = take(client)
    ok(save(client, assignment, "Left."))
    deactivate(first, None)
    inherited = take(api(second))
    assert (inherited["id"], inherited["draft"]) == (assignment["id"], None)


def test_a_save_that_arrives_late_does_not_replace_a_later_one(client):
    assignment = take(client)
    url, body = f"/api/v1/assignments/{assignment['id']}/draft/", {"base_revision": 0, "base_version": 0}
    ok(client.put(url, body | {"content": "Left."}))
    assert refusal(client.put(url, body | {"content": "Le"})) == (409, "draft_changed")
    assert ok(client.put(url, body | {"content": "Left."})) == {"version": 1}


def test_submitting_or_passing_on_does_not_remove_a_draft_that_the_sender_has_not_seen(client):
    assignment = take(client)
    ok(save(client, assignment, "Typed in another tab."))
    body = submission(assignment)
    assert refusal(send(client, assignment, body | {"base_version": 0})) == (409, "draft_changed")
    assert refusal(skip(client, assignment, base_version=0)) == (409, "draft_changed")
    assert take(client)["draft"]["content"] == "Typed in another tab."
    receipt = ok(send(client, assignment, body | {"base_version": 1}))
    assert ok(send(client, assignment, body | {"base_version": 0})) == receipt


def test_an_adjudicators_draft_is_their_own_and_lasts_until_they_decide(api, admin, first, second):
    item = make_batch([first, second], readers=2).items.get()
    review(api(first))
    review(api(second), answer=REJECT)
    client, url = api(add_person("judge", "adjudicator")), f"/api/v1/disputes/{item.pk}/"
    assert ok(client.put(f"{url}draft/", {"base_version": 0, "content": "Left."})) == {"version": 1}
    assert refusal(client.put(f"{url}draft/", {"base_version": 0, "content": "R"})) == (409, "draft_changed")
    assert dispute_on(client, item)["draft"] == {"version": 1, "content": "Left."}
    assert dispute_on(api(admin), item)["draft"] is None
    body = decision(dispute_on(client, item))
    assert refusal(client.post(f"{url}decide/", body | {"base_version": 0})) == (409, "draft_changed")
    ok(client.post(f"{url}decide/", body | {"base_version": 1}))
    assert not item.ruling_drafts.exists()
