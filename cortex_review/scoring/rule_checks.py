"""Running the rule checks over a dataset, a scan at a time, and keeping their flags."""

import hashlib
import json
from collections import defaultdict
from importlib.resources import files
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q

from cortex_review.formats import cortex
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.language.checks.flags import CHECKS
from cortex_review.language.checks.parallel import check_many
from cortex_review.scans.models import Scan
from cortex_review.scoring.models import Checked, Flag
from cortex_review.traces.models import Dataset, Record, RecordQuerySet
from cortex_review.traces.selectors import find_dataset

_CHUNK = 500
# More traces than this of one scan are checked in groups, which bounds the time and the memory.
_COMPARED = 200
_WORTH_PROCESSES = 1000


def _rules_digest() -> bytes:
    """A digest of the checks' source and vocabulary, so that traces are checked again if either changes."""
    folders = (files(name) for name in ("cortex_review.language.checks", "cortex_review.language"))
    sources = sorted(
        (file.name, file.read_bytes()) for folder in folders for file in folder.iterdir() if file.is_file()
    )
    return hashlib.sha256(b"".join(source for _, source in sources)).digest()


def report_text(report: dict[str, str]) -> str:
    """Leaves out the clinical information, which holds suspicions and history rather than findings."""
    return "\n".join(report.get(title, "") for title in ("Findings", "Impression")).strip()


def _checkable(dataset: Dataset) -> RecordQuerySet:
    """The rules know the four stages and the chest, and would only mislead about another format."""
    records = Record.objects.current().filter(dataset=dataset)
    # A record's format is not in the index that counting reads.
    if len(dataset.formats) > 1:
        return records.filter(format=cortex.NAME)
    return records if dataset.formats in ([], [cortex.NAME]) else records.none()


@task(BULK)
def check_traces(attempt: Attempt, *, dataset: str) -> dict[str, Any]:
    found, rules = find_dataset(dataset), _rules_digest()
    by_scan = defaultdict(list)
    for pk, scan in _checkable(found).order_by("pk").values_list("pk", "scan"):
        by_scan[scan].append(pk)
    done = dict(Checked.objects.filter(dataset=found).values_list("scan", "digest"))
    with_reports = Scan.objects.exclude(report={}).values_list("pk", "report")
    reports = {pk: report_text(report) for pk, report in with_reports}
    digests = {
        scan: hashlib.sha256(rules + json.dumps([ids, reports.get(scan)]).encode()).hexdigest()[:32]
        for scan, ids in by_scan.items()
    }
    groups = [
        (scan, ids[start : start + _COMPARED])
        for scan, ids in by_scan.items()
        if digests[scan] != done.get(scan)
        for start in range(0, len(ids), _COMPARED)
    ]
    records = Record.objects.order_by("pk").values_list("text", "spans", "task_type")
    stored = ((list(records.filter(pk__in=ids)), reports.get(scan, "")) for scan, ids in groups)
    results = check_many(stored, parallel=sum(len(ids) for _, ids in groups) > _WORTH_PROCESSES)
    flags: dict[int, list[Any]] = {}
    checked = []
    for at, ((scan, ids), own) in enumerate(zip(groups, results, strict=True), 1):
        flags.update(zip(ids, own, strict=True))
        if ids[-1] == by_scan[scan][-1]:
            reached = {"digest": digests[scan], "records": len(by_scan[scan]), "last_record": ids[-1]}
            checked.append(Checked(dataset=found, scan_id=scan, **reached))
            if len(flags) > _CHUNK or at == len(groups):
                _store(flags, checked)
                flags, checked = {}, []
                attempt.report(at / len(groups))
                attempt.give_way()
    return flag_counts(found)


@transaction.atomic
def _store(flags: dict[int, list[Any]], checked: list[Checked]) -> None:
    # Written first, so that a second job on the same scans waits here and does not double their flags.
    key, fields = ["dataset", "scan"], ["digest", "records", "last_record"]
    Checked.objects.bulk_create(checked, update_conflicts=True, unique_fields=key, update_fields=fields)
    records = list(flags)
    for start in range(0, len(records), _CHUNK):
        Flag.objects.filter(record__in=records[start : start + _CHUNK]).delete()
    Flag.objects.bulk_create(
        Flag(record_id=record, stage=stage, rule=rule, start=start, end=end, message=message)
        for record, own in flags.items()
        for stage, rule, start, end, message in own
    )


def current_flags(dataset: Dataset) -> Any:
    return Flag.objects.filter(record__in=Record.objects.current().filter(dataset=dataset))


def flag_counts(dataset: Dataset) -> dict[str, Any]:
    flags = current_flags(dataset).order_by()
    by_rule = dict(flags.values_list("rule").annotate(n=Count("record", distinct=True)))
    reached = Q(last_record__gte=OuterRef("pk")) | Q(last_record__isnull=True)
    checks = Checked.objects.filter(reached, dataset=dataset, scan=OuterRef("scan"))
    return {
        "checkable": _checkable(dataset).count(),
        "checked": _checkable(dataset).filter(Exists(checks)).count(),
        "flagged": flags.values("record").distinct().count(),
        "by_check": {rule: by_rule.get(rule, 0) for rule in CHECKS},
    }
