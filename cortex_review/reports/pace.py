"""How fast readers go, and so how long work will take."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import CharField, Count, Exists, Max, Min, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Cast, Substr
from django.utils import timezone

from cortex_review.batches.models import Batch
from cortex_review.reviews.models import Review

RECENT = timedelta(days=14)
_ENOUGH, _SAMPLED = 20, 2000
_LONGEST_DAYS = 36_500


class Pace(NamedTuple):
    """The defaults are a guess, used until there are enough timed reviews."""

    seconds_a_scan: float = 180
    seconds_a_trace: float = 45
    measured: bool = False

    def hours(self, scans: float, traces: float) -> float:
        return (scans * self.seconds_a_scan + traces * self.seconds_a_trace) / 3600


def usual_pace() -> Pace:
    """Measured on the latest reviews. A scan's time is how much longer its first trace takes."""
    timed = Review.objects.filter(revision=1, skip_reason="", without_scan=False, active_seconds__gt=0)
    rows = timed.values_list("reader", "assignment__batch", "assignment__scan", "active_seconds")
    firsts: dict[tuple[Any, ...], float] = {}
    later = []
    for *sitting, seconds in reversed(rows.order_by("-pk")[:_SAMPLED]):
        if tuple(sitting) in firsts:
            later.append(seconds or 0)
        else:
            firsts[tuple(sitting)] = seconds or 0
    if len(later) < _ENOUGH:
        return Pace()
    return Pace(max(0, fmean(firsts.values()) - fmean(later)), fmean(later), measured=True)


def reader_pace(batch: Batch) -> dict[int | None, dict[str, Any]]:
    """`a_day` is a reader's traces per calendar day over the last fortnight, or since they began."""
    now = timezone.now()
    rows = (
        Review.objects.filter(assignment__batch=batch)
        .values("reader")
        .annotate(
            seconds=Sum("active_seconds"),
            timed=Count("pk", filter=Q(revision=1, active_seconds__isnull=False)),
            recent=Count("pk", filter=Q(revision=1, submitted_at__gt=now - RECENT)),
            first=Min("submitted_at"),
            last=Max("submitted_at"),
        )
    )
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
        "done": sum(row["submitted"] for row in readers),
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
