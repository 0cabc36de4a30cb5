"""Answers such as "Yes" and "In the left lung", which say something only together with their question."""

import re
from collections.abc import Iterator

from cortex_review.language.checks.options import chosen_letter, letter_of
from cortex_review.language.conflicts.judgement import DENIED, PLACE, SIZE, Judge, Judgement
from cortex_review.language.descriptions import descriptions_in
from cortex_review.language.mentions import ABSENT, PRESENT, Mention
from cortex_review.language.reader import read
from cortex_review.language.trace_reading import ReadStage, ReadTrace

YES_OR_NO = re.compile(r"\W*(?:(yes)\b|no(?=\s*(?:[,.:;*]|$)))", re.I)
_LAST_QUESTION = re.compile(r"([^.?\n]+)\?[^?]*$")
_WHETHER = re.compile(
    r"\s*(?:(?:is|are) there|does (?:the|this) \w+(?: scan)? (?:have|show)|is|are)(?: any)?"
    r"(?: (?:evidence|signs?) of)? (?!.*\bor\b)(.+)",
    re.I,
)
_WHERE = re.compile(r"\s*(?:where (?:is|are)|(?:[io]n )?which (?:lobe|side|lung) (?:is|contains)) (.+)", re.I)
_HOW_LARGE = re.compile(r"\s*(?:how (?:large|big) is|what is the (?:size|diameter) of) (.+)", re.I)


def short_answer_faults(stage: ReadStage, trace: ReadTrace, judge: Judge) -> Iterator[Judgement]:
    """What the question and its answer say together, where that conflicts with the findings."""
    question = trace.trace.questions[stage.stage.turn]
    if not stage.sentences or not (asked := _LAST_QUESTION.search(question.prompt[-500:])):
        return
    letter = letter_of(chosen_letter(stage.stage.text))
    chosen = (one["text"] for one in question.options if one["letter"].lower() == letter)
    answer = next(chosen, stage.sentences[0].text)
    if (whether := _WHETHER.match(asked[1])) and (reply := YES_OR_NO.match(answer)):
        for mention in _only_finding(f"There is {whether[1]}."):
            if reply[1]:
                found = judge.of(mention, [mention])
                yield from [found] * found.conflicts
            elif _is_unqualified(mention):
                found = judge.of(mention._replace(status=ABSENT), [])
                yield from [found] * (found.kind == DENIED)
    elif not any(one.finding for one in read(answer).mentions):
        for pattern, kind in ((_WHERE, PLACE), (_HOW_LARGE, SIZE)):
            if subject := pattern.match(asked[1]):
                for mention in _only_finding(f"There is {subject[1]} {answer.lower()}"):
                    found = judge.of(mention, [mention])
                    yield from [found] * (found.kind == kind)


def _only_finding(statement: str) -> list[Mention]:
    named = [one for one in read(statement).mentions if one.finding and not one.implied]
    return named if len(named) == 1 else []


def _is_unqualified(mention: Mention) -> bool:
    """A "no" to "Is there a large, loculated effusion?" does not deny every effusion."""
    details = mention.details
    narrowed = (
        details.sizes or details.degree or details.number or details.segments or len(details.places) > 1
    )
    return mention.status == PRESENT and not (narrowed or descriptions_in(mention.sentence, [mention]))
