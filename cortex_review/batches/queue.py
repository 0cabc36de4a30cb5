"""What a reader is served next, and getting its scan ready beforehand."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from cortex_review.accounts.models import User
from cortex_review.batches.assistance import dispensable
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.common.compiled import compiled, first
from cortex_review.scans.models import SHOWABLE, Scan
from cortex_review.scans.preparation_queue import expect_scan

SCANS_AHEAD = 2


def unfinished(batch: Batch | int) -> QuerySet[Assignment]:
    """Open slots, whoever holds them, whether or not their scan can be shown."""
    excluded = Item.objects.filter(batch=batch, state=Item.State.EXCLUDED)
    return Assignment.objects.filter(batch=batch, state=Assignment.State.OPEN).exclude(item__in=excluded)


def _servable(batch: int, without_scans: bool) -> QuerySet[Assignment]:
    scan = Scan.objects.filter(pk=OuterRef("scan"))
    shown = scan.exclude(status=Scan.Status.EXCLUDED) if without_scans else scan.filter(status__in=SHOWABLE)
    return unfinished(batch).filter(Exists(shown)).order_by("pk")


def free_for(reader: User | int, slots: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """The unclaimed slots on items that this reader has not had."""
    had = Assignment.objects.filter(item=OuterRef("item"), reader=reader)
    return slots.filter(~Exists(had), reader=None)


@compiled
def _open_batches(reader: int) -> QuerySet[Batch]:
    return Batch.objects.filter(reviewers=reader, state=Batch.State.OPEN).order_by("pk")


@compiled
def _started(reader: int) -> QuerySet[Assignment, tuple[int, int]]:
    started = Assignment.objects.filter(reader=reader, state=Assignment.State.OPEN, started_at__isnull=False)
    return started.order_by("started_at", "pk").values_list("pk", "batch")


@compiled
def _if_servable(batch: int, pk: int, *, without_scans: bool) -> QuerySet[Assignment]:
    return _servable(batch, without_scans).filter(pk=pk).select_related("scan", "item__record")


def next_assignment(reader: User, batch_id: int | None = None) -> Assignment | None:
    """The scan they are in the middle of; else their own work in order; else work from the pool."""
    batches = {batch.pk: batch for batch in _open_batches(reader.pk) if batch_id in (None, batch.pk)}
    for pk, batch_pk in _started(reader.pk):
        batch = batches.get(batch_pk)
        if batch and (found := first(_if_servable(batch_pk, pk, without_scans=batch.allow_missing_scans))):
            found.batch = batch
            return found
    for batch in batches.values():
        # Their own share of the rest must not come before suspects that are still in the pool.
        for within in [Q(pk__lte=batch.suspects_until), Q()] if batch.suspects_until else [Q()]:
            if found := _own(reader, batch, within).first() or _claim(reader, batch, within):
                same_scan = unfinished(batch).filter(_same_round(found), reader=reader, scan=found.scan_id)
                same_scan.filter(started_at=None).update(started_at=timezone.now())
                expect_scan(found.scan, wanted_now=True)
                with dispensable("preparing the next scans", found.pk):
                    prepare_ahead(reader, batch, after=found.scan)
                return found
    return None


def _same_round(assignment: Assignment) -> Q:
    until = assignment.batch.suspects_until or 0
    return Q(pk__lte=until) if assignment.pk <= until else Q(pk__gt=until)


def _own(reader: User, batch: Batch, within: Q) -> QuerySet[Assignment]:
    return (
        _servable(batch.pk, batch.allow_missing_scans).filter(within, reader=reader).select_related("batch")
    )


def _claim(reader: User, batch: Batch, within: Q) -> Assignment | None:
    """Takes one slot on each item of the first examination that has any."""
    free = free_for(reader, _servable(batch.pk, batch.allow_missing_scans)).filter(within)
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


@compiled
def _first_scan(
    batch: int, reader: int, passed: list[int], *, own: bool, without_scans: bool
) -> QuerySet[Scan]:
    slots = _servable(batch, without_scans).exclude(scan__in=passed)
    slots = slots.filter(reader=reader) if own else free_for(reader, slots)
    return Scan.objects.filter(pk=slots.values("scan")[:1])


def upcoming_scans(reader: User, batch: Batch, after: Scan | None, limit: int) -> list[Scan]:
    found: list[Scan] = []
    for own in (True, False) if batch.state == Batch.State.OPEN else ():
        while len(found) < limit:
            passed = [scan.pk for scan in (after, *found) if scan]
            if not (
                one := _first_scan(
                    batch.pk, reader.pk, passed, own=own, without_scans=batch.allow_missing_scans
                )
            ):
                break
            found += one
    return found


def prepare_ahead(reader: User, batch: Batch, after: Scan | None = None) -> None:
    for scan in upcoming_scans(reader, batch, after, SCANS_AHEAD):
        expect_scan(scan)
