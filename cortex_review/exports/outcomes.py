"""Which outcomes an export holds. A record in several batches has several, and only one can go in."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet

from cortex_review.batches.models import Batch, Item
from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.text import comparable, count, listed
from cortex_review.reviews.outcomes import latest_resolutions
from cortex_review.scans.models import Scan


class _Outcome(NamedTuple):
    record: int
    resolution: int
    batch: int
    state: str
    changes: dict[str, str]
    digest: str

    @property
    def comparable_form(self) -> tuple[object, ...]:
        return self.state, self.digest, *sorted((key, comparable(text)) for key, text in self.changes.items())


def items_on_excluded_scans(batches: Sequence[Batch]) -> QuerySet[Item]:
    return Item.objects.filter(batch__in=batches, scan__in=Scan.objects.exclude(exclusion=""))


def chosen_outcomes(
    batches: Sequence[Batch],
    prefer: Sequence[Batch],
    states: Collection[str],
    edited_only: bool,
    among: Q | None = None,
) -> list[int]:
    """Resolutions in one of `states`, in import order. Where batches differ, the first in `prefer` wins."""
    if len({batch.dataset_id for batch in batches}) > 1:
        raise UserError("Only batches of one dataset can be combined, since ids may repeat between datasets.")
    resolutions = (
        latest_resolutions(*batches)
        .exclude(state__in=[Item.State.PENDING, Item.State.UNREAD])
        .filter(among or Q(), item__known__isnull=True)
    )
    if len(batches) == 1:
        wanted = resolutions.filter(state__in=states).order_by("item__record")
        return list(
            (wanted.exclude(changes={}) if edited_only else wanted).values_list("pk", flat=True).iterator()
        )
    key = ("item__record__task_type", "item__record__source_id")
    columns = ("item__record", "pk", "item__batch", "state", "changes", "item__record__digest")
    rows = resolutions.order_by("item__batch").values_list(*key, *columns)
    by_record = defaultdict(list)
    for task_type, source_id, *outcome in rows.iterator():
        by_record[source_id, task_type].append(_Outcome._make(outcome))
    chosen, conflicts = [], []
    for (source_id, _), outcomes in by_record.items():
        preferred = [one for batch in prefer for one in outcomes if one.batch == batch.pk]
        differ = len(outcomes) > 1 and len({one.comparable_form for one in outcomes}) > 1
        if differ and not preferred and any(one.state in states for one in outcomes):
            conflicts.append(source_id)
        chosen.append((preferred or outcomes)[0])
    if conflicts:
        raise Conflict(
            f"The batches differ on {count(len(conflicts), 'trace')}: {listed(conflicts, 5)}. "
            "Say which batch wins.",
            "outcomes_differ",
        )
    chosen.sort(key=lambda one: one.record)
    return [one.resolution for one in chosen if one.state in states and (one.changes or not edited_only)]
