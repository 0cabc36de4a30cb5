"""A batch's items and reviews as arrays, so that a hundred thousand are counted in a moment."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from django.db.models import Q

from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.common.bulk import Unindexed, columns_of
from cortex_review.formats import cortex
from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.formats.verdicts import ACCEPT, REASONS, VERDICTS, is_faulty
from cortex_review.reviews.answer_key import faulty_stages
from cortex_review.reviews.models import Review, StageVerdict
from cortex_review.reviews.outcomes import latest_resolutions
from cortex_review.scans.models import SHOWABLE, Scan
from cortex_review.traces.models import Record

ABSENT, ACCEPTED = -1, VERDICTS.index(ACCEPT)


def positions(keys: np.ndarray, wanted: Sequence[int] | np.ndarray) -> np.ndarray:
    """The position of each wanted id among the keys, or ABSENT."""
    wanted = np.asarray(wanted, int)
    table = np.full(max(keys.max(initial=0), wanted.max(initial=0)) + 1, ABSENT)
    table[keys] = np.arange(len(keys))
    return table[wanted]


def _factorized(values: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The distinct values, sorted, and each value's position among them."""
    names = sorted(set(values))
    return names, np.fromiter(map({name: at for at, name in enumerate(names)}.__getitem__, values), int)


class Records:
    """Every record that a dataset has had."""

    def __init__(self, batch: Batch) -> None:
        rows = Record.objects.filter(dataset=batch.dataset_id)
        pk, task_type = columns_of(rows, "pk", "task_type")
        self.pk, (self.task_types, self.task_type) = np.array(pk, int), _factorized(task_type)
        ruled_out = Record.objects.filter(scan__in=Scan.objects.filter(status=Scan.Status.EXCLUDED))
        self.on_excluded_scan = np.isin(self.pk, columns_of(ruled_out, "pk")[0])
        mixed = set(batch.dataset.formats) - {cortex.NAME}
        self.staged = ~np.isin(
            self.pk, columns_of(rows.exclude(format=cortex.NAME), "pk")[0] if mixed else []
        )


class Items:
    """A batch's items, except its calibration and practice traces."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.records = batch, Records(batch)
        pk, record, scan, state = columns_of(
            batch.items.filter(known__isnull=True), "pk", "record", "scan", "state"
        )
        order = np.argsort(pk)
        self.pk, self.record, scans = (np.array(column, int)[order] for column in (pk, record, scan))
        self._states, states = _factorized(state)
        self._state = states[order]
        scan, patient, status = columns_of(Scan.objects.all(), "pk", "patient", "status")
        at = positions(np.array(scan, int), scans)
        self.patient, self.showable = _factorized(patient)[1][at], np.isin(status, SHOWABLE)[at]
        at = positions(self.records.pk, self.record)
        self.task_type, self.staged = self.records.task_type[at], self.records.staged[at]
        # Verdicts given on a scan that has since been excluded say nothing about the trace.
        self.excluded = self.are(Item.State.EXCLUDED) | self.records.on_excluded_scan[at]

    def __len__(self) -> int:
        return len(self.pk)

    def are(self, state: str) -> np.ndarray:
        return self._state == (self._states.index(state) if state in self._states else ABSENT)

    def rulings(self) -> list[tuple[int, frozenset[str], bool]]:
        """For each adjudicated item: its position, its faulty stages, and whether the scan was missing."""
        ruled = latest_resolutions().filter(adjudication__isnull=False)
        rows: list[Any] = [row for row in ruled.values_list("item", "adjudication") if row[1]]
        return [
            (at, faulty_stages(ruling["verdicts"]), ruling["without_scan"])
            for at, (_, ruling) in zip(positions(self.pk, [row[0] for row in rows]), rows, strict=True)
            if at != ABSENT
        ]

    def skipped(self) -> np.ndarray:
        skipped = self.batch.assignments.filter(state=Assignment.State.SKIPPED)
        return np.isin(self.pk, columns_of(skipped, "item")[0])


@dataclass
class Reads:
    """A row for each review. `item` is a position among the Items, and `verdict` one in VERDICTS."""

    stages: list[str]
    item: np.ndarray
    reader: np.ndarray
    # NaN where a script did not send it.
    slices_seen: np.ndarray
    significant: np.ndarray
    # A column for each of REASONS.
    reasons: np.ndarray
    # A column for each of `stages`.
    verdict: np.ndarray
    faulty: np.ndarray
    assisted: np.ndarray

    def only(self, rows: np.ndarray) -> Self:
        return type(self)(self.stages, *(getattr(self, one.name)[rows] for one in fields(self)[1:]))

    def of_stage(self, matrix: np.ndarray, stage: str, otherwise: Any) -> np.ndarray:
        return (
            matrix[:, self.stages.index(stage)] if stage in self.stages else np.full(len(matrix), otherwise)
        )


def reads_of(items: Items) -> tuple[Reads, Reads]:
    """Each reader's current review, and their first one. Reviews made without the scan are left out."""
    reviews = Review.objects.alias(batch=Unindexed("assignment__batch")).filter(batch=items.batch.pk)
    ids = ("pk", "assignment", "assignment__item", "reader")
    *columns, slices = columns_of(reviews, *ids, "without_scan", ~Q(skip_reason=""), "slices_seen")
    order = np.argsort(columns[0])
    pk, assignment, item, reader, without_scan, skipped = (np.array(one, int)[order] for one in columns)
    item = positions(items.pk, item)
    # The appended element is the one that ABSENT, which is -1, picks.
    counted = np.append(~items.excluded, False)[item] & (without_scan == 0) & (skipped == 0)
    staged = np.append(items.staged, False)[item] & counted
    every = _with_verdicts(
        pk, counted, staged, item=item, reader=reader, slices_seen=np.array(slices, float)[order]
    )
    latest = len(pk) - 1 - np.unique(assignment[::-1], return_index=True)[1]
    judged = np.flatnonzero(skipped == 0)
    earliest = judged[np.unique(assignment[judged], return_index=True)[1]]
    return every.only(np.sort(latest[counted[latest]])), every.only(np.sort(earliest[counted[earliest]]))


def _with_verdicts(pk: np.ndarray, counted: np.ndarray, staged: np.ndarray, **columns: np.ndarray) -> Reads:
    """Most verdicts accept one of CORTEX's four stages unaided, so only the others are fetched."""
    notable = StageVerdict.objects.exclude(verdict=ACCEPT, assisted="", stage__in=STAGE_NAMES).order_by()
    notable = notable.alias(of=Unindexed("review")).filter(of__range=(pk[0], pk[-1]) if len(pk) else (0, 0))
    rows = sorted(
        notable.values_list("pk", "review", "stage", "verdict", "reasons", "significant", "assisted")
    )
    kept = [
        (at, *row[2:])
        for at, row in zip(positions(pk, [row[1] for row in rows]).tolist(), rows, strict=True)
        if at != ABSENT and counted[at]
    ]
    stages = list(dict.fromkeys([*(STAGE_NAMES if staged.any() else ()), *(row[1] for row in kept)]))
    shape, column = (len(pk), len(stages)), {stage: at for at, stage in enumerate(stages)}
    reads = Reads(
        stages,
        **columns,
        significant=np.zeros(len(pk), bool),
        reasons=np.zeros((len(pk), len(REASONS)), np.int16),
        verdict=np.full(shape, ABSENT, np.int8),
        faulty=np.zeros(shape, bool),
        assisted=np.zeros(shape, bool),
    )
    reads.verdict[staged, : len(STAGE_NAMES)] = ACCEPTED
    for at, stage, verdict, reasons, significant, assisted in kept:
        cell = at, column[stage]
        reads.verdict[cell], reads.assisted[cell] = VERDICTS.index(verdict), bool(assisted)
        if verdict != ACCEPT:
            reads.faulty[cell] = is_faulty(verdict, reasons)
            reads.significant[at] |= significant
            for reason in reasons:
                reads.reasons[at, REASONS.index(reason)] += 1
    return reads
