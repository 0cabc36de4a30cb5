import json
import re
from unittest.mock import ANY

from tests.reviews.work import (
    REJECT,
    edit,
    exported,
    make_batch,
    ok,
    prepared_scan,
    reopen,
    review,
    send,
    skip,
    spread,
    submit,
    take,
)
from tests.support import STAGES, submission


def test_the_audit_holds_all_that_was_said_about_an_item(api, first, tmp_path):
    scan, batch, client = prepared_scan(tmp_path), make_batch([first]), api(first)
    assignment = take(client)
    noted = {"comment": "Subtle.", "active_seconds": 12.5, "slices_seen": 9, "scan_content": scan.content}
    ok(send(client, assignment, submission(assignment, answer=edit("Left.", significant=True)) | noted))
    plain = {
        "text": None,
        "reasons": [],
        "significant": False,
        "accepted_with_rest": False,
        "assisted": "",
        "pins": [],
    }
    verdicts = [{"stage": key, "verdict": "accept", **plain} for key in STAGES]
    verdicts[3].update(edit("Left.", significant=True))
    stages = [{"key": key, "original": f"The {key} of one.", "final": f"The {key} of one."} for key in STAGES]
    stages[3]["final"] = "Left."
    audit = exported(batch, "audit")
    assert (audit["format"], audit["version"], audit["batch"]["name"]) == ("cortex-review-audit", 1, "pilot")
    said = {"reader": first.pseudonym, "current": True, "revision": 1, "submitted_at": ANY, **noted}
    said |= {
        "flags_shown": False,
        "verdicts_seen": False,
        "overruled": None,
        "coverage": None,
        "scores": None,
        "without_scan": False,
        "report_seen": False,
        "skip_reason": None,
        "verdicts": verdicts,
    }
    assert audit["items"] == [
        {
            "id": "one",
            "task_type": "openended",
            "scan": "chest.nii.gz",
            "question": "Is there a nodule?",
            "state": "verified",
            "decided_at": ANY,
            "decided_by": None,
            "reason": None,
            "stages": stages,
            "reviews": [said],
            "adjudication": None,
            "undone_adjudications": [],
            "scan_exclusion": None,
            "readers": 1,
            "stratum": None,
            "inclusion_probability": 1,
            "known": None,
        }
    ]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", audit["items"][0]["reviews"][0]["submitted_at"])


def test_the_audit_lists_every_item_and_revision_and_names_people_by_pseudonym_only(api, admin, first):
    batch, client = make_batch([first], spread(4)), api(first)
    ok(submit(client, reopen(client, review(client)), answer=REJECT))
    ok(skip(client, take(client)))
    ok(api(admin).post(f"/api/v1/items/{batch.items.latest('pk').pk}/exclude/", {"reason": "A head."}))
    audit = exported(batch, "audit")
    amended, skipped, unread, excluded = audit["items"]
    assert [item["state"] for item in audit["items"]] == ["rejected", "pending", "pending", "excluded"]
    assert [(one["revision"], one["current"]) for one in amended["reviews"]] == [(1, False), (2, True)]
    assert {stage["final"] for item in audit["items"] for stage in item["stages"]} == {None}
    assert (skipped["reviews"][0]["skip_reason"], unread["reviews"]) == ("needs_prior", [])
    assert (excluded["decided_by"], excluded["reason"]) == (admin.pseudonym, "A head.")
    assert not re.search("first|admin", json.dumps(audit))
