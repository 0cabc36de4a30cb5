"""A batch is written in short transactions, so that no submit waits long. Nobody sees it until the last."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from cortex_review.batches.deletion import delete_batches
from cortex_review.batches.models import Batch
from cortex_review.common.errors import Conflict
from cortex_review.traces.models import Dataset

ABANDONED_AFTER = timedelta(minutes=10)
# SQLite has no queue for its lock. A writer that is waiting for it tries again this often.
_RETRY_SECONDS = 0.025


@contextmanager
def incomplete(batch: Batch) -> Iterator[None]:
    """Stores it under a name that nobody would ask for, and deletes it if the block fails."""
    batch.name, batch.complete = secrets.token_hex(), False
    with transaction.atomic():
        _lock_dataset(batch)
        batch.save()
    try:
        yield
    except BaseException:
        # If the database has gone, a worker deletes it later.
        with suppress(DatabaseError), transaction.atomic():
            delete_batches(Batch.every.filter(pk=batch.pk, complete=False))
        raise


@contextmanager
def writing(batch: Batch) -> Iterator[None]:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(_RETRY_SECONDS)
    with transaction.atomic():
        _lock_dataset(batch)
        if not Batch.every.filter(pk=batch.pk).update(idle_since=timezone.now()):
            raise Conflict("Making the batch was held up for too long, so it was deleted. Make it again.")
        yield


def _lock_dataset(batch: Batch) -> None:
    same = Dataset.objects.filter(pk=batch.dataset_id, name=batch.dataset.name)
    if not same.select_for_update(no_key=True):
        raise Conflict(f"The dataset {batch.dataset.name} was renamed or deleted in the meantime.")


def delete_abandoned() -> None:
    """The process that was making them has died."""
    silent = Batch.every.filter(complete=False, idle_since__lt=timezone.now() - ABANDONED_AFTER)
    if silent.exists():
        with transaction.atomic():
            locked = list(silent.select_for_update().values_list("pk", flat=True))
            delete_batches(Batch.every.filter(pk__in=locked))
