from django.db import transaction
from django.db.models import QuerySet

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment
from cortex_review.core.errors import Conflict
from cortex_review.reviews.models import Draft
from cortex_review.reviews.resolving import lock_item
from cortex_review.store.compiled import compiled, first


@compiled
def _drafts(assignment: int, reader: int) -> QuerySet[Draft]:
    return Draft.objects.filter(assignment=assignment, reader=reader)


def own_draft(assignment: Assignment, reader: User) -> Draft | None:
    return first(_drafts(assignment.pk, reader.pk))


@transaction.atomic
def save_draft(
    assignment: Assignment, reader: User, *, base_revision: int, base_version: int, writer: str, content: str
) -> Draft:
    """`writer` names a browser tab, which may follow its own save even if it never heard the answer."""
    lock_item(assignment.item_id)
    if not Assignment.objects.filter(pk=assignment.pk, reader=reader, revision=base_revision).exists():
        raise Conflict("This trace was submitted from elsewhere in the meantime.", "stale")
    draft, created = Draft.objects.get_or_create(assignment=assignment, reader=reader)
    if not created and draft.version != base_version and draft.writer != writer and draft.content != content:
        raise Conflict("This trace was changed in another tab or on another computer.", "draft_changed")
    draft.version, draft.writer, draft.content = max(draft.version, base_version) + 1, writer, content
    draft.save()
    return draft
