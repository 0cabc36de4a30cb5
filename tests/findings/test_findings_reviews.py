import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from cortex_review.batches.changes import change_batch
from cortex_review.batches.models import Batch
from cortex_review.batches.reviewers import reassign
from cortex_review.reviews.models import FindingsDraft, FindingsReview
from cortex_review.reviews.tasks import release_abandoned
from tests.findings.reading import (
    CHEST,
    DRY,
    EFFUSION,
    NO_EFFUSION,
    NO_PNEUMOTHORAX,
    NODULE,
    WET,
    answer,
    findings_batch,
    findings_body,
    read_on,
    reopen_list,
    send_list,
    take_list,
)
from tests.reviews.work import load, ok, refusal, reopen, submit, take
from tests.support import record


def save_list(client, listed, content, version=0, writer="tab"):
    body = {
        "base_revision": listed["revision"],
        "base_version": version,
        "writer": writer,
        "content": content,
    }
    return client.put(f"/api/v1/findings-reviews/{listed['id']}/draft/", body)


@pytest.mark.parametrize("pool", [False, True])
def test_an_examinations_traces_are_offered_only_after_its_findings(api, first, pool):
    findings_batch([first], pool=pool)
    client = api(first)
    assert take(client) is None
    listed = take_list(client)
    assert take_list(client)["id"] == listed["id"]
    assert [scan["name"] for scan in listed["scans"]] == [CHEST]
    assert [row["key"] for row in listed["findings"]] == [NODULE, EFFUSION, NO_PNEUMOTHORAX, NO_EFFUSION]
    assert [one["id"] for one in listed["findings"][1]["mentions"]] == ["wet", "damp", "damp"]
    assert take(client) is None
    answer(client, WET, listed)
    assert set(read_on(client)) == {"wet", "damp", "dry", "spot"}
    assert answer(client)["lists"] == {"done": 2, "total": 2}
    assert set(read_on(client)) == {"far"}
    assert take_list(client) is None


def test_a_trace_can_be_neither_opened_nor_submitted_before_the_findings(api, first):
    mine = findings_batch([first]).assignments.first()
    unseen = {"id": mine.pk, "revision": 0, "record": {"stages": [{"key": "task"}]}}
    assert refusal(api(first).get(f"/api/v1/assignments/{mine.pk}/")) == (409, "findings_first")
    assert refusal(submit(api(first), unseen)) == (409, "findings_first")


def test_a_batch_of_traces_has_no_lists(api, first):
    findings_batch([first], read="traces")
    assert take_list(api(first)) is None
    assert take(api(first))["findings"] is None


def test_the_list_covers_traces_outside_the_batch_and_stays_as_it_was_shown(api, first):
    findings_batch([first], sample=1, seed=2)
    listed = take_list(api(first))
    assert (listed["examination"], listed["traces"]) == ("valid_1_a", 4)
    load([record("late", CHEST, observation="There is a hiatal hernia.")])
    assert answer(api(first), WET, listed)["findings"] == listed["findings"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda given: given[1:], f"Every row needs an answer. Missing: {NODULE}."),
        (lambda given: [*given, given[0]], f"The row {NODULE} has two answers."),
        (lambda given: [*given, {"finding": "cough", "answer": "confirm"}], "This list has no row cough."),
        (
            lambda given: [given[0] | {"size_mm": 4}, *given[1:]],
            "size_mm goes only with the answer 'correct'.",
        ),
        (lambda given: [given[0] | {"answer": "correct", "lobes": ["middle"]}, *given[1:]], "no middle lobe"),
        (
            lambda given: [given[1] | {"answer": "correct", "lobes": ["upper"]}, given[0], *given[2:]],
            "no lobe",
        ),
    ],
)
def test_answers_that_do_not_fit_the_list_are_refused_with_the_row(api, first, change, message):
    findings_batch([first])
    listed = take_list(api(first))
    body = findings_body(listed)
    assert (
        message
        in ok(send_list(api(first), listed, body | {"answers": change(body["answers"])}), 400)["detail"]
    )
    assert not FindingsReview.objects.exists()


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ({}, "Added finding 1 needs either"),
        ({"finding": "pneumothorx"}, "The nearest names are: pneumothorax"),
    ],
)
def test_an_added_finding_needs_a_known_name_or_text(api, first, added, message):
    findings_batch([first])
    listed = take_list(api(first))
    assert message in ok(send_list(api(first), listed, findings_body(listed, added=[added])), 400)["detail"]


def test_sending_it_again_stores_one_review_and_a_stale_one_is_refused(api, first):
    findings_batch([first])
    client = api(first)
    listed = take_list(client)
    body = findings_body(listed, WET)
    assert ok(send_list(client, listed, body)) == ok(send_list(client, listed, body))
    assert refusal(send_list(client, listed, body | {"comment": "Hm."})) == (409, "request_reused")
    assert refusal(send_list(client, listed, findings_body(listed, DRY))) == (409, "stale")
    answer(client, DRY, reopen_list(client, listed))
    assert ok(send_list(client, listed, body))["revision"] == 1
    stored = FindingsReview.objects.order_by("revision")
    assert [one.answers[1]["answer"] for one in stored] == ["confirm", "not_there"]


def test_a_draft_is_replaced_or_discarded_only_by_someone_who_has_seen_it(api, first):
    findings_batch([first])
    client = api(first)
    listed = take_list(client)
    assert ok(save_list(client, listed, {"mine": 1})) == {"version": 1}
    assert refusal(save_list(client, listed, {"other": 1}, writer="another")) == (409, "draft_changed")
    assert refusal(send_list(client, listed, findings_body(listed, base_version=0))) == (409, "draft_changed")
    assert take_list(client)["draft"] == {"version": 1, "content": {"mine": 1}}
    assert answer(client, WET, listed, base_version=1)["draft"] is None
    assert refusal(save_list(client, listed, {"late": 1}, 1)) == (409, "stale")


def test_a_reader_never_receives_anothers_findings(api, first, second):
    findings_batch([first, second], 2)
    theirs = take_list(api(second))
    ok(save_list(api(second), theirs, "secret"))
    assert take_list(api(first))["draft"] is None
    answer(api(second), DRY, theirs, comment="secret", added=[{"text": "A secret hernia."}])
    for response in (
        api(first).get(f"/api/v1/findings-reviews/{theirs['id']}/"),
        send_list(api(first), theirs, findings_body(theirs)),
        save_list(api(first), theirs, "mine"),
    ):
        assert response.status_code == 404
    assert take(api(first)) is None
    mine = answer(api(first), WET)
    wet = take(api(first))
    assert "secret" not in str([mine, wet, ok(api(first).get("/api/v1/findings-reviews/"))])
    assert (wet["record"]["id"], wet["findings"]["conflicts"]) == ("wet", [])


def test_whoever_takes_over_an_examination_answers_its_list_themselves(api, first, second):
    batch = findings_batch([first])
    answer(api(first), DRY)
    reassign(batch, first, second, None)
    assert take(api(second)) is None
    assert take_list(api(second))["review"] is None
    assert take_list(api(first)) is None


def test_a_closed_batch_keeps_the_draft_and_a_paused_one_lets_the_open_list_be_finished(api, first):
    batch = findings_batch([first])
    listed = take_list(api(first))
    ok(save_list(api(first), listed, "half"))
    change_batch(batch, {"state": "closed"}, None)
    assert refusal(send_list(api(first), listed, findings_body(listed))) == (409, "closed")
    assert FindingsDraft.objects.count() == 1
    change_batch(batch, {"state": "paused"}, None)
    answer(api(first), WET, listed)
    assert take_list(api(first)) is None


def test_someone_who_cannot_judge_the_scan_passes_on_all_its_traces(api, first, second):
    batch = findings_batch([first, second], pool=True)
    listed = take_list(api(first))
    body = {"request_id": str(uuid.uuid4()), "base_revision": 0, "reason": "wrong_body_part"}
    for _ in range(2):
        ok(api(first).post(f"/api/v1/findings-reviews/{listed['id']}/skip/", body), 204)
    skipped = batch.assignments.filter(reader=first, state="skipped")
    assert skipped.count() == 4
    assert reopen(api(first), {"id": skipped[0].pk})["findings"] is None
    assert take_list(api(first))["examination"] == "valid_2_a"
    assert take_list(api(second))["examination"] == "valid_1_a"


def test_work_on_a_list_keeps_a_reader_from_counting_as_idle(api, first):
    batch = findings_batch([first], release_after_days=1)
    listed, long_ago = take_list(api(first)), timezone.now() - timedelta(days=2)
    Batch.objects.update(idle_since=long_ago)
    batch.findings_assignments.update(started_at=long_ago)
    ok(save_list(api(first), listed, "half"))
    release_abandoned()
    assert not batch.assignments.filter(reader=None).exists()
    FindingsDraft.objects.update(saved_at=long_ago)
    release_abandoned()
    assert not batch.assignments.filter(reader=first).exists()


def test_a_batch_with_a_findings_review_is_never_deleted(api, admin, first):
    batch = findings_batch([first])
    listed, path = take_list(api(first)), f"/api/v1/batches/{batch.pk}/"
    ok(save_list(api(first), listed, "half"))
    assert "first has unsent work on 1 examination" in ok(api(admin).delete(path), 409)["detail"]
    answer(api(first), WET, listed)
    assert refusal(api(admin).delete(f"{path}?discard_drafts=true")) == (409, "reviewed")


def test_a_batch_whose_list_was_only_opened_can_be_deleted(api, admin, first):
    batch = findings_batch([first])
    listed = take_list(api(first))
    ok(api(admin).delete(f"/api/v1/batches/{batch.pk}/"), 204)
    assert send_list(api(first), listed, findings_body(listed)).status_code == 404
