import json
import signal
import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cortex_review.common.errors import UnreadableReply, UserError
from cortex_review.formats.rubrics import Rules
from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import run_job
from cortex_review.scoring.llm_judge import score_traces
from cortex_review.scoring.models import Score
from cortex_review.scoring.rubrics import built_in_content
from cortex_review.traces.companions import keep_companions
from cortex_review.traces.models import Dataset
from tests.reviews.work import REJECT, load, ok, planned, refusal, send, spread, take
from tests.scoring.endpoint import HANG, scores
from tests.servers import Site, until
from tests.support import STAGES, record, run_queued_jobs, submission, write_records


def score(token_limit=10**6, **more):
    return score_traces.run_here(
        "Score",
        criteria={"dataset": "cortex"},
        rubric="stagewise",
        model="judge",
        token_limit=token_limit,
        **more,
    )


def scored():
    return dict(Score.objects.values_list("record__source_id", "lowest"))


def test_nothing_is_sent_without_an_endpoint_or_before_a_limit_is_given(api, admin, model, settings):
    load([record("one", answer="{report} stays text.")])
    body = {"filter": {"dataset": "cortex"}}
    started = ok(api(admin).post("/api/v1/scoring/score/", body))
    assert (started["job"], started["preview"]["prompts"], model.requests) == (None, 1, [])
    ok(
        api(admin).post("/api/v1/scoring/score/", body | {"token_limit": started["preview"]["token_limit"]}),
        202,
    )
    run_queued_jobs()
    assert model.requests[0]["messages"] == [{"role": "user", "content": started["preview"]["example"]}]
    assert "{report} stays text." in started["preview"]["example"]
    [kept] = ok(api(admin).get(f"/api/v1/records/{Score.objects.get().record_id}/"))["scores"]
    assert (kept["judge"], kept["reply"]["text"], len(kept["reply"]["prompt_version"])) == (
        "judge with stagewise@1",
        scores(),
        12,
    )
    settings.MODEL_URL = ""
    assert refusal(api(admin).post("/api/v1/scoring/score/", body)) == (409, "no_model")


def test_busy_slow_and_senseless_answers_are_retried_or_are_errors_and_never_scores(
    db, model, settings, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "someone else's")
    settings.MODEL_TIMEOUT, settings.MODEL_RETRIES = 2, 1
    scripts = {
        "busy": [429, scores(4)],
        "slow": [HANG, scores(3)],
        "down": [503, 503],
        "prose": ["I would give it a 5."],
        "off_scale": [scores(9)],
        "html": [b"<html>"],
        "hollow": [{"choices": []}],
        "cut": [{"choices": [{"finish_reason": "length", "message": {"content": scores()}}]}],
    }
    load([record(id) for id in scripts])
    model.script = lambda prompt: next(
        said for id, said in scripts.items() if f"task of {id}." in prompt
    ).pop(0)
    assert (score()["errors"], scored()) == (6, dict.fromkeys(scripts) | {"busy": 4, "slow": 3})
    assert Score.objects.get(record__source_id="prose").reply.text == "I would give it a 5."
    model.script = lambda prompt: scores()
    assert (score()["scored"], model.asked("task of busy."), model.requests[0]["key"]) == (
        6,
        2,
        "Bearer none",
    )


@pytest.mark.parametrize(
    ("status", "cause", "most"),
    [(401, "refused the key", 4), (404, "no model judge", 4), (500, "failures in a row", 42)],
)
def test_an_endpoint_that_cannot_work_stops_the_run_early(db, model, status, cause, most):
    load(spread(60))
    model.script = lambda prompt: status
    with pytest.raises(UserError, match=cause):
        score()
    assert len(model.requests) <= most


def test_prompts_that_are_always_refused_do_not_keep_the_rest_waiting(db, model):
    load(spread(40))
    model.script = lambda prompt: 400 if len(model.requests) > 1 and "task of 39." not in prompt else scores()
    assert score(concurrency=1)["errors"] >= 38
    load([record("late")])
    model.requests.clear()
    score(concurrency=1)
    assert scored()["late"] == 5


def test_it_keeps_within_its_limits_of_tokens_and_of_requests_at_once(db, model):
    load(spread(20))
    three = threading.Barrier(3)
    model.script = lambda prompt: (len(model.requests) <= 3 and three.wait(30), scores())[1]
    with pytest.raises(UserError, match="limit of 9,000 tokens"):
        score(9000, concurrency=3)
    assert (model.most, 7000 <= 700 * len(model.requests) <= 9000, len(scored())) == (
        3,
        True,
        len(model.requests),
    )
    score()
    assert len(model.requests) == 20


def test_a_long_run_gives_way_to_a_waiting_job_and_can_be_stopped(api, admin, model, monkeypatch):
    load(spread(3))
    monkeypatch.setattr("cortex_review.jobs.tasks.TURN_SECONDS", -1)
    job = ok(
        api(admin).post("/api/v1/scoring/score/", {"filter": {"dataset": "cortex"}, "token_limit": 10**6}),
        202,
    )["job"]
    run_job(job["id"])
    assert Job.objects.values_list("status", "attempts").get(pk=job["id"]) == ("queued", 0)
    assert "stopped by an admin" in ok(api(admin).post(f"/api/v1/jobs/{job['id']}/stop/"))["error"]
    run_queued_jobs()
    assert model.requests == []


def test_after_a_crash_no_finished_trace_is_scored_again(model, tmp_path):
    model.script = lambda prompt: scores() if len(model.requests) <= 5 else HANG
    with Site(tmp_path, CORTEX_REVIEW_MODEL_URL=model.url, CORTEX_REVIEW_MODEL="judge") as site:
        site.run("import_traces", write_records(tmp_path / "traces.json", spread(9)), "--dataset", "d")
        command = ("score_traces", "--dataset", "d", "--concurrency", 1, "--yes")
        process = site.start(*command)
        until(lambda: len(model.requests) == 6)
        process.send_signal(signal.SIGKILL)
        model.script = lambda prompt: scores()
        assert (site.json(*command)["scored"], len(model.requests)) == (4, 10)


@pytest.mark.parametrize(
    "reply",
    [
        f"Fine.\n```json\n{scores(4)}\n```",
        f"<think>{scores(1)}</think>{{oops}} {scores(2)} or rather {scores('4')}",
        json.dumps({"scores": {key.title(): {"score": 4.0, "why": "}"} for key in STAGES}}),
    ],
)
def test_a_reply_is_read_however_a_model_wraps_it(reply):
    assert Rules.of(built_in_content()).read_reply(reply) == dict.fromkeys(STAGES, 4)


@pytest.mark.parametrize(
    "reply", ["", '{"task": 5}', scores(True), scores(None), scores(float("nan")), scores("4/5"), scores(0)]
)
def test_a_reply_that_would_need_guessing_is_unreadable(reply):
    with pytest.raises(UnreadableReply):
        Rules.of(built_in_content()).read_reply(reply)


def test_a_releases_prompts_become_a_rubric_once_their_placeholders_are_mapped(api, admin, model):
    load([record("open"), record("closed", type="closedended")])
    keep_companions(
        Dataset.objects.get(), {"prompts/scoring/openended.md": 'Q: {{question}} T: <<COT>> as {"score": 1}'}
    )
    draft = ok(api(admin).get("/api/v1/rubrics/draft/", {"dataset": "cortex"}))
    assert draft["placeholders"] == {"{{question}}": "question", "<<COT>>": ""}
    assert (
        "Map <<COT>>"
        in ok(api(admin).post("/api/v1/rubrics/", {"name": "theirs", "content": draft}), 400)["detail"]
    )
    draft["placeholders"]["<<COT>>"] = "reason"
    versions = [
        ok(api(admin).post("/api/v1/rubrics/", {"name": "theirs", "content": draft | more}), 201)["version"]
        for more in ({}, {}, {"high": 10})
    ]
    preview = ok(
        api(admin).post("/api/v1/scoring/score/", {"filter": {"dataset": "cortex"}, "rubric": "theirs@1"})
    )["preview"]
    assert (versions, preview["prompts"]) == ([1, 1, 2], 1)
    assert preview["example"].startswith('Q: Is there a nodule? T: The reason of open. as {"score": 1}')


def import_scores(client, content):
    body = {"dataset": "cortex", "model": "elsewhere", "file": SimpleUploadedFile("scores", content)}
    return ok(client.post("/api/v1/scoring/import/", body, format="multipart"))


@pytest.mark.parametrize(
    "content",
    [
        b"Scores;;\r\nID;Task;Observation;Reason;Answer\r\n0.0;5.00e+00;4,5;5;5\r\n1.0;5;;5;5\r\nnobody;1;1;1;1\r\n",
        "\n".join(
            f'{{"id": "{id}", "scores": {scores(observation=value)}}}'
            for id, value in (("0.0", 4.5), ("1.0", None), ("nobody", 1))
        ).encode(),
    ],
)
def test_scores_made_elsewhere_are_imported_and_bad_rows_set_aside(api, admin, content):
    load(spread(2))
    result = import_scores(api(admin), content)
    assert (result["imported"], scored()) == (1, {"0.0": 4.5})
    assert [row["cause"] for row in result["set_aside"]] == [
        "observation should be a number from 1 to 5, and is missing.",
        "No trace has this id and type.",
    ]


def test_the_dashboard_compares_the_judge_with_readers_who_never_see_its_scores(api, admin, first):
    load(spread(4))
    import_scores(
        api(admin),
        "\n".join(
            [
                "id,task,observation,reason,answer",
                *(f"{n}.0,5,5,5,{given}" for n, given in enumerate((5, 4, 3, 1))),
            ]
        ).encode(),
    )
    batch = planned(api(admin), [first], rubric="stagewise", show_flags=True)
    for own in (5, 2, 4, 1):
        served = take(api(first))
        assert (served["scores"], served["rubric"]["high"]) == ([], 5)
        body = submission(served, **({"answer": REJECT} if own < 3 else {}))
        assert (
            "from 1 to 5"
            in ok(send(api(first), served, body | {"scores": json.loads(scores(6))}), 400)["detail"]
        )
        ok(send(api(first), served, body | {"scores": json.loads(scores(answer=own))}))
    compared = ok(api(admin).get(f"/api/v1/batches/{batch.pk}/machines/"))
    assert [list(gate.values())[1:] for gate in compared["gates"]] == [
        [1, 1, 1, 1, 0.5],
        [2, 0, 1, 1, 0.75],
        [2, 0, 1, 1, 0.75],
        [1, 1, 1, 1, 0.5],
        [1, 1, 0, 2, 0.25],
    ]
    answer = compared["criteria"][3]
    assert (answer["exact"]["value"], answer["bias"]["value"], compared["criteria"][0]["kappa"]["value"]) == (
        0.5,
        0.25,
        None,
    )
