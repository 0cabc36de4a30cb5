"""The scripted server answers here as OpenAI, vLLM and Ollama do."""

import hashlib
import json

import pytest

from cortex_review.common.errors import UserError
from cortex_review.scoring.llm_judge import preview_scoring
from cortex_review.scoring.models import Reply, Score
from tests.reviews.work import load, ok, spread
from tests.scoring.endpoint import completion, failure, reasoning_model, scores
from tests.scoring.test_llm_judge import score, scored


def preview():
    return preview_scoring({"dataset": "cortex"}, "stagewise", "judge", None)


def test_a_reasoning_model_is_asked_in_its_own_terms_within_the_suggested_limit(api, admin, model):
    load(spread(2))
    model.respond = reasoning_model
    assert score(preview()["token_limit"]) == {"scored": 2, "errors": 0, "tokens": 5200, "warnings": []}
    [kept] = ok(api(admin).get(f"/api/v1/records/{Score.objects.first().record_id}/"))["scores"]
    assert (kept["judge"], kept["reply"]["returned_model"]) == ("judge with stagewise@1", "judge-2025-08-07")
    load(spread(12))
    assert score(preview()["token_limit"])["scored"] == 10


def test_room_for_thinking_never_passes_the_token_limit(db, model):
    load(spread(2))
    model.respond = reasoning_model
    with pytest.raises(UserError, match="limit of 9,000 tokens"):
        score(9000)
    assert not any("max_completion_tokens" in sent for sent in model.requests)


def test_other_servers_get_max_tokens_which_is_all_that_ollama_reads(db, model, settings):
    def sent():
        return {name: value for name, value in model.requests[-1].items() if name not in ("messages", "key")}

    load(spread(1))
    score()
    assert sent() == {"model": "judge", "max_tokens": 1500, "temperature": 0}
    settings.MODEL_REPLY_TOKENS, settings.MODEL_TEMPERATURE, settings.MODEL_REASONING_EFFORT = (
        8000,
        0.6,
        "low",
    )
    load(spread(2))
    score()
    assert sent() == {"model": "judge", "max_tokens": 8000, "temperature": 0.6, "reasoning_effort": "low"}


def test_a_setting_that_the_model_refuses_stops_the_run(db, model, settings):
    load(spread(30))
    model.respond, settings.MODEL_TEMPERATURE = reasoning_model, 0.5
    with pytest.raises(UserError, match=r"CORTEX_REVIEW_MODEL_TEMPERATURE.*Only the default"):
        score(concurrency=1)
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    "answer",
    [
        failure(400, "No room for sk-secret."),
        (400, {"object": "error", "message": "No room for sk-secret.", "code": 400}),
        (500, {"error": "No room\nfor sk-secret."}),
        (502, b"No room for sk-secret."),
        failure(401, "No room for sk-secret."),
        failure(404, "No room for sk-secret."),
        {"error": {"message": "No room for sk-secret."}},
    ],
)
def test_the_endpoints_own_error_is_shown_without_the_key(db, model, settings, answer):
    load(spread(1))
    model.script, settings.MODEL_KEY = lambda prompt: answer, "sk-secret"
    with pytest.raises(UserError, match=r"No room for \[key\]\."):
        score()
    assert "sk-secret" not in str(list(Reply.objects.values()))


@pytest.mark.parametrize("code", ["insufficient_quota", "credit_balance_exhausted"])
def test_it_stops_at_once_when_the_quota_is_spent(db, model, code):
    load(spread(30))
    model.script = lambda prompt: failure(429, "Add credit.", type="insufficient_quota", code=code)
    with pytest.raises(UserError, match=r"no quota left.*Add credit"):
        score(concurrency=1)
    assert (len(model.requests), scored()) == (1, {})


@pytest.mark.parametrize(
    "said",
    [
        completion("", "length", completion_tokens_details={"reasoning_tokens": 1500}),
        {"choices": [{"finish_reason": "length", "message": {"content": None, "reasoning_content": "Hm"}}]},
        {"choices": [{"finish_reason": "length", "message": {"content": "", "reasoning": "Hm"}}]},
        completion("<think>Hm", "length"),
    ],
)
def test_a_reply_that_was_all_thinking_says_so_and_ten_stop_the_run(db, model, said):
    load(spread(30))
    model.script = lambda prompt: said
    with pytest.raises(UserError, match=r"all 1,500 tokens on thinking.*MODEL_REPLY_TOKENS"):
        score(concurrency=1)
    assert len(model.requests) == 10


def test_a_prompt_that_the_server_cut_short_is_warned_of_and_asked_again(db, model):
    load(spread(2))
    model.script = lambda prompt: completion(
        scores(3), prompt_tokens=len(prompt) // (9 if "task of 1." in prompt else 5)
    )
    [warning] = score()["warnings"]
    assert warning.startswith("The server seems to have cut 1 prompt short")
    assert Score.objects.exclude(reply__warning="").get().record.source_id == "1.0"
    model.script = lambda prompt: completion(scores(), prompt_tokens=len(prompt) // 4)
    assert (score()["warnings"], scored()) == ([], {"0.0": 3, "1.0": 5})


def test_a_reply_stored_by_0_2_0_is_found_again(db, model):
    load(spread(1))
    key = hashlib.sha256(json.dumps(["judge", preview()["example"], 0, 0]).encode()).hexdigest()[:32]
    job = Reply.job.field.related_model.objects.first()
    Reply.objects.create(key=key, job=job, model="judge", text=scores(2), tokens=9)
    score()
    assert (scored(), model.requests) == ({"0.0": 2}, [])
