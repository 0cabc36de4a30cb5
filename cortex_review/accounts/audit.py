"""The audit log."""

from typing import Any

from cortex_review.accounts.models import Event, User


def log_event(actor: User | None, action: str, subject: str, **detail: Any) -> None:
    Event.objects.create(actor=actor, action=action, subject=subject[:255], detail=detail)
