"""JSON Lines in two shapes that Hugging Face TRL documents: preference, and stepwise supervision."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import orjson

from cortex_review.exports.attribution import terms_of
from cortex_review.exports.models import Export
from cortex_review.exports.streams import Report, in_chunks
from cortex_review.formats.question import without_model_tokens
from cortex_review.formats.verdicts import REJECT, is_substantive
from cortex_review.reviews.models import Resolution, StageVerdict
from cortex_review.traces.models import Record


def _resolutions(ids: Sequence[int]) -> list[Resolution]:
    rows = Resolution.objects.filter(pk__in=ids).order_by("item__record")
    return list(rows.select_related("item__record__scan"))


def _line(export: Export, record: Record, row: dict[str, Any]) -> bytes:
    about = {"id": record.source_id, "task_type": record.task_type, "scan": record.scan.name}
    vision = _for_vision(record, row["prompt"]) if export.edition > 2 else {}
    return orjson.dumps(row | about | terms_of(export, record.scan.name) | vision) + b"\n"


def _for_vision(record: Record, prompt: str | list[dict[str, str]]) -> dict[str, Any]:
    """TRL adds the model's own token for each image, so a prompt must come without any."""
    figures = record.trace().figures
    return {
        "images": [record.scan.name] if figures is None else [one.path for one in figures if one.path],
        "vision_prompt": without_model_tokens(prompt)
        if isinstance(prompt, str)
        else [
            one if one["role"] == "assistant" else one | {"content": without_model_tokens(one["content"])}
            for one in prompt
        ],
    }


def _pairs(export: Export, report: Report) -> Iterator[tuple[Record, dict[str, Any]]]:
    for ids in in_chunks(export.resolution_ids, report):
        for resolution in _resolutions(ids):
            record = resolution.item.record
            original, corrected = record.messages({}), record.messages(resolution.changes)
            for at, (before, after) in enumerate(zip(original, corrected, strict=True)):
                if before != after and after["role"] == "assistant":
                    yield record, {"prompt": corrected[:at], "chosen": [after], "rejected": [before]}


def count_preferences(export: Export) -> int:
    return sum(1 for _ in _pairs(export, lambda share: None))


def write_preferences(export: Export, report: Report) -> Iterator[bytes]:
    for record, row in _pairs(export, report):
        yield _line(export, record, row)


def _labels(ids: Sequence[int], edition: int) -> dict[int, list[bool]]:
    """By resolution, whether each stage is sound, up to any on which those who decided differ."""
    rows = list(Resolution.objects.filter(pk__in=ids).values_list("pk", "item", "review_ids", "adjudication"))
    given = defaultdict(list)
    verdicts = StageVerdict.objects.filter(review__assignment__item__in=[row[1] for row in rows])
    for verdict in verdicts.values("review", "verdict", "reasons"):
        given[verdict["review"]].append(verdict)

    def sound(verdict: Any) -> bool:
        return not is_substantive(verdict["reasons"]) and (edition < 2 or verdict["verdict"] != REJECT)

    found = {}
    for pk, _, review_ids, ruling in rows:
        # Each holds a verdict on every stage, in the order of the stages.
        opinions = [ruling["verdicts"]] if ruling else [given[review] for review in review_ids]
        stages = (set(map(sound, stage)) for stage in zip(*opinions, strict=True))
        found[pk] = [agreed.pop() for agreed in takewhile(lambda labels: len(labels) == 1, stages)]
    return found


def count_steps(export: Export) -> int:
    chunks = in_chunks(export.resolution_ids, lambda share: None)
    return sum(bool(labels) for ids in chunks for labels in _labels(ids, export.edition).values())


def write_steps(export: Export, report: Report) -> Iterator[bytes]:
    for ids in in_chunks(export.resolution_ids, report):
        labelled = _labels(ids, export.edition)
        for resolution in _resolutions(ids):
            if labels := labelled[resolution.pk]:
                trace = resolution.item.record.trace()
                steps = [stage.text for stage in trace.stages[: len(labels)] if not stage.turn]
                row = {
                    "prompt": trace.questions[0].text,
                    "completions": steps,
                    "labels": labels[: len(steps)],
                }
                yield _line(export, resolution.item.record, row)
