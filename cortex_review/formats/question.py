"""Splits a question into what a reader wants to see: history, wording and options."""

import re
from collections import Counter
from dataclasses import dataclass
from string import ascii_lowercase

_MODEL_TOKEN = re.compile(
    r"<(?:image|provided|multiple_choice|long_answer|short_answer|report_generation|/?think"
    r"|(?:start|end)_of_(?:turn|image)|[be]os)>|<unused\d+>(?:thought\b)?",
    re.IGNORECASE,
)
# Other tokens that a chat template reserves. They are shown as they are, but an edit may not add one.
_TEMPLATE_TOKEN = re.compile(r"<\|\w{1,30}\|>|</(?:s|image)>", re.IGNORECASE | re.ASCII)
_HISTORY = re.compile(
    r"^[ \t]*(?:clinical (?:history|information|context)|history)[ \t]*:[ \t]*(.*)$", re.I | re.M
)
# Each looks behind only after its first character, which lets the search skip ahead to that.
_OPTION = re.compile(r"\((?<![^\s?:.,;]\()([a-z])\)\s*", re.IGNORECASE)
_CAPITAL_OPTION = re.compile(r"([A-H])(?<!\S.)[.)]\s+")
# A quick test of whether either pattern could find a second option.
_SECOND_OPTION = re.compile(r"[bB][.)]")


@dataclass(slots=True)
class Question:
    text: str
    history: str
    prompt: str
    options: list[dict[str, str]]


def without_model_tokens(text: str) -> str:
    return _MODEL_TOKEN.sub("", text).strip()


def model_tokens(text: str) -> Counter[str]:
    found = (*_MODEL_TOKEN.findall(text), *_TEMPLATE_TOKEN.findall(text))
    return Counter(token.lower().removesuffix("thought") for token in found)


def _in_order(pattern: re.Pattern[str], prompt: str) -> list[re.Match[str]]:
    marks: list[re.Match[str]] = []
    for mark in pattern.finditer(prompt):
        if mark[1].lower() == ascii_lowercase[len(marks) : len(marks) + 1]:
            marks.append(mark)
    return marks


def parse_question(message: str) -> Question:
    text = without_model_tokens(message)
    prompt, history = text, ""
    # A history that shares its line with the question stays in the prompt: cutting could hide words.
    found = _HISTORY.search(text) if ":" in text else None
    if found and "?" not in found[1] and found[0].strip() != text and found[1]:
        prompt, history = (text[: found.start()] + text[found.end() :]).strip(), found[1].strip()
    marks = []
    if _SECOND_OPTION.search(prompt):
        marks = max(_in_order(_OPTION, prompt), _in_order(_CAPITAL_OPTION, prompt), key=len)
    if len(marks) < 2:
        return Question(text, history, prompt, [])
    ends = [mark.start() for mark in marks[1:]] + [len(prompt)]
    options = [
        {"letter": mark[1], "text": prompt[mark.end() : end].strip()}
        for mark, end in zip(marks, ends, strict=True)
    ]
    return Question(text, history, prompt[: marks[0].start()].strip(), options)
