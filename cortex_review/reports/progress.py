"""How far each batch and each reader has got. More of either take no more queries."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet

from cortex_review.accounts.models import Event, User
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.batches.queue import unfinished
from cortex_review.jobs.broker import SCANS
from cortex_review.jobs.models import Job
from cortex_review.reports.pace import finish_of, reader_pace
from cortex_review.scans.models import SHOWABLE, Scan


def batch_progress(batches: Sequence[Batch]) -> dict[int, dict[str, Any]]:
    """For each batch, how many of its items are in each state, and how many are held up."""
    items = Item.objects.filter(batch__in=batches)
    states = {batch.pk: dict.fromkeys(Item.State.values, 0) for batch in batches}
    for pk, state, number in items.values_list("batch", "state").annotate(n=Count("*")):
        states[pk][state] = number
    waiting = dict(_waiting(batches).values_list("batch").annotate(n=Count("*")))
    excluded = dict(_read_on_excluded_scans(batches).values_list("batch").annotate(n=Count("*")))
    skips = Assignment.objects.filter(batch__in=batches, state="skipped", item__state="pending")
    skipped = dict(skips.values_list("batch").annotate(n=Count("item", distinct=True)))
    return {
        batch.pk: {
            "states": states[batch.pk],
            "total": sum(states[batch.pk].values()),
            "waiting_for_scan": waiting.get(batch.pk, 0),
            "on_excluded_scans": excluded.get(batch.pk, 0),
            "skipped": skipped.get(batch.pk, 0),
        }
        for batch in batches
    }


def _waiting(batches: Sequence[Batch]) -> QuerySet[Item]:
    held_up = Q(batch__allow_missing_scans=False) | Q(scan__status=Scan.Status.EXCLUDED)
    unread = Exists(Assignment.objects.filter(item=OuterRef("pk"), state=Assignment.State.OPEN))
    return Item.objects.filter(
        held_up,
        Q(state=Item.State.PENDING) | Q(unread, state=Item.State.KNOWN),
        batch__in=batches,
        scan__in=Scan.objects.exclude(status__in=SHOWABLE),
    )


def _read_on_excluded_scans(batches: Sequence[Batch]) -> QuerySet[Item]:
    """These items keep their state, in case the scan is included again."""
    return Item.objects.filter(
        batch__in=batches,
        state__in=[Item.State.VERIFIED, Item.State.REJECTED, Item.State.DISPUTED],
        scan__in=Scan.objects.exclude(exclusion=""),
    )


def _slots(batch: Batch) -> list[QuerySet[Assignment]]:
    """The assignments that count as work, done or not, except unclaimed ones on calibration traces."""
    needed = unfinished(batch).exclude(reader=None, item__in=batch.items.filter(state=Item.State.KNOWN))
    return [batch.assignments.exclude(state=Assignment.State.OPEN), needed]


def _known_to_claim(batch: Batch) -> Iterator[tuple[int | None, int]]:
    """The unclaimed calibration slots that someone can take. Only a practice batch names the reader."""
    if not batch.answer_key_id:
        return
    reviewers = set(batch.reviewers.filter(is_active=True).values_list("pk", flat=True))
    holders: dict[int, list[int | None]] = defaultdict(list)
    for item, reader in batch.assignments.filter(item__state=Item.State.KNOWN).values_list("item", "reader"):
        holders[item].append(reader)
    for item, readers in holders.items():
        for claimant in sorted(reviewers.difference(readers))[: readers.count(None)]:
            yield claimant if batch.practice else None, item


def reader_progress(batch: Batch) -> list[dict[str, Any]]:
    """A row for everyone with work in the batch. The row with no name counts unclaimed slots."""
    counts: dict[int | None, Counter[str]] = defaultdict(Counter)
    for slots in _slots(batch):
        for reader, state, number in slots.values_list("reader", "state").annotate(n=Count("*")):
            counts[reader][state] = number
    for reader, _ in _known_to_claim(batch):
        counts[reader][Assignment.State.OPEN] += 1
    paces, reviewers = reader_pace(batch), {user.pk: user.is_active for user in batch.reviewers.all()}
    people = User.objects.filter(pk__in=[*filter(None, counts), *reviewers]).order_by("username")
    names: dict[int | None, str] = dict(people.values_list("pk", "username"))
    unread = {"active_seconds": 0, "seconds_a_trace": None, "a_day": 0, "last_submitted_at": None}
    return [
        {
            "username": names.get(pk),
            "reviewing": bool(pk and reviewers.get(pk)),
            **{state: counts[pk][state] for state in Assignment.State.values},
            **(pace := paces.get(pk, unread)),
            "expected_finish": finish_of(counts[pk][Assignment.State.OPEN], pace["a_day"]),
        }
        for pk in [*names, *([None] if None in counts else [])]
    ]


def stranded(batch: Batch) -> QuerySet[Item]:
    """The items that have more unclaimed slots than reviewers who could take them."""
    if not batch.assignments.filter(reader=None).exists():
        return Item.objects.none()
    active = list(batch.reviewers.filter(is_active=True))
    slots = batch.assignments.filter(Q(reader=None) | Q(reader__in=active))
    crowded = slots.values("item").annotate(n=Count("*")).filter(n__gt=len(active)).values("item")
    return Item.objects.filter(pk__in=crowded, state=Item.State.PENDING)


def items_given(batch: Batch, username: str) -> list[int]:
    return [item for state in Assignment.State.values for item in items_worked(batch, f"{state}:{username}")]


def items_worked(batch: Batch, tag: str) -> list[int]:
    """`tag` is a slot's state, a colon and the reader's name, which is empty for unclaimed work."""
    state, _, username = tag.partition(":")
    reader = User.objects.filter(username=username).values_list("pk", flat=True).first() if username else None
    if username and not reader:
        return []
    held = [
        slots.filter(reader=reader, state=state).values_list("item", flat=True) for slots in _slots(batch)
    ]
    known = _known_to_claim(batch) if state == Assignment.State.OPEN else ()
    return [*held[0], *held[1], *(item for whose, item in known if whose == reader)]


def items_waiting(batch: Batch, cause: str) -> Iterable[int]:
    held = {
        "scan": _waiting([batch]),
        "reviewer": stranded(batch),
        "inclusion": _read_on_excluded_scans([batch]),
    }
    return held.get(cause, Item.objects.none()).values_list("pk", flat=True)


def change_stamp(readers: Sequence[dict[str, Any]]) -> str:
    """Changes whenever a statistic can: after a review, an action in the log, or a job."""
    latest = [
        [(row["username"], row["last_submitted_at"]) for row in readers],
        Event.objects.aggregate(Max("pk")),
        Job.objects.exclude(queue=SCANS).aggregate(Max("finished_at")),
    ]
    return hashlib.sha256(str(latest).encode()).hexdigest()[:16]
