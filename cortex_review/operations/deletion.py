"""Deleting a dataset or a batch that nobody has reviewed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.batches.deletion import delete_batches
from cortex_review.batches.models import Batch, Item
from cortex_review.common.deletion import delete_with_dependents
from cortex_review.common.errors import Conflict, Unavailable
from cortex_review.common.storage import SharedPath
from cortex_review.common.text import count, listed
from cortex_review.exports.models import Export
from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import fail
from cortex_review.operations.dataset_jobs import lock_jobs, unfinished_jobs
from cortex_review.reviews.models import Draft, FindingsDraft, FindingsList, FindingsReview, Review
from cortex_review.runs.models import Run
from cortex_review.runs.scores import forget_dataset_scores
from cortex_review.scans.models import Scan
from cortex_review.scoring.models import Score
from cortex_review.traces.models import Dataset, Import, Record

_ROWS_A_QUERY = 2000


@dataclass(frozen=True)
class Deletion:
    """A batch, or a dataset with its batches and the datasets that hold its runs' turns."""

    noun: str
    name: str
    datasets: Sequence[Dataset]
    batches: QuerySet[Batch]

    @classmethod
    def of(cls, target: Batch | Dataset) -> "Deletion":
        if isinstance(target, Batch):
            return cls("batch", target.name, [], Batch.objects.filter(pk=target.pk))
        datasets = [target, *Dataset.objects.filter(pk__in=target.runs.values("turns"))]
        return cls("dataset", target.name, datasets, Batch.objects.filter(dataset__in=datasets))

    def preview(self) -> dict[str, Any]:
        """What would be deleted, whose unsent work would be lost, and any reason to refuse."""
        drafts = Draft.objects.filter(assignment__batch__in=self.batches)
        on_traces = list(drafts.values_list("reader__username", flat=True))
        lists = FindingsDraft.objects.filter(list__batch__in=self.batches)
        on_lists = list(lists.values_list("author__username", flat=True))
        readers, unsent = sorted({*on_traces, *on_lists}), len(on_traces) + len(on_lists)
        warning = None
        if unsent:
            have = "has" if len(readers) == 1 else "have"
            numbers = {"trace": len(on_traces), "examination": len(on_lists)}
            work = " and ".join(count(number, noun) for noun, number in numbers.items() if number)
            warning = f"{listed(readers)} {have} unsent work on {work}, which would be lost."
        return {"removes": self._removes(), "drafts": unsent, "warning": warning, "refusal": self._refusal()}

    def _removes(self) -> list[str]:
        records = Record.objects.current().filter(dataset__in=self.datasets)
        runs = Run.objects.complete().filter(Q(dataset__in=self.datasets) | Q(turns__in=self.datasets))
        batches = list(self.batches.order_by("name").values_list("name", flat=True))
        named = {
            "dataset": [one.name for one in self.datasets],
            "batch": batches,
            "run": list(runs.values_list("name", flat=True)),
            "unfinished job": [job.title for job in self._jobs()],
        }
        counted = {
            "imported trace": records.count(),
            "score": Score.objects.filter(judge__dataset__in=self.datasets).count(),
            "export": self._exports().count(),
        }
        return [
            *(f"The {noun} {name}" for noun, names in named.items() for name in names),
            *(count(number, noun) for noun, number in counted.items() if number),
        ]

    def _refusal(self) -> str | None:
        # An answer key always has reviews, so this also protects the records that it lends to other batches.
        kinds = (Review.objects, FindingsReview.objects)
        reviews = [kind.filter(assignment__batch__in=self.batches) for kind in kinds]
        if not (number := sum(one.count() for one in reviews)):
            return None
        batches = (one.values_list("assignment__batch__name", flat=True).distinct() for one in reviews)
        names = sorted({name for own in batches for name in own})
        where = f", in {listed(names)}" if self.datasets else ". Close it instead"
        return f"Submitted work is never deleted, and {self.name} has {count(number, 'review')}{where}."

    def _exports(self) -> QuerySet[Export]:
        return Export.objects.filter(batch__in=self.batches)

    def _jobs(self) -> QuerySet[Job]:
        writing = list(self._exports().values_list("job", flat=True))
        return unfinished_jobs([one.name for one in self.datasets], writing)

    @transaction.atomic
    def carry_out(self, by: User | None, discard_drafts: bool = False) -> None:
        datasets = self._lock()
        seen = self.preview()
        if seen["refusal"]:
            raise Conflict(seen["refusal"], "reviewed")
        if seen["drafts"] and not discard_drafts:
            raise Conflict(f"{seen['warning']} Nothing was deleted.", "drafts")
        for job in lock_jobs(self._jobs()):
            fail(job, Job.objects.filter(pk=job.pk), f"The {self.noun} {self.name} was deleted.")
        transaction.on_commit(partial(_remove_files, [one.path for one in self._exports().only("format")]))
        records = Record.objects.filter(dataset__in=datasets)
        scans = list(records.order_by().values_list("scan", flat=True).distinct())
        for dataset in self.datasets:
            transaction.on_commit(partial(forget_dataset_scores, dataset.pk), robust=True)
        delete_batches(self.batches, spared=[Review, FindingsReview])
        delete_with_dependents(datasets, spared=[Review, FindingsReview])
        _forget_scans(scans)
        log_event(by, f"{self.noun}_deleted", self.name, removed=seen["removes"], drafts=seen["drafts"])

    def _lock(self) -> QuerySet[Dataset]:
        """Submitting or saving locks the item, so each has either finished or will find the item gone."""
        datasets = Dataset.objects.filter(pk__in=[one.pk for one in self.datasets])
        names = set(datasets.select_for_update().order_by("pk").values_list("name", flat=True))
        # Not FOR UPDATE: a skip that holds an item must still be able to add a row that names its batch.
        batches = list(self.batches.select_for_update(no_key=True).order_by("pk").values_list("pk"))
        if names != {one.name for one in self.datasets} or not (names or batches):
            raise Conflict(f"The {self.noun} {self.name} was renamed or deleted in the meantime.")
        list(
            FindingsList.objects.filter(batch__in=self.batches)
            .select_for_update()
            .order_by("pk")
            .values("pk")
        )
        items = Item.objects.filter(batch__in=self.batches).select_for_update().order_by("pk")
        for _ in items.values_list("pk").iterator(_ROWS_A_QUERY):
            pass
        return datasets


def _forget_scans(ids: list[int]) -> None:
    """Deletes the image sets that no record uses now, and the scans that were named but never added."""
    unwanted = Q(pictures__isnull=False)
    # An import that is under way may be about to name one of the volumes.
    if not Import.objects.filter(complete=False).exists():
        unwanted |= Q(status=Scan.Status.MISSING, path="", metadata={}, report={})
    for start in range(0, len(ids), _ROWS_A_QUERY):
        scans = Scan.objects.filter(unwanted, pk__in=ids[start : start + _ROWS_A_QUERY], records=None)
        delete_with_dependents(scans, spared=[Review, FindingsReview, FindingsList, Record])


def _remove_files(paths: list[SharedPath]) -> None:
    for path in paths:
        with suppress(Unavailable):
            path.unlink(missing_ok=True)
