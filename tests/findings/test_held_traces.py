import json

from cortex_review.batches.reviewers import reassign
from cortex_review.exports.creation import create_export
from cortex_review.scoring.rule_checks import check_traces
from tests.findings.reading import (
    CHEST,
    DRY,
    FLUID,
    NODULE,
    SPOT,
    WET,
    answer,
    findings_batch,
    findings_body,
    read_on,
    send_list,
    states_by_id,
    take_list,
    traces,
    words,
)
from tests.reviews.work import (
    content_of,
    edit,
    exported,
    ok,
    planned,
    prepared_scan,
    reopen,
    send,
    states,
    submit,
    take,
)
from tests.support import record, submission


def replies(batch):
    return {one["id"]: one["conversations"][1]["value"] for one in exported(batch)}


def test_denying_a_finding_once_corrects_every_trace_that_states_it(api, first):
    batch = findings_batch([first])
    answer(api(first), DRY)
    wet = take(api(first))
    assert words(wet, "agreed") == [SPOT, "No pneumothorax.", "An 8 mm nodule."]
    assert words(wet, "conflicts") == [FLUID]
    assert wet["findings"]["conflicts"][0]["reasons"] == ["false_finding"]
    read_on(api(first))
    assert f"{SPOT} There is no pleural effusion. No pneumothorax." in replies(batch)["wet"]
    assert "ight pleural effusion" not in replies(batch)["damp"]


def test_a_trace_that_contradicts_the_findings_is_asked_about_once_and_may_be_overruled(api, first):
    batch = findings_batch([first])
    answer(api(first), DRY)
    wet = take(api(first))
    asked = ok(send(api(first), wet, submission(wet) | {"if_contradictory": "ask"}), 409)
    expected = [
        {"stage": "observation", "text": FLUID, "message": "You found no pleural effusion on the right."}
    ]
    assert asked["contradictions"] == expected
    ok(send(api(first), wet, submission(wet) | {"if_contradictory": "overrule"}))
    assert exported(batch, "audit")["items"][0]["reviews"][0]["overruled"] == expected
    ok(send(api(first), wet, submission(reopen(api(first), wet)) | {"if_contradictory": "ask"}))


def test_changing_an_answer_brings_back_the_traces_that_it_affects_and_no_others(api, first):
    batch = findings_batch([first])
    listed = answer(api(first), WET)
    read_on(api(first))
    assert set(replies(batch)) == {"wet", "damp", "dry", "spot"}
    listed = answer(api(first), DRY, listed)
    assert set(replies(batch)) == {"spot"}
    back = read_on(api(first))
    assert {name: one["revision"] for name, one in back.items()} == {"wet": 2, "damp": 2, "dry": 2}
    assert "pleural effusion on the right" not in replies(batch)["dry"]
    answer(api(first), DRY, listed, comment="Only a comment.")
    assert take(api(first)) is None


def test_a_findings_pin_goes_with_its_mentions_into_the_export(api, first, tmp_path):
    scan = prepared_scan(tmp_path, CHEST)
    batch = findings_batch([first])
    place = {"scan": scan.pk, "content": scan.content, "kind": "point", "points": [[0, 0, 30]]}
    pin = place | {"plane": "axial", "center": 40, "width": 400}
    listed = take_list(api(first))
    astray = findings_body(listed, {NODULE: {"answer": "confirm", "pins": [pin | {"points": [[0, 0, 900]]}]}})
    assert f"Row {NODULE}, pin 1: it lies outside" in ok(send_list(api(first), listed, astray), 400)["detail"]
    listed = answer(api(first), WET | {NODULE: {"answer": "confirm", "pins": [pin]}}, listed)
    assert listed["review"]["answers"][0]["pins"] == [pin]
    wet = take(api(first))
    assert words(wet, "pins") == ["nodule", "nodule"]
    ok(submit(api(first), wet, observation=edit(f"I looked. {SPOT}", "wording")))
    again = reopen(api(first), wet)
    ok(send(api(first), again, submission(again) | {"verdicts": again["review"]["verdicts"]}))
    verdicts = exported(batch, "audit")["items"][0]["reviews"][-1]["verdicts"]
    assert [[one["phrase"] for one in verdict["pins"]] for verdict in verdicts] == [
        [],
        ["nodule"],
        [],
        ["nodule"],
    ]
    [examination] = exported(batch, "findings")["examinations"]
    assert examination["outcome"]["answers"][0]["pins"][0]["points_lps_mm"] == [[0, 0, 30]]


def test_the_readers_answer_outranks_a_flag_from_the_other_traces(api, first):
    left = [record(f"left{n}", CHEST, observation="There is a left pleural effusion.") for n in range(4)]
    odd = record("right", CHEST, observation="There is a right pleural effusion.")
    findings_batch([first], records=[odd, *left], show_flags=True)
    assert check_traces.run_here("Check", dataset="cortex")["by_check"]["other_traces"] == 1
    answer(api(first), {"pleural effusion/left/present": "not_there"})
    assert take(api(first))["flags"] == []


def test_stages_that_are_held_back_are_not_given_away(api, first):
    findings_batch([first], step_by_step=True)
    answer(api(first), DRY)
    held = take(api(first))["findings"]
    assert (held["conflicts"], held["agreed"], {one["stage"] for one in held["sentences"]}) == (
        [],
        [],
        {"task"},
    )


def test_findings_only_offers_the_conflicting_traces_whether_or_not_they_were_drawn(api, admin, first):
    findings_batch([first], read="traces", name="loading").reviewers.clear()
    batch = planned(api(admin), [first], read="findings-only", filter={"dataset": "cortex", "ids": ["spot"]})
    listed = answer(api(first), DRY)
    assert set(read_on(api(first))) == {"wet", "damp"}
    assert states_by_id(batch) == {"wet": "verified", "damp": "verified", "dry": "unread", "spot": "unread"}
    assert set(replies(batch)) == {"wet", "damp"}
    assert ok(api(first).get("/api/v1/queue/"))[0]["idle"] == "finished"
    assert ok(api(admin).get(f"/api/v1/batches/{batch.pk}/estimate/"))["estimate"] is None
    pace = ok(api(admin).get(f"/api/v1/batches/{batch.pk}/"))["pace"]
    assert (pace["done"], pace["left"]) == (4, 0)
    answer(api(first), WET, listed)
    assert set(read_on(api(first))) == {"wet", "damp", "dry"}


def test_a_trace_that_one_reader_corrects_and_another_is_never_given_is_disputed(api, admin, first, second):
    batch = findings_batch([first, second], 2, "findings-only", traces()[:4])
    answer(api(first), DRY)
    read_on(api(first))
    assert set(states(batch)) == {"pending"}
    assert ok(api(second).get("/api/v1/queue/"))[0]["total"] == 4
    answer(api(second), WET)
    assert set(read_on(api(second))) == {"dry"}
    assert states_by_id(batch) == {"wet": "disputed", "damp": "disputed", "dry": "disputed", "spot": "unread"}
    dispute = ok(api(admin).get(f"/api/v1/disputes/{batch.items.first().pk}/"))
    assert (len(dispute["reviews"]), dispute["unread"]) == (1, 1)


def test_a_batch_of_conflicts_returns_them_to_the_reader_whose_findings_they_are(api, admin, first, second):
    drawn = findings_batch([first], sample=1, seed=2)
    answer(api(first), DRY)
    [done] = read_on(api(first))
    batch = planned(api(admin), [second, first], filter={"dataset": "cortex", "conflicts": True})
    assert set(states_by_id(batch)) == {"wet", "damp"} - {done}
    assert take(api(second)) is None
    assert take(api(first))["findings"]["conflicts"]
    reassign(batch, first, second, None)
    assert take(api(second))["findings"] is None
    assert "not typical" in ok(api(admin).get(f"/api/v1/batches/{batch.pk}/estimate/"))["unavailable"]
    assert ok(api(admin).get(f"/api/v1/batches/{drawn.pk}/estimate/"))["estimate"]["traces"] == 1


def test_an_export_of_findings_is_made_again_as_it_was(api, admin, first):
    batch = findings_batch([first])
    listed = answer(api(first), DRY, added=[{"finding": "Hiatal Hernia", "degree": "small"}])
    exports = [create_export(batch, name) for name in ("findings", "audit")]
    before = [content_of(one) for one in exports]
    answer(api(first), WET, listed)
    answer(api(first))
    assert [content_of(one) for one in exports] == before
    [examination] = json.loads(before[0])["examinations"]
    assert json.loads(before[1])["findings_reviews"] == [examination]
    assert examination["reviews"][0]["added"] == [{"finding": "hiatal hernia", "degree": "small", "pins": []}]
    assert examination["reviews"][0]["reader"] == first.pseudonym
    assert examination["findings"][1]["mentions"][0]["text"] == FLUID
    assert exported(planned(api(admin), [first]), "findings")["examinations"] == []
