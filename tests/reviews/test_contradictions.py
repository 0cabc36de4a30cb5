import hashlib
import json
import uuid
from dataclasses import asdict

import pytest

from cortex_review.reviews import contradictions
from cortex_review.reviews.models import Draft, Review
from cortex_review.reviews.submission import Submission
from tests.reviews.work import (
    REJECT,
    edit,
    exported,
    make_batch,
    ok,
    refusal,
    reopen,
    save,
    send,
    states,
    take,
)
from tests.support import record, submission

STAGES = {
    "observation": "The heart is enlarged. There is a left pleural effusion.",
    "reason": "The left pleural effusion suggests heart failure.",
    "answer": "Cardiomegaly. A left pleural effusion.",
}
STRUCK = edit("The heart is enlarged.", "false_finding")


@pytest.fixture
def reader(api, first):
    return api(first)


@pytest.fixture
def batch(first):
    return make_batch([first], [record("one", question="What is wrong?", **STAGES)])


def sent(client, assignment, how="ask", **changed):
    return send(client, assignment, submission(assignment, **changed) | {"if_contradictory": how})


def asked(response):
    assert refusal(response) == (409, "contradictory")
    return [(one["stage"], one["text"]) for one in response.json()["contradictions"]]


@pytest.mark.parametrize(
    "observation",
    [
        "The heart is enlarged.",
        "The heart is enlarged. There is no pleural effusion.",
        "The heart is enlarged. There is a right pleural effusion.",
    ],
    ids=["struck out", "denied", "moved"],
)
def test_later_stages_that_keep_a_corrected_finding_are_shown_and_nothing_is_stored(
    reader, batch, observation
):
    assignment = take(reader)
    ok(save(reader, assignment, {"typed": "kept"}))
    assert asked(sent(reader, assignment, observation=edit(observation))) == [
        ("reason", STAGES["reason"]),
        ("answer", "A left pleural effusion."),
    ]
    assert not Review.objects.exists()
    assert json.loads(Draft.objects.get().content) == {"typed": "kept"}


def test_a_trace_that_is_corrected_throughout_is_taken_at_once(reader, batch):
    later = {"reason": edit("That suggests heart failure."), "answer": edit("Cardiomegaly.")}
    ok(sent(reader, take(reader), observation=STRUCK, **later))
    assert states(batch) == ["verified"]
    assert Review.objects.get().overruled is None


def test_overruling_is_recorded_and_an_amendment_is_asked_only_about_something_new(reader, batch):
    assignment = take(reader)
    ok(sent(reader, assignment, "overrule", observation=STRUCK))
    ok(
        sent(
            reader,
            reopen(reader, assignment),
            observation=STRUCK,
            reason=edit("That suggests heart failure."),
        )
    )
    reviews = exported(batch, "audit")["items"][0]["reviews"]
    assert [[one["stage"] for one in review["overruled"]] for review in reviews] == [
        ["reason", "answer"],
        ["answer"],
    ]
    assert (
        reviews[1]["overruled"][0]["message"]
        == "Reports pleural effusion, which the observation no longer does."
    )
    assert asked(
        sent(reader, reopen(reader, assignment), observation=edit("There is a left pleural effusion."))
    )


def test_a_script_that_does_not_ask_is_not_asked(reader, batch):
    assignment = take(reader)
    ok(send(reader, assignment, submission(assignment, observation=STRUCK)))
    assert Review.objects.get().overruled is None


def test_a_rejected_trace_is_not_checked(reader, batch):
    ok(sent(reader, take(reader), observation=STRUCK, answer=REJECT))
    assert states(batch) == ["rejected"]


def test_accepting_a_whole_trace_reveals_no_flag(first, reader):
    batch = make_batch([first], [record("one", **STAGES | {"answer": "A right pleural effusion."})])
    ok(sent(reader, take(reader)))
    assert states(batch) == ["verified"]


def test_a_fault_in_the_check_does_not_cost_the_verdict(reader, batch, monkeypatch):
    monkeypatch.setattr(contradictions, "contradictions", lambda trace, edits: 1 / 0)
    ok(sent(reader, take(reader), observation=STRUCK))
    assert states(batch) == ["verified"]


def test_a_request_has_the_digest_that_earlier_releases_stored_for_it():
    request = Submission(uuid.UUID(int=1), 0, comment="Seen.")
    names = (
        "request_id base_revision verdicts skip_reason comment active_seconds scan_content without_scan "
        "slices_seen scores"
    )
    text = json.dumps(
        [7, {name: asdict(request)[name] for name in names.split()}], sort_keys=True, default=str
    )
    assert request.digest(7) == hashlib.sha256(text.encode()).hexdigest()[:32]
