from django.db import models

from cortex_review.reviews.models import FindingsOutcome
from cortex_review.traces.models import Record


class Standing(models.Model):
    """How a trace stands against its examination's findings. It is worked out again when it is outdated."""

    record = models.OneToOneField(Record, models.CASCADE, primary_key=True, related_name="standing")
    outcome = models.ForeignKey(FindingsOutcome, models.CASCADE, related_name="+")
    # The digest of the rules and the vocabulary that it was worked out with.
    rules = models.CharField(max_length=16)
    status = models.CharField(max_length=12)
