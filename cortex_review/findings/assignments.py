"""Serving an examination's list of findings to a reader."""

from typing import Any

from django.db import transaction
from django.db.models import Q

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch, FindingsAssignment
from cortex_review.batches.queue import next_unanswered
from cortex_review.common.errors import Conflict
from cortex_review.findings.listing import finding_list
from cortex_review.findings.selectors import examination_of, traces_of
from cortex_review.reviews.models import FindingsDraft, FindingsList
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Record

_DELETED = "An admin has deleted the batch that this examination was in."


def next_findings(reader: User, batch_id: int | None = None) -> FindingsAssignment | None:
    if not (slot := next_unanswered(reader, batch_id)):
        return None
    batch, scan = slot.batch, slot.scan
    key: dict[str, Any] = {"batch": batch, "examination": scan.examination}
    # The traces are read before anything is locked.
    fields = {} if FindingsList.objects.filter(**key).exists() else _list_fields(batch, scan)
    with transaction.atomic():
        if not Batch.objects.select_for_update(no_key=True).filter(pk=batch.pk).values("pk"):
            raise Conflict(_DELETED, "released")
        if fields:
            FindingsList.objects.get_or_create(**key, defaults=fields)
        return FindingsAssignment.objects.update_or_create(**key, reader=reader, defaults={"scan": scan})[0]


def _list_fields(batch: Batch, scan: Scan) -> dict[str, Any]:
    """It covers the examination's current traces, and any that were superseded after the batch took them."""
    # In a blind comparison, the dataset's own wordings would show which output is the reference.
    current = (
        Record.objects.none() if batch.runs else traces_of(scan.examination).filter(dataset=batch.dataset_id)
    )
    taken = batch.items.filter(scan__examination=scan.examination)
    records = Record.objects.filter(Q(pk__in=current) | Q(pk__in=taken.values("record")))
    found = finding_list(examination_of(scan.examination, records, scan.name))
    mentions = {row["key"]: row.pop("mentions") for row in found["findings"]}
    wordings = {"mentions": mentions, "not_understood": found["not_understood"]}
    return {"scan": scan, "traces": found["traces"], "rows": found["findings"], "wordings": wordings}


def list_of(assignment: FindingsAssignment) -> FindingsList:
    return FindingsList.objects.get(batch=assignment.batch_id, examination=assignment.examination)


def lock_list(batch_id: int, examination: str) -> FindingsList:
    """Whatever changes a list's drafts, reviews or outcome takes this lock, and then any item's."""
    lists = FindingsList.objects.select_for_update(no_key=True).defer("wordings")
    for found in lists.filter(batch=batch_id, examination=examination):
        return found
    raise Conflict(_DELETED, "released")


def shown_rows(listed: FindingsList) -> dict[str, Any]:
    mentions = listed.wordings["mentions"]
    return {
        "examination": listed.examination,
        "traces": listed.traces,
        "findings": [row | {"mentions": mentions[row["key"]]} for row in listed.rows],
        "not_understood": listed.wordings["not_understood"],
    }


def own_draft(listed: FindingsList, author: User, is_ruling: bool = False) -> FindingsDraft:
    """A new one is not saved yet."""
    key = {"list": listed, "author": author, "is_ruling": is_ruling}
    return FindingsDraft.objects.filter(**key).first() or FindingsDraft(**key)


def own_traces(assignment: FindingsAssignment, in_conflicts: bool = False) -> list[Assignment]:
    """The reader's assignments on the examination, in the order in which their items are locked.

    `in_conflicts` adds those in the batches of conflicts that hold their traces to the same findings.
    """
    scans, batch = Scan.objects.filter(examination=assignment.examination), assignment.batch
    batches = Q(batch=batch)
    if in_conflicts and not batch.practice:
        of_conflicts = Batch.objects.filter(
            dataset=batch.dataset_id, of_conflicts=True, read=Batch.Read.TRACES
        )
        batches |= Q(batch__in=of_conflicts.exclude(state=Batch.State.CLOSED))
    theirs = Assignment.objects.filter(batches, reader=assignment.reader_id, scan__in=scans)
    return list(theirs.select_related("batch", "scan", "item__record").order_by("item"))
