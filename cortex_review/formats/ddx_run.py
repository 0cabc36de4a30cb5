"""A model's turns on one DDx-TRACE case. import_run makes these records, with the case inside."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from cortex_review.common.errors import MalformedRecord, UserError
from cortex_review.common.text import comparable
from cortex_review.formats import ddx, ddx_case
from cortex_review.formats.fields import as_text, exchange, name_in, nested, number, objects, texts, to_json
from cortex_review.formats.question import Question
from cortex_review.formats.rubrics import Criterion, Rules
from cortex_review.formats.trace import Choice, Outline, Span, Stage, Trace

NAME = "ddx-trace-run"
TITLE = "DDx-TRACE run"
STAGES: tuple[str, ...] = ("turn",)
FIELDS = {"case_id": "The case's id.", "run": "The run's name."}
TURN_LIMIT = 100
_MATCHED, _NOTHING = "Matched: ", "nothing"
_PROMPT = "Is each turn sound, given what the model had seen?"
_DIFFERENTIAL = (
    "3: the diagnosis is first, and the rest are plausible. 2: it is listed. "
    "1: only a related one is. 0: none is."
)


def recognises(record: dict[str, Any]) -> bool:
    return {"case_id", "case", "result"} <= record.keys()


def outline(record: dict[str, Any], file_stem: str) -> Outline:
    case, turns = ddx.outline(nested(record, "case"), file_stem), turns_of(record)
    if not 0 < len(turns) <= TURN_LIMIT or not all(map(differential_in, turns)):
        raise MalformedRecord(f"it needs from 1 to {TURN_LIMIT} turns, each with a differential")
    figures = _trace(record).figures
    return Outline(name_in(record, "case_id"), "run", case.scan_name, case.question, [], figures)


def turns_of(record: Any) -> list[dict[str, Any]]:
    return objects(nested(record, "result").get("turns"))


def requests_of(record: Any) -> list[dict[str, Any]]:
    return objects(nested(record, "result").get("requests"))


def match_of(request: Mapping[str, Any]) -> str:
    return as_text(request.get("matched_figure")) if request.get("outcome") == "matched" else ""


def differential_in(turn: Mapping[str, Any]) -> dict[str, float]:
    """Each diagnosis with its probability, the likeliest first."""
    found: dict[str, float] = defaultdict(float)
    for one in objects(turn.get("current_differential")):
        found[as_text(one.get("diagnosis"))] += number(one.get("probability")) or 0
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def leaders_of(record: Any) -> dict[str, str]:
    """Each diagnosis that led at some turn, and the key of the criterion that scores it."""
    *earlier, last = [next(iter(differential_in(turn))) for turn in turns_of(record)]
    others = [name for name in dict.fromkeys(earlier) if name != last]
    return {last: "diagnosis"} | {name: f"earlier_{at}" for at, name in enumerate(others, 1)}


def _request_at(record: Any, at: int) -> dict[str, Any]:
    index = turns_of(record)[at].get("turn_index", at + 1)
    return next((one for one in requests_of(record) if one.get("originating_turn_index") == index), {})


def _matches(record: Any) -> dict[str, str]:
    named = {one.figure: f"{one.figure} ({one.kind})" for one in ddx_case.examinations(record["case"])}
    return named | {"": _NOTHING}


def _place(turn: Mapping[str, Any]) -> str:
    return ", ".join(texts(turn.get("final_location")))


def _trace(record: dict[str, Any]) -> Trace:
    case, matches, stages, beside = record["case"], _matches(record), [], defaultdict(list)
    pictures = ddx_case.figures_of(case, {})
    for at, turn in enumerate(turns_of(record)):
        key, request, differential = f"turn_{at + 1}", _request_at(record, at), differential_in(turn)
        # The runner rewrites paths. A turn's pictures answer the request of the turn before.
        attached = [
            f"/{as_text(one.get('path'))}".replace("\\", "/") for one in objects(turn.get("attached_images"))
        ]
        shown = [one for one in pictures if any(path.endswith(f"/{one.path}") for path in attached)]
        for picture in shown:
            beside[picture.path].append(key)
        titles = ", ".join(dict.fromkeys(one.title for one in shown))
        seen = titles or ("nothing new" if at else "the history")
        stage = Stage(key, f"Turn {at + 1}", "", 0, note=f"It had just been shown {seen}.")
        lines = [f"Favours: {next(iter(differential))}", _place(turn) and f"Location: {_place(turn)}"]
        if request:
            lines.append(f"Request: {as_text(request.get('request_text')) or '(empty)'}")
            lines.append(_MATCHED + matches.get(match_of(request), match_of(request)))
            stage.choices = [Choice(_MATCHED, list(matches.values()))]
            if reason := as_text(request.get("invalid_reason")):
                stage.note += f" Its request was refused: {reason.replace('_', ' ')}."
        stage.text, stage.differential = "\n".join(filter(None, lines)), differential
        stages.append(stage)
    history = as_text(case.get("clinical_history"))
    return Trace(
        [Question(f"{history}\n{_PROMPT}", history, _PROMPT, [])],
        stages,
        figures=ddx_case.figures_of(case, beside),
        rubric=_rubric(record),
        spoilers=ddx_case.spoilers_of(case),
    )


def _rubric(record: dict[str, Any]) -> Rules:
    case, last = record["case"], turns_of(record)[-1]

    def levels(part: str, reference: str = "") -> str:
        rubric = ddx_case.rubric_of(case, part)
        reference = reference or ", ".join(texts(rubric.get("reference_answer")))
        given = [f"{level}: {as_text(rubric[level])}" for level in "3210" if level in rubric]
        return " ".join([f"The reference is {reference or 'not given'}.", *given])

    (final, _), *earlier = leaders_of(record).items()
    diagnosis = levels("diagnos", ddx_case.diagnosis_of(case))
    asked = {
        "diagnosis": f"“{final}”. {diagnosis}",
        "location": f"“{_place(last) or 'None given'}”. {levels('locali')}",
        "differential": f"“{'; '.join(differential_in(last))}”. {_DIFFERENTIAL}",
        **{key: f"“{name}”. {diagnosis}" for name, key in earlier},
    }
    return Rules(0, 3, [Criterion(key, "turn", text, 2) for key, text in asked.items()], {})


def read(text: str, spans: Sequence[Span]) -> Trace:
    return _trace(json.loads(text))


def rewrite(text: str, spans: Sequence[Span], changes: Mapping[str, str]) -> str:
    """What the model said is evidence, so only what a request was matched to can be changed."""
    record = json.loads(text)
    figures = {name: figure for figure, label in _matches(record).items() for name in (figure, label) if name}
    for at, stage in enumerate(_trace(record).stages):
        if stage.key not in changes:
            continue
        said, _, match = comparable(changes[stage.key]).rpartition(_MATCHED)
        original = comparable(stage.text).rpartition(_MATCHED)[0]
        if not stage.choices or said != original or match not in figures:
            raise UserError(
                f"In {stage.label.lower()}, only what the request was matched to can be changed, to one of "
                "the case's figures or to nothing. If what the model said is wrong, reject the turn."
            )
        figure = figures[match] or None
        _request_at(record, at).update(
            outcome="matched" if figure else "invalid",
            matched_figure=figure,
            matched_exam_id=figure,
            invalid_reason=None if figure else "disputed_by_reader",
        )
    return to_json(record)


def chat(text: str) -> list[dict[str, str]]:
    trace = read(text, [])
    return exchange(trace.questions[0].history, "\n\n".join(stage.text for stage in trace.stages))
