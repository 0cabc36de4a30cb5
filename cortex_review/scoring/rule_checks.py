"""Running the rule checks over a dataset, an examination at a time, and keeping what they find."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from itertools import chain, islice
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q

from cortex_review.common.bulk import count_rows_again, insert_rows
from cortex_review.common.text import storable
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.language.checks.flags import CHECKS
from cortex_review.language.checks.parallel import CheckedTrace, check_examination, in_processes
from cortex_review.scans.models import Scan
from cortex_review.scoring.models import Checked, ExaminationSummary, Flag, StatedFindings, UnreadSentence
from cortex_review.traces.models import Dataset, Record
from cortex_review.traces.selectors import cortex_records, find_dataset, ids_by_examination
from cortex_review.traces.stated_findings import packed, rules_digest

_CHUNK = 500
# More traces than this of one examination are checked in groups, which bounds the time and the memory.
_COMPARED = 200
_SUMMARISED = ["rules", "traces", "last_record", "sentences", "not_understood", "present", "disagreeing"]


class _Examination(NamedTuple):
    name: str
    # Its records' ids, by scan.
    scans: dict[int, list[int]]
    report: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([rules_digest(), *self]).encode()).hexdigest()[:32]

    @property
    def ids(self) -> list[int]:
        return sorted(chain.from_iterable(self.scans.values()))

    def groups(self) -> list[list[int]]:
        """They are of equal size, so that no trace is left with too few others to be compared with."""
        ids = self.ids
        size = math.ceil(len(ids) / math.ceil(len(ids) / _COMPARED))
        return [ids[start : start + size] for start in range(0, len(ids), size)]


def report_text(report: dict[str, str]) -> str:
    """Leaves out the clinical information, which holds suspicions and history rather than findings."""
    return "\n".join(report.get(title, "") for title in ("Findings", "Impression")).strip()


def _reports() -> dict[str, str]:
    """By examination. Its reconstructions usually share one report, and any that differ are read as one."""
    texts: dict[str, dict[str, None]] = defaultdict(dict)
    scans = Scan.objects.exclude(report={}).order_by("name").values_list("examination", "report")
    for examination, report in scans.iterator():
        texts[examination][report_text(report)] = None
    return {examination: "\n".join(own).strip() for examination, own in texts.items()}


def _unchecked(dataset: Dataset) -> list[_Examination]:
    """Also deletes the summaries of examinations that no longer have a trace."""
    summaries = ExaminationSummary.objects.filter(dataset=dataset)
    summarised = set(summaries.values_list("examination", flat=True))
    current, reports = ids_by_examination(cortex_records(dataset)), _reports()
    gone = list(summarised - current.keys())
    for start in range(0, len(gone), _CHUNK):
        summaries.filter(examination__in=gone[start : start + _CHUNK]).delete()
    done = dict(Checked.objects.filter(dataset=dataset).values_list("scan", "digest"))
    examinations = (_Examination(name, scans, reports.get(name, "")) for name, scans in current.items())
    return [
        one
        for one in examinations
        if one.name not in summarised or {done.get(scan) for scan in one.scans} != {one.digest}
    ]


@task(BULK)
def check_traces(attempt: Attempt, *, dataset: str) -> dict[str, Any]:
    found = find_dataset(dataset)
    examinations = _unchecked(found)
    records = Record.objects.order_by("pk").values_list("text", "spans", "task_type")
    stored = ((list(records.filter(pk__in=ids)), one.report) for one in examinations for ids in one.groups())
    results = in_processes(check_examination, stored, sum(len(one.ids) for one in examinations))
    traces: dict[int, CheckedTrace] = {}
    checked, summaries = [], []
    for at, examination in enumerate(examinations, 1):
        groups = list(islice(results, len(examination.groups())))
        own = dict(zip(examination.ids, (trace for group in groups for trace in group.traces), strict=True))
        traces |= own
        summaries.append(_summary(found, examination, own, {name for g in groups for name in g.disagreeing}))
        checked += [
            Checked(
                dataset=found, scan_id=scan, digest=examination.digest, records=len(ids), last_record=ids[-1]
            )
            for scan, ids in examination.scans.items()
        ]
        if len(traces) > _CHUNK or at == len(examinations):
            _store(traces, checked, summaries)
            traces, checked, summaries = {}, [], []
            attempt.report(at / len(examinations))
            attempt.give_way()
    if examinations:
        count_rows_again(StatedFindings)
    return flag_counts(found)


def _summary(
    dataset: Dataset, examination: _Examination, traces: dict[int, CheckedTrace], disagreeing: set[str]
) -> ExaminationSummary:
    return ExaminationSummary(
        dataset=dataset,
        examination=examination.name,
        rules=rules_digest(),
        traces=len(traces),
        last_record=max(traces),
        sentences=sum(one.sentences for one in traces.values()),
        not_understood=sum(len(one.not_understood) for one in traces.values()),
        present=Counter(name for one in traces.values() for name in sorted(one.present)),
        disagreeing=sorted(disagreeing),
    )


@transaction.atomic
def _store(
    traces: dict[int, CheckedTrace], checked: list[Checked], summaries: list[ExaminationSummary]
) -> None:
    # Written first, so that a second job on the same scans waits here and does not double their flags.
    key, fields = ["dataset", "scan"], ["digest", "records", "last_record"]
    Checked.objects.bulk_create(checked, update_conflicts=True, unique_fields=key, update_fields=fields)
    ExaminationSummary.objects.bulk_create(
        summaries, update_conflicts=True, unique_fields=["dataset", "examination"], update_fields=_SUMMARISED
    )
    records = list(traces)
    for start in range(0, len(records), _CHUNK):
        for model in (Flag, StatedFindings, UnreadSentence):
            model.objects.filter(record__in=records[start : start + _CHUNK]).delete()
    insert_rows(
        Flag,
        ("record_id", "stage", "rule", "start", "end", "message"),
        [(record, *flag) for record, trace in traces.items() for flag in trace.flags],
    )
    insert_rows(
        StatedFindings,
        ("record_id", "rules", "findings"),
        [(record, rules_digest(), packed(trace.present)) for record, trace in traces.items()],
    )
    insert_rows(
        UnreadSentence,
        ("record_id", "text"),
        [
            (record, storable(text))
            for record, trace in traces.items()
            for text in dict.fromkeys(trace.not_understood)
        ],
    )


def current_flags(dataset: Dataset) -> Any:
    return Flag.objects.filter(record__in=Record.objects.current().filter(dataset=dataset))


def flag_counts(dataset: Dataset) -> dict[str, Any]:
    flags = current_flags(dataset).order_by()
    by_rule = dict(flags.values_list("rule").annotate(n=Count("record", distinct=True)))
    reached = Q(last_record__gte=OuterRef("pk")) | Q(last_record__isnull=True)
    checks = Checked.objects.filter(reached, dataset=dataset, scan=OuterRef("scan"))
    return {
        "checkable": cortex_records(dataset).count(),
        "checked": cortex_records(dataset).filter(Exists(checks)).count(),
        "flagged": flags.values("record").distinct().count(),
        "by_check": {rule: by_rule.get(rule, 0) for rule in CHECKS},
    }
