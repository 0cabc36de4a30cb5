"""A batch whose readers check findings first, on invented traces of two examinations."""

import uuid

from tests.reviews.work import make_batch, ok, reopen, send, take
from tests.support import record, submission

CHEST, SHARP, OTHER = "valid_1_a_1.nii.gz", "valid_1_a_2.nii.gz", "valid_2_a_1.nii.gz"
EFFUSION, NODULE = "pleural effusion/right/present", "lung nodule/left/upper/present"
NO_EFFUSION, NO_PNEUMOTHORAX = "pleural effusion/absent", "pneumothorax/absent"
FLUID, SPOT = (
    "A little fluid has collected in the right pleural space.",
    "An 8 mm nodule lies in the left upper lobe.",
)


def traces():
    return [
        record("wet", CHEST, observation=f"{SPOT} {FLUID} No pneumothorax.", answer="An 8 mm nodule."),
        record(
            "damp",
            SHARP,
            observation="There is a small right pleural effusion.",
            answer="Right pleural effusion.",
        ),
        record("dry", CHEST, observation=f"{SPOT} There is no pleural effusion."),
        record("spot", CHEST, observation="The left upper lobe holds a nodule of 8 mm."),
        record("far", OTHER, observation="The heart is enlarged."),
    ]


def findings_batch(reviewers, readers=1, read="findings-first", records=None, **options):
    return make_batch(reviewers, traces() if records is None else records, readers, read=read, **options)


def take_list(client, **body):
    response = client.post("/api/v1/findings-reviews/next/", body)
    return None if response.status_code == 204 else ok(response)


def reopen_list(client, listed):
    return ok(client.get(f"/api/v1/findings-reviews/{listed['id']}/"))


def answers_to(listed, changed=None):
    """Confirms every row but those in `changed`, which holds an answer, or all its fields, by key."""
    given = {key: {"answer": one} if isinstance(one, str) else one for key, one in (changed or {}).items()}
    assert given.keys() <= {row["key"] for row in listed["findings"]}
    return [
        {"finding": row["key"], **given.get(row["key"], {"answer": "confirm"})} for row in listed["findings"]
    ]


def findings_body(listed, changed=None, **more):
    sent = {"request_id": str(uuid.uuid4()), "base_revision": listed["revision"]}
    return sent | {"answers": answers_to(listed, changed)} | more


def send_list(client, listed, body):
    return client.post(f"/api/v1/findings-reviews/{listed['id']}/submit/", body)


def answer(client, changed=None, listed=None, **more):
    """Answers their next list, or amends `listed`. Returns it as it then stands."""
    listed = listed or take_list(client)
    ok(send_list(client, listed, findings_body(listed, changed, **more)))
    return reopen_list(client, listed)


WET, DRY = {NO_EFFUSION: "not_there"}, {EFFUSION: "not_there"}


def with_proposals(assignment):
    """The body that takes every proposed correction, and accepts the rest."""
    changed = {}
    for stage in assignment["record"]["stages"]:
        text, reasons = assignment["findings"]["texts"].get(stage["key"], stage["text"]), ["other"]
        for one in reversed(assignment["findings"]["conflicts"]):
            if one["stage"] == stage["key"] and one["replacement"] is not None:
                text, reasons = text[: one["start"]] + one["replacement"] + text[one["end"] :], one["reasons"]
        if text != stage["text"]:
            changed[stage["key"]] = {
                "verdict": "edit",
                "text": text,
                "reasons": reasons,
                "assisted": "proposal",
            }
    return submission(assignment, **changed)


def read_on(client):
    """Reads every trace that is offered, taking the proposed corrections. Returns them by id."""
    read = {}
    while assignment := take(client):
        ok(send(client, assignment, with_proposals(assignment)))
        read[assignment["record"]["id"]] = reopen(client, assignment)
    return read


def states_by_id(batch):
    return dict(batch.items.values_list("record__source_id", "state"))


def words(assignment, kind):
    stages = {one["key"]: one["text"] for one in assignment["record"]["stages"]} | assignment["findings"][
        "texts"
    ]
    return [stages[one["stage"]][one["start"] : one["end"]] for one in assignment["findings"][kind]]
