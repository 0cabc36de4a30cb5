"""The `stepwise` format: JSON Lines with a trace's original stages, and whether each was sound."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from django.db.models import QuerySet

from cortex_review.batches.models import Item
from cortex_review.exports.formats import Format, Progress
from cortex_review.exports.models import Export
from cortex_review.exports.streams import resolution_groups
from cortex_review.exports.training import training_line
from cortex_review.formats.verdicts import REJECT, is_substantive
from cortex_review.reviews.models import Resolution, StageVerdict


def _labels(resolutions: QuerySet[Resolution], edition: int) -> dict[int, list[bool]]:
    """For each resolution, whether each stage is sound, up to the first on which the readers differ."""
    rows = list(resolutions.order_by().values_list("pk", "item", "review_ids", "adjudication"))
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


def count(export: Export) -> int:
    groups = resolution_groups(export.resolution_ids)
    return sum(bool(labels) for rows in groups for labels in _labels(rows, export.edition).values())


def write(export: Export, progress: Progress) -> Iterator[bytes]:
    for rows in resolution_groups(export.resolution_ids, progress):
        labelled = _labels(rows, export.edition)
        for resolution in rows.select_related("item__record__scan"):
            if labels := labelled[resolution.pk]:
                trace = resolution.item.record.trace()
                steps = [stage.text for stage in trace.stages[: len(labels)] if not stage.turn]
                row = {
                    "prompt": trace.questions[0].text,
                    "completions": steps,
                    "labels": labels[: len(steps)],
                }
                yield training_line(export, resolution.item.record, row)


FORMAT = Format(write, "jsonl", states=(Item.State.VERIFIED, Item.State.REJECTED), unit="line", counter=count)
