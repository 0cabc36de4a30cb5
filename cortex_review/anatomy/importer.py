"""Adds masks: finds the scan that each belongs to, and checks that it fits."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db import transaction

from cortex_review.accounts.audit import log_event
from cortex_review.anatomy.mask_files import stem_of, structure_files
from cortex_review.common.errors import UserError
from cortex_review.common.text import storable, unstorable
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.scans.discovery import is_allowed
from cortex_review.scans.masks import in_mask_folder, register_masks, task_of
from cortex_review.scans.models import SHOWABLE, Mask, Scan
from cortex_review.scans.readers.nifti import is_nifti

_LAST_WORD = re.compile(r"[-_. ][^-_. ]*$")


@task(BULK)
def add_masks(attempt: Attempt, *, path: str, scan: str = "", confined: bool = False) -> dict[str, Any]:
    """One of CT-RATE's may wait for its scan. Any other mask that cannot be checked is refused."""
    root = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would lose the name of a linked file)
    if not root.exists():
        raise UserError(f"There is no file or folder {root}.")
    scans = _Scans()
    if scan and scan not in scans.by_name:
        raise UserError(
            f"There is no scan called {scan}. Add it first, and give its name as the Scans page does."
        )
    if not (found := [one for one in _masks_under(root) if str(one) not in scans.sources]):
        raise UserError(f"There is no mask in {root}. Give a NIfTI file of labels, or a folder of them.")
    by_scan, waiting, problems = defaultdict(list), [], []
    for mask in found:
        owner = scans.by_name[scan] if scan else scans.owner_of(mask)
        files = structure_files(mask) if mask.is_dir() else [mask]
        if unstorable(str(mask)):
            problems.append((mask, f"A name in {mask} is not UTF-8. Rename it."))
        elif confined and not all(map(is_allowed, files)):
            problems.append((mask, f"{mask} links to somewhere outside the allowed folders."))
        elif owner and owner.status in SHOWABLE:
            by_scan[owner].append(mask)
        elif task_of(mask) and not scan:
            waiting.append(mask)
        elif owner:
            problems.append((mask, f"{mask.name} cannot be checked while {owner.name} cannot be shown."))
        else:
            problems.append((mask, f"No scan is named like {mask}. Add its scan first, or say which it is."))
    register_masks(waiting)
    for done, (owner, masks) in enumerate(by_scan.items()):
        problems += _add_those_that_fit(owner, masks)
        attempt.report((done + 1) / len(by_scan))
    if len(problems) == len(found):
        more = f" {len(found) - 1:,} more were refused too." if len(found) > 1 else ""
        raise UserError(storable(problems[0][1] + more))
    tally = {
        "added": len(found) - len(problems) - len(waiting),
        "waiting": len(waiting),
        "refused": len(problems),
    }
    log_event(attempt.job.created_by, "masks_added", storable(str(root)), **tally)
    return tally | {
        "problems": [{"name": storable(one.name), "cause": storable(why)} for one, why in problems]
    }


def _masks_under(root: Path) -> Iterator[Path]:
    """A folder with files that are named for structures is one mask."""
    yield from [] if root.is_dir() else [root]
    for name, folders, files in os.walk(root):
        folders[:] = sorted(child for child in folders if not child.startswith((".", "__MACOSX")))
        folder = Path(name)
        if structure_files(folder):
            yield folder
        else:
            own = (folder / file for file in sorted(files) if is_nifti(file))
            yield from (one for one in own if task_of(one) or not in_mask_folder(one.parts))


class _Scans:
    def __init__(self) -> None:
        self.by_name = Scan.objects.filter(pictures__isnull=True).in_bulk(field_name="name")
        self.sources = {scan.path for scan in self.by_name.values()}
        self.by_stem: dict[str, list[Scan]] = defaultdict(list)
        self.by_folder: dict[Path, list[Scan]] = defaultdict(list)
        for scan in self.by_name.values():
            self.by_stem[stem_of(scan.name)].append(scan)
            self.by_folder[Path(scan.path).parent] += [scan] if scan.path else []

    def owner_of(self, mask: Path) -> Scan | None:
        """The scan that it or its folder is named for, or else the only one beside it."""
        if mask.name in self.by_name or task_of(mask):
            return self.by_name.get(mask.name)
        stem = stem_of(mask.name)
        while stem not in self.by_stem and (last := _LAST_WORD.search(stem)):
            stem = stem[: last.start()]
        found = (
            self.by_stem.get(stem)
            or self.by_stem.get(stem_of(mask.parent.name))
            or self.by_folder[mask.parent]
        )
        return found[0] if len(found) == 1 else None


def _add_those_that_fit(scan: Scan, masks: list[Path]) -> Iterator[tuple[Path, str]]:
    """Yields the others, each with its cause."""
    # SciPy takes a third of a second to load, which no other command should pay.
    from cortex_review.anatomy.placement import placed_mask
    from cortex_review.anatomy.voxels import read_voxels

    voxels = None
    for mask in masks:
        try:
            voxels = voxels or read_voxels(scan)
            placed_mask(mask, task_of(mask), voxels)
        except UserError as fault:
            yield mask, f"{fault} Its scan is {scan.name}."
            continue
        with transaction.atomic():
            Mask.objects.filter(scan_name=scan.name, path=mask).delete()
            own = Mask(scan_name=scan.name, path=str(mask), task=task_of(mask), checked=True)
            Mask.objects.bulk_create([own], ignore_conflicts=True)
