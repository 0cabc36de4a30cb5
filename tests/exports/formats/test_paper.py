"""Every number of the paper kit, on a study small enough to count by hand."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest

from cortex_review.accounts.people import set_experience
from cortex_review.batches.creation import create_batch
from cortex_review.batches.plan import Plan
from cortex_review.exports.creation import create_export
from cortex_review.exports.formats.paper import latex
from cortex_review.reports.error_rates import error_rates
from cortex_review.scans.models import Scan
from tests.exports.release import opened, studied
from tests.findings import reading
from tests.reviews.work import REJECT, edit, load, make_batch, ok, review, spread, submit, take
from tests.support import record

WET, DRY = "There is a small right pleural effusion.", "There is no pleural effusion."
LEFT, RIGHT = (f"There is a nodule in the {side} upper lobe." for side in ("left", "right"))
# Each trace's patient, task type and observation, and what its reader says.
STUDY = {
    "a": (
        1,
        "closedended",
        WET,
        {"observation": edit(DRY, "false_finding"), "answer": edit("No.", "false_finding")},
    ),
    "b": (
        1,
        "report",
        f"{LEFT} Fluid lies in the right pleural space.",
        {"observation": edit(LEFT, "false_finding")},
    ),
    "c": (1, "closedended", WET, {"observation": REJECT}),
    "d": (2, "closedended", WET, {"observation": edit(DRY, "false_finding")}),
    "e": (2, "report", LEFT, {"observation": edit(RIGHT), "reason": edit("So.", "does_not_follow")}),
    "f": (3, "closedended", LEFT, {"task": edit("Look.", "wording")}),
    "g": (3, "closedended", LEFT, {}),
    "h": (3, "report", LEFT, None),
}


@pytest.fixture
def kit(api, first):
    records = [
        record(name, f"valid_{patient}_a_1.nii.gz", kind, observation=seen, answer="Yes.")
        for name, (patient, kind, seen, _) in STUDY.items()
    ]
    batch = make_batch([first], records)
    load([record("later", "valid_4_a_1.nii.gz")])
    for patient, facts in enumerate([("40", "F", "A&B"), ("60", "M", "A&B"), ("90+", "F", "")], 1):
        known = dict(zip(("age", "sex", "scanner"), facts, strict=True))
        Scan.objects.filter(patient=f"valid_{patient}").update(metadata={"facts": known})
    set_experience(first, None, specialty="Thoracic radiology", years_of_experience=12)
    for *_, said in list(STUDY.values())[:-1]:
        review(api(first), **said)
    return opened(create_export(batch, "paper"))


def rows(kit, path):
    return list(csv.reader(io.StringIO(kit.read(path).decode("utf-8-sig"))))


def counted(kit, group):
    return {
        name: (int(hit), int(of), int(distinct))
        for name, hit, of, _, distinct in rows(kit, f"tables/errors_by_{group}.csv")[1:]
    }


def test_errors_are_counted_as_traces_and_as_distinct_errors(kit):
    every = {"All": (5, 7, 4)}
    assert (
        counted(kit, "finding")
        == {"Pleural effusion": (4, 7, 2), "Lung nodule": (1, 7, 1), "No finding identified": (1, 7, 1)}
        | every
    )
    stages = {"Task": (0, 7, 0), "Observation": (5, 7, 3), "Reasoning": (1, 7, 1), "Answer": (1, 7, 1)}
    assert counted(kit, "stage") == stages | every
    assert counted(kit, "task_type") == {"Multiple choice": (3, 5, 2), "Report": (2, 2, 3)} | every
    reasons = {
        "Finding is not there": (4, 7, 2),
        "Wrong side or location": (1, 7, 1),
        "Does not follow": (1, 7, 1),
    }
    assert counted(kit, "reason") == reasons | every
    assert rb"\caption{Errors by reason}" in kit.read("tables/errors_by_reason.tex")
    assert rows(kit, "tables/errors_by_stage.csv")[-1][3].startswith("71.4% (")


def test_the_cohort_the_flow_and_the_outcomes_match_a_count_by_hand(kit):
    assert rows(kit, "tables/cohort.csv")[1:] == [
        ["Traces", "8", "9"],
        *([name, "3", "4"] for name in ("Scans", "Examinations", "Patients")),
        ["Age in years, median (interquartile range)", "60 (50 to 75)", "60 (50 to 75)"],
        ["Age not known", "0", "1 (25.0%)"],
        ["Female", "2 (66.7%)", "2 (50.0%)"],
        ["Male", "1 (33.3%)", "1 (25.0%)"],
        ["Sex not known", "0", "1 (25.0%)"],
        ["Scans made on A&B", "2 (66.7%)", "2 (50.0%)"],
        ["Scanner not known", "1 (33.3%)", "2 (50.0%)"],
    ]
    assert [int(one) for _, one in rows(kit, "tables/flow.csv")[1:]] == [8, 8, 1, 0, 0, 7, 1, 5, 1]
    head, *outcomes = rows(kit, "outcomes.csv")
    wanted = [head.index(name) for name in ("id", "patient", "status", "error", "faulty_stages")]
    assert [[one[at] for at in wanted] for one in outcomes] == [
        ["a", "valid_1", "corrected", "1", "answer observation"],
        ["b", "valid_1", "corrected", "1", "observation"],
        ["c", "valid_1", "rejected", "1", "observation"],
        ["d", "valid_2", "corrected", "1", "observation"],
        ["e", "valid_2", "corrected", "1", "observation reason"],
        ["f", "valid_3", "corrected", "0", ""],
        ["g", "valid_3", "verified", "0", ""],
        ["h", "valid_3", "pending", "", ""],
    ]


def test_the_methods_and_the_charts_say_what_was_done(kit):
    methods = kit.read("methods.txt").decode()
    for said in (
        "8 traces on 3 scans of 3 patients",
        "1 reader (Thoracic radiology; 12 years of experience)",
        "Readers submitted 7 reviews. None was made",
        "Reading was unfinished for 1 of them.",
    ):
        assert said in methods
    assert "adjudicator" not in methods and "at random" not in methods
    assert "8 traces on 3 scans of 3 patients" in kit.read("report.html").decode()
    charts = {name: kit.read(name).decode() for name in kit.namelist() if name.endswith(".svg")}
    assert len(charts) == 5
    assert "9 traces in the dataset" in "".join(ElementTree.fromstring(charts["charts/flow.svg"]).itertext())
    colours = set(re.findall(r"(?:fill|stroke): #(\w{6})", "".join(charts.values())))
    assert colours and all(one == one[:2] * 3 for one in colours)


def test_an_adjudicators_verdicts_are_the_final_ones(api, admin, first, second, tmp_path):
    kit = opened(create_export(studied(api, admin, [first, second], tmp_path), "paper"))
    assert counted(kit, "stage")["Answer"] == (2, 4, 2)
    assert "Adjudication settled 1 trace, and none remained" in kit.read("methods.txt").decode()
    assert rows(kit, "tables/agreement.csv")[1][:2] == ["Task", "4"]


def test_a_rejection_is_put_down_to_the_finding_that_it_conflicts_with(api, first):
    batch = reading.findings_batch([first])
    reading.answer(api(first), reading.DRY)
    ok(submit(api(first), take(api(first)), observation=REJECT))
    assert [one["name"] for one in error_rates(batch)["finding"]] == ["pleural effusion"]


def test_an_estimates_caution_goes_with_it_into_the_paper(api, first):
    batch = make_batch([first], spread(6), sample=4, seed=1)
    for _ in range(4):
        review(api(first))
    kit = opened(create_export(batch, "paper"))
    for name in ("methods.txt", "tables/estimate.tex"):
        assert b"It rests on 4 patients. With fewer than" in kit.read(name)


def test_a_name_stays_text_in_latex():
    table = {"name": "t", "title": "T", "headings": ["", "5%"], "rows": [[r"[\input{x}_&", "−1"]]}
    assert r"{[}\textbackslash{}input\{x\}\_\& & $-$1 \\" in latex(table)


def test_a_batch_of_findings_only_counts_its_readers_and_warns_of_its_rates(api, first):
    batch = reading.findings_batch([first], read="findings-only")
    reading.answer(api(first), reading.DRY)
    methods = opened(create_export(batch, "paper")).read("methods.txt").decode()
    assert "read by 1 reader" in methods and "submitted 1 findings review." in methods
    reading.read_on(api(first))
    kit = opened(create_export(batch, "paper"))
    assert b"overstate the dataset's" in kit.read("methods.txt")
    assert b"chosen as likely to be wrong" in kit.read("tables/errors_by_stage.tex")


def test_the_flow_accounts_for_traces_that_a_findings_only_batch_adds_to_its_filter(first):
    load([record("asked", type="report"), record("other"), record("far", "valid_2_a_1.nii.gz")])
    batch = create_batch(
        Plan("b", {"dataset": "cortex", "task_type": "report"}, [first], read="findings-only")
    )
    kit = opened(create_export(batch, "paper"))
    rows = kit.read("tables/flow.csv").decode().replace('"', "").splitlines()[1:4]
    assert rows == ["Eligible,1", "Added from the same examinations,1", "In the study,2"]
    for name in ("charts/flow.svg", "report.html"):
        assert b"and 1 more from the same examinations" in kit.read(name)
