import hashlib
import json
import re
from functools import cached_property
from typing import Any, Self

from django.db import models

from cortex_review.scans.geometry import Geometry

NAME_LENGTH = 300
# Increase this when the readers change what they give, so that cached scans are prepared again.
READER_VERSION = 1
_CT_RATE_NAME = re.compile(r"((\w+_\d+)_[a-z]+)_\d+\.nii(\.gz)?")


class Scan(models.Model):
    """A volume known by name. Records may name it before its file is found, or the other way round."""

    class Status(models.TextChoices):
        MISSING = "missing"
        FOUND = "found"
        PREPARING = "preparing"
        READY = "ready"
        NEEDS_METADATA = "needs_metadata"
        FAILED = "failed"
        EXCLUDED = "excluded"

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    status = models.CharField(max_length=16, choices=Status, default=Status.MISSING, db_index=True)
    cause = models.TextField(blank=True)
    # It failed for a passing reason, such as a full disk, and will be tried again.
    try_again = models.BooleanField(default=False, db_default=False)
    patient = models.CharField(max_length=300)
    examination = models.CharField(max_length=300, db_index=True)
    exclusion = models.TextField(blank=True)

    # The source, and what the admin said about it. `series` is empty for NIfTI.
    path = models.TextField(blank=True)
    series = models.TextField(blank=True)
    # Which volume it is among those that share a series UID, its folders if it has several,
    # and a warning about images elsewhere that may belong to it.
    variant = models.CharField(max_length=16, blank=True)
    folders = models.JSONField(default=list)
    doubt = models.TextField(blank=True)
    fingerprint = models.CharField(max_length=16, blank=True)
    metadata = models.JSONField(default=dict)
    trust_header = models.BooleanField(default=False)
    report = models.JSONField(default=dict)
    notices = models.JSONField(default=list)

    # What preparing it found. This outlives the cached chunks.
    content = models.CharField(max_length=16, blank=True)
    reader_version = models.PositiveSmallIntegerField(default=0)
    unit = models.CharField(max_length=8, blank=True)
    # For values that are not HU: what they were multiplied by to fill 16 bits, and a window that shows them.
    scale = models.FloatField(default=1)
    window = models.JSONField(null=True)
    orientation_assumed = models.BooleanField(default=False)
    decisions = models.JSONField(default=list)
    findings = models.JSONField(default=list)
    facts = models.JSONField(default=dict)
    cached_bytes = models.BigIntegerField(default=0)
    used_at = models.DateTimeField(null=True)

    # Null for a volume. Otherwise it is this set of PNG and JPEG pictures, as image_sets.py describes them.
    pictures = models.JSONField(null=True)

    @classmethod
    def named(cls, name: str) -> Self:
        parts = _CT_RATE_NAME.fullmatch(name)
        return cls(name=name, patient=parts[2] if parts else name, examination=parts[1] if parts else name)

    @property
    def warnings(self) -> list[str]:
        return [*self.findings, *filter(None, [self.doubt]), *self.notices]

    @property
    def outdated(self) -> bool:
        return self.status == self.Status.READY and self.reader_version < READER_VERSION

    @property
    def recipe(self) -> str:
        """A digest of everything that preparation depends on."""
        parts = [self.path, self.series, self.fingerprint, self.metadata, self.trust_header]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


SHOWABLE = (Scan.Status.FOUND, Scan.Status.PREPARING, Scan.Status.READY)


class Rendition(models.Model):
    """One version of a scan's content. It is never deleted, since reviews and pins refer to it."""

    scan = models.ForeignKey(Scan, models.PROTECT, related_name="renditions")
    content = models.CharField(max_length=16)
    layout = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scan", "content"], name="one_rendition_a_content")]

    @property
    def pictures(self) -> list[dict[str, Any]] | None:
        return self.layout.get("pictures")

    @cached_property
    def geometry(self) -> Geometry:
        return Geometry(**self.layout)


class Mask(models.Model):
    """A segmentation of a scan, which may be added before it. The file is only ever read."""

    scan_name = models.CharField(max_length=NAME_LENGTH)
    # A labelled file, or a folder with a file for each structure.
    path = models.TextField()
    # For one of CT-RATE's, the folder of its task, such as ts_total.
    task = models.CharField(max_length=40, blank=True)
    checked = models.BooleanField(default=False, help_text="Whether it has been compared with its scan.")
    cause = models.TextField(blank=True, help_text="Why it is not used. Empty if it fits.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scan_name", "path"], name="one_mask_a_path")]
