"""Fills the demo's database. Running it again keeps any work that was done there."""

import json
import secrets
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from cortex_review.accounts.models import Role, User
from cortex_review.accounts.people import add_person
from cortex_review.batches.creation import create_batch
from cortex_review.batches.models import REFERENCE, Batch
from cortex_review.batches.plan import Plan
from cortex_review.common.errors import UserError
from cortex_review.demo.invented_models import MODELS, seed_models
from cortex_review.demo.phantoms.chest import write_phantoms
from cortex_review.demo.simulated_readers import seed_simulated, seed_simulated_findings
from cortex_review.demo.toy_benchmarks import RUNS, write_release
from cortex_review.demo.traces import lidc_records, phantom_records
from cortex_review.reports.preview import plan_of
from cortex_review.runs.importer import import_run
from cortex_review.runs.models import Run
from cortex_review.scans.discovery import find_scans
from cortex_review.scans.geometry import geometry_of
from cortex_review.scans.models import Scan
from cortex_review.scans.preparation import require_showable
from cortex_review.scans.sources import open_source
from cortex_review.scans.tasks import add_scans
from cortex_review.scoring.rule_checks import check_traces
from cortex_review.traces.importer import import_traces

PEOPLE = {"admin": Role.ADMIN, "reader-1": Role.REVIEWER, "reader-2": Role.REVIEWER}
_PHANTOM_BATCH, _LIDC_BATCH = "Synthetic phantoms", "LIDC-IDRI-0001, invented traces"
_GUIDELINES = (
    "These traces are **invented** and model-written, and some hold a planted error. "
    "A rule has flagged some of those, but not all.\n\n"
    "- Check each finding in the list against the scan. Then judge each stage of the traces.\n"
    "- Edit a stage that a small change would put right. Reject one that cannot be saved.\n"
    "- Mark an error as clinically significant if it would change management.\n\n"
)
_BLIND_BATCH = "Invented models, compared blind"
_ABOUT_MODELS = (
    "These outputs are **invented**. Judge each of a question's outputs, and rank them if you wish."
)
_ABOUT_TOYS = "These are **invented**, and one has a planted error. The pictures are slices of phantoms."


def seed_demo() -> list[tuple[str, str, str]]:
    """Returns each person's role, user name and password. The passwords are new every time."""
    sign_ins = []
    for username, role in PEOPLE.items():
        user = User.objects.filter(username=username).first() or add_person(username, role)
        password = "-".join(secrets.token_hex(2) for _ in range(3))
        user.set_password(password)
        user.role, user.is_active = role, True
        user.save()
        sign_ins.append((role.value, username, password))
    if not Batch.objects.filter(name=_PHANTOM_BATCH).exists():
        write_phantoms(folder := settings.HOME / "phantoms")
        add_scans.run_here("Add the synthetic phantoms", path=str(folder))
        _seed_traces(_PHANTOM_BATCH, "synthetic-phantoms", phantom_records(), "A program drew the scans.")
    seed_simulated("synthetic-phantoms")
    seed_simulated_findings("synthetic-phantoms")
    seed_models("synthetic-phantoms")
    if not Batch.objects.filter(name=_BLIND_BATCH).exists():
        asked = {
            "filter": {"dataset": "synthetic-phantoms"},
            "reviewers": ["reader-1", "reader-2"],
            "readers": 2,
        }
        about = {"name": _BLIND_BATCH, "guidelines": _ABOUT_MODELS, "sample": 4, "seed": 1}
        create_batch(plan_of(asked | about | {"runs": [*MODELS, REFERENCE]}))
    _seed_benchmark("MedRCube", allow_missing_scans=True)
    _seed_benchmark("DDx-TRACE", step_by_step=True)
    return sign_ins


def _seed_benchmark(name: str, **options: Any) -> None:
    dataset = f"toy-{name.lower()}"
    if Batch.objects.filter(dataset__name=dataset).exists():
        return
    write_release(dataset, folder := settings.HOME / dataset, settings.HOME / "phantoms")
    import_traces.run_here(f"Import into {dataset}", paths=[str(folder)], dataset=dataset)
    for model, file in RUNS[dataset].items():
        import_run.run_here(f"Import the run {model}", path=str(folder / file), dataset=dataset, name=model)
    _create_batch(f"{name}, invented", dataset, 2, guidelines=_ABOUT_TOYS, **options)
    for run in Run.objects.filter(dataset__name=dataset):
        if run.turns:
            _create_batch(f"{name}, an invented model's turns", run.turns.name, 2, guidelines=_ABOUT_TOYS)


def _create_batch(name: str, dataset: str, reads: int, way: str = Batch.Read.TRACES, **options: Any) -> None:
    readers = list(User.objects.filter(username__in=PEOPLE, role=Role.REVIEWER).order_by("username"))
    create_batch(Plan(name, {"dataset": dataset}, readers, reads, options=options, read=way))


def seed_lidc(path: Path) -> None:
    found = list(find_scans(path.absolute())) if path.exists() else []
    if len(found) != 1:
        raise UserError(f"{path} should be LIDC-IDRI-0001 alone: its DICOM folder or its NIfTI file.")
    if found[0].fault:
        raise UserError(found[0].fault)
    add_scans.run_here("Add LIDC-IDRI-0001", path=str(path), replace=True)
    scan = Scan.objects.get(name=found[0].name)
    require_showable(scan)
    geometry = geometry_of(open_source(scan))
    # The traces describe one patient, and beside any other scan they would all be wrong.
    if geometry.shape != (133, 512, 512) or not np.isclose(geometry.column_step[0], 0.703, atol=0.001):
        raise UserError(
            f"{path} is not LIDC-IDRI-0001, which has 133 slices of 512×512 with 0.703 mm pixels."
        )
    if not Batch.objects.filter(name=_LIDC_BATCH).exists():
        credit = "The scan is from LIDC-IDRI (Armato et al., The Cancer Imaging Archive, 2015; CC BY 3.0)."
        _seed_traces(_LIDC_BATCH, "synthetic-lidc", lidc_records(scan.name), credit)


def _seed_traces(name: str, dataset: str, records: list[dict[str, Any]], about: str) -> None:
    file = settings.HOME / f"{dataset}.json"
    file.write_text(json.dumps(records, indent=1))
    import_traces.run_here(f"Import into {dataset}", paths=[str(file)], dataset=dataset)
    check_traces.run_here(f"Check {dataset}", dataset=dataset)
    _create_batch(
        name, dataset, 1, Batch.Read.FINDINGS_FIRST, guidelines=_GUIDELINES + about, show_flags=True
    )
