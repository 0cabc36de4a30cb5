"""The CT-RATE files that a batch still needs, as paths in the dataset's Hugging Face repository."""

import re
from typing import Any

from django.db.models import Min

from cortex_review.batches.models import Batch
from cortex_review.batches.queue import unfinished
from cortex_review.scans.masks import TASKS
from cortex_review.scans.models import Mask, Scan

_NAME = re.compile(r"(((train|valid)_[0-9]+)_[a-z]+)_[0-9]+\.nii\.gz")
# The corrected release also mends a scan that is held back for want of metadata.
_WANTING = (Scan.Status.MISSING, Scan.Status.NEEDS_METADATA, Scan.Status.FAILED)


def needed_scans(batch: Batch, masks: bool = False) -> dict[str, Any]:
    """In reading order, so that readers can start before the download ends. `others` are not CT-RATE's."""
    slots = unfinished(batch) if masks else unfinished(batch).filter(scan__status__in=_WANTING)
    held = set(Mask.objects.values_list("scan_name", "task")) if masks else set()
    files, others = [], []
    for name, status, _ in (
        slots.values_list("scan__name", "scan__status").annotate(first=Min("pk")).order_by("first")
    ):
        if parts := _NAME.fullmatch(name):
            folders = [""] * (status in _WANTING)
            if masks and status != Scan.Status.EXCLUDED:
                folders += [f"ts_seg/{task}/" for task in TASKS if (name, task) not in held]
            files += [f"dataset/{folder}{parts[3]}_fixed/{parts[2]}/{parts[1]}/{name}" for folder in folders]
        elif status in _WANTING:
            others.append(name)
    return {"files": files, "others": others}
