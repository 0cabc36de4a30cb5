import json

import pytest
from django.core.management import call_command

from cortex_review.batches.models import Batch
from cortex_review.common.errors import Conflict, UserError
from cortex_review.exports.creation import create_export
from cortex_review.operations.deletion import Deletion
from cortex_review.runs.models import Run
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Record
from tests.findings.reading import answer, take_list
from tests.reviews.work import REJECT, content_of, load, ok, reopen, skip, submit, take
from tests.runs.outputs import (
    SCANS,
    WHERE,
    add_run,
    add_verdicts,
    careful,
    careless,
    dataset,
    reported,
    row,
    values,
)
from tests.site.routes import served
from tests.support import record

NAMES = ("Zebedee", "Quillon")


@pytest.fixture
def compare(tmp_path, first, second):
    dataset()
    Scan.objects.update(status="found")
    add_run(tmp_path, careless(), NAMES[0])
    add_run(tmp_path, careful(), NAMES[1])

    def make(*flags, name="blind"):
        about = ("--dataset", "cortex", "--reviewers", "first,second", "--readers", "2", "--seed", "3")
        call_command("create_batch", name, *about, "--runs", f"{','.join(NAMES)},reference", *flags)
        return Batch.objects.get(name=name)

    return make


def orders(batch, reader):
    names = list(
        batch.assignments.filter(reader=reader).order_by("pk").values_list("item__entrant", flat=True)
    )
    return [tuple(names[at : at + 3]) for at in range(0, len(names), 3)]


def rank(client, assignment, ranks):
    body = {"ranks": [{"id": pk, "rank": one} for pk, one in ranks.items()]}
    return client.put(f"/api/v1/assignments/{assignment['id']}/ranking/", body)


def read_all(client, batch):
    """Rejects the careless model's answers, and ranks it last with the others tied."""
    entrants = dict(batch.assignments.values_list("pk", "item__entrant"))
    while assignment := take(client):
        ok(
            submit(
                client, assignment, **({"answer": REJECT} if entrants[assignment["id"]] == NAMES[0] else {})
            )
        )
        ids = [one["id"] for one in assignment["comparison"]["outputs"]]
        assert rank(client, assignment, {pk: 1 + (entrants[pk] == NAMES[0]) for pk in ids}).status_code == 204


def test_the_seed_shuffles_the_outputs_for_each_question_and_reader(api, compare, first, second):
    batch, again = compare(), compare(name="again")
    assert len(set(orders(batch, first))) > 1
    assert orders(again, first) == orders(batch, first) != orders(batch, second)
    assignment = take(api(first))
    outputs = assignment["comparison"]["outputs"]
    assert [one["label"] for one in outputs] == ["A", "B", "C"]
    assert [one["id"] for one in assignment["same_scan"]][:3] == [one["id"] for one in outputs]
    assert Record.objects.current().count() == 5


def test_no_route_tells_a_reader_whose_an_output_is(api, compare, first):
    batch, client = compare("--read", "findings-first", "--show-flags"), api(first)
    listed = answer(client)
    assignment = take(client)
    ok(submit(client, assignment))
    said = [listed, assignment, reopen(client, assignment), take_list(client)]
    item = batch.assignments.get(pk=assignment["id"]).item
    ids = {
        assignment["id"],
        listed["id"],
        item.pk,
        item.record_id,
        item.scan_id,
        batch.pk,
        Run.objects.earliest("pk").pk,
    }
    answered = 0
    for method, pattern in served():
        for pk in ids if method == "get" and "schema" not in pattern and "docs" not in pattern else ():
            path = pattern.replace("{pk}", str(pk)).replace("{record}", str(item.question_id))
            response = client.get(f"/api/v1/{path}", {"dataset": "cortex", "text": "lung"})
            answered += response.status_code == 200
            said.append(response.content.decode(errors="replace"))
    text = json.dumps(said)
    assert answered > 15
    assert not [
        word for word in (*NAMES, "entrant", "reference", '"run', "###", '"q0"', '"r"') if word in text
    ]


def test_verdicts_score_the_models_and_stay_out_of_the_dataset(
    api, admin, compare, first, second, tmp_path, capsys
):
    batch = compare()
    read_all(api(first), batch)
    read_all(api(second), batch)
    add_verdicts(
        tmp_path, [row(scan, "", WHERE, is_correct=scan == SCANS[0]) for scan in SCANS[:3]], NAMES[0], "j"
    )
    runs = reported(capsys)
    keys = ("observation.readers", "answer.readers", "output.first")
    assert [[values(runs[name])[key] for key in keys] for name in NAMES] == [[3 / 5, 0, 0], [1, 1, 1]]
    assert runs[NAMES[0]]["agreement"] == [{"raters": ["j", "Blind readers"], "answers": 3, "agreed": 2}]
    summary = ok(api(admin).get("/api/v1/runs/summary/?dataset=cortex"))
    assert values(summary["runs"][-1])["answer.readers"] == 1

    assert ok(api(admin).get(f"/api/v1/batches/{batch.pk}/estimate/"))["estimate"] is None
    assert ok(api(admin).get(f"/api/v1/batches/{batch.pk}/findings/"))["standings"]["verified"] == 0
    for format in ("source", "bundle", "stepwise"):
        with pytest.raises(UserError, match="compares models"):
            create_export(batch, format)
    pairs = [json.loads(line) for line in content_of(create_export(batch, "preference")).splitlines()]
    assert len(pairs) == 10
    assert all(
        "Left upper lobe" in one["chosen"][0]["content"] for one in pairs if one["task_type"] == "closedended"
    )
    assert {one["run"] for one in json.loads(content_of(create_export(batch, "audit")))["items"]} == {
        *NAMES,
        "reference",
    }
    assert content_of(create_export(batch, "csv")).count(b'"Zebedee","q0"') == 2 * 4
    assert b"Paired differences from Zebedee" in content_of(create_export(batch, "report"))


def test_a_ranking_is_of_all_of_a_readers_own_outputs(api, compare, first, second):
    batch, client = compare(), api(first)
    assignment = take(client)
    ids = [one["id"] for one in assignment["comparison"]["outputs"]]
    assert rank(client, assignment, {ids[0]: 1}).status_code == 400
    assert rank(api(second), assignment, dict.fromkeys(ids, 1)).status_code == 404
    rank(client, assignment, dict(zip(ids, (2, 1, 2), strict=True)))
    assert [one["rank"] for one in reopen(client, assignment)["comparison"]["outputs"]] == [2, 1, 2]
    rank(client, assignment, {})
    assert not batch.rankings.exists()


def test_a_compared_run_stays_until_its_batch_is_deleted(compare, tmp_path):
    batch = compare()
    with pytest.raises(Conflict, match="compared in blind"):
        add_run(tmp_path, careful(), NAMES[0])
    Deletion.of(batch).carry_out(None)
    assert Record.objects.count() == 5
    assert add_run(tmp_path, careful(), NAMES[0])["added"] == 5


@pytest.mark.parametrize("skipped", [True, False])
def test_an_empty_output_is_unsound_whatever_its_reader_does(api, compare, first, second, capsys, skipped):
    batch = compare()
    empty = batch.items.get(entrant=NAMES[0], question__source_id="q3").assignments.values_list(
        "pk", flat=True
    )
    for client in map(api, (first, second)):
        while assignment := take(client):
            ok(
                skip(client, assignment)
                if skipped and assignment["id"] in empty
                else submit(client, assignment)
            )
    assert values(reported(capsys)[NAMES[0]])["answer.readers"] == 4 / 5


def test_a_ranking_of_some_of_the_outputs_puts_no_model_first(api, compare, first, capsys):
    batch, client = compare(), api(first)
    assignment = take(client)
    gone, *ids = [one["id"] for one in assignment["comparison"]["outputs"]][::-1]
    batch.assignments.filter(pk=gone).update(reader=None)
    assert rank(client, assignment, dict(zip(ids, (1, 2), strict=True))).status_code == 204
    assert not any("output.first" in values(run) for run in reported(capsys).values())


def test_a_question_that_is_imported_again_and_read_again_counts_once(api, compare, first, capsys):
    read_all(api(first), compare())
    load([record("q0", SCANS[0], "closedended", WHERE, answer="(a) Left upper lobe, as seen")])
    read_all(api(first), compare(name="again"))
    read = reported(capsys)[NAMES[1]]["measures"][""]["answer.readers"]
    assert (read["questions"], read["value"]) == (5, 1)
