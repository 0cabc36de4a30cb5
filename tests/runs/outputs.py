"""A small invented dataset, and two models' outputs on it whose every figure can be counted by hand."""

import json

from django.core.management import call_command

from cortex_review.runs.importer import import_run
from cortex_review.runs.verdict_import import import_verdicts
from tests.reviews.work import load
from tests.support import record

WHERE = "Where is the nodule? (a) Left upper lobe (b) Right lower lobe (c) Lingula"
NODULE, EFFUSION = "There is a nodule in the left upper lobe.", "There is a right pleural effusion."
SCANS = [f"valid_{patient}_a_1.nii.gz" for patient in (1, 2, 3, 4)]
REPORT = "Write the report."


def dataset():
    closed = {
        "type": "closedended",
        "question": WHERE,
        "observation": NODULE,
        "answer": "(a) Left upper lobe",
    }
    records = [record(f"q{at}", scan, **closed) for at, scan in enumerate(SCANS)]
    both = f"{NODULE} {EFFUSION}"
    load([*records, record("r", SCANS[0], "report", REPORT, observation=both, answer=both)])


def staged(observation, answer):
    seen = f"<task>Look.</task><observation>{observation}</observation>"
    return f"{seen}<reason>So it is.</reason><answer>{answer}</answer>"


def row(scan, prediction, question=WHERE, **more):
    return {
        "image_path": f"/their/folder/{scan.replace('.nii.gz', '.npy')}",
        "question": question,
        "prediction": prediction,
    } | more


def careless():
    """Its fourth closed question has no output."""
    wrong_side = NODULE.replace("left", "right")
    return [
        row(SCANS[0], staged(wrong_side, "(a)") + "###</s>"),
        row(SCANS[1], "The answer is B."),
        row(SCANS[2], f"<observation>{NODULE} The heart is enlarged.<answer>Hard to say"),
        row(SCANS[0], staged(NODULE, f"{NODULE} There is emphysema."), REPORT),
    ]


def careful():
    both = f"{NODULE} {EFFUSION}"
    return [
        *(row(scan, staged(NODULE, "a) Left upper lobe")) for scan in SCANS),
        row(SCANS[0], staged(both, both), REPORT),
    ]


def add_run(folder, rows, name, dataset="cortex"):
    (path := folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return import_run.run_here("Import", path=str(path), dataset=dataset, name=name)


def add_verdicts(folder, rows, run, model, dataset="cortex"):
    (path := folder / f"{model}.json").write_text(json.dumps(rows))
    return import_verdicts.run_here("Import", path=str(path), dataset=dataset, run=run, model=model)


def reported(capsys, dataset="cortex"):
    capsys.readouterr()
    call_command("report_runs", "--dataset", dataset, "--json")
    return {run["name"]: run for run in json.loads(capsys.readouterr().out)}


def values(run, task_type=""):
    return {key: one["value"] for key, one in run["measures"][task_type].items()}
