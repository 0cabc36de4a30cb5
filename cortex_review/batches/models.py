from collections.abc import Iterable
from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from cortex_review.accounts.models import User
from cortex_review.common.ranges import members, ranges_of
from cortex_review.scans.models import Scan
from cortex_review.scoring.models import Rubric
from cortex_review.traces.models import Dataset, Record

# Among the runs that a batch compares, this name stands for the dataset's own traces.
REFERENCE = "reference"


class BatchOptions(models.Model):
    """How a batch is read. An admin can change these at any time.

    Each field becomes a field of the API and a flag of `create_batch` and `change_batch`.
    """

    class Report(models.TextChoices):
        HIDE = "hide"
        ON_REQUEST = "on_request"
        SHOW = "show"

    guidelines = models.TextField(blank=True, max_length=20_000, help_text="Instructions for its readers.")
    due = models.DateField(null=True, help_text="The day by which it should have been read.")
    release_after_days = models.PositiveSmallIntegerField(
        null=True,
        validators=[MinValueValidator(1), MaxValueValidator(365)],
        help_text="After a reader has been idle for this many days, others may claim their work.",
    )
    read_once = models.BooleanField(
        default=True, help_text="Mark the sentences that a reader has already judged on the same scan."
    )
    show_flags = models.BooleanField(default=False, help_text="Show readers flags and automated scores.")
    step_by_step = models.BooleanField(default=False, help_text="Reveal a trace one stage at a time.")
    report = models.CharField(
        max_length=16,
        choices=Report,
        default=Report.HIDE,
        help_text="Whether readers see the original report.",
    )
    allow_missing_scans = models.BooleanField(
        default=False, help_text="Let readers judge a trace from its text when its scan is missing."
    )
    self_adjudication = models.BooleanField(
        default=False, help_text="Let readers settle disputes on traces that they read themselves."
    )

    class Meta:
        abstract = True


class CompleteBatches(models.Manager["Batch"]):
    def get_queryset(self) -> models.QuerySet["Batch"]:
        return super().get_queryset().filter(complete=True)


class Batch(BatchOptions):
    class State(models.TextChoices):
        OPEN = "open"
        # Nothing more is served, but each reader can submit the trace that they have open.
        PAUSED = "paused"
        CLOSED = "closed"

    class Unit(models.TextChoices):
        TRACE = "trace"
        SCAN = "scan"

    class Order(models.TextChoices):
        IMPORT = "import"
        RANDOM = "random"
        RISK = "risk"

    class Read(models.TextChoices):
        TRACES = "traces"
        # A reader answers an examination's list of findings, and then reads its traces.
        FINDINGS_FIRST = "findings-first"
        # They then read only the traces that conflict with their answers.
        FINDINGS_ONLY = "findings-only"

    # The fields that say how it was drawn. Serving a trace needs none of them.
    DESIGN = (
        *("criteria", "population", "sample", "seed", "unit", "per_scan", "stratify", "spread", "allocation"),
        *("strata", "order", "top", "readers", "double_share", "answer_key", "created_by", "created_at"),
    )

    name = models.CharField(max_length=100, unique=True)
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="batches")
    reviewers = models.ManyToManyField(User, related_name="batches")
    readers = models.PositiveSmallIntegerField()
    # With one reader for each item, this share of them has a second.
    double_share = models.FloatField(null=True)
    pool = models.BooleanField(default=False)
    read = models.CharField(max_length=16, choices=Read, default=Read.TRACES, db_default=Read.TRACES)
    # Its traces were chosen because they conflict with findings from other batches.
    of_conflicts = models.BooleanField(default=False, db_default=False)
    # The names of the runs that it compares blind, if it does.
    runs = models.JSONField(null=True)
    # Readers are asked to score each trace by it.
    rubric = models.ForeignKey(Rubric, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    # Nobody counts as idle before this, when the batch was last opened or its work moved.
    idle_since = models.DateTimeField(default=timezone.now)
    # Where its known verdicts came from. A practice batch has no other items.
    answer_key = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    practice = models.BooleanField(default=False)
    # How its items were chosen: the filter, how many records that matched, and the draw from them.
    criteria = models.JSONField()
    population = models.PositiveIntegerField()
    sample = models.PositiveIntegerField(null=True)
    seed = models.BigIntegerField(null=True)
    # What `sample` and `strata` count.
    unit = models.CharField(max_length=8, choices=Unit, default=Unit.TRACE)
    per_scan = models.PositiveIntegerField(null=True)
    stratify = models.JSONField(default=list)
    # Fields that vary within a scan, and so were spread over its traces instead of making strata.
    spread = models.JSONField(default=list)
    allocation = models.CharField(max_length=12, default="proportional")
    strata = models.JSONField(default=list)
    order = models.CharField(max_length=8, choices=Order, default=Order.IMPORT)
    # In a batch ordered by risk: how many of the riskiest traces were taken.
    top = models.PositiveIntegerField(null=True)
    # In such a batch, suspect traces are read in a first round, which ends with this assignment.
    suspects_until = models.BigIntegerField(null=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # It is false while the items are being written. Until then the batch has no reviewers.
    complete = models.BooleanField(default=True, db_default=True)

    objects = CompleteBatches()
    every = models.Manager["Batch"]()

    @property
    def has_findings(self) -> bool:
        return self.read != self.Read.TRACES


class Frame(models.Model):
    """A batch's sampling frame, as ranges of record ids. Its filter could match other records later."""

    batch = models.OneToOneField(Batch, models.PROTECT, related_name="+")
    runs = models.JSONField()
    # Their rule checks as they stood when the dataset next changed. Until then the live ones are used.
    checks = models.JSONField(null=True)

    @classmethod
    def of(cls, batch: Batch, records: Iterable[int]) -> Self:
        return cls(batch=batch, runs=ranges_of(records))

    def members(self) -> list[int]:
        return members(self.runs)


class Item(models.Model):
    """A record in a batch. `state` repeats its latest resolution, so that counting is quick."""

    class State(models.TextChoices):
        PENDING = "pending"
        VERIFIED = "verified"
        REJECTED = "rejected"
        DISPUTED = "disputed"
        EXCLUDED = "excluded"
        # For calibration or practice. It is read, but never resolved, estimated or exported for training.
        KNOWN = "known"
        # In a findings-only batch, it conflicts with no reader's findings, and so nobody is given it.
        UNREAD = "unread"

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="items", db_index=False)
    record = models.ForeignKey(Record, models.PROTECT, related_name="items")
    scan = models.ForeignKey(Scan, models.PROTECT, related_name="items")
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    readers = models.PositiveSmallIntegerField(default=1)
    # The chance that the batch's design had of choosing it.
    probability = models.FloatField(null=True)
    stratum = models.CharField(max_length=255, blank=True)
    known = models.JSONField(null=True)
    # In a blind comparison, `record` is a copy of the output that the run `entrant` gave for this question.
    question = models.ForeignKey(
        Record, models.PROTECT, null=True, related_name="compared_in", db_index=False
    )
    entrant = models.CharField(max_length=100, null=True)  # noqa: DJ001

    class Meta:
        indexes = [
            models.Index(
                fields=["question", "entrant"],
                condition=models.Q(question__isnull=False),
                name="item_compared",
            ),
            models.Index(fields=["batch", "state", "scan"]),
        ]
        constraints = [models.UniqueConstraint(fields=["batch", "record"], name="one_item_a_record")]


class Assignment(models.Model):
    """One reader's place on an item. With no reader, any of the batch's reviewers may claim it.

    Ids rise in the order the work is served. `batch` and `scan` repeat the item's, for the indexes.
    """

    class State(models.TextChoices):
        OPEN = "open"
        SUBMITTED = "submitted"
        SKIPPED = "skipped"
        # In a findings-only batch, its trace does not conflict with this reader's findings.
        UNREAD = "unread"

    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments", db_index=False)
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="assignments", db_index=False)
    scan = models.ForeignKey(Scan, models.PROTECT, related_name="assignments", db_index=False)
    slot = models.PositiveSmallIntegerField()
    reader = models.ForeignKey(User, models.PROTECT, null=True, related_name="assignments", db_index=False)
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    revision = models.PositiveIntegerField(default=0)
    # When the reader was first served this scan.
    started_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["batch", "reader", "state", "id"], name="assignment_queue"),
            models.Index(fields=["scan", "batch", "reader"], name="assignment_scan"),
            models.Index(
                fields=["reader", "started_at"],
                condition=models.Q(state="open", started_at__isnull=False),
                name="assignment_started",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["item", "reader"], name="one_assignment_a_reader"),
            models.UniqueConstraint(
                fields=["item", "slot"], condition=~models.Q(state="skipped"), name="one_reader_a_slot"
            ),
            models.CheckConstraint(
                condition=models.Q(state="open") | models.Q(reader__isnull=False), name="work_has_a_reader"
            ),
        ]


class FindingsAssignment(models.Model):
    """A reader's turn at an examination's list of findings. It is made when they reach the examination."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="findings_assignments", db_index=False)
    examination = models.CharField(max_length=300)
    # The one of its scans that is opened first.
    scan = models.ForeignKey(Scan, models.PROTECT, related_name="+")
    reader = models.ForeignKey(User, models.PROTECT, related_name="findings_assignments")
    revision = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["batch", "reader", "examination"], name="one_list_a_reader")
        ]
