from collections import Counter
from contextlib import contextmanager

import pytest
from django.utils import timezone

from cortex_review.batches import creation, incomplete
from cortex_review.batches.creation import create_batch
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.batches.plan import Plan
from cortex_review.batches.reviewers import deactivate
from cortex_review.common.errors import UserError
from cortex_review.operations.deletion import Deletion
from cortex_review.operations.rename import rename_dataset
from cortex_review.traces.models import Dataset
from tests.reviews.work import load, make_batch, ok, spread
from tests.support import record


def drawn(batch):
    return list(batch.items.order_by("pk").values_list("record__source_id", flat=True))


def test_work_is_shared_evenly_and_an_examination_stays_with_its_readers(first, second, third):
    records = [record(f"{n}.{k}", f"valid_{n}_a_{k}.nii.gz") for k in (1, 2) for n in range(6)]
    batch = make_batch([first, second, third], records, readers=2)
    given = Counter(batch.assignments.values_list("scan__examination", "reader"))
    assert set(given.values()) == {2}
    assert Counter(reader for _, reader in given) == {first.pk: 4, second.pk: 4, third.pk: 4}


def test_a_batch_is_whole_and_in_reading_order(first, second):
    batch = make_batch([first, second], spread(2, each=2), readers=2)
    slots = batch.assignments.order_by("pk").values_list("item__record__source_id", "slot")
    assert list(slots) == [(id, slot) for id in ("0.0", "0.1", "1.0", "1.1") for slot in (0, 1)]


def test_a_seed_draws_the_same_sample_whatever_the_order_of_import(first):
    batch = make_batch([first], spread(30), sample=5, seed=0)
    load(spread(30)[::-1], dataset="reversed")
    again = create_batch(Plan("again", {"dataset": "reversed"}, [first], sample=5, seed=0))
    assert (len(drawn(batch)), batch.population) == (5, 30)
    assert drawn(again) == drawn(batch)
    assert set(drawn(make_batch([first], [], name="other", sample=5, seed=1))) != set(drawn(batch))


def test_a_sample_without_a_seed_notes_the_one_it_used(first):
    batch = make_batch([first], spread(30), sample=5)
    assert drawn(make_batch([first], [], name="again", sample=5, seed=batch.seed)) == drawn(batch)


def test_a_batch_holds_the_current_records_that_match_its_filter(api, admin, first):
    load([record("a", type="report"), record("b")])
    load([record("a", type="report", answer="New.")])
    body = {"name": "reports", "filter": {"dataset": "cortex", "task_type": "report"}, "reviewers": ["First"]}
    made = ok(api(admin).post("/api/v1/batches/", body), 201)
    assert (made["reviewers"], made["report"], made["progress"]["total"]) == (["first"], "hide", 1)
    assert Batch.objects.get().items.get().record.originals()["answer"] == "New."


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"name": "pilot"}, 409, "already a batch"),
        ({"name": "a\nb"}, 400, "control character"),
        ({"reviewers": ["nobody"]}, 400, "nobody called"),
        ({"reviewers": ["first", "FIRST"], "readers": 2}, 400, "has 1 reviewer"),
        ({"filter": {"dataset": "absent"}}, 400, "There are: cortex"),
        ({"filter": {"dataset": "cortex", "search": "zebra"}}, 400, "No record"),
        ({"sample": 2}, 400, "cannot be drawn"),
        ({"seed": 1}, 400, "needs a sample"),
    ],
)
def test_a_batch_that_cannot_be_made_says_why(api, admin, first, change, status, cause):
    make_batch([first])
    body = {"name": "new", "filter": {"dataset": "cortex"}, "reviewers": ["first"]} | change
    assert cause in ok(api(admin).post("/api/v1/batches/", body), status)["detail"]
    assert Batch.objects.count() == 1


@pytest.fixture
def meanwhile(monkeypatch):
    """Has a function called once, after the first few items of a new batch have been written."""

    def arrange(function):
        waiting = [function]
        monkeypatch.setattr(creation, "_ROWS_A_TRANSACTION", 2)

        @contextmanager
        def writing(batch):
            if waiting and Item.objects.filter(batch=batch).exists():
                waiting.pop()()
            with incomplete.writing(batch):
                yield

        monkeypatch.setattr(creation, "writing", writing)

    return arrange


def test_nobody_sees_a_batch_until_all_of_it_is_written(api, admin, first, monkeypatch):
    seen, hold = [], creation.hold_active

    def look(reviewers):
        pk = Assignment.objects.values_list("pk", flat=True)[0]
        seen.extend(ok(api(admin).get("/api/v1/batches/"))["results"])
        seen.extend(ok(api(first).get("/api/v1/queue/")))
        seen.append(api(first).post("/api/v1/assignments/next/").status_code)
        seen.append(api(first).get(f"/api/v1/assignments/{pk}/").status_code)
        hold(reviewers)

    monkeypatch.setattr(creation, "hold_active", look)
    monkeypatch.setattr(creation, "_ROWS_A_TRANSACTION", 2)
    batch = make_batch([first], spread(5))
    assert seen == [204, 404]
    assert (Batch.objects.get().name, drawn(batch)) == ("pilot", [f"{n}.0" for n in range(5)])


@pytest.mark.parametrize("change", ["deactivate", "rename", "delete", "take the name"])
def test_a_batch_that_cannot_be_finished_leaves_nothing(admin, first, second, meanwhile, change):
    load(spread(5))
    dataset = Dataset.objects.get()
    function, cause = {
        "deactivate": (lambda: deactivate(first, admin), "while deactivated"),
        "rename": (lambda: rename_dataset(dataset, "other", admin), "renamed or deleted"),
        "delete": (lambda: Deletion.of(dataset).carry_out(admin), "renamed or deleted"),
        "take the name": (lambda: make_batch([second], [], sample=1), "already a batch"),
    }[change]
    meanwhile(function)
    with pytest.raises(UserError, match=cause):
        make_batch([first], [])
    left = int(change == "take the name")
    assert [rows.count() for rows in (Batch.every, Item.objects, Assignment.objects)] == [left] * 3


def test_a_batch_whose_maker_died_is_deleted_after_a_while(first):
    kept, dead = make_batch([first], spread(2)), make_batch([first], [], name="dead")
    Batch.every.filter(pk=dead.pk).update(complete=False)
    incomplete.delete_abandoned()
    assert Batch.every.count() == 2
    Batch.every.update(idle_since=timezone.now() - incomplete.ABANDONED_AFTER)
    incomplete.delete_abandoned()
    assert set(Item.objects.values_list("batch", flat=True)) == {Batch.every.get().pk} == {kept.pk}
    with pytest.raises(UserError, match="held up for too long"), incomplete.writing(dead):
        pass
