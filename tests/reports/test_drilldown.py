import json
from collections import defaultdict

import pytest
from django.utils import timezone

from cortex_review.scans.models import Scan
from cortex_review.scoring.imported_scores import import_scores
from cortex_review.scoring.rubrics import find_rubric
from tests.reports.walk import figures_on, listed
from tests.reviews.work import REJECT, edit, load, make_batch, ok, planned, review, send, skip, take
from tests.support import STAGES, record, run_queued_jobs, submission

HELPED = {"verdict": "accept", "assisted": "marks"}
# For each trace, what the first and the second reader say of its reasoning.
SAID = {
    "sound": ({}, {}),
    "flagged": (REJECT, REJECT),
    "split": (edit("Left.", significant=True), {}),
    "helped": (REJECT, HELPED),
    "reworded": (edit("So.", "wording"), edit("So.", "wording")),
    "skipped": ("skip", "skip"),
    "known": (REJECT, {}),
}


@pytest.mark.slow
def test_every_figure_of_a_batch_opens_exactly_the_traces_that_it_counts(api, admin, first, second, third):
    key = make_batch([third], [record("known", "valid_9_a_1.nii.gz")], name="key")
    review(api(third), reason=REJECT)
    cites = {"flagged": {"reason": "The report states that it is so."}, "split": {"type": "report"}}
    names = [*SAID][:-1]
    load(
        [
            record(name, f"valid_{n}_a_1.nii.gz", **cites.get(name, {}))
            for n, name in enumerate([*names, "lost"])
        ]
    )
    run_queued_jobs()
    Scan.objects.update(status="found")
    rows = [
        {"id": name, **dict.fromkeys(STAGES, 5 - 4 * (name in ("sound", "flagged")))} for name in names[:4]
    ]
    import_scores(json.dumps(rows), "scores", key.dataset, find_rubric("stagewise"), "judge", None)
    design = {"readers": 2, "order": "random", "seed": 1, "answer_key": "key", "calibration": 1}
    batch = planned(api(admin), [first, second], rubric="stagewise", **design)
    Scan.objects.filter(name="valid_6_a_1.nii.gz").update(status="missing")
    for at, client in enumerate(map(api, (first, second))):
        while assignment := take(client):
            said = SAID[assignment["record"]["id"]][at]
            if said == "skip":
                ok(skip(client, assignment))
            else:
                body = submission(assignment, **({"reason": said} if said else {}))
                ok(send(client, assignment, body | {"scores": dict.fromkeys(STAGES, 3)}))

    # Each name stands once for every time that the figure counts its trace.
    read = "sound flagged split helped reworded "
    expected = defaultdict(str) | {
        "waiting:scan": "lost",
        "waiting:reviewer": "skipped",
        "work:open:": "skipped skipped",
        f"day:{timezone.now():%Y-%m-%d}": (read + "known ") * 2,
        "changed": "flagged flagged split helped reworded reworded",
        "substantive": "flagged flagged split helped",
        "significant": "split",
        "shaky_answer": "flagged flagged split helped",
        "reason:false_finding": "flagged flagged helped",
        "reason:wrong_location": "split",
        "reason:wording": "reworded reworded",
        "stage:reason:accept": "sound sound split helped",
        "stage:reason:edit": "split reworded reworded",
        "stage:reason:reject": "flagged flagged helped",
        "stage:reason:faulty": "flagged flagged split helped",
        "type:openended:accept": "sound " * 8 + "flagged reworded " * 6 + "helped " * 7,
        "type:openended:edit": "reworded reworded",
        "type:openended:reject": "flagged flagged helped",
        "type:openended:faulty": "flagged flagged helped",
        "type:report:accept": "split " * 7,
        "type:report:edit": "split",
        "type:report:faulty": "split",
        "differ:reason": "split helped",
        "differ_unassisted:reason": "split",
        "known:faulty:first": "known",
        "known:faulty_found:first": "known",
        "known:faulty:second": "known",
        "estimate:settled": "sound flagged reworded",
        "estimate:disputed": "split helped",
        "estimate:skipped": "skipped",
        "estimate:without_scan": "lost",
        "estimate:traces": read,
        "estimate:faulty": "flagged split helped",
        "estimate:faulty:stage:reason": "flagged split helped",
        "estimate:traces:type:openended": "sound flagged helped reworded",
        "estimate:faulty:type:openended": "flagged helped",
        "estimate:traces:type:report": "split",
        "estimate:faulty:type:report": "split",
        "filter:sound_passed:No flag": "sound reworded",
        "filter:faulty_stopped:No flag": "flagged",
        "scored": "sound flagged split helped " * 2,
    }
    for stage in STAGES:
        expected.setdefault(f"stage:{stage}:accept", read * 2)
        for tag in (f"compared:{stage}", f"compared_unassisted:{stage}", f"estimate:traces:stage:{stage}"):
            expected[tag] = read.replace("helped", "") if tag == "compared_unassisted:reason" else read
    for name in ("first", "second"):
        for state, traces in (("open", "lost"), ("submitted", read + "known"), ("skipped", "skipped")):
            expected[f"work:{state}:{name}"] = traces
    for gate in ("The rubric's thresholds", *(f"Every score at least {least}" for least in range(2, 6))):
        expected |= {f"filter:sound_stopped:{gate}": "sound", f"filter:faulty_stopped:{gate}": "flagged"}

    manager, wanted = api(admin), set(expected)
    found = dict(figures_on(manager, batch))
    assert wanted <= found.keys()
    assert {tag: (number, listed(manager, batch, behind=tag)) for tag, number in found.items()} == {
        tag: (len(expected[tag].split()), sorted(set(expected[tag].split()))) for tag in found
    }
