from functools import cached_property

from django.db import models

from cortex_review.accounts.models import User
from cortex_review.formats.rubrics import Rules
from cortex_review.jobs.models import Job
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Dataset, Record


class Flag(models.Model):
    """`start` and `end` are in code points of the stage's text."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="flags")
    stage = models.CharField(max_length=64)
    rule = models.CharField(max_length=20)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    message = models.TextField()

    class Meta:
        ordering = ["pk"]


class Checked(models.Model):
    """A scan's traces have been checked, and need not be again until its examination or the rules change."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    scan = models.ForeignKey(Scan, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=32)
    records = models.PositiveIntegerField()
    # The highest id that was checked. Any higher one was imported since. Null means that all were checked.
    last_record = models.PositiveBigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "scan"], name="one_check_a_scan")]


class StatedFindings(models.Model):
    """The findings that a record states as present, in one row, for `traces/stated_findings.py` to search."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="stated")
    # A digest of the rules and the vocabulary that read it.
    rules = models.CharField(max_length=16)
    findings = models.TextField()


class UnreadSentence(models.Model):
    """A sentence of a record's observation that was not understood."""

    record = models.ForeignKey(Record, models.CASCADE, related_name="+")
    text = models.TextField()


class ExaminationSummary(models.Model):
    """What the rule checks read in one dataset's traces of an examination."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+", db_index=False)
    examination = models.CharField(max_length=300)
    # These three tell whether it is still true: a digest of the rules, and the traces' number and highest id.
    rules = models.CharField(max_length=16)
    traces = models.PositiveIntegerField()
    last_record = models.PositiveBigIntegerField()
    sentences = models.PositiveIntegerField()
    not_understood = models.PositiveIntegerField()
    # How many traces state each finding as present, and the findings that the traces disagree about.
    present = models.JSONField()
    disagreeing = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "examination"], name="one_summary_an_examination")
        ]


class Rubric(models.Model):
    """A rubric never changes. New content under the same name becomes the next version."""

    name = models.CharField(max_length=100)
    version = models.PositiveIntegerField()
    content = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "version"], name="one_rubric_a_version")]

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    @cached_property
    def rules(self) -> Rules:
        return Rules.of(self.content)


class Judge(models.Model):
    """One model's use of one rubric on one dataset."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="judges", db_index=False)
    rubric = models.ForeignKey(Rubric, models.PROTECT, related_name="judges")
    model = models.CharField(max_length=200)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "rubric", "model"], name="one_judge_a_model")
        ]

    def __str__(self) -> str:
        return f"{self.model} with {self.rubric}"


class Reply(models.Model):
    """What a model said to one prompt, stored as it arrives so that it is never paid for twice."""

    # A digest of the model, the prompt and the settings.
    key = models.CharField(max_length=32, db_index=True)
    job = models.ForeignKey(Job, models.PROTECT, related_name="replies")
    model = models.CharField(max_length=200)
    # As the endpoint named it, which is often a dated version of the one that was asked for.
    returned_model = models.CharField(max_length=200, blank=True, default="")
    prompt_version = models.CharField(max_length=12)
    text = models.TextField(blank=True)
    error = models.TextField(blank=True)
    warning = models.TextField(blank=True, default="")
    tokens = models.PositiveIntegerField()
    thinking_tokens = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)


class Score(models.Model):
    """A score with no `values` is an error, which its reply explains. One with no reply was imported."""

    judge = models.ForeignKey(Judge, models.PROTECT, related_name="scores", db_index=False)
    record = models.ForeignKey(Record, models.PROTECT, related_name="scores")
    values = models.JSONField(null=True)
    reply = models.ForeignKey(Reply, models.PROTECT, null=True, related_name="+")
    # These repeat `values`, so that a whole dataset's scores can be read from one index.
    shortfall = models.FloatField(null=True)
    lowest = models.FloatField(null=True)
    passes = models.BooleanField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["judge", "lowest", "passes", "shortfall", "record"], name="score_summary")
        ]
        constraints = [models.UniqueConstraint(fields=["judge", "record"], name="one_score_a_judge")]
