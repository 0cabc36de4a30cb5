import json

from django.core.files.uploadedfile import SimpleUploadedFile

from cortex_review.jobs.models import Job
from cortex_review.scoring.models import Score
from cortex_review.traces.models import Record
from tests.reviews.work import ok
from tests.scoring.endpoint import scores
from tests.support import record, run_queued_jobs

ASKED = [
    "<image>\nWhich side? (a) Left (b) Right<multiple_choice>",
    "(a) Left",
    "Describe it.<long_answer>",
    "A nodule.",
]
QUESTIONS = [
    {
        "id": "q",
        "image": "valid_1_a_1.nii.gz",
        "conversations": [{"from": ("human", "gpt")[at % 2], "value": text} for at, text in enumerate(ASKED)],
    },
    record("unreported", "valid_2_a_1.nii.gz"),
]
REPORTS = b"VolumeName,Findings_EN\nvalid_1_a_1.nii.gz,A nodule in the left lung.\n"


def written(side, reason):
    reply = record("x", observation=f"A nodule in the {side} lung.", reason=reason, answer="(a) Left.")[
        "conversations"
    ][1]["value"]
    return f"Here it is:\n{reply}"


def generate(client, status=202, **more):
    files = {
        "file": SimpleUploadedFile("vqa.json", json.dumps(QUESTIONS).encode()),
        "reports": SimpleUploadedFile("reports.csv", REPORTS),
    }
    body = {"dataset": "made", "candidates": 4, "concurrency": 1, **files, **more}
    started = ok(client.post("/api/v1/scoring/generate/", body, format="multipart"), status)
    run_queued_jobs()
    return Job.objects.get(pk=started["job"]["id"]) if status == 202 else started


def test_the_best_candidate_is_kept_with_its_origin(api, admin, model, settings):
    candidates = [
        429,
        "<task>Never closed",
        written("right", "Flagged."),
        written("left", "Weak."),
        written("left", "Good."),
    ]

    def script(prompt):
        if "Score each" in prompt:
            return scores(2 if "Weak." in prompt else 5)
        return candidates.pop(0) if "Which side?" in prompt else "I cannot."

    model.script = script
    preview = generate(api(admin), 200)["preview"]
    assert (preview["prompts"], "no report for valid_2_a_1" in preview["notes"][0], model.requests) == (
        16,
        True,
        [],
    )
    job = generate(api(admin), token_limit=10**6)
    made = json.loads(Record.objects.get().text)
    assert (made["id"], made["type"], made["conversations"][0]["value"]) == ("q_1", "closedended", ASKED[0])
    assert made["conversations"][1]["value"] == written("left", "Good.").partition("\n")[2]
    origin = made["generation"]
    assert (origin["source"], origin["model"], origin["kept"], origin["reference_answer"]) == (
        "vqa.json",
        "judge",
        4,
        "(a) Left",
    )
    assert [(one["number"], one["flags"][-1:], one["scores"]["task"]) for one in origin["candidates"]] == [
        (2, ["report"], 5),
        (3, [], 2),
        (4, [], 5),
    ]
    assert ([one["id"] for one in job.result["set_aside"]], Score.objects.get().passes) == (
        ["unreported", "q_2"],
        True,
    )
    assert list((settings.HOME / "uploads").iterdir()) == []


def test_a_run_that_reaches_its_limit_goes_on_from_there(api, admin, model):
    model.script = lambda prompt: scores() if "Score each" in prompt else written("left", "Good.")
    stopped = generate(api(admin), token_limit=5000)
    assert ("limit of 5,000 tokens" in stopped.error, Record.objects.count(), model.asked("Write how")) == (
        True,
        0,
        3,
    )
    assert (generate(api(admin), token_limit=10**6).result["added"], model.asked("Write how")) == (2, 8)
