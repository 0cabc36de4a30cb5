"""Writes a small invented release of MedRCube and of DDx-TRACE, with runs, in their own layouts."""

import json
import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from PIL import Image

from cortex_review.demo.phantoms.grid import ORIGIN, SPACING
from cortex_review.formats.medrcube import LETTERS

_DATA = tomllib.loads((files("cortex_review.demo") / "data/toy_benchmarks.toml").read_text(encoding="utf-8"))
MODELS = ("invented-terse", "invented-wordy")


def _write(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1))


def _draw(name: str, phantoms: Path, path: Path) -> None:
    patient, height, center, width = _DATA["pictures"][name]
    volume = nibabel.Nifti1Image.from_filename(phantoms / f"synthetic_{patient}_a_1.nii.gz")
    values = np.asarray(volume.dataobj[:, :, round((height - ORIGIN[2]) / SPACING[2])]).T
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((((values - center) / width + 0.5).clip(0, 1) * 255).astype(np.uint8)).save(path)


def write_medrcube(folder: Path, phantoms: Path) -> dict[str, Path]:
    """Returns each run's file."""
    items, replies = [], []
    for number, (picture, task, parts, question, listed, answer, *said) in enumerate(
        _DATA["medrcube"]["items"], 1
    ):
        options, restricted = listed.split("|"), picture not in _DATA["pictures"]
        items.append(
            {"id": f"Invented_{number}", "dataset": "Invented", "image_path": f"pictures/{picture}.png"}
            | {
                "question": question,
                **{f"option_{at}": one for at, one in zip(LETTERS, options, strict=True)},
            }
            | {"gt_answer": answer, "correct_index": options.index(answer), "task": task}
            | {"modality": "CT", "parts": parts, "restricted": restricted}
        )
        replies.append(said)
        if not restricted:
            _draw(picture, phantoms, folder / f"Invented/pictures/{picture}.png")
    _write(folder / "Invented/test.json", items)
    runs = {model: folder / "runs" / model / "results.json" for model in MODELS}
    for at, file in enumerate(runs.values()):
        _write(file, [item | _scored(item, said[at]) for item, said in zip(items, replies, strict=True)])
    return runs


def _scored(item: dict[str, Any], reply: str) -> dict[str, Any]:
    """By the first lone letter, as MedRCube's authors do."""
    letter = re.search(r"\b[A-D]\b", reply.upper())
    return {"model_response": reply, "correct": bool(letter and letter[0] == LETTERS[item["correct_index"]])}


def write_ddx(folder: Path, phantoms: Path) -> dict[str, Path]:
    about, examinations, steps, paths = _DATA["ddx"], [], [], {}
    for number, (picture, acquisition, importance, finding) in enumerate(about["examinations"], 1):
        figure = f"Figure {number}"
        paths[figure] = f"images/1/{number}.png"
        _draw(picture, phantoms, folder / paths[figure])
        steps.append({"source": figure, "essential": importance})
        examinations.append(
            {"figure": figure, "preferred_order": number, "image_paths": [paths[figure]]}
            | {"image_caption": finding, "key_findings": [finding]}
            | {"meta_info": {"modality": "CT", "acquisition": acquisition}}
        )
    place = dict(zip(("laterality", "region", "substructure"), about["place"], strict=True))
    case = {
        "case_id": "invented-1",
        "case_title": "An invented solitary pulmonary nodule",
        "clinical_history": about["history"],
        "final_diagnosis": about["diagnosis"],
        "item": {"mcq": {"options": about["differential"]}},
        "imaging_examinations": examinations,
        "diagnostic_steps": steps,
        "rubric_0_to_3": {
            "Diagnosis": {
                "3": "Names it.",
                "2": "Says a nodule.",
                "1": "Says a tumour.",
                "0": "Anything else.",
            },
            "Localisation": {
                "reference_answer": place,
                "3": "All fits.",
                "2": "The side does.",
                "1": "The lung does.",
                "0": "None does.",
            },
        },
    }
    _write(folder / "data/cases.json", [case])
    credits = [f"{path}\tA synthetic phantom, drawn by a program\tApache-2.0\n" for path in paths.values()]
    (folder / "ATTRIBUTION.tsv").write_text("path\tsource\tlicence\n" + "".join(credits))
    run = folder / "runs/benchmark_full.json"
    _write(run, {"run_config": {"budget": 6}, "case_results": [_result(case["case_id"], paths, place)]})
    return {MODELS[0]: run}


def _result(case_id: str, paths: dict[str, str], place: dict[str, str]) -> dict[str, Any]:
    names, turns, requests, shown = _DATA["ddx"]["differential"], [], [], ""
    for number, (request, figure, chances) in enumerate(_DATA["ddx"]["turns"], 1):
        differential = [
            {"diagnosis": name, "probability": one} for name, one in zip(names, chances, strict=True)
        ]
        turns.append(
            {
                "turn_index": number,
                "current_differential": differential,
                "final_location": None if request else place,
            }
            | {"attached_images": [{"path": paths[shown]}] if shown else []}
        )
        if request:
            outcome = (
                {"outcome": "matched"} if figure else {"outcome": "invalid", "invalid_reason": "no_match"}
            )
            requests.append(
                {"originating_turn_index": number, "request_text": request, "matched_figure": figure}
                | outcome
            )
        shown = figure
    judged = {
        "final_scores": {part: {"score": 3} for part in ("diagnosis", "localization", "differential_list")},
        "trajectory_scores": [{"diagnosis": name, "score": 0 if at else 3} for at, name in enumerate(names)],
        "trajectory_labels": [
            {"diagnosis": name, "label": "A" if at else "E"} for at, name in enumerate(names)
        ],
    }
    judge = {"default_mode": "rule", "by_mode": {"rule": judged}}
    return {"case_id": case_id, "turns": turns, "requests": requests, "judge": judge}
