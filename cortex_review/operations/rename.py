"""Renaming a dataset or a batch, with every place that holds its name."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.batches.models import Batch
from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.text import NAME_LIMIT, name_fault
from cortex_review.exports.models import Export
from cortex_review.operations.dataset_jobs import lock_jobs, unfinished_jobs
from cortex_review.runs.models import turns_name
from cortex_review.traces.models import Dataset


@transaction.atomic
def rename_batch(batch: Batch, name: str, by: User | None) -> None:
    old, name = Batch.objects.select_for_update(no_key=True).get(pk=batch.pk).name, name.strip()
    if name != old:
        combined = [pk for pk, also in Export.objects.values_list("pk", "also") if batch.pk in also]
        _keep_names(Export.objects.filter(batch=batch) | Export.objects.filter(pk__in=combined))
        _set_name(batch, "batch", name)
        log_event(by, "batch_renamed", name, was=old)


@transaction.atomic
def rename_dataset(dataset: Dataset, name: str, by: User | None) -> None:
    dataset.refresh_from_db(from_queryset=Dataset.objects.select_for_update())
    old, name = dataset.name, name.strip()
    if name == old:
        return
    jobs = lock_jobs(unfinished_jobs([old]))
    _keep_names(Export.objects.filter(batch__dataset=dataset))
    dataset.scan_prefix = dataset.scan_prefix or old
    dataset.save(update_fields=["scan_prefix"])
    _set_name(dataset, "dataset", name)
    for job in jobs:
        job.arguments.get("criteria", job.arguments)["dataset"] = name
        job.save(update_fields=["arguments"])
    for batch in dataset.batches.all():
        batch.criteria["dataset"] = name
        batch.save(update_fields=["criteria"])
    log_event(by, "dataset_renamed", name, was=old)
    for run in dataset.runs.select_related("turns"):
        follows = run.turns and run.turns.name == turns_name(old, run.name)
        if run.turns and follows and len(renamed := turns_name(name, run.name)) <= NAME_LIMIT:
            rename_dataset(run.turns, renamed, by)


def _set_name(row: Batch | Dataset, noun: str, name: str) -> None:
    if fault := name_fault(name):
        raise UserError(f"The {noun}'s name {fault}.")
    row.name = name
    try:
        row.save(update_fields=["name"])
    except IntegrityError:
        raise Conflict(f"There is already a {noun} called {name}.") from None


def _keep_names(exports: QuerySet[Export]) -> None:
    """Stores the old names in each export, so that it can still be made again byte for byte."""
    for export in exports.defer("resolution_ids", "review_ids").iterator(20):
        export.facts["names"] = export.names
        export.save(update_fields=["facts"])
