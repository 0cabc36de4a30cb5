"""What an output or a reference trace says, in the few values that it is scored by. It needs no Django."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cortex_review.formats import cortex
from cortex_review.formats.outputs import stages_in
from cortex_review.formats.question import Question, parse_question
from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.formats.trace import Stage, Trace
from cortex_review.language.checks.per_trace import check_trace
from cortex_review.language.mentions import PRESENT, Mention
from cortex_review.language.trace_reading import ReadStage, read_stage, read_trace
from cortex_review.language.vocabulary import vocabulary
from cortex_review.runs.metrics.choices import chosen_option

# The stages whose findings are scored. Reasoning weighs findings, and the task observes none.
SCORED = ("observation", "answer")
# A finding that is stated as present, with its side and lobe, either of which may be empty.
Claim = tuple[str, str, str]


class Reading(NamedTuple):
    stages: tuple[str, ...] = ()
    well_formed: bool = False
    is_closed: bool = False
    choice: str = ""
    flagged: bool = False
    # For each of SCORED.
    claims: tuple[tuple[Claim, ...], ...] = ((), ())


def read_many(rows: Iterable[tuple[int, str, str | None]]) -> list[tuple[int, Reading]]:
    """Each row has a record's id and text, and the output to read. With None, the record itself is read."""
    found = []
    for pk, text, output in rows:
        asked, reference = cortex.first_exchange(json.loads(text))
        found.append(
            (pk, _reading(parse_question(asked), reference if output is None else output, output is not None))
        )
    return found


def trace_of_output(question: Question, stages: Mapping[str, str]) -> Trace:
    return Trace(
        [question], [Stage(name, cortex.label_of_stage(name), text, 0) for name, text in stages.items()]
    )


def _reading(question: Question, text: str, checked: bool) -> Reading:
    stages, well_formed = stages_in(text)
    choice = chosen_option(stages.get("answer", ""), question) if question.options else ""
    trace = trace_of_output(question, stages)
    if checked := checked and len(stages) == len(STAGE_NAMES):
        read = read_trace(trace).stages
    else:
        read = [read_stage(trace, one) for one in trace.stages if one.key in SCORED]
    mentions = {one.kind: one.mentions for one in read}
    if choice:
        mentions["answer"] = _option(trace, choice).mentions
    return Reading(
        tuple(stages),
        well_formed,
        bool(question.options),
        choice,
        checked and bool(check_trace(trace, read).flags),
        tuple(_claims(mentions.get(stage, [])) for stage in SCORED),
    )


def _option(trace: Trace, choice: str) -> ReadStage:
    """An answer that chooses says what its option does. The rest of it mostly repeats the question."""
    text = next(one["text"] for one in trace.questions[0].options if one["letter"].upper() == choice)
    return read_stage(trace, Stage("answer", "", f"({choice}) {text}", 0))


def _claims(mentions: Iterable[Mention]) -> tuple[Claim, ...]:
    known = vocabulary().findings
    claims = {
        (one.finding, side, lobe if known[one.finding].extent != "diffuse" else "")
        for one in mentions
        if one.finding and one.status == PRESENT and not one.implied
        for side, lobe in one.details.places or [("", "")]
    }
    return tuple(sorted(claims))
