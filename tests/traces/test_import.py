import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortex_review.common.errors import NothingRead, UserError
from cortex_review.jobs.models import Job
from cortex_review.scans.models import Scan
from cortex_review.traces import importer, loader
from cortex_review.traces.loader import _KeySet
from cortex_review.traces.models import Dataset, Import, Record
from tests.reviews.work import import_files, load, make_batch, ok, spread, take
from tests.support import STAGES, record, shared, write_records

pytestmark = pytest.mark.django_db


def counts(result):
    return result["added"], result["unchanged"], result["superseded"], len(result["set_aside"])


def test_every_readable_sample_imports_with_the_text_outside_its_tags():
    path = shared("samples/cortex/readable.json")
    assert counts(import_files(path)) == (len(json.loads(path.read_text())), 0, 0, 0)
    traces = {one.source_id: one.trace() for one in Record.objects.all()}
    assert {tuple(stage.key for stage in trace.stages) for trace in traces.values()} == {STAGES}
    assert traces["prose_before_first_tag"].stages[0].before == "Let me work through the scan first."
    assert any("<10 mm" in stage.text for stage in traces["less_than_sign_in_text"].stages)


def test_every_malformed_sample_is_set_aside_with_its_cause():
    path = shared("samples/cortex/malformed.json")
    with pytest.raises(NothingRead) as failure:
        import_files(path)
    aside = failure.value.result["set_aside"]
    ids = [one["id"] for one in json.loads(path.read_text())]
    assert [(one["position"], one["id"]) for one in aside] == list(enumerate(ids, 1))
    causes = {one["id"]: one["cause"] for one in aside}
    assert all(causes.values())
    assert "<answer> is missing" in causes["answer_missing"]
    assert not Record.objects.exists()


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (7, "not a JSON object"),
        (record(None), "'id' is missing"),
        (record({"a": 1}), "'id' is not text"),
        (record("x" * 256), "longer than 255"),
        (record("a\0b"), "NUL"),
        (record("odd", image=""), "'image' is missing"),
        (record("odd", answer="\ud800"), "surrogate"),
        (record("odd") | {"conversations": "text"}, "not a list"),
        (record("odd") | {"conversations": [{"from": "human", "value": "?"}]}, "no model message"),
        (record("good"), "same id and type"),
    ],
)
def test_an_odd_record_is_set_aside_and_its_neighbour_imports(odd, cause):
    result = load([record("good"), odd])
    assert counts(result) == (1, 0, 0, 1)
    assert cause in result["set_aside"][0]["cause"]
    assert Job.objects.get(kind="import_traces").result == result


def test_a_file_that_does_not_parse_imports_nothing_and_says_where(tmp_path):
    good = write_records(tmp_path / "a.json", spread(3))
    (tmp_path / "b.json").write_text('[\n{"id": oops}]')
    with pytest.raises(UserError, match=r"b\.json, line 2, column 8.*Nothing was imported"):
        import_files(good, tmp_path / "b.json")
    assert not any(model.objects.exists() for model in (Record, Dataset, Import, Scan))


def test_a_failed_import_supersedes_nothing(tmp_path):
    load([record("one")])
    (tmp_path / "b.json").write_text("[")
    with pytest.raises(UserError):
        import_files(write_records(tmp_path / "a.json", [record("one", answer="New.")]), tmp_path / "b.json")
    assert [one.originals()["answer"] for one in Record.objects.current()] == ["The answer of one."]


def test_importing_again_adds_nothing_even_if_the_file_was_reformatted():
    load(spread(3))
    assert counts(load([dict(reversed(one.items())) for one in spread(4)])) == (1, 3, 0, 0)
    assert Record.objects.count() == 4


def test_padding_and_capitals_make_neither_another_task_type_nor_another_scan():
    load([record("one", " chest.nii.gz ", " OpenEnded ")])
    assert Record.objects.values_list("task_type", "scan__name").get() == ("openended", "chest.nii.gz")


def test_an_id_may_repeat_across_task_types_and_datasets():
    assert counts(load([record("one"), record("one", type="report")])) == (2, 0, 0, 0)
    load([record("other")], dataset="another")
    assert counts(load([record("one")], dataset="another")) == (1, 0, 0, 0)


def test_changed_content_supersedes_and_a_batch_keeps_the_record_it_was_made_with(api, first):
    make_batch([first])
    assert counts(load([record("one", answer="New.")])) == (0, 0, 1, 0)
    assert Record.objects.current().get().originals()["answer"] == "New."
    assert take(api(first))["record"]["stages"][3]["text"] == "The answer of one."
    assert counts(load([record("one")])) == (0, 0, 1, 0)


def test_each_turn_of_a_conversation_has_its_own_question_and_stages(api, first):
    messages = record("one")["conversations"] + record("two", question="Which side?")["conversations"]
    roles = {"human": "user", "gpt": "assistant"}
    renamed = [{"role": roles[message["from"]], "content": message["value"]} for message in messages]
    make_batch([first], [record("one") | {"conversations": renamed}])
    shown = take(api(first))["record"]
    assert [question["prompt"] for question in shown["questions"]] == ["Is there a nodule?", "Which side?"]
    assert [stage["key"] for stage in shown["stages"]] == [*STAGES, *(f"{key}_2" for key in STAGES)]


def test_a_release_folder_stands_for_its_data_files_whose_names_give_the_type(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "dataset_info.json").write_text("{}")
    for name in ("report", "closedended"):
        write_records(tmp_path / "data" / f"{name}.json", [record("one", type=None)])
    assert counts(import_files(tmp_path)) == (2, 0, 0, 0)
    assert set(Record.objects.values_list("task_type", flat=True)) == {"report", "closedended"}


def test_a_missing_path_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(UserError, match=r"no file or folder .*absent"):
        import_files(tmp_path / "absent")
    with pytest.raises(UserError, match=r"holds no \.json"):
        import_files(tmp_path)


def test_too_many_malformed_records_stop_the_import(monkeypatch):
    monkeypatch.setattr(loader, "SET_ASIDE_LIMIT", 2)
    with pytest.raises(UserError, match="more than 2 records are malformed"):
        load([record("one"), 1, 2, 3])
    assert not Record.objects.exists()


def test_an_import_that_died_is_never_seen_and_the_next_clears_it_away(api, admin):
    load(spread(2))
    Import.objects.update(complete=False)
    client = api(admin)
    assert ok(client.get("/api/v1/datasets/")) == ok(client.get("/api/v1/records/"))["results"] == []
    assert client.get(f"/api/v1/records/{Record.objects.first().pk}/").status_code == 404
    assert counts(load(spread(1))) == (1, 0, 0, 0)
    assert Record.objects.count() == 1


def test_an_import_whose_last_commit_landed_unanswered_is_not_cleared_away():
    load([record("one")])
    importer._abandon(Import.objects.get())
    assert Record.objects.current().count() == 1


@given(st.lists(st.lists(st.integers(0, 200).map(str), max_size=30), max_size=30))
def test_a_repeated_key_is_known_however_many_chunks_ago_it_came(chunks):
    seen, keys = _KeySet(), [key for chunk in chunks for key in chunk]
    assert [new for chunk in chunks for new in seen.add(chunk)] == [
        keys.index(key) == at for at, key in enumerate(keys)
    ]
