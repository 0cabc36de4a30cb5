"""Storing a new batch."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import IntegrityError
from django.db.models import Model

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.batches.allocation import Examination, lay_out
from cortex_review.batches.comparison import check_size, fill_comparison
from cortex_review.batches.incomplete import incomplete, writing
from cortex_review.batches.models import Assignment, Batch, Frame, Item
from cortex_review.batches.plan import Plan
from cortex_review.batches.queue import prepare_ahead
from cortex_review.batches.reviewers import hold_active
from cortex_review.common.bulk import count_rows_again, insert_rows
from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.text import name_fault
from cortex_review.scans.models import Scan
from cortex_review.traces.selectors import find_dataset

_MANY = 500
_ROWS_A_TRANSACTION = 4000


def create_batch(plan: Plan, by: User | None = None) -> Batch:
    if fault := name_fault(plan.name):
        raise UserError(f"The batch's name {fault}.")
    name = plan.name.strip()
    taken = Conflict(f"There is already a batch called {plan.name}.")
    reviewers, layout = list(dict.fromkeys(plan.reviewers)), lay_out(plan)
    check_size(plan, layout.examinations)
    if Batch.objects.filter(name=name).exists():
        raise taken
    batch = Batch(
        dataset=find_dataset(plan.criteria["dataset"]),
        readers=plan.readers,
        double_share=plan.double_share or None,
        criteria=dict(plan.criteria),
        population=len(layout.population),
        top=plan.top,
        sample=plan.sample,
        seed=layout.seed,
        unit=plan.drawn_by,
        per_scan=plan.per_scan,
        stratify=[name for name in plan.stratify if name not in layout.spread],
        spread=layout.spread,
        allocation=plan.allocation,
        strata=[stratum._asdict() for stratum in layout.strata],
        order=plan.served_in,
        answer_key=plan.key.batch if plan.key else None,
        practice=plan.practice,
        read=plan.read,
        of_conflicts=bool(plan.criteria.get("conflicts")),
        runs=list(plan.outputs) or None,
        created_by=by,
        **plan.options,
    )
    frame = Frame.of(batch, layout.population)
    with incomplete(batch):
        items = (
            fill_comparison(batch, plan, layout.examinations)
            if plan.outputs
            else _fill(batch, layout.examinations)
        )
        with writing(batch):
            hold_active(reviewers)
            batch.name, batch.complete = name, True
            try:
                batch.save(update_fields=["name", "complete", "suspects_until"])
            except IntegrityError:
                raise taken from None
            batch.reviewers.set(reviewers)
            frame.save()
            log_event(by, "batch_created", name, reviewers=[user.username for user in reviewers])
    if items > _MANY:
        count_rows_again(Item, Assignment, Scan)
    for reviewer in reviewers:
        prepare_ahead(reviewer, batch)
    return batch


def _fill(batch: Batch, examinations: list[Examination]) -> int:
    work = [(one, examination.readers) for examination in examinations for one in examination.traces]
    work.sort(key=lambda pair: not pair[0].early)
    _insert(
        batch,
        Item,
        ("batch_id", "record_id", "scan_id", "readers", "stratum", "probability", "state", "known"),
        (
            (batch.pk, one.record, one.scan, len(readers), one.stratum)
            + (
                (None, Item.State.KNOWN.value, json.dumps(one.known))
                if one.known
                else (one.probability, Item.State.PENDING.value, None)
            )
            for one, readers in work
        ),
    )
    items, state = dict(batch.items.values_list("record", "pk")), Assignment.State.OPEN.value
    _insert(
        batch,
        Assignment,
        ("item_id", "batch_id", "scan_id", "slot", "reader_id", "state", "revision"),
        (
            (items[one.record], batch.pk, one.scan, slot, None if batch.pool else reader.pk, state, 0)
            for one, readers in work
            for slot, reader in enumerate(readers)
        ),
    )
    if early := sum(len(readers) for one, readers in work if one.early):
        batch.suspects_until = batch.assignments.order_by("pk").values_list("pk", flat=True)[early - 1]
    return len(work)


def _insert(batch: Batch, model: type[Model], columns: Sequence[str], rows: Iterator[Sequence[Any]]) -> None:
    while some := list(islice(rows, _ROWS_A_TRANSACTION)):
        with writing(batch):
            insert_rows(model, columns, some)
