"""CORTEX: a conversation about a CT-RATE volume, whose model turns hold four tagged stages."""

import json
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from cortex_review.common.errors import MalformedRecord
from cortex_review.common.text import storable, unstorable
from cortex_review.formats.fields import name_in, to_json
from cortex_review.formats.messages import content_field, replace_text, text_of_parts
from cortex_review.formats.question import parse_question, without_model_tokens
from cortex_review.formats.stages import STAGE_NAMES, STAGE_TAG, find_stages, trimmed
from cortex_review.formats.trace import Outline, Span, Stage, Trace

NAME = "cortex"
TITLE = "CORTEX"
STAGES: tuple[str, ...] = STAGE_NAMES
FIELDS = {"id": "The record's id.", "image": "The name of its scan."}
TASK_TYPES = ("closedended", "openended", "report")
_MODEL_ROLES = ("gpt", "assistant", "model")
_LABELS = {"reason": "Reasoning"}


def recognises(record: dict[str, Any]) -> bool:
    return bool(record.get("conversations") or record.get("messages"))


def outline(record: dict[str, Any], file_stem: str) -> Outline:
    source_id = name_in(record, "id")
    task_type = name_in(record, "type", default=file_stem if file_stem in TASK_TYPES else "unknown")
    if task_type.strip().lower() in TASK_TYPES:
        task_type = task_type.strip().lower()
    scan_name = _scan_name(record)
    messages = _messages(record)
    replies = [(part, text) for part, (by_model, text) in enumerate(messages) if by_model]
    if not replies:
        raise MalformedRecord("the conversation has no model message")
    tagged = [STAGE_TAG.search(text) is not None for _, text in replies]
    partial = record.get("partial") is True
    spans: list[Span] = []
    for turn, (part, text) in enumerate(replies):
        suffix = f"_{turn + 1}" if turn else ""
        if any(tagged) and not tagged[turn]:
            # A plain reply beside a staged one is judged whole, so nothing is exported unread.
            spans.append(Span(f"reply{suffix}", part, *trimmed(text, 0, len(text))))
            continue
        try:
            spans += [
                Span(name + suffix, part, start, end) for name, start, end in find_stages(text, partial)
            ]
        except MalformedRecord as fault:
            raise MalformedRecord(f"in message {part + 1}, {fault}") from None
    question = parse_question(_joined(messages[: replies[0][0]]))
    return Outline(source_id, task_type, scan_name, question.prompt or question.text, spans)


def exchanges(record: dict[str, Any]) -> tuple[str, str, list[tuple[str, str]]]:
    """The id, the scan's name and each (question, answer) of a record in CT-RATE's own, unstaged shape."""
    turns = [
        (asked, answer)
        for (by_model, asked), (answers, answer) in pairwise(_messages(record))
        if answers and not by_model
    ]
    if not turns:
        raise MalformedRecord("the conversation has no question with an answer")
    return name_in(record, "id"), _scan_name(record), turns


def first_exchange(record: dict[str, Any]) -> tuple[str, str]:
    """All that comes before the model's first message, and that message, which is empty if there is none."""
    messages = _messages(record, lenient=True)
    at = next((at for at, (by_model, _) in enumerate(messages) if by_model), len(messages))
    return _joined(messages[:at]), _joined(messages[at : at + 1])


def label_of_stage(name: str) -> str:
    return _LABELS.get(name, name.capitalize())


def _scan_name(record: dict[str, Any]) -> str:
    if not (name := name_in(record, "image").strip().replace("\\", "/").rstrip("/").rpartition("/")[2]):
        raise MalformedRecord("'image' names no scan")
    return name


def read(text: str, spans: Sequence[Span]) -> Trace:
    messages = _messages(json.loads(text))
    trace = Trace()
    previous = -1
    for part in dict.fromkeys(span.part for span in spans):
        message = messages[part][1]
        trace.questions.append(parse_question(_joined(messages[previous + 1 : part])))
        previous, at = part, 0
        for span in (span for span in spans if span.part == part):
            name = span.key.partition("_")[0]
            label, turn = label_of_stage(name), len(trace.questions) - 1
            before = _untagged(message[at : span.start])
            trace.stages.append(Stage(span.key, label, message[span.start : span.end], turn, before))
            at = span.end
        trace.stages[-1].after = _untagged(message[at:])
    trace.closing = without_model_tokens(_joined(messages[previous + 1 :]))
    return trace


def texts(text: str, spans: Sequence[Span]) -> tuple[str, dict[str, str]]:
    """The first question and each stage's text, in a third of the time that `read` takes."""
    messages = _messages(json.loads(text))
    asked = without_model_tokens(_joined(messages[: spans[0][1] if spans else 0]))
    return asked, {key: messages[part][1][start:end] for key, part, start, end in spans}


def rewrite(text: str, spans: Sequence[Span], changes: Mapping[str, str]) -> str:
    record = json.loads(text)
    conversation = _conversation(record)
    for span in reversed(spans):
        if span.key in changes:
            replace_text(conversation[span.part], span.start, span.end, changes[span.key])
    return to_json(record)


def chat(text: str) -> list[dict[str, str]]:
    record = json.loads(text)
    roles = [(message.get("from") or message["role"]).lower() for message in _conversation(record)]
    return [
        {"role": "assistant" if by_model else "system" if role == "system" else "user", "content": content}
        for role, (by_model, content) in zip(roles, _messages(record), strict=True)
    ]


def _conversation(record: dict[str, Any]) -> list[Any]:
    conversation = record.get("conversations") or record.get("messages")
    if not isinstance(conversation, list):
        raise MalformedRecord("'conversations' is missing, empty or not a list")
    return conversation


def _messages(record: dict[str, Any], lenient: bool = False) -> list[tuple[bool, str]]:
    """Each message as (whether the model wrote it, its text). If `lenient`, its own may be anything."""
    messages = []
    for number, message in enumerate(_conversation(record), 1):
        if not isinstance(message, dict):
            raise MalformedRecord(f"message {number} is not a JSON object")
        role, text = message.get("from") or message.get("role"), message.get(content_field(message))
        if not isinstance(role, str):
            raise MalformedRecord(f"message {number} has no 'from' or 'role'")
        by_model = role.lower() in _MODEL_ROLES
        if not isinstance(text, str):
            text = text_of_parts(text, by_model) if isinstance(text, list) else None
        if lenient and by_model:
            text = storable(text or "")
        if text is None:
            raise MalformedRecord(f"message {number} has no text in 'value' or 'content'")
        if fault := unstorable(text):
            raise MalformedRecord(f"message {number} holds {fault}")
        messages.append((by_model, text))
    return messages


def _joined(messages: list[tuple[bool, str]]) -> str:
    return "\n".join(text for _, text in messages)


def _untagged(text: str) -> str:
    return without_model_tokens(STAGE_TAG.sub("", text))
