"""Builders that tests in several folders share."""

import json
import os
import uuid
from pathlib import Path

import nibabel
import numpy as np
import pytest

from cortex_review.jobs.models import Job
from cortex_review.jobs.tasks import run_job

ROOT = Path(__file__).parents[1]
STAGES = ("task", "observation", "reason", "answer")


def shared(path):
    """Public scans and samples, which are kept beside the checkout. CI may not go without them."""
    found = Path(os.environ.get("TEST_SHARED_FOLDER") or ROOT.parent / "shared") / path
    if not found.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{found} is absent")
    return found


def record(id, image="chest.nii.gz", type="openended", question="Is there a nodule?", **stages):
    """An invented CORTEX record. A stage that is not given reads 'The task of ID.' and so on."""
    reply = "\n".join(f"<{key}>\n{stages.get(key, f'The {key} of {id}.')}\n</{key}>" for key in STAGES)
    messages = [{"from": "human", "value": f"<image>\n{question}"}, {"from": "gpt", "value": reply}]
    return {"id": id, "type": type, "image": image, "conversations": messages}


def write_records(path, records):
    path.write_text(json.dumps(records, indent=1))
    return path


def small_chest(shape=(12, 40, 48)):
    """HU as [slice from the head, row from the front, column from the right]: a body in air, with
    one dense block that is high, at the back and on the patient's left."""
    slices, rows, columns = shape
    values = np.full(shape, -1000, np.int16)
    values[:, rows // 8 : -rows // 8, columns // 8 : -columns // 8] = 40
    values[1 : slices // 3, rows * 5 // 8 : rows * 6 // 8, columns * 5 // 8 : columns * 6 // 8] = 600
    return values


def write_nifti(path, values=None, spacing=(2.5, 0.8, 0.8)):
    """Saves HU indexed as small_chest's are, with the first voxel at LPS (-20, -30, 40)."""
    values = small_chest() if values is None else values
    affine = np.diag([-spacing[2], -spacing[1], -spacing[0], 1.0])
    affine[:3, 3] = 20, 30, 40
    path.parent.mkdir(parents=True, exist_ok=True)
    nibabel.save(nibabel.Nifti1Image(values.T, affine), path)
    return path


def run_queued_jobs():
    """Does in this process what a worker would. tests/browser and tests/install use real workers."""
    while job := Job.objects.filter(status=Job.Status.QUEUED).order_by("pk").first():
        run_job(job.pk)


def submission(assignment, **changed):
    """The body that accepts every stage of an assignment from the API, but for those given."""
    keys = [stage["key"] for stage in assignment["record"]["stages"]]
    verdicts = [{"stage": key, **changed.get(key, {"verdict": "accept"})} for key in keys]
    return {"request_id": str(uuid.uuid4()), "base_revision": assignment["revision"], "verdicts": verdicts}
