"""What a batch's readers made of its lists of findings. Reviews made without the scan are left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db.models import Count

from cortex_review.accounts.models import User
from cortex_review.batches.models import Batch
from cortex_review.findings.answers import kind_of
from cortex_review.findings.standings import dataset_standings
from cortex_review.language.conflicts.facts import ANSWERS, Fact, facts_of
from cortex_review.language.mentions import ABSENT
from cortex_review.reports.statistics import describe_agreement
from cortex_review.reviews.adjudication import still_to_read
from cortex_review.reviews.models import FindingsList, FindingsReview
from cortex_review.reviews.own_findings import latest_findings_reviews
from cortex_review.reviews.settled_findings import latest_outcomes
from cortex_review.scans.models import Scan
from cortex_review.stats.agreement import UNRATED

ERRORS = ("false", "misplaced", "wrong_size", "missed")
# The name under which findings added as free text are counted, if no known finding is read in the text.
FREE_TEXT = "other, in free text"


def findings_report(batch: Batch) -> dict[str, Any] | None:
    """With every trace of its dataset compared, however long that takes."""
    if not batch.has_findings:
        return None
    return findings_statistics(batch) | {"standings": dataset_standings(batch.dataset)}


def findings_statistics(batch: Batch) -> dict[str, Any]:
    lists = batch.findings_lists.filter(scan__exclusion="")
    scans = Scan.objects.filter(pk__in=batch.items.values("scan"), exclusion="")
    states = Counter(dict(lists.values_list("state").annotate(n=Count("*"))))
    total = scans.values("examination").distinct().count()
    states[FindingsList.State.PENDING] += total - states.total()
    rows = {pk: (own, patient) for pk, own, patient in lists.values_list("pk", "rows", "scan__patient")}
    reviews = FindingsReview.objects.filter(list__in=lists, without_scan=False)
    current = list(latest_findings_reviews().filter(pk__in=reviews).values_list("answers", flat=True))
    outcomes = latest_outcomes().filter(list__in=lists, without_scan=False)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    checked = 0
    for pk, answers, added in outcomes.values_list("list", "answers", "added"):
        checked += pk in rows
        for finding, kind in set(_errors(rows[pk][0], answers, added)) if pk in rows else ():
            tallies[finding][kind] += 1
    by_finding = [
        {"finding": name, **{kind: own[kind] for kind in ("stated", *ERRORS)}}
        for name, own in tallies.items()
    ]
    return {
        "examinations": total,
        "states": {state: states[state] for state in FindingsList.State.values},
        "reviews": len(current),
        "answers": {kind: sum(one["answer"] == kind for own in current for one in own) for kind in ANSWERS},
        "confirmed_together": sum(bool(one.get("together")) for own in current for one in own),
        "checked": checked,
        "agreement": _agreements(
            rows, list(reviews.filter(revision=1).values_list("list", "assignment__reader", "answers"))
        ),
        "by_finding": sorted(
            by_finding, key=lambda one: (-sum(one[kind] for kind in ERRORS), -one["stated"], one["finding"])
        ),
    }


def _errors(rows: Any, answers: Any, added: Any) -> Iterator[tuple[str, str]]:
    """For one examination: each finding that a trace stated, and each way in which they had it wrong."""
    facts = [fact for fact in facts_of(rows, answers, added) if not fact.denial and fact.holds is not None]
    listed = [fact for fact in facts if not fact.is_added]

    rivals = {(row["key"], one["row"]) for row in rows for one in row["disagreements"]}

    def is_elsewhere(fact: Fact) -> bool:
        """The reader added it, or bore out a row that other traces state in its stead."""
        return any(
            one.is_added or {(fact.key, one.key), (one.key, fact.key)} & rivals
            for one in facts
            if one.is_there and one.finding is fact.finding
        )

    for fact in listed:
        name = fact.finding.name
        yield name, "stated"
        if fact.is_gone:
            yield name, "misplaced" if is_elsewhere(fact) and fact.places else "false"
        elif fact.shown:
            yield from [(name, "misplaced")] * (fact.places != fact.shown.places and bool(fact.shown.places))
            had = (fact.shown.sizes, fact.shown.degree, fact.shown.number)
            wrong = any(
                old and old != new
                for old, new in zip(had, (fact.sizes, fact.degree, fact.number), strict=True)
            )
            yield from [(name, "wrong_size")] * wrong
    for fact in facts:
        if fact.is_added and not any(one.is_gone and one.finding is fact.finding for one in listed):
            yield fact.finding.name, "missed"
    if any(not facts_of([], [], [one]) for one in added):
        yield FREE_TEXT, "missed"


def _agreements(rows: dict[int, Any], reviews: list[Any]) -> list[dict[str, Any]]:
    """On first submissions, since a reader may amend after seeing the traces."""
    by_list = defaultdict(list)
    for pk, reader, answers in reviews:
        by_list[pk].append((reader, answers))
    readers = sorted({reader for _, reader, _ in reviews})
    found = []
    for name, wanted in (("abnormal rows", {False}), ("normal rows", {True})):
        ratings, patients = [], []
        for pk, own in by_list.items():
            for at, row in enumerate(rows[pk][0]) if len(own) > 1 and pk in rows else ():
                if (row["status"] == ABSENT) in wanted:
                    given = {reader: ANSWERS.index(kind_of(row, answers[at])) for reader, answers in own}
                    ratings.append([given.get(reader, UNRATED) for reader in readers])
                    patients.append(rows[pk][1])
        if ratings:
            table = np.array(ratings, np.int8)
            table = table[:, (table != UNRATED).any(axis=0)]
            found.append({"stage": name, **describe_agreement(table, len(ANSWERS), patients)})
    return found


def reported_rows(batch: Batch, admin: User) -> list[dict[str, Any]]:
    """The rows that readers say were misread or join two lesions, and their comments, latest first."""
    reviews = latest_findings_reviews().filter(list__batch=batch).order_by("-pk")
    reviews = reviews.exclude(list__examination__in=still_to_read(admin).values("examination"))
    found = []
    for pk, examination, reader, answers, comment in reviews.values_list(
        "list", "list__examination", "assignment__reader__username", "answers", "comment"
    ):
        about = {"list": pk, "examination": examination, "reader": reader}
        found += [
            about | {"row": one["finding"], "problem": one["problem"], "comment": ""}
            for one in answers
            if "problem" in one
        ]
        found += [about | {"row": None, "problem": None, "comment": comment}] if comment else []
    return found
