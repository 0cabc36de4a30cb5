"""What a reader is served next, and getting its scan ready beforehand."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from cortex_review.accounts.models import User
from cortex_review.batches.assistance import dispensable
from cortex_review.batches.models import Assignment, Batch, FindingsAssignment, Item
from cortex_review.scans.models import SHOWABLE, Scan
from cortex_review.scans.tasks import expect_scan

SCANS_AHEAD = 2
_NOT_EXCLUDED = [status for status in Scan.Status if status != Scan.Status.EXCLUDED]

# Django takes longer to build these queries than the database takes to answer them. So the part
# that is the same for every request is built once, here.
WITH_TRACE = Assignment.objects.select_related("batch", "scan", "item__record").defer(
    *(f"batch__{name}" for name in Batch.DESIGN)
)
_STARTED = WITH_TRACE.filter(
    Q(scan__status__in=SHOWABLE) | Q(batch__allow_missing_scans=True, scan__status__in=_NOT_EXCLUDED),
    ~Q(item__state=Item.State.EXCLUDED),
    state=Assignment.State.OPEN,
    started_at__isnull=False,
    batch__state=Batch.State.OPEN,
    batch__reviewers=F("reader"),
).order_by("started_at", "pk")
# By whether the batch allows missing scans. With joins in place of Exists, SQLite sorts every assignment.
_SERVABLE = {
    allow_missing: Assignment.objects.filter(
        Exists(Scan.objects.filter(pk=OuterRef("scan"), status__in=statuses)),
        ~Exists(Item.objects.filter(pk=OuterRef("item"), state=Item.State.EXCLUDED)),
        state=Assignment.State.OPEN,
    ).order_by("pk")
    for allow_missing, statuses in ((False, SHOWABLE), (True, _NOT_EXCLUDED))
}


def unfinished(batch: Batch) -> QuerySet[Assignment]:
    """Open assignments, whoever holds them, whether or not their scan can be shown."""
    excluded = Item.objects.filter(batch=batch, state=Item.State.EXCLUDED)
    return Assignment.objects.filter(batch=batch, state=Assignment.State.OPEN).exclude(item__in=excluded)


def _servable(batch: Batch) -> QuerySet[Assignment]:
    return _SERVABLE[batch.allow_missing_scans].filter(batch=batch)


def free_for(reader: User, slots: QuerySet[Assignment, Any]) -> QuerySet[Assignment, Any]:
    """The unclaimed slots on items that this reader has not had."""
    had = Assignment.objects.filter(item=OuterRef("item"), reader=reader)
    return slots.filter(~Exists(had), reader=None)


def next_assignment(reader: User, batch_id: int | None = None) -> Assignment | None:
    """From the scan that the reader has started, or else their own work in order, or else the pool."""
    started = _STARTED if batch_id is None else _STARTED.filter(batch__in=Batch.objects.filter(pk=batch_id))
    if found := started.filter(reader=reader).first():
        return found
    for batch in _open_batches(reader, batch_id):
        answered = Q(scan__in=answered_scans(reader, batch)) if batch.has_findings else Q()
        if found := _first(reader, batch, answered):
            same_scan = unfinished(batch).filter(_same_round(found), reader=reader, scan=found.scan_id)
            same_scan.filter(started_at=None).update(started_at=timezone.now())
            return found
    return None


def next_unanswered(reader: User, batch_id: int | None = None) -> Assignment | None:
    """Their first trace on an examination whose findings they have still to submit."""
    for batch in _open_batches(reader, batch_id):
        if batch.has_findings and (
            found := _first(reader, batch, ~Q(scan__in=answered_scans(reader, batch)))
        ):
            return found
    return None


def answered_scans(reader: User, batch: Batch) -> QuerySet[Scan]:
    answered = FindingsAssignment.objects.filter(batch=batch, reader=reader, revision__gt=0)
    return Scan.objects.filter(examination__in=answered.values("examination"))


def _open_batches(reader: User, batch_id: int | None) -> list[Batch]:
    batches = reader.batches.filter(state=Batch.State.OPEN).order_by("pk")
    return [batch for batch in batches if batch_id in (None, batch.pk)]


def _first(reader: User, batch: Batch, among: Q) -> Assignment | None:
    """Their own work in order, or else the pool. Its scan and the next ones are made ready."""
    # Their own share of the rest must not come before suspects that are still in the pool.
    for within in [Q(pk__lte=batch.suspects_until), Q()] if batch.suspects_until else [Q()]:
        if found := _own(reader, batch, within & among).first() or _claim(reader, batch, within & among):
            expect_scan(found.scan, wanted_now=True)
            with dispensable("preparing the next scans", found.pk):
                prepare_ahead(reader, batch, after=found.scan)
            return found
    return None


def _same_round(assignment: Assignment) -> Q:
    until = assignment.batch.suspects_until or 0
    return Q(pk__lte=until) if assignment.pk <= until else Q(pk__gt=until)


def _own(reader: User, batch: Batch, within: Q) -> QuerySet[Assignment]:
    return _servable(batch).filter(within, reader=reader).select_related("batch")


def _claim(reader: User, batch: Batch, within: Q) -> Assignment | None:
    """Takes one slot on each item of the first examination that has any."""
    free = free_for(reader, _servable(batch)).filter(within)
    own = _own(reader, batch, within)
    if not free.exists():
        # Their other tab may just have claimed the last of it.
        return own.first()
    with transaction.atomic():
        # Claims in one batch take turns, so that two readers never split an examination between them.
        Batch.objects.select_for_update(no_key=True).get(pk=batch.pk)
        # With their row locked, a deactivation either is seen here or waits and releases this claim.
        if not batch.reviewers.select_for_update(of=["self"], no_key=True).filter(
            pk=reader.pk, is_active=True
        ):
            return None
        # A slot can vanish on the way, when the reader who skipped it takes it back.
        while not (found := own.first()) and (slot := free.first()):
            scans = list(Scan.objects.filter(examination=slot.scan.examination))
            slots = free_for(reader, unfinished(batch)).filter(scan__in=scans).order_by("-pk")
            one_an_item = list(dict(slots.values_list("item", "pk")).values())
            Assignment.objects.filter(pk__in=one_an_item, reader=None).update(reader=reader)
    return found


def upcoming_scans(reader: User, batch: Batch, after: Scan | None) -> Iterator[Scan]:
    """The scans that the reader will be served after this one. Each costs a query when it is asked for."""
    if batch.state != Batch.State.OPEN:
        return
    passed, scans = [after.pk] if after else [], _servable(batch).values_list("scan", flat=True)
    for own in (True, False):
        slots = scans.filter(reader=reader) if own else free_for(reader, scans)
        while scan_id := slots.exclude(scan__in=passed).first():
            passed.append(scan_id)
            yield Scan.objects.get(pk=scan_id)


def next_volume(reader: User, batch: Batch, after: Scan) -> Scan | None:
    """The scan that their browser should fetch in advance."""
    upcoming = next(upcoming_scans(reader, batch, after), None)
    return upcoming if upcoming and upcoming.pictures is None else None


def prepare_ahead(reader: User, batch: Batch, after: Scan | None = None) -> None:
    for scan in islice(upcoming_scans(reader, batch, after), SCANS_AHEAD):
        expect_scan(scan)
