"""Scores that were made elsewhere: a CSV, a JSON array or JSON Lines, with a column for each criterion."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.common.errors import UserError
from cortex_review.common.jsonstream import read_entries
from cortex_review.common.tables import parse_table
from cortex_review.common.text import name_fault, storable
from cortex_review.formats import wrapper_cause
from cortex_review.formats.fields import label_of, nested
from cortex_review.scoring.judges import new_score, store_scores
from cortex_review.scoring.models import Judge, Rubric
from cortex_review.traces.models import Dataset

FILE_LIMIT = 50 << 20
_CHUNK = 2000


def _rows(text: str, name: str, keys: list[str]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    if not text.lstrip().startswith(("[", "{")):
        for row in parse_table(text, name, ["id", *keys]):
            yield row.place, {**row.cells, "type": row.get("type") or row.get("task_type")}
        return
    for entry in read_entries(io.BufferedReader(io.BytesIO(text.encode())), name):
        value = nested(entry.value)
        if label_of(value) is None and (cause := wrapper_cause(value)):
            raise UserError(f"{name}, line {entry.line}: {cause}.")
        yield (
            f"{name}, line {entry.line}",
            {"type": value.get("task_type"), **value, **nested(value, "scores")},
        )


def import_scores(
    text: str, name: str, dataset: Dataset, rubric: Rubric, model: str, by: User | None
) -> dict[str, Any]:
    """A row that cannot be used is set aside. A trace's earlier score from the same model is replaced."""
    if fault := name_fault(model):
        raise UserError(f"The model's name {fault}.")
    known: dict[str, dict[str, int]] = defaultdict(dict)
    for pk, source_id, task_type in dataset.records.current().values_list("pk", "source_id", "task_type"):
        known[source_id][task_type] = pk
    found: dict[int, dict[str, float]] = {}
    set_aside = []
    for place, row in _rows(text, name, [one.key for one in rubric.rules.criteria]):
        source_id = storable(str(row.get("id", "")))[:255]
        try:
            records = [pk for kind, pk in known[source_id].items() if row["type"] in (None, "", kind)]
            if not records:
                raise UserError("No trace has this id and type.")
            if len(records) > 1:
                raise UserError("Several task types have this id, so give a type.")
            if found.setdefault(records[0], values := rubric.rules.checked(row)) != values:
                raise UserError("An earlier row gives this trace other scores.")
        except UserError as fault:
            set_aside.append({"id": source_id, "place": place, "cause": storable(str(fault))})
    if not found:
        cause = "{place}: {cause}".format(**set_aside[0]) if set_aside else f"{name} has no rows."
        raise UserError(f"Nothing was imported. {cause}")
    judge = Judge.objects.get_or_create(dataset=dataset, rubric=rubric, model=model)[0]
    scores = [new_score(judge, record, values) for record, values in found.items()]
    for start in range(0, len(scores), _CHUNK):
        store_scores(scores[start : start + _CHUNK])
    log_event(by, "scores_imported", dataset.name, model=model, rubric=str(rubric), scores=len(scores))
    return {"imported": len(scores), "set_aside": set_aside}
