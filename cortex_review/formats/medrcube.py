"""MedRCube: a question about one picture, with up to four options and a reference answer."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from cortex_review.common.errors import MalformedRecord, UserError
from cortex_review.formats.fields import as_text, exchange, name_in, to_json
from cortex_review.formats.question import Question
from cortex_review.formats.trace import Choice, Figure, Outline, Span, Stage, Trace

NAME = "medrcube"
TITLE = "MedRCube"
STAGES: tuple[str, ...] = ("question", "reference")
FIELDS = {"id": "The item's id.", "question": "The question.", "gt_answer": "The right option's text."}
LETTERS = "ABCD"
_OPTION = re.compile(r"\(([A-Za-z])\)\s*(.*)")


def recognises(record: dict[str, Any]) -> bool:
    return "gt_answer" in record


def options_of(record: Mapping[str, Any]) -> dict[str, str]:
    return {letter: text for letter in LETTERS if (text := as_text(record.get(f"option_{letter}")))}


def right_letter(record: Mapping[str, Any]) -> str | None:
    """The right option is found by its text, since `correct_index` may count from 0 or from 1."""
    return letter_of(as_text(record.get("gt_answer")), options_of(record))


def letter_of(text: str, options: Mapping[str, str]) -> str | None:
    alike = [letter for letter, option in options.items() if option.casefold() == text.casefold()]
    return next((letter for letter in alike if options[letter] == text), alike[0] if alike else None)


def outline(record: dict[str, Any], file_stem: str) -> Outline:
    if "model_response" in record:
        raise MalformedRecord("it is a model's result, which is imported as a run")
    source_id, trace = name_in(record, "id"), _trace(record)
    for name in ("question", "gt_answer"):
        if not as_text(record.get(name)):
            raise MalformedRecord(f"'{name}' is missing or empty")
    figures = trace.figures or []
    scan = f"{name_in(record, 'dataset', 'unknown')}/{figures[0].path or source_id}"
    return Outline(
        source_id, name_in(record, "task", "unknown"), scan, as_text(record["question"]), [], figures
    )


def _trace(record: dict[str, Any]) -> Trace:
    options, letter = options_of(record), right_letter(record)
    lines = {one: f"({one}) {text}" for one, text in options.items()}
    asked = "\n".join([as_text(record.get("question")), *lines.values()])
    reference = lines.get(letter or "", as_text(record.get("gt_answer")))
    answer = Stage("reference", "Reference answer", reference, 0)
    if options:
        answer.choices = [Choice("", list(lines.values()))]
    about = " · ".join(filter(None, map(as_text, map(record.get, ("modality", "parts")))))
    answer.note = about if letter or not options else "This answer is not among the options."
    restricted = as_text(str(record.get("restricted"))).lower() in ("true", "1")
    return Trace(
        [Question(asked, "", "Is the question sound, and is its answer right?", [])],
        [Stage("question", "Question and options", asked, 0), answer],
        figures=[Figure(as_text(record.get("image_path")), "", "", STAGES, restricted)],
    )


def read(text: str, spans: Sequence[Span]) -> Trace:
    return _trace(json.loads(text))


def rewrite(text: str, spans: Sequence[Span], changes: Mapping[str, str]) -> str:
    record = json.loads(text)
    before, letter = options_of(record), right_letter(record)
    answer = as_text(changes.get("reference", _trace(record).stages[1].text))
    if "question" in changes:
        _reword(record, changes["question"])
    options = options_of(record)
    if not options:
        return to_json(record | ({"gt_answer": answer} if "reference" in changes else {}))
    chosen = _chosen(answer, options, before)
    record["gt_answer"] = record[f"option_{chosen}"]
    if chosen != letter and "correct_index" in record:
        # The index keeps its base, 0 or 1. If the base is unknown, no index is better than a wrong one.
        index = record["correct_index"]
        base = index - LETTERS.index(letter) if letter and isinstance(index, int) else -1
        record["correct_index"] = LETTERS.index(chosen) + base if base in (0, 1) else None
    return to_json(record)


def _reword(record: dict[str, Any], text: str) -> None:
    lines = [line for line in map(as_text, text.splitlines()) if line]
    first = next((at for at, line in enumerate(lines) if at and _OPTION.fullmatch(line)), len(lines))
    found = [_OPTION.fullmatch(line) for line in lines[first:]]
    options = {one[1].upper(): one[2] for one in found if one and one[2]}
    if (found or options_of(record)) and (
        len(options) < max(2, len(found)) or list(options) != list(LETTERS[: len(found)])
    ):
        raise UserError("The question must be followed by two to four options, a line each, from (A) on.")
    if len({option.casefold() for option in options.values()}) < len(options):
        raise UserError("Two of the options are the same.")
    if _OPTION.fullmatch(lines[0]):
        raise UserError("The question must come before its options.")
    reworded = {f"option_{one}": options.get(one, "") for one in LETTERS}
    reworded["question"] = " ".join(lines[:first])
    record.update({name: new for name, new in reworded.items() if new != as_text(record.get(name))})


def letter_after_edit(letter: str, before: Mapping[str, str], after: Mapping[str, str]) -> str | None:
    """An option's letter after an edit: where its text moved to, or the same if it was only reworded."""
    if moved := letter_of(before[letter], after):
        return moved
    others_stayed = all(letter_of(text, after) in (own, None) for own, text in before.items())
    return letter if others_stayed and after.keys() == before.keys() else None


def _chosen(answer: str, options: Mapping[str, str], before: Mapping[str, str]) -> str:
    """The letter of the answer. An option is found by its text, or by its letter if it was reworded."""
    lettered = _OPTION.fullmatch(answer) or re.fullmatch(r"([A-Da-d])()", answer)
    if whole := letter_of(answer, options):
        return whole
    letter, text = (lettered[1].upper(), lettered[2]) if lettered else ("", answer)
    named = letter_of(text, options)
    if named and (named == letter or before.get(letter) == text):
        return named
    reworded = text == before.get(letter) and letter_after_edit(letter, before, options)
    if not named and letter in options and (not text or reworded):
        return letter
    raise UserError(
        "The reference answer's letter and text disagree."
        if named
        else "The reference answer must be one of the options. If its option is gone, change the answer too."
    )


def chat(text: str) -> list[dict[str, str]]:
    question, answer = read(text, []).stages
    return exchange(question.text, answer.text)
