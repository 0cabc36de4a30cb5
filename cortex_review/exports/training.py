"""The columns that the training formats share. Hugging Face TRL documents the rest of their shapes."""

from typing import Any

import orjson

from cortex_review.exports.attribution import terms_of
from cortex_review.exports.models import Export
from cortex_review.formats.question import without_model_tokens
from cortex_review.traces.models import Record


def training_line(export: Export, record: Record, row: dict[str, Any]) -> bytes:
    about = {"id": record.source_id, "task_type": record.task_type, "scan": record.scan.name}
    vision = _for_vision(record, row["prompt"]) if export.edition > 2 else {}
    return orjson.dumps(row | about | terms_of(export, record.scan.name) | vision) + b"\n"


def _for_vision(record: Record, prompt: str | list[dict[str, str]]) -> dict[str, Any]:
    """TRL adds the model's own token for each image, so a prompt must come without any."""
    pictures = record.trace().figures
    return {
        "images": [record.scan.name] if pictures is None else [one.path for one in pictures if one.path],
        "vision_prompt": without_model_tokens(prompt)
        if isinstance(prompt, str)
        else [
            one if one["role"] == "assistant" else one | {"content": without_model_tokens(one["content"])}
            for one in prompt
        ],
    }
