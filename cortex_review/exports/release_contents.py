"""What a release holds: each of the dataset's records, with what its review made of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import Max, Q

from cortex_review.batches.models import Batch, Item
from cortex_review.common.bulk import id_list, rows_of
from cortex_review.common.errors import UserError
from cortex_review.common.ranges import members, ranges_of
from cortex_review.exports.formats import Progress
from cortex_review.exports.models import Export
from cortex_review.exports.outcomes import chosen_outcomes
from cortex_review.exports.streams import in_groups
from cortex_review.findings.models import Standing
from cortex_review.findings.standings import refresh_standings
from cortex_review.language.conflicts.comparison import CONFLICTS, CONSISTENT
from cortex_review.language.conflicts.facts import facts_of
from cortex_review.language.conflicts.judgement import UNCHECKED
from cortex_review.reports.final_outcomes import final_outcomes
from cortex_review.reviews.models import FindingsOutcome, Resolution, Review
from cortex_review.reviews.own_findings import hold
from cortex_review.traces.models import Dataset, Record

VERIFIED, CORRECTED, REMOVED, UNREAD = "verified", "corrected", "removed", "unread"
_SETTLED = (Item.State.VERIFIED, Item.State.REJECTED, Item.State.EXCLUDED)
# Why a record is removed.
CAUSES = ("rejected", "excluded", "on_excluded_scan", "conflicting")


class Entry(NamedTuple):
    record: int
    id: str
    type: str
    status: str
    findings: str


def release_batches(dataset: Dataset) -> list[Batch]:
    """An export belongs to its first batch, so one that has been read, and can never be deleted, is first."""
    batches = list(Batch.objects.filter(dataset=dataset, practice=False, runs__isnull=True).order_by("pk"))
    if not batches:
        raise UserError(f"{dataset.name} has no batch yet, so a release would be the same as its source.")
    return sorted(batches, key=lambda one: not has_been_read(one))


def has_been_read(batch: Batch) -> bool:
    return any(
        work.filter(revision__gt=0).exists() for work in (batch.assignments, batch.findings_assignments)
    )


def note_contents(export: Export, batches: Sequence[Batch], prefer: Sequence[Batch], strict: bool) -> None:
    """With `strict`, unread records that conflict with a reader's findings are removed."""
    current = Record.objects.current().filter(dataset=export.batch.dataset_id)
    every = set(current.values_list("pk", flat=True))
    groups: dict[str, set[int]] = defaultdict(set)
    groups["on_excluded_scan"] = every & set(current.exclude(scan__exclusion="").values_list("pk", flat=True))
    # A verdict on an earlier version of a record says nothing of this one.
    counts = Q(item__record__superseded=False, item__scan__exclusion="")
    changed: dict[int, dict[str, str]] = {}
    for ids in in_groups(chosen_outcomes(batches, prefer, _SETTLED, False, counts), None):
        rows = Resolution.objects.filter(pk__in=id_list(ids)).order_by("item__record")
        for pk, record, state, changes in rows_of(rows, "pk", "item__record", "state", "changes"):
            if record in every and record not in groups["on_excluded_scan"]:
                groups[CORRECTED if changes and state == VERIFIED else state].add(record)
                export.resolution_ids += [pk] * (state == VERIFIED)
                changed |= {record: changes} if record in groups[CORRECTED] else {}
    unread = every.difference(*groups.values())
    for record, standing in _standings(export.batch.dataset, changed):
        groups[standing].add(record)
    groups["conflicting"] = unread & groups[CONFLICTS] if strict else set()
    groups[UNREAD] = unread - groups["conflicting"]
    names = (VERIFIED, CORRECTED, UNREAD, *CAUSES, CONSISTENT, CONFLICTS)
    export.facts["records"] = {name: ranges_of(groups[name] & every) for name in names}
    unseen = Review.objects.filter(without_scan=True).values("assignment__item")
    doubtful = Resolution.objects.filter(Q(item__in=unseen) | Q(adjudication__isnull=False))
    text_only = sorted(set(doubtful.values_list("pk", flat=True)).intersection(export.resolution_ids))
    earlier = Item.objects.filter(batch__in=batches, state__in=_SETTLED, record__superseded=True)
    export.facts["totals"] = {name: len(groups[name] & every) for name in names} | {
        "source": len(every),
        "removed": sum(len(groups[name]) for name in CAUSES),
        "unread_conflicting": len(groups[UNREAD] & groups[CONFLICTS]),
        "without_scan": sum(one.without_scan for one in final_outcomes(text_only)),
        "earlier_versions": earlier.values("record").distinct().count(),
    }


def _standings(dataset: Dataset, changed: Mapping[int, dict[str, str]]) -> Iterator[tuple[int, str]]:
    """Of the text that is released, so a corrected record is held to the findings again."""
    refresh_standings(dataset)
    rows = Standing.objects.filter(record__dataset=dataset).values_list("record", "status", "outcome")
    for record, status, outcome in list(rows):
        if record in changed:
            given = FindingsOutcome.objects.values_list("list__rows", "answers", "added").get(pk=outcome)
            status = hold(Record.objects.get(pk=record), changed[record], facts_of(*given)).compared.standing
        yield record, status


def last_changed(batches: Sequence[Batch]) -> Any:
    """A release is dated by the last of its work, so that two which hold the same are the same."""
    times = [
        Resolution.objects.filter(item__batch__in=batches).aggregate(last=Max("decided_at"))["last"],
        FindingsOutcome.objects.filter(list__batch__in=batches).aggregate(last=Max("decided_at"))["last"],
        batches[0].dataset.imports.filter(complete=True).aggregate(last=Max("job__created_at"))["last"],
    ]
    return max(filter(None, times))


def _records_in(export: Export, names: Iterable[str]) -> list[int]:
    return [pk for name in names for pk in members(export.facts["records"][name])]


def in_source_order(export: Export, names: Iterable[str]) -> list[int]:
    """A record that was imported again keeps the place of its first version."""
    later = Record.objects.filter(dataset=export.batch.dataset_id, supersedes__isnull=False)
    first: dict[int | None, Any] = {}
    for pk, earlier in later.order_by("pk").values_list("pk", "supersedes"):
        first[pk] = first.get(earlier, earlier)
    return sorted(_records_in(export, names), key=lambda pk: first.get(pk, pk))


def in_order(ids: Sequence[int], *columns: str) -> list[Any]:
    """Each of these records' id and columns."""
    rows = {row[0]: row for row in rows_of(Record.objects.filter(pk__in=id_list(ids)), "pk", *columns)}
    return [rows[pk] for pk in ids]


def entries(export: Export, progress: Progress | None = None) -> Iterator[list[Entry]]:
    """Every record of the source, in order and a few at a time."""
    status = {pk: name for name in (VERIFIED, CORRECTED, UNREAD) for pk in _records_in(export, [name])}
    findings = {pk: name for name in (CONSISTENT, CONFLICTS) for pk in _records_in(export, [name])}
    for ids in in_groups(in_source_order(export, [VERIFIED, CORRECTED, UNREAD, *CAUSES]), progress):
        yield [
            Entry(pk, source_id, task_type, status.get(pk, REMOVED), findings.get(pk, UNCHECKED))
            for pk, source_id, task_type in in_order(ids, "source_id", "task_type")
        ]


def corrections(export: Export) -> dict[int, int]:
    """Each corrected record's resolution."""
    found: dict[int, int] = {}
    for ids in in_groups(export.resolution_ids, None):
        found.update(
            Resolution.objects.filter(pk__in=id_list(ids))
            .exclude(changes={})
            .values_list("item__record", "pk")
        )
    return found
