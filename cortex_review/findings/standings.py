"""How each of a dataset's traces stands against the findings of its examination."""

from collections import Counter, defaultdict
from typing import Any

from django.db.models import Count

from cortex_review.batches.models import Item
from cortex_review.batches.sampling import unsettled
from cortex_review.findings.models import Standing
from cortex_review.language.conflicts.comparison import CONFLICTS, CONSISTENT
from cortex_review.language.conflicts.facts import facts_of
from cortex_review.reviews.models import FindingsOutcome
from cortex_review.reviews.own_findings import hold
from cortex_review.reviews.settled_findings import latest_outcomes
from cortex_review.traces.models import Dataset, Record
from cortex_review.traces.selectors import cortex_records
from cortex_review.traces.stated_findings import rules_digest

_CHUNK = 500


def refresh_standings(dataset: Dataset, limit: int | None = None) -> int:
    """Works out any that are missing or outdated, on up to `limit` examinations. Returns how many remain.

    Where several batches have findings for an examination, the latest stand. Practice does not count,
    and nor does a blind comparison, whose lists are of models' outputs.
    """
    outcomes = latest_outcomes().filter(
        list__batch__dataset=dataset,
        list__batch__practice=False,
        list__batch__runs__isnull=True,
        list__scan__exclusion="",
    )
    standing_for = dict(outcomes.order_by("pk").values_list("list__examination", "pk"))
    rows = cortex_records(dataset).filter(scan__examination__in=outcomes.values("list__examination"))
    outdated = Standing.objects.filter(record__dataset=dataset).exclude(record__in=rows)
    behind: dict[int, list[int]] = defaultdict(list)
    wrong = list(outdated.values_list("pk", flat=True))
    for pk, examination, outcome, rules in rows.values_list(
        "pk", "scan__examination", "standing__outcome", "standing__rules"
    ):
        # An examination is missing if its first findings came in between the two queries.
        if examination in standing_for and (outcome, rules) != (standing_for[examination], rules_digest()):
            behind[standing_for[examination]].append(pk)
            wrong += [pk] if outcome else []
    for start in range(0, len(wrong), _CHUNK):
        Standing.objects.filter(pk__in=wrong[start : start + _CHUNK]).delete()
    due = list(behind)[:limit]
    for outcome in due:
        facts = facts_of(
            *FindingsOutcome.objects.values_list("list__rows", "answers", "added").get(pk=outcome)
        )
        Standing.objects.bulk_create(
            [
                Standing(
                    record=one,
                    outcome_id=outcome,
                    rules=rules_digest(),
                    status=hold(one, {}, facts).compared.standing,
                )
                for one in Record.objects.filter(pk__in=behind[outcome])
            ],
            update_conflicts=True,
            unique_fields=["record"],
            update_fields=["outcome", "rules", "status"],
        )
    return len(behind) - len(due)


def dataset_standings(dataset: Dataset, limit: int | None = None) -> dict[str, Any]:
    """Every current trace is counted once. A trace that readers have settled is not held to the findings."""
    behind, records = refresh_standings(dataset, limit), cortex_records(dataset).order_by()
    statuses = Counter(dict(unsettled(records).values_list("standing__status").annotate(n=Count("*"))))
    verified = Item.objects.filter(state=Item.State.VERIFIED, scan__exclusion="").values("record")
    total, number = records.count(), records.filter(pk__in=verified).count()
    return {
        "traces": total,
        "verified": number,
        "rejected": total - statuses.total() - number,
        "consistent": statuses[CONSISTENT],
        "conflicting": statuses[CONFLICTS],
        "unchecked": statuses.total() - statuses[CONSISTENT] - statuses[CONFLICTS],
        "examinations_behind": behind,
    }
