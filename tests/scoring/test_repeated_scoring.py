import pytest
from django.core.management import call_command

from cortex_review.common.errors import UserError
from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import Attempt, GiveWay, run_job
from cortex_review.reports.management.commands import report_runs
from cortex_review.runs.management.commands import score_traces
from cortex_review.scoring.models import Score
from tests.reviews.work import load, ok, refusal, spread
from tests.runs.releases import CUBE, load_release, load_run
from tests.scoring.test_llm_judge import score, scored
from tests.support import record, run_queued_jobs


def start(client, **more):
    body = {"filter": {"dataset": "cortex"}, "token_limit": 10**6, **more}
    return ok(client.post("/api/v1/scoring/score/", body), 202)["job"]["id"]


def summary(client, dataset="cortex"):
    return ok(client.get("/api/v1/scoring/summary/", {"dataset": dataset}))


def test_only_a_request_for_the_same_work_joins_a_waiting_job(api, admin, model):
    load([record("open"), record("closed", type="closedended")])
    others = [
        {"filter": {"dataset": "cortex", "task_type": "openended"}},
        {"limit": 1},
        {"token_limit": 10**7},
        {"model": "second"},
    ]
    jobs = [start(api(admin), **more) for more in (*others, {}, {})]
    assert (len(set(jobs)), jobs[-1]) == (5, jobs[-2])
    run_queued_jobs()
    assert sorted(sent["model"] for sent in model.requests) == ["judge", "judge", "second", "second"]


def test_a_run_waits_for_an_earlier_one_that_could_pay_for_the_same_traces(api, admin, model, monkeypatch):
    load(spread(2))
    earlier, later = start(api(admin), limit=1), start(api(admin))
    Job.objects.filter(pk=earlier).update(status="running")
    waits = []

    def finish_earlier(seconds):
        waits.append(len(model.requests))
        Job.objects.filter(pk=earlier).update(status="done")

    monkeypatch.setattr("cortex_review.scoring.llm_judge.sleep", finish_earlier)
    run_job(later)
    assert (waits, len(model.requests)) == ([0], 2)


def test_only_this_many_scores_that_many_more_each_time(db, model):
    load(spread(5))
    assert [score(limit=2)["scored"] for _ in range(4)] == [2, 2, 1, 0]
    assert len(model.requests) == 5


def test_a_run_that_gave_way_keeps_to_its_number(api, admin, model, monkeypatch):
    load(spread(8))
    turns = iter([False, False, True])

    def give_way(attempt):
        if next(turns, False):
            raise GiveWay

    monkeypatch.setattr(Attempt, "give_way", give_way)
    model.script = lambda prompt, usual=model.script: "No." if len(model.requests) == 1 else usual(prompt)
    job = start(api(admin), limit=4, concurrency=1)
    run_queued_jobs()
    result = Job.objects.get(pk=job).result
    assert (result["scored"], result["errors"], len(scored())) == (3, 1, 4)


def test_a_failed_attempt_leaves_no_row_or_one_that_can_be_removed(api, admin, model):
    load(spread(2))
    usual, client = model.script, api(admin)
    for said, rows in ((404, 0), ("No.", 1)):
        model.script = lambda prompt, said=said: said
        with pytest.raises(UserError):
            score()
        judges = summary(client)["judges"]
        assert len(judges) == rows
    job = start(client)
    assert refusal(client.delete(f"/api/v1/judges/{judges[0]['id']}/")) == (409, "busy")
    ok(client.post(f"/api/v1/jobs/{job}/stop/"))
    ok(client.delete(f"/api/v1/judges/{judges[0]['id']}/"), 204)
    assert (judges[0]["removable"], summary(client)["judges"]) == (True, [])
    model.script = usual
    score()
    [judge] = summary(client)["judges"]
    assert (judge["removable"], client.delete(f"/api/v1/judges/{judge['id']}/").status_code) == (False, 409)
    assert Score.objects.count() == 2


def test_other_formats_wait_for_no_check_and_are_not_sent_with_the_chest_ct_rubric(api, admin, model):
    load_release(CUBE)
    run_queued_jobs()
    preview = ok(api(admin).post("/api/v1/scoring/score/", {"filter": {"dataset": "d"}}))["preview"]
    assert (preview["prompts"], summary(api(admin), "d")["checkable"]) == (0, 0)
    assert preview["notes"] == ["It leaves out 40 traces, since this rubric is for CORTEX's chest CT traces."]


def test_commands_count_one_in_the_singular_and_show_a_dash_for_no_value(model, db, capsys):
    load(spread(1))
    load_release(CUBE)
    load_run("samples/medrcube/run/results.json")
    call_command(score_traces.Command(), "--dataset", "cortex")
    call_command(report_runs.Command(), "--dataset", "d", "--basis", "readers")
    printed = capsys.readouterr().out
    assert ("1 prompt to judge" in printed, "–" in printed, "undefined" in printed) == (True, True, False)
