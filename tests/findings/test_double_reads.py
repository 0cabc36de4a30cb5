import io
import json
from collections import Counter

import pytest
from django.core.management import call_command

from cortex_review.exports.creation import create_export
from cortex_review.findings.models import Standing
from cortex_review.reviews.models import VerdictSighting
from cortex_review.scans.models import Scan
from tests.findings.reading import (
    CHEST,
    DRY,
    FLUID,
    NO_PNEUMOTHORAX,
    NODULE,
    WET,
    answer,
    answers_to,
    findings_batch,
    read_on,
    states_by_id,
    traces,
)
from tests.reviews.work import REJECT, content_of, edit, load, make_batch, ok, refusal, review, states
from tests.support import record


def disputed(client):
    return [
        ok(client.get(f"/api/v1/findings-disputes/{one['id']}/"))
        for one in ok(client.get("/api/v1/findings-disputes/"))["results"]
    ]


def settle(client, dispute, changed, **more):
    body = {"basis": dispute["basis"], "answers": answers_to(dispute, changed), **more}
    return client.post(f"/api/v1/findings-disputes/{dispute['id']}/decide/", body)


def quick(client):
    return ok(client.get("/api/v1/disputes/quick/"))["results"]


def figures(client, batch):
    return ok(client.get(f"/api/v1/batches/{batch.pk}/findings/"))


def test_readers_who_answer_alike_need_no_adjudicator(api, admin, first, second):
    batch = findings_batch([first, second], 2)
    for reader, size in ((first, 20), (second, 21)):
        answer(
            api(reader),
            DRY | {NODULE: {"answer": "correct", "size_mm": size}},
            added=[{"finding": "emphysema"}],
        )
    assert figures(api(admin), batch)["states"] == {"pending": 1, "agreed": 1, "disputed": 0, "settled": 0}


def test_a_difference_is_settled_once_and_its_traces_follow_by_one_choice(api, judge, first, second):
    batch = findings_batch([first, second], 2, records=traces()[:4])
    for reader, given in ((first, DRY), (second, WET)):
        answer(api(reader), given, added=[{"finding": "emphysema"}] * (reader == first))
        read_on(api(reader))
    assert states_by_id(batch) == {
        "wet": "disputed",
        "damp": "disputed",
        "dry": "disputed",
        "spot": "verified",
    }
    assert quick(api(judge)) == []
    [dispute] = disputed(api(judge))
    assert [one["finding"] for one in dispute["agreed"]["answers"]] == [NODULE, NO_PNEUMOTHORAX]
    assert [one["finding"] for one in dispute["contested"]] == ["emphysema"]
    assert "first" not in json.dumps(dispute["reviews"])
    for _ in range(2):
        ok(settle(api(judge), dispute, DRY))
    following = quick(api(judge))
    assert [one["kind"] for one in following] == ["findings"] * 3
    assert set(states(batch)) == {"disputed", "verified"}
    for one in following:
        verdicts = one["versions"][one["fitting"]]["verdicts"]
        ok(
            api(judge).post(
                f"/api/v1/disputes/{one['id']}/decide/", {"basis": one["basis"], "verdicts": verdicts}
            )
        )
    assert "fluid" not in content_of(create_export(batch, "source")).decode()
    assert set(states(batch)) == {"verified"}


def test_an_amendment_undoes_a_settlement_unless_it_changes_no_answer(api, admin, judge, first, second):
    batch = findings_batch([first, second], 2)
    mine, _ = answer(api(first), DRY), answer(api(second), WET)
    [dispute] = disputed(api(judge))
    mine = answer(api(first), DRY | {NODULE: "unsure"}, mine)
    assert refusal(settle(api(judge), dispute, DRY)) == (409, "stale")
    ok(settle(api(judge), disputed(api(judge))[0], DRY))
    mine = answer(api(first), DRY | {NODULE: "unsure"}, mine, comment="Hard.")
    assert figures(api(admin), batch)["states"]["settled"] == 1
    assert ok(api(admin).post(f"/api/v1/findings-lists/{dispute['id']}/reopen/"))["state"] == "disputed"
    answer(api(first), WET, mine)
    assert disputed(api(judge)) == []


def test_nobody_settles_or_sees_findings_that_they_gave_or_have_still_to_read(api, admin, judge, first):
    batch = findings_batch([first, judge], 2)
    answer(api(first), DRY | {NODULE: {"answer": "unsure", "problem": "two_lesions"}})
    answer(api(judge), WET)
    read_on(api(judge))
    assert disputed(api(judge)) == []
    path = f"/api/v1/findings-lists/{batch.findings_lists.get().pk}/"
    later = make_batch([admin], [], name="later")
    assert (disputed(api(admin)), figures(api(admin), batch)["reported"]) == ([], [])
    hidden = ok(api(admin).get(path))
    assert (hidden["held_back"], hidden["reviews"], hidden["outcome"]) == (True, [], None)
    assert not VerdictSighting.objects.exists()
    later.reviewers.clear()
    assert [one["reader"] for one in ok(api(admin).get(path))["reviews"]] == ["first", "judge"]
    assert VerdictSighting.objects.get().reader == admin
    [report] = figures(api(admin), batch)["reported"]
    assert (report["row"], report["problem"], report["reader"]) == (NODULE, "two_lesions", "first")


def test_an_adjudicator_can_open_the_scan_of_disputed_findings(api, judge, first, second):
    findings_batch([first, second], 2)
    path = f"/api/v1/scans/{Scan.objects.get(name=CHEST).pk}/"
    answer(api(first), DRY)
    assert api(judge).get(path).status_code == 404
    answer(api(second), WET)
    ok(api(judge).get(path))


@pytest.mark.parametrize(
    ("other", "is_grouped"),
    [
        (edit("A pleural effusion lies on the left."), True),
        (edit("There is a large left pleural effusion."), False),
        (edit("There are pleural effusions on both sides."), False),
        (edit("There is a left pleural effusion. No pneumothorax."), False),
        (edit("A pleural effusion lies on the left.", "wording"), False),
        (REJECT, False),
    ],
)
def test_disputes_whose_edits_state_the_same_findings_are_grouped_but_not_merged(
    api, judge, first, second, other, is_grouped
):
    batch = make_batch([first, second], [record("a", observation="There is a right pleural effusion.")], 2)
    review(api(first), observation=edit("There is a left pleural effusion."))
    review(api(second), observation=other)
    assert [(one["kind"], one["fitting"]) for one in quick(api(judge))] == [("wording", None)] * is_grouped
    assert states(batch) == ["disputed"]
    assert VerdictSighting.objects.filter(reader=judge).exists() == is_grouped


def test_errors_are_counted_once_an_examination_and_agreement_by_row(api, admin, first, second):
    batch = findings_batch([first, second], 2)
    given = DRY | {NODULE: {"answer": "correct", "side": "right", "size_mm": 20}}
    answer(api(first), given, added=[{"finding": "emphysema"}, {"text": "An odd thing."}])
    answer(
        api(second),
        given | {NO_PNEUMOTHORAX: "unsure"},
        added=[{"text": "an odd thing."}, {"finding": "emphysema"}],
    )
    found = figures(api(admin), batch)
    assert {row.pop("finding"): +Counter(row) for row in found["by_finding"]} == {
        "lung nodule": {"stated": 1, "misplaced": 1, "wrong_size": 1},
        "pleural effusion": {"stated": 1, "false": 1},
        "emphysema": {"missed": 1},
        "other, in free text": {"missed": 1},
    }
    assert [(one["stage"], one["items"], one["raw"]["value"]) for one in found["agreement"]] == [
        ("abnormal rows", 2, 1),
        ("normal rows", 2, 0.5),
    ]
    page, printed = content_of(create_export(batch, "report")).decode(), io.StringIO()
    assert "<td>Pleural effusion</td><td>1</td><td>1</td><td>0</td>" in page
    call_command("report_batch", "pilot", stdout=printed)
    assert "0 consistent, 4 conflicting, 1 unchecked" in printed.getvalue()


def test_every_trace_of_the_dataset_has_one_standing_which_follows_what_changes(api, admin, first):
    batch = findings_batch([first], read="findings-only")

    def counts():
        return +Counter(figures(api(admin), batch)["standings"])

    assert counts() == {"traces": 5, "unchecked": 5}
    listed = answer(api(first), DRY)
    assert counts() == {"traces": 5, "conflicting": 2, "consistent": 2, "unchecked": 1}
    listed = answer(api(first), DRY | {NODULE: "unsure"}, listed)
    assert counts() == {"traces": 5, "conflicting": 2, "unchecked": 3}
    read_on(api(first))
    load([record("late", CHEST, observation=FLUID)])
    assert counts() == {"traces": 6, "verified": 2, "conflicting": 1, "unchecked": 3}
    Standing.objects.update(rules="older", status="consistent")
    assert counts()["conflicting"] == 1
    Scan.objects.filter(examination="valid_1_a").update(exclusion="A head.", status="excluded")
    assert counts() == {"traces": 6, "unchecked": 6}


def test_the_planner_gives_hours_for_each_way_and_says_that_they_are_assumed(api, admin, first):
    findings_batch([first])
    ways = ok(api(admin).get("/api/v1/batches/plan/", {"dataset": "cortex", "margin": 0.2}))["ways"]
    assert [(one["read"], round(one["hours_for_all"] * 3600), one["pace"]["measured"]) for one in ways] == [
        ("traces", 3 * 180 + 5 * 45, False),
        ("findings-first", 2 * 300 + 5 * 20, False),
        ("findings-only", round(2 * 300 + 5 * 0.15 * 30), False),
    ]
    assert ways[2]["hours"] is None
