"""Traces that were read before their findings were amended or settled."""

from django.core.management import call_command

from cortex_review.batches.models import Batch
from cortex_review.batches.reviewers import deactivate, reassign, set_reviewers
from tests.findings.reading import (
    CHEST,
    DRY,
    EFFUSION,
    answer,
    findings_batch,
    read_on,
    states_by_id,
    traces,
    words,
)
from tests.findings.test_double_reads import disputed, figures, quick, settle
from tests.reviews.work import REJECT, edit, ok, review, review_all, take
from tests.support import record, submission


def conflicts_batch(reviewers):
    call_command("create_batch", "c", "--dataset", "cortex", "--conflicts", "--reviewers", reviewers)
    return Batch.objects.get(name="c")


def test_a_trace_against_the_settled_findings_is_not_left_verified(api, judge, first, second):
    batch = findings_batch([first, second], 2, records=traces()[:2])
    answer(api(first))
    answer(api(second), {EFFUSION: "unsure"})
    review(api(first))
    review(api(second))
    assert sorted(states_by_id(batch).values()) == ["pending", "verified"]
    ok(settle(api(judge), *disputed(api(judge)), DRY))
    review(api(first))
    review(api(second))
    assert set(states_by_id(batch).values()) == {"disputed"}
    assert quick(api(judge)) == []
    item = batch.items.get(record__source_id="damp")
    verdicts = submission(ok(api(judge).get(f"/api/v1/disputes/{item.pk}/")) | {"revision": 0})["verdicts"]
    checked = ok(api(judge).post(f"/api/v1/disputes/{item.pk}/check/", {"verdicts": verdicts}))
    assert [one["stage"] for one in checked["contradictions"]] == ["observation", "answer"]


def test_one_verdict_does_not_verify_a_trace_that_needs_two(api, first, second):
    batch = findings_batch([first, second], 2, read="findings-only", records=traces()[:2])
    answer(api(first), {EFFUSION: "unsure"})
    answer(api(second), DRY)
    review_all(api(second))
    assert set(states_by_id(batch).values()) == {"disputed"}


def test_conflicts_go_to_the_reader_who_was_borne_out(api, judge, first, second):
    findings_batch([first, second], 2, records=traces()[:2], sample=1, seed=1)
    answer(api(first))
    answer(api(second), DRY)
    ok(settle(api(judge), *disputed(api(judge)), DRY))
    batch = conflicts_batch("first,second")
    assert {one.reader for one in batch.assignments.all()} == {second}
    reassign(batch, second, first, None)
    theirs = ok(api(first).post("/api/v1/assignments/next/", {"batch": batch.pk}))
    assert not [text for text in words(theirs, "agreed") if "pleural" in text]


def test_an_amendment_brings_back_traces_from_a_batch_of_conflicts(api, first):
    findings_batch([first], records=traces()[:2], sample=1, seed=1)
    listed = answer(api(first), DRY)
    read_on(api(first))
    batch = conflicts_batch("first")
    read_on(api(first))
    assert set(states_by_id(batch).values()) == {"verified"}
    answer(api(first), listed=listed)
    assert set(states_by_id(batch).values()) == {"pending"}


def test_a_review_stays_its_readers_when_they_leave_before_amending_it(api, admin, first, second, third):
    batch = findings_batch([first, second], 2, records=traces()[:1])
    listed = answer(api(first))
    review(api(first), reason=REJECT)
    answer(api(second))
    review(api(second))
    answer(api(first), DRY, listed=listed)
    deactivate(first, admin)
    set_reviewers(batch, [second, third], admin)
    assert states_by_id(batch) == {"wet": "disputed"}
    assert {one.reader for one in batch.assignments.all()} == {first, second}


def test_a_review_on_findings_that_its_reader_took_back_does_not_verify(api, admin, first, second):
    batch = findings_batch([first], records=traces()[:1])
    listed = answer(api(first))
    review(api(first))
    answer(api(first), DRY, listed=listed)
    reassign(batch, first, second, admin)
    assert states_by_id(batch) == {"wet": "disputed"}
    assert take(api(second)) is None


def test_opposite_conclusions_are_not_a_matter_of_wording(api, judge, first, second):
    findings_batch([first, second], 2, read="traces", records=traces()[:1])
    review(api(first), reason=edit("It looks benign.", "does_not_follow"))
    review(api(second), reason=edit("It needs urgent biopsy.", "does_not_follow"))
    assert quick(api(judge)) == []


def test_a_second_nodule_that_is_not_there_is_false_and_not_misplaced(api, admin, first):
    both = "An 8 mm nodule lies in the left upper lobe. A 4 mm nodule lies in the right lower lobe."
    batch = findings_batch([first], records=[record(f"a{at}", CHEST, observation=both) for at in range(3)])
    answer(api(first), {"lung nodule/right/lower/present": "not_there"})
    [row] = figures(api(admin), batch)["by_finding"]
    assert (row["false"], row["misplaced"]) == (1, 0)
