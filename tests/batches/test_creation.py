from collections import Counter

import pytest

from cortex_review.batches.creation import create_batch
from cortex_review.batches.models import Batch
from cortex_review.batches.plan import Plan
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
