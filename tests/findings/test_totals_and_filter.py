import pytest
from django.core.management import call_command

from cortex_review.batches.models import Batch
from cortex_review.common.errors import UserError
from cortex_review.language.vocabulary_files import SETTING
from cortex_review.scans.models import Scan
from cortex_review.scans.tasks import add_scans
from cortex_review.scoring.models import ExaminationSummary, StatedFindings, UnreadSentence
from cortex_review.traces.models import Record
from tests.findings.examinations import (
    EFFUSION,
    NODULE,
    ODD,
    OTHER,
    SOFT,
    search,
    stating,
    totals,
    trace,
    traces,
)
from tests.reviews.work import REJECT, exported, load, ok, planned, refusal, review
from tests.runs.releases import CUBE, load_release
from tests.scans.builders import phantom, write_dicom
from tests.servers import Site
from tests.support import run_queued_jobs, write_records

BEHIND = (409, "checks_behind")


@pytest.fixture
def client(api, admin):
    load(traces())
    run_queued_jobs()
    return api(admin)


def counts(found):
    return [
        (one["finding"], one["traces"], one["examinations"], one["disagreeing"]) for one in found["findings"]
    ]


@pytest.mark.parametrize("compared", [200, 1])
def test_the_totals_count_traces_examinations_and_what_was_not_understood(api, admin, monkeypatch, compared):
    monkeypatch.setattr("cortex_review.scoring.rule_checks._COMPARED", compared)
    load(traces())
    run_queued_jobs()
    found = totals(api(admin))
    # Traces that are checked in different groups are not compared.
    assert counts(found) == [("pleural effusion", 2, 2, int(compared > 1)), ("lung nodule", 2, 1, 0)]
    whole = {"examinations": 2, "traces": 3, "pending": False, "sentences": 7, "not_understood": 2}
    assert found.items() >= whole.items()
    example = Record.objects.get(source_id="b").pk
    assert found["commonest_not_understood"] == [{"text": ODD, "traces": 2, "record": example}]


def test_the_filter_finds_the_traces_that_state_a_finding_and_not_those_that_deny_it(client):
    assert stating(client, "pleural effusion") == ["a", "c"]
    assert stating(client, " Lung  Nodule", dataset="cortex") == ["a", "b"]
    assert stating(client, "pleural effusion", scan=OTHER, search="frobnicator") == ["c"]
    assert stating(client, "emphysema") == []


def test_every_name_that_is_offered_can_be_filtered_by(client):
    offered = ok(client.get("/api/v1/findings/"))
    assert {"name": "lung nodule", "organ": "lung", "extent": "focal", "in_lung": True} in offered
    found = {one["name"] for one in offered if stating(client, one["name"])}
    assert found == {"lung nodule", "pleural effusion"}


@pytest.mark.parametrize(
    ("given", "advice"),
    [("pleural", "pleural effusion"), ("emfysema", "emphysema"), ("zzzz", "list_findings")],
)
def test_an_unknown_name_is_refused_with_the_nearest(client, given, advice):
    detail = ok(search(client, given), 400)["detail"]
    assert (detail.startswith(f"There is no finding {given}. "), advice in detail) == (True, True)


def test_new_traces_are_pending_and_cannot_be_filtered_until_they_are_checked(client):
    load([trace("c", OTHER, NODULE)])
    behind = totals(client)
    assert (behind["pending"], behind["examinations"], behind["traces"]) == (True, 1, 2)
    assert refusal(answer := search(client, "lung nodule")) == BEHIND
    assert "1 trace of cortex" in answer.json()["detail"]
    assert stating(client, "lung nodule", scan=SOFT) == ["a"]
    run_queued_jobs()
    assert (stating(client, "lung nodule"), stating(client, "pleural effusion")) == (["a", "b", "c"], ["a"])
    found = totals(client)
    assert (found["pending"], counts(found)[0]) == (False, ("lung nodule", 3, 2, 0))
    assert [one["traces"] for one in found["commonest_not_understood"]] == [1]


def test_an_examination_whose_last_trace_moves_away_is_no_longer_counted(client):
    load([trace("c", SOFT, EFFUSION)])
    run_queued_jobs()
    found = totals(client)
    assert (found["pending"], found["examinations"], found["traces"]) == (False, 1, 3)
    assert ExaminationSummary.objects.count() == 1


def test_a_changed_vocabulary_has_everything_checked_again(tmp_path):
    (own := tmp_path / "own.toml").write_text('[findings.quibble]\norgan = "lung"\nterms = ["frobnicator"]\n')
    before, after = Site(tmp_path), Site(tmp_path, **{SETTING: str(own)})
    before.run("import_traces", write_records(tmp_path / "traces.json", traces()), "--dataset", "d")
    before.run("check_traces", "--dataset", "d")
    before.run("add_user", "first", "--role", "reviewer")
    create = ("create_batch", "b", "--dataset", "d", "--reviewers", "first", "--finding", "quibble")
    assert "still to be run on 3 traces of d" in after.run(*create, status=1).stderr
    after.run("check_traces", "--dataset", "d")
    assert after.json(*create)["items"] == 2


def test_what_other_rules_stored_is_pending_and_is_not_counted(client):
    for model in (ExaminationSummary, StatedFindings):
        model.objects.update(rules="earlier")
    found = totals(client)
    assert (found["pending"], found["findings"], found["commonest_not_understood"]) == (True, [], [])
    assert refusal(search(client, "lung nodule")) == BEHIND


def test_dicom_series_that_turn_out_to_be_one_examination_are_checked_together(api, admin, tmp_path):
    for name in ("soft", "sharp"):
        write_dicom(tmp_path / "scans" / name, phantom(seed=len(name)))
    load([trace("a", "soft", NODULE), trace("b", "sharp", NODULE)])
    run_queued_jobs()
    assert totals(api(admin))["examinations"] == 2
    add_scans.run_here("Add", path=str(tmp_path / "scans"))
    run_queued_jobs()
    found = totals(api(admin))
    assert (found["pending"], counts(found)) == (False, [("lung nodule", 2, 1, 0)])


def test_another_format_is_never_pending_and_does_not_hold_up_the_filter(client):
    load_release(CUBE)
    assert (totals(client, "d")["pending"], totals(client, "d")["traces"]) == (False, 0)
    assert stating(client, "lung nodule") == ["a", "b"]


def test_what_is_stored_follows_a_rename_and_goes_with_a_deletion(client):
    before = totals(client)
    call_command("change_dataset", "cortex", "--name", "chest")
    assert (totals(client, "chest"), stating(client, "lung nodule", dataset="chest")) == (before, ["a", "b"])
    call_command("delete_dataset", "chest", "--yes")
    assert [one for one in (ExaminationSummary, StatedFindings, UnreadSentence) if one.objects.exists()] == []


def test_a_batch_drawn_by_finding_says_so_and_estimates_only_those_traces(api, client, first, capsys):
    Scan.objects.update(status="found")
    options = ["--dataset", "cortex", "--reviewers", "first", "--finding", "Pleural Effusion"]
    call_command("create_batch", "study", *options)
    population = "2 traces in cortex, read automatically as reporting “pleural effusion”"
    assert f"The {population}." in capsys.readouterr().out
    assert [review(api(first))["record"]["id"], review(api(first), answer=REJECT)["record"]["id"]] == [
        "a",
        "c",
    ]
    # The population is the one that was drawn from, whatever is imported later.
    load([trace("d", OTHER, EFFUSION)])
    run_queued_jobs()
    batch = Batch.objects.get()
    estimate = ok(client.get(f"/api/v1/batches/{batch.pk}/estimate/"))["estimate"]
    assert (estimate["population"], estimate["census"], estimate["sound"]["value"]) == (population, True, 0.5)
    assert exported(batch, "audit")["batch"]["filter"] == {"dataset": "cortex", "finding": "pleural effusion"}


def test_no_batch_is_drawn_by_an_unknown_finding_or_from_unchecked_traces(client, first):
    with pytest.raises(UserError, match=r"no finding nodul\. The nearest names are: .*lung nodule"):
        call_command("create_batch", "b", "--dataset", "cortex", "--reviewers", "first", "--finding", "nodul")
    load([trace("d", OTHER, NODULE)])
    criteria = {"dataset": "cortex", "finding": "lung nodule"}
    assert "check_traces" in planned(client, [first], status=409, filter=criteria)
    assert not Batch.objects.exists()
