from collections.abc import Sequence
from typing import Any, Self

from django.db import models

from cortex_review.formats import FORMATS, cortex
from cortex_review.formats.trace import Span, Trace
from cortex_review.formats.verdicts import Verdict, check_verdicts, edits_in
from cortex_review.jobs.models import Job
from cortex_review.scans.models import Scan


class Dataset(models.Model):
    name = models.CharField(max_length=100, unique=True)
    # The formats of its records, kept here to save reading them all. An empty list means CORTEX.
    formats = models.JSONField(default=list)
    # The prefix of its picture sets' names, if that is not the dataset's name. Exports cite those names,
    # so a rename does not change them.
    scan_prefix = models.CharField(max_length=120, blank=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def picture_folder(self) -> str:
        return self.scan_prefix or self.name


class Companion(models.Model):
    """A file that came with a dataset's records: its card, its licence or a prompt."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="companions", db_index=False)
    path = models.CharField(max_length=200)
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "path"], name="one_companion_a_path")]


class Import(models.Model):
    """Its records are written in short transactions, and are seen only once it is complete."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="imports")
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    files = models.JSONField()
    complete = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["dataset"], condition=models.Q(complete=False), name="one_import_at_a_time"
            )
        ]


class RecordQuerySet(models.QuerySet["Record"]):
    def imported(self) -> Self:
        return self.filter(origin__in=Import.objects.filter(complete=True))

    def current(self) -> Self:
        return self.imported().filter(superseded=False)


class Record(models.Model):
    """One source record, as its imported text. Changed content is a new record that supersedes it."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="records", db_index=False)
    origin = models.ForeignKey(Import, models.PROTECT, related_name="records")
    task_type = models.CharField(max_length=255)
    source_id = models.CharField(max_length=255)
    scan = models.ForeignKey(Scan, models.PROTECT, related_name="records")
    supersedes = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    superseded = models.BooleanField(default=False)
    digest = models.CharField(max_length=32)
    question = models.CharField(max_length=300)
    format = models.CharField(max_length=20, default=cortex.NAME)
    spans = models.JSONField()
    text = models.TextField()

    objects = RecordQuerySet.as_manager()

    class Meta:
        # Counting and filtering read this index alone, not the kilobytes of text in each row.
        # SQLite puts the id in every index, and PostgreSQL needs `include`.
        indexes = [
            models.Index(
                fields=["dataset", "superseded", "origin", "task_type", "scan"],
                include=["id"],
                name="record_filter",
            )
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["source_id", "task_type", "origin"], name="one_record_a_key_an_import"
            )
        ]

    def trace(self) -> Trace:
        return FORMATS[self.format].read(self.text, [Span(*span) for span in self.spans])

    def originals(self) -> dict[str, str]:
        return texts_of(self.format, self.text, self.spans)[1]

    def rewritten(self, changes: dict[str, str]) -> str:
        spans = [Span(*span) for span in self.spans]
        return FORMATS[self.format].rewrite(self.text, spans, changes) if changes else self.text

    def check_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        """Raises unless each stage has a valid verdict, and the edits leave a valid record."""
        check_verdicts(self.originals(), verdicts)
        self.rewritten(edits_in(verdicts))

    def messages(self, changes: dict[str, str]) -> list[dict[str, str]]:
        return FORMATS[self.format].chat(self.rewritten(changes))


def texts_of(format: str, text: str, spans: Sequence[Any]) -> tuple[str, dict[str, str]]:
    """A record's first question and the text of each stage, from its columns."""
    if format == cortex.NAME:
        return cortex.texts(text, spans)
    trace = FORMATS[format].read(text, [Span(*span) for span in spans])
    return trace.questions[0].text, {stage.key: stage.text for stage in trace.stages}
