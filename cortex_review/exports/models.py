from typing import Any

from django.db import models
from django.utils.functional import cached_property
from django.utils.text import slugify

from cortex_review.accounts.models import User
from cortex_review.batches.models import Batch
from cortex_review.common.storage import SharedPath, shared_folder
from cortex_review.exports.formats import NAMES, format_named
from cortex_review.jobs.models import Job

# Goes up when a format gains a field. Writers leave out what came after an export's own edition.
EDITION = 5


class Export(models.Model):
    """A batch as it stood at one moment. The rows that it lists never change, so its file can be remade."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="exports")
    # The ids of any further batches combined with it.
    also = models.JSONField(default=list)
    edition = models.PositiveSmallIntegerField()
    format = models.CharField(max_length=16, choices={name: name.title() for name in NAMES})
    resolution_ids = models.JSONField()
    review_ids = models.JSONField()
    # How many of `unit` the file holds. Before the third edition, the traces that it was made from.
    records = models.PositiveIntegerField()
    unit = models.CharField(max_length=20, default="trace")
    # Traces that it would have held, had their scans not been excluded.
    on_excluded_scans = models.PositiveIntegerField(default=0)
    # What the export says that could be different later, such as statistics, guidelines and the licence.
    facts = models.JSONField(default=dict)
    allow_missing_scans = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def names(self) -> dict[str, Any]:
        """The names that its dataset and its batches had when it was made. A rename stores the old ones."""
        batches = Batch.objects.filter(pk__in=[self.batch_id, *self.also]).values_list("pk", "name")
        return self.facts.get("names") or {
            "dataset": self.batch.dataset.name,
            "batches": {str(pk): name for pk, name in batches},
        }

    @property
    def path(self) -> SharedPath:
        return shared_folder("exports") / f"{self.pk}.{format_named(self.format).extension}"

    @property
    def subject(self) -> str:
        return self.batch.dataset.name if format_named(self.format).whole_dataset else self.batch.name

    @cached_property
    def version(self) -> str | None:
        """Only a release has one. Lists of exports leave out `facts`, and annotate this."""
        version: str | None = self.facts.get("version")
        return version

    @property
    def file_name(self) -> str:
        name, version = slugify(self.subject) or "batch", f"-{self.version}" if self.version else ""
        extension = format_named(self.format).extension
        return f"{name}-{self.format}{version}-{self.created_at:%Y%m%d-%H%M%S}.{extension}"
