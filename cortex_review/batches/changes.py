"""Finding a batch, and changing its settings."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django.db import transaction
from django.utils import timezone

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.accounts.people import find_person
from cortex_review.batches.models import Batch
from cortex_review.batches.reviewers import set_reviewers
from cortex_review.common.errors import UserError
from cortex_review.common.text import listed


def find_batch(name: str) -> Batch:
    if batch := Batch.objects.filter(name=name).first():
        return batch
    known = list(Batch.objects.order_by("name").values_list("name", flat=True))
    raise UserError(
        f"There is no batch {name}. " + (f"There are: {listed(known)}." if known else "Create one first.")
    )


@transaction.atomic
def change_batch(batch: Batch, changes: Mapping[str, Any], by: User | None) -> None:
    """`changes` holds fields of Batch, with `reviewers` as user names."""
    if "reviewers" in changes:
        set_reviewers(batch, [find_person(name) for name in changes["reviewers"]], by)
    changed = {
        name: value
        for name, value in changes.items()
        if name != "reviewers" and getattr(batch, name) != value
    }
    if changed:
        restarts = {"idle_since": timezone.now()} if changed.keys() & {"state", "release_after_days"} else {}
        Batch.objects.filter(pk=batch.pk).update(**changed, **restarts)
        batch.refresh_from_db()
        detail = {name: str(value) if isinstance(value, date) else value for name, value in changed.items()}
        log_event(by, "batch_changed", batch.name, **detail)
