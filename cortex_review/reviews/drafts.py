"""Unsent work, kept on the server. Nothing replaces or removes a draft that the sender has not seen."""

from typing import Any

from django.db import transaction

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Item
from cortex_review.common.errors import Conflict
from cortex_review.reviews.models import BaseDraft, Draft, RulingDraft
from cortex_review.reviews.outcomes import lock_item
from cortex_review.reviews.servings import refresh_if_held, require_reviewer

STALE = "This trace was submitted from elsewhere in the meantime."
_CHANGED = "{} was changed in another tab or on another computer."


def own_draft(assignment: Assignment, reader: User) -> Draft | None:
    return Draft.objects.filter(assignment=assignment, reader=reader).first()


def own_ruling_draft(item: Item, adjudicator: User) -> RulingDraft | None:
    return RulingDraft.objects.filter(item=item, adjudicator=adjudicator).first()


@transaction.atomic
def save_draft(assignment: Assignment, reader: User, *, base_revision: int, **change: Any) -> int:
    lock_item(assignment.item_id)
    if not refresh_if_held(assignment, reader):
        require_reviewer(assignment, reader)
        raise Conflict(STALE, "stale")
    if assignment.revision != base_revision:
        raise Conflict(STALE, "stale")
    return save_over(own_draft(assignment, reader) or Draft(assignment=assignment, reader=reader), **change)


@transaction.atomic
def save_ruling_draft(item_id: int, adjudicator: User, **change: Any) -> int:
    if (item := lock_item(item_id)).state != Item.State.DISPUTED:
        raise Conflict("This trace is no longer disputed.", "stale")
    draft = own_ruling_draft(item, adjudicator) or RulingDraft(item=item, adjudicator=adjudicator)
    return save_over(draft, **change)


def save_over(draft: BaseDraft, *, base_version: int, content: str, writer: str = "") -> int:
    """Returns the new version. A named `writer` may follow its own save even if it never heard the answer."""
    if draft.content == content:
        return draft.version
    if draft.pk and draft.version != base_version and not (writer and draft.writer == writer):
        raise Conflict(_CHANGED.format(draft.about), "draft_changed")
    draft.version, draft.writer, draft.content = max(draft.version, base_version) + 1, writer, content
    draft.save()
    return draft.version


def discard_draft(draft: BaseDraft | None, base_version: int | None) -> None:
    """For when the work is sent. A script that keeps no draft gives no `base_version`."""
    if draft is None:
        return
    if base_version not in (None, draft.version):
        raise Conflict(_CHANGED.format(draft.about), "draft_changed")
    draft.delete()
