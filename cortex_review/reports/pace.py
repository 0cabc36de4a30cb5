"""How fast readers go, and so how long work will take."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import CharField, Count, Exists, F, Max, Min, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Cast, Substr
from django.utils import timezone

from cortex_review.batches.models import Batch
from cortex_review.reviews.models import FindingsReview, Review

RECENT = timedelta(days=14)
_ENOUGH, _SAMPLED = 20, 2000
_LONGEST_DAYS = 36_500


class Pace(NamedTuple):
    """The defaults are assumptions, used until there are enough timed reviews."""

    seconds_a_scan: float = 180
    seconds_a_trace: float = 45
    measured: bool = False
    # The share of the traces that are read at all.
    share_read: float = 1

    def hours(self, scans: float, traces: float) -> float:
        return (scans * self.seconds_a_scan + traces * self.share_read * self.seconds_a_trace) / 3600


_ASSUMED: dict[str, Pace] = {
    Batch.Read.TRACES: Pace(),
    Batch.Read.FINDINGS_FIRST: Pace(300, 20),
    Batch.Read.FINDINGS_ONLY: Pace(300, 30, share_read=0.15),
}


def usual_pace(read: str = Batch.Read.TRACES) -> Pace:
    """Measured on the latest reviews that were made in that way."""
    timed = Review.objects.filter(
        revision=1, skip_reason="", without_scan=False, active_seconds__gt=0, assignment__batch__read=read
    )
    rows = timed.values_list("reader", "assignment__batch", "assignment__scan", "active_seconds")
    latest = list(reversed(rows.order_by("-pk")[:_SAMPLED]))
    measured = (
        _of_traces(latest)
        if read == Batch.Read.TRACES
        else _of_findings(read, [row[3] or 0 for row in latest])
    )
    return measured or _ASSUMED[read]


def _of_traces(rows: list[Any]) -> Pace | None:
    """A scan's time is how much longer its first trace takes."""
    firsts: dict[tuple[Any, ...], float] = {}
    later = []
    for *sitting, seconds in rows:
        if tuple(sitting) in firsts:
            later.append(seconds)
        else:
            firsts[tuple(sitting)] = seconds
    if len(later) < _ENOUGH:
        return None
    return Pace(max(0, fmean(firsts.values()) - fmean(later)), fmean(later), measured=True)


def _of_findings(read: str, traces: list[float]) -> Pace | None:
    """A scan's time is that of its list."""
    timed = FindingsReview.objects.filter(
        revision=1, without_scan=False, active_seconds__gt=0, list__batch__read=read
    )
    lists = list(
        timed.order_by("-pk").values_list("active_seconds", "left_unread", "list__traces")[:_SAMPLED]
    )
    if min(len(traces), 4 * len(lists)) < _ENOUGH:
        return None
    unread = sum(row[1] for row in lists) / sum(row[2] for row in lists)
    return Pace(fmean(row[0] or 0 for row in lists), fmean(traces), True, 1 - unread)


def reader_pace(batch: Batch) -> dict[int | None, dict[str, Any]]:
    """`a_day` is a reader's traces per calendar day over the last fortnight, or since they began."""
    now = timezone.now()
    recent = Q(revision=1, submitted_at__gt=now - RECENT)
    timed = Q(revision=1, active_seconds__isnull=False)
    sums = {"seconds": Sum("active_seconds"), "first": Min("submitted_at"), "last": Max("submitted_at")}
    reviews = Review.objects.filter(assignment__batch=batch).values("reader")
    found: dict[int, Any] = {
        row["reader"]: row
        for row in reviews.annotate(
            **sums, timed=Count("pk", filter=timed), recent=Count("pk", filter=recent)
        )
    }
    # The time on a list is shared among its traces, and one that it left unread counts as dealt with.
    lists = FindingsReview.objects.filter(list__batch=batch).values(reader=F("assignment__reader"))
    counts = {"timed": Sum("left_unread", filter=timed), "recent": Sum("left_unread", filter=recent)}
    for row in lists.annotate(**sums, **counts) if batch.has_findings else ():
        own = found.setdefault(row["reader"], {**row, "seconds": 0, "timed": 0, "recent": 0})
        own.update({name: (own[name] or 0) + (row[name] or 0) for name in ("seconds", *counts)})
        own.update(first=min(own["first"], row["first"]), last=max(own["last"], row["last"]))
    rows = found.values()
    return {
        row["reader"]: {
            "active_seconds": row["seconds"] or 0,
            "seconds_a_trace": row["seconds"] / row["timed"] if row["timed"] else None,
            "a_day": row["recent"] / max(1, min(now - row["first"], RECENT) / timedelta(days=1)),
            "last_submitted_at": row["last"],
        }
        for row in rows
    }


def finish_of(left: int, a_day: float) -> date | None:
    if not (left and a_day):
        return None
    return (timezone.now() + timedelta(days=min(left / a_day, _LONGEST_DAYS))).date()


def batch_pace(readers: Sequence[dict[str, Any]], stranded: int) -> dict[str, Any]:
    """A batch ends when its slowest reader does, or later if the team must also clear unclaimed work."""
    left = sum(row["open"] for row in readers)
    timed = [row for row in readers if row["seconds_a_trace"]]
    seconds = sum(row["active_seconds"] for row in readers)
    each = seconds / sum(row["active_seconds"] / row["seconds_a_trace"] for row in timed) if timed else None
    finishes = [row["expected_finish"] for row in readers if row["username"] and row["open"]]
    finishes.append(finish_of(left, sum(row["a_day"] for row in readers if row["reviewing"])))
    return {
        "done": sum(row["submitted"] + row["unread"] for row in readers),
        "left": left,
        "active_seconds": seconds,
        "seconds_a_trace": each,
        "hours_left": each and each * left / 3600,
        "expected_finish": None if stranded or None in finishes else max(finishes),
        "stranded": stranded,
    }


def _first_reads(batch: Batch) -> QuerySet[Any]:
    """Adds the UTC `day` as text, because on SQLite TruncDate would call Python for every row."""
    judged = Review.objects.filter(skip_reason="")
    earlier = judged.filter(assignment=OuterRef("assignment"), revision__lt=OuterRef("revision"))
    first = judged.filter(Q(revision=1) | ~Exists(earlier), assignment__batch=batch)
    return first.annotate(day=Substr(Cast("submitted_at", CharField()), 1, 10))


def reads_by_day(batch: Batch) -> list[dict[str, Any]]:
    return list(_first_reads(batch).values("day").annotate(reads=Count("*")).order_by("day"))


def items_read_on(batch: Batch, day: str) -> Iterable[int]:
    return _first_reads(batch).filter(day=day).values_list("assignment__item", flat=True)
