"""Deleting batches with everything in them."""

from collections.abc import Collection

from django.db.models import Model, QuerySet

from cortex_review.batches.models import Batch, Item
from cortex_review.common.bulk import id_list
from cortex_review.common.deletion import delete_with_dependents
from cortex_review.traces.models import Record


def delete_batches(batches: QuerySet[Batch], spared: Collection[type[Model]] = ()) -> None:
    """With the copies of outputs that a blind comparison made."""
    compared = Item.objects.filter(batch__in=batches, question__isnull=False)
    copies = list(compared.values_list("record", flat=True))
    delete_with_dependents(batches, spared)
    if copies:
        delete_with_dependents(Record.objects.filter(pk__in=id_list(copies)), spared)
