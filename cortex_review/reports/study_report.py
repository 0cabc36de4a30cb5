"""The study report's content: what a paper needs to say about a batch, with pseudonyms for people."""

from collections import Counter
from typing import Any

from django.db.models import Count, Max, Min

from cortex_review.accounts.models import Role, User
from cortex_review.batches.models import Assignment, Batch, Frame, Item
from cortex_review.batches.summary import describe_design
from cortex_review.reports.automated_agreement import compare_with_readers
from cortex_review.reports.display import for_print
from cortex_review.reports.estimate import estimate_soundness
from cortex_review.reports.findings_statistics import findings_report
from cortex_review.reports.progress import reader_progress
from cortex_review.reports.run_tables import run_tables
from cortex_review.reports.statistics import batch_statistics
from cortex_review.reviews.models import Review
from cortex_review.reviews.outcomes import latest_resolutions, latest_reviews
from cortex_review.runs.results import printed_results
from cortex_review.scans.models import Scan


def study_of(batch: Batch) -> dict[str, Any]:
    statistics = batch_statistics(batch)
    scores = {row.pop("username"): row for row in statistics.pop("calibration")}
    work = {row["username"]: row for row in reader_progress(batch) if row["last_submitted_at"]}
    adjudicated = latest_resolutions(batch).filter(adjudication__isnull=False)
    settled = dict(adjudicated.values_list("decided_by__username").annotate(n=Count("*")))
    reviews = Review.objects.filter(assignment__batch=batch)
    period = reviews.aggregate(first=Min("submitted_at"), last=Max("submitted_at"))
    return {
        # A report stored without an edition is made again with its own, earlier wording.
        "edition": 2,
        "name": batch.name,
        "dataset": batch.dataset.name,
        "design": describe_design(batch),
        "unit": batch.unit,
        "strata": batch.strata if batch.stratify else [],
        "practice": batch.practice,
        "admins": User.objects.filter(username__in=work, role=Role.ADMIN).count(),
        "guidelines": batch.guidelines.replace("**", ""),
        "report": batch.report,
        "period": [time.date().isoformat() for time in period.values() if time],
        "people": [
            {
                "pseudonym": person.pseudonym,
                "specialty": person.specialty,
                "years": person.years_of_experience,
                "read": work.get(person.username, {}).get("submitted", 0),
                "hours": work.get(person.username, {}).get("active_seconds", 0) / 3600,
                "adjudicated": settled.get(person.username, 0),
                "calibration": scores.get(person.username),
            }
            for person in User.objects.filter(username__in=[*work, *settled]).order_by("pseudonym")
        ],
        "flow": _flow(batch),
        "figures": for_print(statistics),
        **for_print(estimate_soundness(batch)),
        "machines": for_print(compare_with_readers(batch)),
        "findings": for_print(findings_report(batch)),
        "runs": run_tables(printed_results(batch.dataset)),
        "reasons": (+Counter(statistics["reasons"])).most_common(),
    }


def _flow(batch: Batch) -> dict[str, Any]:
    items = batch.items.filter(known__isnull=True)
    outcomes: Counter[str] = Counter()
    exclusions: Counter[str] = Counter()
    ruled_out = items.filter(scan__status=Scan.Status.EXCLUDED).exclude(state=Item.State.EXCLUDED)
    for reason, number in ruled_out.values_list("scan__exclusion").annotate(n=Count("*")):
        outcomes[Item.State.EXCLUDED] += number
        exclusions[f"Its scan was excluded: {reason}"] += number
    resolutions = latest_resolutions(batch).filter(item__known__isnull=True).exclude(item__in=ruled_out)
    rows = resolutions.values_list("state", "changes", "adjudication", "reason")
    for state, changes, adjudication, reason in rows:
        outcomes["corrected" if changes else state] += 1
        outcomes["adjudicated"] += bool(adjudication)
        outcomes["own_item"] += bool(adjudication and adjudication["own_item"])
        if state == Item.State.EXCLUDED:
            exclusions[reason] += 1
    current = latest_reviews().filter(assignment__item__in=items)
    skips = current.filter(assignment__state=Assignment.State.SKIPPED).values_list("skip_reason")
    settled = outcomes[Item.State.VERIFIED] + outcomes["corrected"] + outcomes[Item.State.REJECTED]
    judged = current.filter(skip_reason="")
    return {
        "population": batch.population * len(batch.runs) if batch.runs else batch.population,
        "added": _added(batch),
        **items.aggregate(
            items=Count("*"),
            scans=Count("scan", distinct=True),
            patients=Count("scan__patient", distinct=True),
        ),
        "read_twice": items.filter(readers__gt=1).count(),
        "known": batch.items.filter(known__isnull=False).count(),
        "pending": items.filter(state=Item.State.PENDING).exclude(pk__in=ruled_out).count(),
        "unread": outcomes[Item.State.UNREAD],
        "excluded": outcomes[Item.State.EXCLUDED],
        "exclusions": exclusions.most_common(),
        "disputed": outcomes[Item.State.DISPUTED],
        "unchanged": outcomes[Item.State.VERIFIED],
        "corrected": outcomes["corrected"],
        "rejected": outcomes[Item.State.REJECTED],
        "adjudicated": outcomes["adjudicated"],
        "own_item": outcomes["own_item"],
        "settled": settled,
        "read": settled + outcomes[Item.State.DISPUTED],
        "skips": [list(row) for row in skips.annotate(n=Count("*")).order_by("skip_reason")],
        "reviews": judged.count(),
        "without_scan": judged.filter(without_scan=True).count(),
        "flags_shown": judged.filter(flags_shown=True).count(),
        "verdicts_seen": judged.filter(verdicts_seen=True).count(),
        "report_seen": judged.filter(report_seen=True).count(),
    }


def _added(batch: Batch) -> int:
    """A findings-only batch also holds its examinations' other traces, which its filter may not match."""
    if batch.read != Batch.Read.FINDINGS_ONLY:
        return 0
    held = set(batch.items.filter(known__isnull=True).values_list("record", flat=True))
    return len(held.difference(Frame.objects.get(batch=batch).members()))
