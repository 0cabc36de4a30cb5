"""Prompts written elsewhere, and the mapping from their placeholders to our fields."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from cortex_review.common.errors import UserError
from cortex_review.common.text import listed

# The prompt for task types that have none of their own, and the field of a placeholder that is only text.
DEFAULT, KEEP = "default", "keep"
_NAME = r"[A-Za-z_][\w .-]{0,40}"
_PLACEHOLDER = re.compile(
    rf"\{{\{{ *{_NAME}\}}\}}|\$?\{{{_NAME}\}}|<<{_NAME}>>|\[\[{_NAME}\]\]|\$[A-Z_]{{3,40}}\b"
)
_SYNONYMS = {
    "question": "query instruction user_question",
    "history": "clinical_history clinical_context clinical_information",
    "report": "ct_report radiology_report reference_report ground_truth_report findings",
    "reference_answer": "ground_truth ground_truth_answer gt_answer correct_answer gold_answer reference",
    "trace": "response reasoning_trace model_response candidate generated_trace output",
    "reason": "reasoning",
    "task_type": "type",
}
_GUESSES = {word: field for field, words in _SYNONYMS.items() for word in words.split()}


def guess_placeholders(texts: Iterable[str], fields: Sequence[str]) -> dict[str, str]:
    """Each placeholder in the texts, with the field that its name suggests, or none."""
    guessed = {}
    for placeholder in (found for text in texts for found in _PLACEHOLDER.findall(text)):
        name = re.sub(r"\W+", "_", placeholder).strip("_").lower()
        guessed[placeholder] = next((one for one in (name, _GUESSES.get(name)) if one and one in fields), "")
    return guessed


@dataclass(frozen=True)
class Prompts:
    """`texts` is by task type. A placeholder is any literal text, so users can map one that we missed."""

    texts: Mapping[str, str]
    placeholders: Mapping[str, str]

    def check(self, fields: Sequence[str]) -> None:
        if not self.texts:
            raise UserError("There is no prompt.")
        mapping = dict.fromkeys(guess_placeholders(self.texts.values(), fields), "") | dict(self.placeholders)
        if unmapped := [name for name, field in mapping.items() if not name or field not in (*fields, KEEP)]:
            raise UserError(f"Map {listed(unmapped)} to one of: {', '.join((*fields, KEEP))}.")

    def text_for(self, task_type: str) -> str | None:
        return self.texts.get(task_type) or self.texts.get(DEFAULT)

    def version(self, task_type: str) -> str:
        said = json.dumps([self.text_for(task_type), self.placeholders], sort_keys=True)
        return hashlib.sha256(said.encode()).hexdigest()[:12]

    def filled(self, fields: Mapping[str, str]) -> str:
        """In one pass, so that a placeholder inside a trace stays text."""
        text = self.text_for(fields["task_type"]) or ""
        marks = "|".join(map(re.escape, sorted(self.placeholders, key=len, reverse=True))) or "(?!)"
        return re.sub(marks, lambda found: fields.get(self.placeholders[found[0]], found[0]), text)
