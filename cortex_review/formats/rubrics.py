"""A rubric: what is asked about each stage, on what scale, and how a model's reply to it is read."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from cortex_review.common.errors import UnreadableReply, UserError
from cortex_review.common.text import listed
from cortex_review.formats.prompts import Prompts
from cortex_review.formats.stages import STAGE_NAMES

CRITERIA_LIMIT = 20
FIELDS = ("question", "history", "report", "reference_answer", "trace", *STAGE_NAMES, "task_type", "id")


@dataclass(frozen=True)
class Criterion:
    key: str
    stage: str
    text: str
    threshold: float


@dataclass(frozen=True)
class Rules:
    """A trace passes if it reaches the threshold of every criterion. Higher is better."""

    low: int
    high: int
    criteria: list[Criterion]
    prompts: dict[str, str]
    placeholders: dict[str, str] = field(default_factory=dict)
    # What each score means. The model and the readers are told the same.
    levels: str = ""

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{**data, "criteria": [Criterion(**one) for one in data["criteria"]]})

    @property
    def wording(self) -> Prompts:
        return Prompts(self.prompts, self.placeholders)

    def check(self) -> None:
        keys = [one.key for one in self.criteria]
        if not 0 <= self.low < self.high <= 100:
            raise UserError("The scale must rise from low to high, within 0 to 100.")
        if not 0 < len(keys) <= CRITERIA_LIMIT or len(set(map(_plain, keys))) < len(keys):
            raise UserError(f"A rubric needs from 1 to {CRITERIA_LIMIT} criteria, with different keys.")
        for one in self.criteria:
            if not re.fullmatch(r"[A-Za-z]\w{0,39}", one.key, re.A) or _plain(one.key) in ("id", "type"):
                raise UserError(
                    f"'{one.key}' cannot be a criterion's key. Use letters, digits and _, but not id or type."
                )
            if one.stage not in STAGE_NAMES or not self.low <= one.threshold <= self.high:
                raise UserError(
                    f"Criterion {one.key} needs a stage ({listed(STAGE_NAMES)}) and a threshold on the scale."
                )
        self.wording.check(FIELDS)
        for name, text in self.prompts.items():
            used = {field for placeholder, field in self.placeholders.items() if placeholder in text}
            if used.isdisjoint(("trace", *STAGE_NAMES)):
                raise UserError(
                    f"Prompt {name} would not hold the trace. Map a placeholder to trace or to a stage."
                )

    def prompt_for(self, fields: Mapping[str, str]) -> str:
        """The prompt, followed by the criteria and the only form of reply that `read_reply` accepts."""
        questions = "\n".join(f"- {one.key}: {one.text}" for one in self.criteria)
        form = ", ".join(f'"{one.key}": N' for one in self.criteria)
        return (
            f"{self.wording.filled(fields).rstrip()}\n\nScore each of these from {self.low} (worst) to "
            f"{self.high} (best). {self.levels}\n{questions}\n\nEnd your reply with this JSON, "
            f"with a number for each N:\n{{{form}}}"
        )

    def read_reply(self, reply: str) -> dict[str, float]:
        """The scores in the last JSON object that has every criterion. Nothing is guessed from prose."""
        for found in reversed(list(_objects(reply.rpartition("</think>")[2]))):
            given = dict(_flattened(found))
            if all(_plain(one.key) in given for one in self.criteria):
                try:
                    return self.checked(given)
                except UserError as fault:
                    raise UnreadableReply(str(fault)) from None
        raise UnreadableReply("The reply holds no JSON object with a score for every criterion.")

    def checked(self, given: Mapping[str, Any]) -> dict[str, float]:
        given, scores = {_plain(key): value for key, value in given.items()}, {}
        for one in self.criteria:
            value: Any = given.get(_plain(one.key))
            if isinstance(value, str) and re.fullmatch(r"\s*\d{1,3}([.,]\d+)?([eE][+-]?\d{1,2})?\s*", value):
                value = float(value.replace(",", "."))
            if type(value) not in (int, float) or not self.low <= value <= self.high:
                shown = "missing" if value in (None, "") else repr(value)[:40]
                raise UserError(
                    f"{one.key} should be a number from {self.low} to {self.high}, and is {shown}."
                )
            scores[one.key] = int(value) if value == math.floor(value) else value
        return scores

    def passes(self, scores: Mapping[str, float]) -> bool:
        return all(scores[one.key] >= one.threshold for one in self.criteria)

    def shortfall(self, scores: Mapping[str, float]) -> float:
        """From 0 for full marks to 1. The worst score counts most, since one bad stage spoils a trace."""
        gaps = [(self.high - value) / (self.high - self.low) for value in scores.values()]
        return 0.75 * max(gaps) + 0.25 * sum(gaps) / len(gaps)


def _plain(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder, at = json.JSONDecoder(), 0
    while (at := text.find("{", at)) >= 0:
        try:
            found, at = decoder.raw_decode(text, at)
            yield found
        except (ValueError, RecursionError):
            at += 1


def _flattened(found: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Models nest scores under "scores", or give each as {"score": 4, "why": "…"}."""
    for key, value in found.items():
        if not isinstance(value, dict):
            yield _plain(key), value
        elif "score" in value:
            yield _plain(key), value["score"]
        elif depth < 2:
            yield from _flattened(value, depth + 1)
