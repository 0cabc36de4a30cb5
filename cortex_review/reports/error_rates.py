"""A batch's errors, both as traces affected and as distinct errors."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from cortex_review.batches.models import Batch
from cortex_review.formats import FORMATS, cortex
from cortex_review.formats.trace import Stage, Trace
from cortex_review.language.conflicts.facts import Fact, facts_of
from cortex_review.language.mentions import PRESENT
from cortex_review.language.trace_reading import read_stage
from cortex_review.reports.final_outcomes import Fault, final_outcomes
from cortex_review.reviews.outcomes import latest_resolutions
from cortex_review.reviews.own_findings import hold
from cortex_review.reviews.settled_findings import latest_outcomes
from cortex_review.stats.survey import survey
from cortex_review.traces.models import Record

# The reasons that are about something in the image, which every trace of an examination can get wrong.
_OF_THE_IMAGE = {"false_finding", "missed_finding", "wrong_location", "wrong_severity"}
_NO_FINDING = "no finding identified"
GROUPS = ("stage", "task_type", "reason", "finding")


class Error(NamedTuple):
    item: int
    # Equal for one error, however many traces and stages make it.
    identity: tuple[object, str]
    stage: str
    task_type: str
    reason: str
    finding: str


def error_rates(batch: Batch) -> dict[str, Any]:
    """Of the settled traces that were read with their scan, unweighted."""
    items = batch.items.filter(known__isnull=True, scan__exclusion="")
    columns = ("pk", "record", "record__task_type", "scan__patient", "scan__examination")
    about = {pk: own for pk, *own in items.values_list(*columns)}
    resolutions = list(latest_resolutions(batch).values_list("pk", flat=True))
    faults = {
        one.item: one.faults
        for one in final_outcomes(resolutions)
        if one.item in about and one.faults is not None and not one.without_scan
    }

    @lru_cache(64)
    def facts(examination: str) -> list[Fact]:
        outcomes = latest_outcomes().filter(list__batch=batch, list__examination=examination)
        return next((facts_of(*row) for row in outcomes.values_list("list__rows", "answers", "added")), [])

    errors: list[Error] = []
    for item in sorted((item for item in faults if faults[item]), key=lambda item: about[item][3]):
        record, examination = Record.objects.get(pk=about[item][0]), about[item][3]
        for stage, reason, finding in set(_errors_in(record, faults[item], facts(examination))):
            identity = (examination, finding) if finding else (item, reason)
            errors.append(
                Error(
                    item, identity, stage.partition("_")[0], record.task_type, reason, finding or _NO_FINDING
                )
            )
    settled = np.array(sorted(faults), int)
    task_types = np.array([about[item][1] for item in settled], str)
    patients = np.unique([about[item][2] for item in settled], return_inverse=True)[1]

    def row(name: str, own: Sequence[Error], among: np.ndarray) -> dict[str, Any]:
        hit = np.isin(settled[among], [one.item for one in own])
        share = survey(hit.astype(float), np.ones(len(hit)), patients[among]).estimate._asdict()
        distinct = len({one.identity for one in own})
        return {"name": name, "traces": int(hit.sum()), "of": len(hit), "distinct": distinct, **share}

    every = np.ones(len(settled), bool)
    stages = [stage for name in batch.dataset.formats or [cortex.NAME] for stage in FORMATS[name].STAGES]
    found: dict[str, Any] = {"all": row("all", errors, every)}
    for group in GROUPS:
        always = {"stage": stages, "task_type": sorted(set(task_types.tolist()))}.get(group, [])
        by_name: dict[str, list[Error]] = defaultdict(list, {name: [] for name in always})
        for one in sorted(errors, key=lambda one: getattr(one, group)):
            by_name[getattr(one, group)].append(one)
        rows = [
            row(name, own, task_types == name if group == "task_type" else every)
            for name, own in by_name.items()
        ]
        found[group] = (
            rows if always else sorted(rows, key=lambda one: (one["name"] == _NO_FINDING, -one["traces"]))
        )
    return found


def _errors_in(
    record: Record, faults: Sequence[Fault], facts: Sequence[Fact]
) -> Iterator[tuple[str, str, str]]:
    """Each with its stage, its reason, and the finding that it is about if that can be told."""
    trace = record.trace()
    stages = {one.key: one for one in trace.stages}
    conflicts = lru_cache(1)(lambda: hold(record, {}, facts).compared.conflicts if facts else [])
    named = [
        (fault.stage, reason, _findings_of(fault, reason, trace, stages[fault.stage], conflicts))
        if reason in _OF_THE_IMAGE and record.format == cortex.NAME
        else (fault.stage, reason, set())
        for fault in faults
        for reason in [one for one in fault.reasons if one != "wording"] or ["other"]
    ]
    for stage, reason, own in named:
        # An answer of "Yes" that is wrong for the same reason as the observation is the same error.
        elsewhere = {name for _, other, names in named if other == reason for name in names}
        yield from ((stage, reason, finding) for finding in own or elsewhere or [""])


def _findings_of(
    fault: Fault, reason: str, trace: Trace, stage: Stage, conflicts: Callable[[], Any]
) -> set[str]:
    before = _present(trace, stage)
    if not fault.text:
        own = {one.fact.finding.name for one in conflicts() if (one.stage, one.reason) == (stage.key, reason)}
        return own or (set(before) if len(before) == 1 and reason != "missed_finding" else set())
    after = _present(trace, replace(stage, text=fault.text))
    changed = {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}
    likeliest = {
        "false_finding": before.keys() - after.keys(),
        "missed_finding": after.keys() - before.keys(),
    }
    return likeliest.get(reason, changed & before.keys() & after.keys()) or changed


def _present(trace: Trace, stage: Stage) -> dict[str, set[Any]]:
    """What it says of each finding that it states as present."""
    found = defaultdict(set)
    for one in read_stage(trace, stage).mentions:
        if one.finding and one.status == PRESENT and not one.implied:
            found[one.finding].add(
                (one.details.places, one.details.sizes, one.details.number, one.details.degree)
            )
    return found
