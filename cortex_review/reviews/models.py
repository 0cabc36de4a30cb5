from django.db import models

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Batch, FindingsAssignment, Item
from cortex_review.scans.models import Rendition, Scan
from cortex_review.traces.models import Record


class BaseDraft(models.Model):
    """Work in progress, in whatever JSON the client keeps. It is never exported or counted."""

    about = "This trace"

    version = models.PositiveIntegerField(default=0)
    writer = models.CharField(max_length=64)
    content = models.TextField()
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True


class Draft(BaseDraft):
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="drafts", db_index=False)
    # A released slot passes to someone else, who must not see this.
    reader = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "reader"], name="one_draft_a_reader")]


class RulingDraft(BaseDraft):
    item = models.ForeignKey(Item, models.PROTECT, related_name="ruling_drafts", db_index=False)
    adjudicator = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "adjudicator"], name="one_draft_an_adjudicator")
        ]


class Review(models.Model):
    """What a reader submitted: verdicts, or a reason for giving none. Amending adds a revision."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="reviews", db_index=False)
    reader = models.ForeignKey(User, models.PROTECT, related_name="reviews")
    revision = models.PositiveIntegerField()
    request_id = models.UUIDField()
    request_digest = models.CharField(max_length=32)
    skip_reason = models.CharField(max_length=20, blank=True)
    comment = models.TextField(blank=True)
    active_seconds = models.FloatField(null=True)
    # What was on screen. A script need not say.
    rendition = models.ForeignKey(Rendition, models.PROTECT, null=True, related_name="+")
    without_scan = models.BooleanField(default=False)
    slices_seen = models.PositiveIntegerField(null=True)
    coverage = models.JSONField(null=True)
    report_seen = models.BooleanField(default=False)
    flags_shown = models.BooleanField(default=False)
    verdicts_seen = models.BooleanField(default=False, db_default=False)
    # By criterion, where the batch asks for a rubric.
    scores = models.JSONField(null=True)
    # The contradictions that the reader left in their corrected trace, if there were any.
    overruled = models.JSONField(null=True)
    submitted_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "revision"], name="one_review_a_revision"),
            models.UniqueConstraint(fields=["request_id", "reader"], name="one_review_a_request"),
        ]


class StageVerdict(models.Model):
    review = models.ForeignKey(Review, models.PROTECT, related_name="verdicts", db_index=False)
    stage = models.CharField(max_length=64)
    verdict = models.CharField(max_length=8)
    text = models.TextField(blank=True)
    reasons = models.JSONField()
    significant = models.BooleanField()
    accepted_with_rest = models.BooleanField()
    assisted = models.CharField(max_length=12, blank=True)

    class Meta:
        # They are stored in the order of the stages.
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["review", "stage"], name="one_verdict_a_stage"),
            models.CheckConstraint(
                condition=models.Q(verdict__in=["accept", "reject"], text="")
                | (models.Q(verdict="edit") & ~models.Q(text="")),
                name="only_an_edit_has_text",
            ),
        ]


class Pin(models.Model):
    """Ties characters `start` to `end` of a stage's final text to a place in the patient (LPS, mm)."""

    class Kind(models.TextChoices):
        POINT = "point"
        LENGTH = "length"
        REGION = "region"

    verdict = models.ForeignKey(StageVerdict, models.PROTECT, related_name="pins")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    rendition = models.ForeignKey(Rendition, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=8, choices=Kind)
    points = models.JSONField()
    plane = models.CharField(max_length=8)
    center = models.FloatField()
    width = models.FloatField()

    class Meta:
        ordering = ["pk"]

    @property
    def scan_id(self) -> int:
        return self.rendition.scan_id

    @property
    def content(self) -> str:
        return self.rendition.content


class Resolution(models.Model):
    """An item's outcome from then on. `changes` holds the approved text of each edited stage."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="resolutions")
    state = models.CharField(max_length=8, choices=Item.State)
    changes = models.JSONField(default=dict)
    review_ids = models.JSONField(default=list)
    # With nobody named, the readers' verdicts alone decided it.
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True)
    # An adjudicator's verdicts, what was on their screen, and whether they had read the record themselves.
    adjudication = models.JSONField(null=True)
    decided_at = models.DateTimeField(auto_now_add=True)


class Sighting(models.Model):
    """Someone was sent a thing that could sway their reading of an examination."""

    reader = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    examination = models.CharField(max_length=300)
    seen_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class ReportSighting(Sighting):
    """A reader was sent its original report."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["reader", "examination"], name="one_sighting_a_reader")
        ]


class VerdictSighting(Sighting):
    """An adjudicator or an admin was sent other readers' verdicts on it."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["reader", "examination"], name="one_verdict_sighting_a_reader")
        ]


class Serving(models.Model):
    """A reader was sent a trace. It outlasts their assignment, which may pass to someone else."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="servings", db_index=False)
    reader = models.ForeignKey(User, models.PROTECT, related_name="+")
    # False if their browser only fetched it in advance.
    opened = models.BooleanField(default=False)
    # They may finish it while the batch is paused.
    in_hand = models.BooleanField(default=False)
    flags_shown = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "reader"], name="one_serving_a_reader")]


class Reveal(models.Model):
    """How many of a trace's stages a reader has been sent, in a batch that is read step by step."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="reveals", db_index=False)
    reader = models.ForeignKey(User, models.PROTECT, related_name="+")
    stages = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "reader"], name="one_reveal_a_reader")]


class FindingsList(models.Model):
    """An examination's list as a batch's readers are shown it. Only its `state` ever changes."""

    class State(models.TextChoices):
        PENDING = "pending"
        AGREED = "agreed"
        DISPUTED = "disputed"
        SETTLED = "settled"

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="findings_lists", db_index=False)
    examination = models.CharField(max_length=300)
    scan = models.ForeignKey(Scan, models.PROTECT, related_name="findings_lists")
    # It repeats its latest outcome, so that counting is quick.
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    traces = models.PositiveIntegerField()
    rows = models.JSONField()
    # The rows' mentions by key, and the sentences that were not understood. They are most of its size.
    wordings = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["batch", "examination"], name="one_list_an_examination")
        ]


class FindingsDraft(BaseDraft):
    about = "This list"

    list = models.ForeignKey(FindingsList, models.PROTECT, related_name="drafts", db_index=False)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    # It is their draft as an adjudicator, and not as a reader.
    is_ruling = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["list", "author", "is_ruling"], name="one_draft_a_list")
        ]


class FindingsReview(models.Model):
    """One reader's answers to a list, and the findings that they added. Amending adds a revision."""

    assignment = models.ForeignKey(FindingsAssignment, models.PROTECT, related_name="reviews", db_index=False)
    list = models.ForeignKey(FindingsList, models.PROTECT, related_name="reviews")
    revision = models.PositiveIntegerField()
    request_id = models.UUIDField()
    request_digest = models.CharField(max_length=32)
    answers = models.JSONField()
    added = models.JSONField()
    comment = models.TextField(blank=True)
    active_seconds = models.FloatField(null=True)
    rendition = models.ForeignKey(Rendition, models.PROTECT, null=True, related_name="+")
    without_scan = models.BooleanField()
    slices_seen = models.PositiveIntegerField(null=True)
    coverage = models.JSONField(null=True)
    report_seen = models.BooleanField()
    verdicts_seen = models.BooleanField()
    # In a findings-only batch, how many of the reader's traces it left unread.
    left_unread = models.PositiveIntegerField(default=0)
    submitted_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "revision"], name="one_findings_review_a_revision"),
            models.UniqueConstraint(
                fields=["assignment", "request_id"], name="one_findings_review_a_request"
            ),
        ]


class FindingsOutcome(models.Model):
    """What stands for a list from then on. While it is disputed, a row that differs counts as unsure."""

    list = models.ForeignKey(FindingsList, models.PROTECT, related_name="outcomes")
    state = models.CharField(max_length=8, choices=FindingsList.State)
    answers = models.JSONField()
    added = models.JSONField()
    review_ids = models.JSONField()
    # The adjudicator, or the admin who reopened it.
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # The adjudicator had answered a list of this examination themselves.
    own_examination = models.BooleanField(default=False)
    without_scan = models.BooleanField()
    decided_at = models.DateTimeField(auto_now_add=True)


class Ranking(models.Model):
    """A reader's order of the outputs for one question of a blind comparison."""

    batch = models.ForeignKey(Batch, models.PROTECT, related_name="rankings", db_index=False)
    question = models.ForeignKey(Record, models.PROTECT, related_name="+")
    reader = models.ForeignKey(User, models.PROTECT, related_name="+")
    # By item. The best has the lowest number, and equal numbers are a tie.
    ranks = models.JSONField()
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["batch", "question", "reader"], name="one_ranking_a_reader")
        ]
