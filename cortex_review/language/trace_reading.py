"""Reads each stage of a trace once, for both the rule checks and the list of findings."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from cortex_review.formats.trace import Stage, Trace
from cortex_review.language.checks.options import chosen_letter, letter_of
from cortex_review.language.mentions import ABSENT, WEIGHED, Mention
from cortex_review.language.reader import read_sentences
from cortex_review.language.sentences import Sentence, sentences_of

_ASKS_WHAT_IS_NOT = re.compile(r"\b(?:not|absent|except|least|missing|excluded|ruled out|false)\b", re.I)


class ReadStage(NamedTuple):
    stage: Stage
    # "task", "observation", "reason" or "answer", without the number of its turn.
    kind: str
    sentences: list[Sentence]
    mentions: list[Mention]
    not_understood: list[Sentence]


class ReadTrace(NamedTuple):
    trace: Trace
    stages: list[ReadStage]
    # Its task type says that its answer is a report of the whole scan.
    is_report: bool


def read_trace(trace: Trace, task_type: str = "") -> ReadTrace:
    return ReadTrace(trace, [read_stage(trace, stage) for stage in trace.stages], task_type == "report")


def with_edits(trace: Trace, edits: Mapping[str, str]) -> Trace:
    return replace(trace, stages=[replace(one, text=edits.get(one.key, one.text)) for one in trace.stages])


def read_stage(trace: Trace, stage: Stage) -> ReadStage:
    kind, sentences = stage.key.partition("_")[0], list(sentences_of(stage.text))
    # The task restates the question and the clinical history, and observes nothing.
    if kind == "task":
        return ReadStage(stage, kind, sentences, [], [])
    question = trace.questions[stage.turn]
    answers = (one.text for one in (stage, *trace.stages) if one.turn == stage.turn and "answer" in one.key)
    answer = next(answers, "")
    letter = letter_of(chosen_letter(answer)) if question.options else ""
    mentions, not_understood = read_sentences(sentences, letter, "\n" in stage.text)
    if kind == "reason":
        # Reasoning speaks of findings in general, too: "consolidation hides the vessels".
        mentions = [one for one in mentions if one.definite or one.status == ABSENT]
    elif kind == "answer" and question.options and _ASKS_WHAT_IS_NOT.search(question.prompt):
        # The option that was chosen is the one that is not there.
        mentions = [one for one in mentions if one.sentence.start >= len(answer.partition(".")[0])]
    return ReadStage(
        stage, kind, sentences, [one for one in mentions if one.status != WEIGHED], not_understood
    )
