"""The one filter over records, used both to browse them and to make a batch of them."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Collate, Lower, StrIndex
from django.db.models.lookups import GreaterThan

from cortex_review.common.errors import UserError
from cortex_review.formats import cortex
from cortex_review.language.checks.flags import CHECKS
from cortex_review.scans.models import SHOWABLE, Scan
from cortex_review.traces.models import Dataset, Record, RecordQuerySet
from cortex_review.traces.stated_findings import stating

# The values of `flag`, besides the name of any one check.
_FLAGS: dict[str, dict[str, Any]] = {"any": {"flags__isnull": False}}
_SCORES: dict[str, dict[str, Any]] = {
    "scored": {"scores__lowest__isnull": False},
    "passing": {"scores__passes": True},
    "low_score": {"scores__passes": False},
    "unscorable": {"scores__isnull": False, "scores__lowest__isnull": True},
}
FLAG_FILTERS = (*_FLAGS, *_SCORES, *CHECKS)


def datasets() -> QuerySet[Dataset]:
    return Dataset.objects.filter(imports__complete=True).distinct().order_by("name")


def find_dataset(name: str) -> Dataset:
    if dataset := datasets().filter(name=name).first():
        return dataset
    known = ", ".join(datasets().values_list("name", flat=True))
    raise UserError(
        f"There is no dataset {name}. " + (f"There are: {known}." if known else "Import traces first.")
    )


def select_records(criteria: Mapping[str, Any]) -> RecordQuerySet:
    """The current records that match the fields of a RecordFilterSerializer, in import order."""
    records = Record.objects.current().order_by("pk")
    if criteria.get("dataset"):
        records = records.filter(dataset=find_dataset(criteria["dataset"]))
    if criteria.get("task_type"):
        records = records.filter(task_type=criteria["task_type"])
    if criteria.get("scan"):
        records = records.filter(scan__name=criteria["scan"])
    if criteria.get("has_scan") is not None:
        showable = Q(scan__in=Scan.objects.filter(status__in=SHOWABLE))
        records = records.filter(showable if criteria["has_scan"] else ~showable)
    if finding := criteria.get("finding"):
        records = stating(records, finding)
    if flag := criteria.get("flag"):
        wanted = (_FLAGS | _SCORES).get(flag, {"flags__rule": flag})
        if flag in _SCORES and criteria.get("judge"):
            wanted = wanted | {"scores__judge": criteria["judge"]}
        records = records.filter(pk__in=Record.objects.filter(**wanted))
    if search := criteria.get("search", "").strip():
        records = _containing(records, search)
    return records


def cortex_records(dataset: Dataset) -> RecordQuerySet:
    """Its current traces in the CORTEX format. The rules and the vocabulary would mislead about another."""
    records = Record.objects.current().filter(dataset=dataset)
    # A record's format is not in the index that counting reads.
    if len(dataset.formats) > 1:
        return records.filter(format=cortex.NAME)
    return records if dataset.formats in ([], [cortex.NAME]) else records.none()


def ids_by_examination(records: RecordQuerySet) -> dict[str, dict[int, list[int]]]:
    """The records' ids, by examination and then by scan, all in import order."""
    by_scan = defaultdict(list)
    for pk, scan in sorted(records.order_by().values_list("pk", "scan")):
        by_scan[scan].append(pk)
    scans = Scan.objects.filter(pk__in=records.order_by().values("scan"))
    examination_of = dict(scans.values_list("pk", "examination"))
    found: dict[str, dict[int, list[int]]] = {}
    for scan, ids in by_scan.items():
        # A scan is missing if its records have just been superseded or deleted.
        if scan in examination_of:
            found.setdefault(examination_of[scan], {})[scan] = ids
    return found


def ids_in(dataset: str) -> set[str]:
    return set(select_records({"dataset": dataset}).order_by().values_list("source_id", flat=True))


def _containing(records: RecordQuerySet, phrase: str) -> RecordQuerySet:
    # A record is stored as its JSON, where the phrase may be written with or without escapes.
    spellings = {json.dumps(phrase, ensure_ascii=escaped)[1:-1] for escaped in (True, False)}
    if connection.vendor != "postgresql":
        return records.filter(Q(*[Q(text__icontains=spelling) for spelling in spellings], _connector=Q.OR))
    # Ignoring the case of A to Z only, as SQLite does, is several times as fast as icontains.
    folded = Lower(Collate("text", "C"))
    matches: list[Any] = [
        GreaterThan(StrIndex(folded, Value(one.encode().lower().decode())), 0) for one in spellings
    ]
    return records.filter(Q(*matches, _connector=Q.OR))
