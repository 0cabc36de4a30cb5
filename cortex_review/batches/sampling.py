"""Choosing a batch's records: the filter, the list of ids, and the random draw from them."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cortex_review.batches.models import Batch, Item
from cortex_review.batches.plan import Plan
from cortex_review.common.errors import UserError
from cortex_review.common.text import count, listed, storable
from cortex_review.language.conflicts.comparison import CONFLICTS
from cortex_review.scans.models import Scan
from cortex_review.stats.sampling import Stratum, lot, stratified, systematic
from cortex_review.traces.models import Record, RecordQuerySet
from cortex_review.traces.selectors import ids_in, select_records

STRATA_LIMIT = 200
_UNKNOWN = "unknown"


@dataclass(slots=True)
class Candidate:
    record: int
    task_type: str
    source_id: str
    scan: int
    scan_name: str
    examination: str
    patient: str
    stratum: str = ""
    probability: float | None = 1
    # In order of risk, it is in the first round.
    early: bool = False
    known: list[dict[str, Any]] | None = None

    def lot(self, seed: int | None, *purpose: str) -> bytes:
        return lot(seed, self.task_type, self.source_id, *purpose)


def candidates(records: RecordQuerySet) -> list[Candidate]:
    columns = ("pk", "task_type", "source_id", "scan", "scan__name", "scan__examination", "scan__patient")
    return [Candidate(*row) for row in records.values_list(*columns)]


def unsettled(records: RecordQuerySet) -> RecordQuerySet:
    """Those that no batch has verified or rejected."""
    settled = Item.objects.filter(state__in=[Item.State.VERIFIED, Item.State.REJECTED], scan__exclusion="")
    return records.exclude(pk__in=settled.values("record"))


def matching(criteria: Mapping[str, Any]) -> list[Candidate]:
    records = select_records(criteria)
    found = candidates(
        unsettled(records).filter(standing__status=CONFLICTS) if criteria.get("conflicts") else records
    )
    if ids := criteria.get("ids"):
        present = ids_in(criteria["dataset"])
        if absent := [one for one in ids if one not in present]:
            raise UserError(
                f"{criteria['dataset']} lacks {count(len(absent), 'id')} of the list: {listed(absent)}."
            )
        wanted = set(ids)
        found = [one for one in found if one.source_id in wanted]
    if not found:
        raise UserError(f"No record in {criteria['dataset']} matches the filter.")
    return found


def draw(
    plan: Plan, population: list[Candidate], seed: int | None
) -> tuple[list[Candidate], list[Stratum], list[str]]:
    """The sample, its strata, and the fields that could only be spread within each scan."""
    if not plan.sample:
        return population, [], []
    by_scan = plan.drawn_by == Batch.Unit.SCAN
    units = defaultdict(list)
    for one in population:
        units[one.scan if by_scan else one.record].append(one)
    if plan.sample > len(units):
        noun = "scan" if by_scan else "record"
        raise UserError(f"A sample of {plan.sample:,} cannot be drawn from {count(len(units), noun)}.")
    spread = _stratify(plan, list(units.values()))
    drawn, strata = stratified(
        list(units.values()),
        plan.sample,
        plan.allocation,
        lambda unit: unit[0].stratum,
        lambda unit: lot(seed, "scan", unit[0].scan_name) if by_scan else unit[0].lot(seed),
    )
    chosen = []
    for unit, first_stage in drawn:
        unit.sort(key=lambda one: ([value_of(one) for value_of in spread.values()], one.lot(seed)))
        start = lot(seed, "start", unit[0].scan_name)
        for one, second_stage in systematic(unit, plan.per_scan or len(unit), start):
            one.probability = first_stage * second_stage
            chosen.append(one)
    return sorted(chosen, key=lambda one: one.record), strata, list(spread)


def _stratify(plan: Plan, units: list[list[Candidate]]) -> dict[str, Callable[[Candidate], str]]:
    """Names each unit's stratum, and returns the fields left out of it because they vary within a unit."""
    fields, spread = {name: _field(name, plan.criteria) for name in plan.stratify}, {}
    for name, value_of in list(fields.items()):
        if all(value_of(one) == _UNKNOWN for unit in units for one in unit):
            raise UserError(
                f"No record has a value for '{name}'. Stratify by task_type, by sex, age or kernel once the "
                "scans' metadata has been added, or by a field of the records."
            )
        if any(value_of(one) != value_of(unit[0]) for unit in units for one in unit[1:]):
            spread[name] = fields.pop(name)
    if spread and not fields and plan.allocation == "equal":
        raise UserError(
            f"{listed(list(spread))} varies within a scan, so only a draw by trace can take as many of each."
        )
    for unit in units:
        stratum = ", ".join(value_of(unit[0]) for value_of in fields.values())[:255]
        for one in unit:
            one.stratum = stratum
    if (number := len({unit[0].stratum for unit in units})) > STRATA_LIMIT:
        raise UserError(f"{listed(list(fields))} would make {number:,} strata. The limit is {STRATA_LIMIT}.")
    return spread


def _field(name: str, criteria: Mapping[str, Any]) -> Callable[[Candidate], str]:
    if name == "task_type":
        return lambda one: one.task_type
    if name in ("sex", "age", "kernel"):
        scans = Scan.objects.values_list("pk", "metadata__facts", "facts")
        facts = {pk: (listed or {}).get(name) or read.get(name) for pk, listed, read in scans}
        return lambda one: _band(facts[one.scan]) if name == "age" else facts[one.scan] or _UNKNOWN
    texts = select_records(criteria).values_list("pk", "text").iterator()
    values = {pk: _label(json.loads(text).get(name)) for pk, text in texts}
    return lambda one: values.get(one.record, _UNKNOWN)


def _band(age: str | None) -> str:
    if not age:
        return _UNKNOWN
    years = int(age.rstrip("+"))
    return "under 40" if years < 40 else "40 to 59" if years < 60 else "60 and over"


def _label(value: Any) -> str:
    return storable(str(value))[:255] if isinstance(value, str | int | float) and value != "" else _UNKNOWN


def from_key(plan: Plan) -> list[Candidate]:
    """The records whose verdicts are known, which need not be of the batch's own dataset."""
    if not plan.key:
        return []
    found = candidates(Record.objects.filter(items__batch=plan.key.batch).order_by("pk"))
    for one in found:
        one.known, one.probability = plan.key.verdicts.get(one.record), None
    return [one for one in found if one.known]


def calibrating(plan: Plan, chosen: Sequence[Candidate], seed: int | None) -> list[Candidate]:
    """A trace that a sample drew stays in the sample, whose probabilities would otherwise be wrong.

    A trace that has been imported again since the key was read is served once, in its newer version.
    """
    if not (plan.calibration and plan.key):
        return []
    by_id = {(one.task_type, one.source_id): one for one in chosen}
    same_dataset, spare, changed = plan.key.batch.dataset.name == plan.criteria["dataset"], [], 0
    for one in from_key(plan):
        twin = by_id.get((one.task_type, one.source_id))
        if not twin or not (same_dataset or twin.scan == one.scan):
            spare.append(one)
        elif plan.sample:
            continue
        elif _reads_the_same(one, twin):
            spare.append(replace(one, record=twin.record))
        else:
            changed += 1
    if plan.calibration > len(spare):
        outside = " outside the sample" if plan.sample else ""
        raise UserError(
            f"The answer key has {count(len(spare), 'settled trace')}{outside}, not {plan.calibration:,}."
            + (f" Importing again has changed {changed:,} more." if changed else "")
        )
    return sorted(spare, key=lambda one: one.lot(seed, "calibration"))[: plan.calibration]


def _reads_the_same(one: Candidate, other: Candidate) -> bool:
    if one.record == other.record:
        return True
    first, second = Record.objects.filter(pk__in=[one.record, other.record])
    return (first.scan_id, first.trace()) == (second.scan_id, second.trace())
