"""DDx-TRACE: a case's history, the examinations that lead to its diagnosis, and that diagnosis."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from cortex_review.common.errors import MalformedRecord, UserError
from cortex_review.formats import ddx_case
from cortex_review.formats.ddx_case import Examination
from cortex_review.formats.fields import as_text, exchange, name_in, nested, objects, texts, to_json
from cortex_review.formats.question import Question
from cortex_review.formats.trace import Choice, Outline, Span, Stage, Trace

NAME = "ddx-trace"
TITLE = "DDx-TRACE"
STAGES: tuple[str, ...] = ("history", "step", "diagnosis")
FIELDS = {"case_id": "The case's id.", "clinical_history": "What is known before any examination."}
STEP_LIMIT = 100
_EXAMINATIONS, _STEPS = "imaging_examinations", "diagnostic_steps"
_IMPORTANCE, _ORDER = "Importance: ", "Order: "
_PROMPT = "Do the history and these examinations lead to the diagnosis?"


def recognises(record: dict[str, Any]) -> bool:
    return "case_id" in record or "case_results" in record


def outline(record: dict[str, Any], file_stem: str) -> Outline:
    if "case_results" in record:
        raise MalformedRecord("it is a model's result, which is imported as a run")
    source_id, history = name_in(record, "case_id"), as_text(record.get("clinical_history"))
    if not history:
        raise MalformedRecord("'clinical_history' is missing or empty")
    if not ddx_case.diagnosis_of(record):
        raise MalformedRecord("'final_diagnosis' is missing or empty")
    if any(len(objects(record.get(name))) > STEP_LIMIT for name in (_EXAMINATIONS, _STEPS)):
        raise MalformedRecord(f"it has more than {STEP_LIMIT} examinations")
    return Outline(source_id, "case", f"case {source_id}", history, [], _trace(record).figures)


def _step(key: str, one: Examination, steps: int) -> Stage:
    lines = [f"- {finding}" for finding in one.findings]
    lines += [
        _IMPORTANCE + ("essential" if one.essential else "optional"),
        _ORDER + ("none" if one.order is None else f"{one.order:g}"),
    ]
    notes = [one.kind, "" if one.findings else "No finding is given"]
    notes.append(one.off_route and f"Off the route, since {one.off_route}")
    orders = [*map(str, range(1, min(steps, 9) + 1)), "none"]
    choices = [Choice(_IMPORTANCE, ["essential", "optional"]), Choice(_ORDER, orders)]
    note = " · ".join(filter(None, notes))
    return Stage(key, one.figure or "Examination", "\n".join(lines), 0, note=note, choices=choices)


def _steps(case: dict[str, Any]) -> dict[str, Examination]:
    return {f"step_{number}": one for number, one in enumerate(ddx_case.examinations(case), 1)}


def _trace(case: dict[str, Any]) -> Trace:
    steps, history, beside = _steps(case), as_text(case.get("clinical_history")), defaultdict(list)
    for key, one in steps.items():
        for picture in one.pictures:
            beside[picture.path].append(key)
    place = ", ".join(texts(ddx_case.rubric_of(case, "locali").get("reference_answer")))
    differential = "; ".join(ddx_case.differential_of(case))
    notes = [place and f"Location: {place}", differential and f"Differential: {differential}"]
    stages = [
        Stage("history", "History", history, 0),
        *(_step(key, one, len(steps)) for key, one in steps.items()),
        Stage("diagnosis", "Diagnosis", ddx_case.diagnosis_of(case), 0, note=" · ".join(filter(None, notes))),
    ]
    return Trace(
        [Question(_PROMPT, "", _PROMPT, [])],
        stages,
        figures=ddx_case.figures_of(case, beside),
        spoilers=ddx_case.spoilers_of(case),
    )


def read(text: str, spans: Sequence[Span]) -> Trace:
    return _trace(json.loads(text))


def rewrite(text: str, spans: Sequence[Span], changes: Mapping[str, str]) -> str:
    case = json.loads(text)
    for key, one in _steps(case).items():
        if key in changes:
            _edit_step(case, one, changes[key])
    if "history" in changes:
        case["clinical_history"] = changes["history"]
    if "diagnosis" in changes:
        _edit_diagnosis(case, as_text(changes["diagnosis"]))
    return to_json(case)


def _edit_step(case: dict[str, Any], one: Examination, text: str) -> None:
    findings, settings = [], defaultdict(list)
    for line in filter(None, map(as_text, text.splitlines())):
        if found := re.fullmatch(r"(importance|order) ?: ?(.*)", line, re.I):
            settings[found[1].lower()].append(found[2].lower())
        else:
            findings.append(line.removeprefix("- "))
    importance, order = (" ".join(settings[name]) for name in ("importance", "order"))
    if importance not in ("essential", "optional"):
        raise UserError(f"{one.figure} needs one line 'Importance: essential' or 'Importance: optional'.")
    unchanged = one.order is not None and order == f"{one.order:g}"
    if not unchanged and not re.fullmatch(r"none|[1-9][0-9]?", order):
        raise UserError(f"{one.figure} needs one line 'Order: ' with a whole number, or none.")
    changed: dict[str, Any] = {} if findings == one.findings else {"key_findings": findings}
    if not unchanged and (order != "none" or one.order is not None):
        changed["preferred_order"] = None if order == "none" else int(order)
    _update(case, _EXAMINATIONS, one.source, {"figure": one.figure}, changed)
    if (importance == "essential") != one.essential:
        _update(case, _STEPS, one.step, {"source": one.figure}, {"essential": importance})


def _update(
    case: dict[str, Any], name: str, held: dict[str, Any], fresh: dict[str, Any], changed: dict[str, Any]
) -> None:
    if held:
        held.update(changed)
    elif changed:
        case[name] = [*objects(case.get(name)), fresh | changed]


def _edit_diagnosis(case: dict[str, Any], diagnosis: str) -> None:
    """The manifest gives the diagnosis in up to three places, which must still agree."""
    if as_text(case.get("final_diagnosis")):
        case["final_diagnosis"] = diagnosis
    for holder in (nested(case, "item", "open_ended"), ddx_case.rubric_of(case, "diagnos")):
        if "reference_answer" in holder:
            holder["reference_answer"] = diagnosis


def chat(text: str) -> list[dict[str, str]]:
    history, *rest = read(text, []).stages
    return exchange(history.text, "\n\n".join(f"{stage.label}\n{stage.text}" for stage in rest))
