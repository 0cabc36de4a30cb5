from django.conf import settings
from django.db import models
from django.utils import timezone


class Job(models.Model):
    """A piece of background work. Its state is stored here, and the Celery message carries only its id."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=40)
    title = models.CharField(max_length=400)
    arguments = models.JSONField()
    # Unfinished jobs never share a key. A job run by a command has no queue.
    key = models.CharField(max_length=80, blank=True)
    queue = models.CharField(max_length=16, blank=True)
    urgent = models.BooleanField(default=False)
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    progress = models.FloatField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # When its worker last showed that it is alive.
    heard_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["status", "queue"])]
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=models.Q(status__in=["queued", "running"]) & ~models.Q(key=""),
                name="one_unfinished_job_a_key",
            )
        ]


UNFINISHED = (Job.Status.QUEUED, Job.Status.RUNNING)
