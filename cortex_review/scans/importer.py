"""Registers the scans under a folder. Only headers are read: nothing is prepared until it is needed."""

import copy
import filecmp
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.text import count, listed
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.scans import cache
from cortex_review.scans.ct_rate import read_metadata, read_names, read_reports
from cortex_review.scans.discovery import Found, find_scans, is_allowed
from cortex_review.scans.masks import IsMask, masks_beside, register_masks, task_of
from cortex_review.scans.models import SHOWABLE, Scan
from cortex_review.scans.preparation import notice_change
from cortex_review.scans.readers.dicom_headers import digest
from cortex_review.scans.readers.nifti import has_geometry
from cortex_review.scans.sources import CHECKED, check_source, fingerprint_of, location_of, set_source

_ROWS_A_TRANSACTION = 200
_REGROUPED = "Images were added to this series or taken from it on {:%Y-%m-%d} (UTC)."
_LOCATION = ["path", "series", "variant", "folders", "doubt"]
_UPDATED = [*CHECKED, *_LOCATION, "metadata", "trust_header", "patient", "examination"]


@task(BULK)
def add_scans(
    attempt: Attempt,
    *,
    path: str,
    metadata: str = "",
    reports: str = "",
    non_chest: str = "",
    trust_header: bool = False,
    replace: bool = False,
    confined: bool = False,
) -> dict[str, Any]:
    root = Path(os.path.abspath(path))  # noqa: PTH100 (resolving would lose the name of a linked file)
    if not root.exists():
        raise UserError(f"There is no file or folder {root}.")
    described = read_metadata(Path(metadata)) if metadata else {}
    reported = read_reports(Path(reports)) if reports else {}
    unwanted = set(read_names(Path(non_chest))) if non_chest else set()
    known = Scan.objects.in_bulk(field_name="name")
    search = _Search(known, described, trust_header)
    for found in find_scans(root, confined):
        search.take(found)
    by_name, problems = search.by_name, search.problems
    search.finish(root)
    beside = [one for scans in by_name.values() for scan in scans for one in masks_beside(Path(scan.path))]
    masks_added = register_masks(
        [*search.usable_masks, *(one for one in beside if not confined or is_allowed(one))]
    )
    tally: Counter[str] = Counter(added=0, updated=0, unchanged=0, failed=0, masks=search.masks)
    tally.update({"masks_added": masks_added} if masks_added else {})
    names = list(by_name)
    for start in range(0, len(names), _ROWS_A_TRANSACTION):
        group = names[start : start + _ROWS_A_TRANSACTION]
        chosen = [_choose(by_name[name], known.get(name), replace, problems) for name in group]
        tally.update(_store(chosen, problems))
        attempt.report(start / len(names))
    for file, named in ((metadata, described), (reports, reported), (non_chest, unwanted)):
        if file and {*known, *by_name}.isdisjoint(named):
            cause = f"{file} names no scan that has been added. It should give whole file names."
            problems.append({"name": Path(file).name, "cause": cause})
    _attach(described, reported)
    by = attempt.job.created_by
    exclude_scans(Scan.objects.filter(name__in=unwanted), "Not of the chest, by the dataset's own list.", by)
    log_event(by, "scans_added", str(root), **tally, trust_header=trust_header)
    return {**tally, "problems": problems}


class _Search:
    """What was found under a folder, as unsaved scans."""

    def __init__(self, known: dict[str, Scan], metadata: dict[str, Any], trust_header: bool) -> None:
        self.known, self.metadata, self.trust_header = known, metadata, trust_header
        self.by_name: dict[str, list[Scan]] = defaultdict(list)
        self.problems: list[dict[str, str]] = []
        # Every mask that was seen, and those of CT-RATE's among them.
        self.masks = 0
        self.usable_masks: list[Path] = []
        self.label_maps: list[str] = []
        self.by_folder: dict[tuple[Path, str], list[Found]] = defaultdict(list)

    def take(self, found: Found) -> None:
        self.masks += found.masks
        self.usable_masks += [found.path] if found.masks and task_of(found.path) else []
        if found.fault:
            self.problems.append({"name": found.name, "cause": found.fault})
        elif not found.masks:
            self._check(found.name, found)
        if series := found.series:
            nested = series.home and found.path.is_dir()
            top = found.path.parents[len(series.home) - 1] if nested else found.path
            places = {(image.file.folder, image.identity.series) for image in series.images}
            for folder, uid in places | {(series.home, uid) for _, uid in places}:
                self.by_folder[top.joinpath(*folder), digest(uid)].append(found)

    def finish(self, root: Path) -> None:
        elsewhere = {}
        for name, scan in self.known.items():
            if not scan.path or name in self.by_name:
                continue
            if Path(scan.path).is_relative_to(root):
                self._update_unnamed(scan)
            elif scan.variant:
                elsewhere[scan.variant] = scan
        # The parts of a series can be joined only when they are read together.
        for name, (scan, *_) in self.by_name.items():
            if name not in self.known and (other := elsewhere.get(scan.variant)):
                cause = f"It has the same series UID as {other.name}, which was added from {other.path}."
                advice = "If they are parts of one series, add the folder that holds both."
                self.problems.append({"name": name, "cause": f"{cause} {advice}"})
        if self.label_maps:
            cause = f"Left out {count(len(self.label_maps), 'mask')} whose voxels are labels"
            self.problems.append(
                {
                    "name": root.name,
                    "cause": f"{cause}: {listed(self.label_maps, 3)}. To use them, add them as masks.",
                }
            )
        if not (self.by_name or self.problems or self.usable_masks):
            masks = f", only {count(self.masks, 'mask')}" if self.masks else ""
            raise UserError(f"There is no NIfTI file or DICOM series in {root}{masks}.")

    def _check(self, name: str, found: Found) -> None:
        known = self.known.get(name)
        scan = copy.copy(known) or Scan.named(name)
        scan.metadata = self.metadata.get(name, scan.metadata)
        # Trust was given to one file, so it does not pass to another of the same name.
        scan.trust_header = self.trust_header or (scan.trust_header and scan.path == str(found.path))
        set_source(scan, found.path, found.series)
        if found.series:
            identity = found.series.identity
            for field, value in (("patient", identity.patient), ("examination", identity.study)):
                if value:
                    setattr(scan, field, salted_hmac(field, value, algorithm="sha256").hexdigest()[:16])
        # An admin retries a failed scan by adding it again. The fault may be in its voxels, so read them.
        failed = known is not None and known.status == Scan.Status.FAILED
        if isinstance(check_source(scan, found.series, thorough=failed), IsMask):
            self.masks += 1
            self.label_maps.append(str(location_of(scan)))
        else:
            self.by_name[name].append(scan)

    def _update_unnamed(self, scan: Scan) -> None:
        """Updates a known scan whose name this search did not produce, since traces may still name it."""
        holders = self.by_folder.get((location_of(scan), scan.series.partition(":")[0]), [])
        holders = [one for one in holders if one.series and one.series.variant == scan.variant] or holders
        if len(holders) == 1:
            self._check(scan.name, holders[0])
            return
        if not fingerprint_of(scan):
            return
        again = copy.copy(scan)
        fault = check_source(again)
        if holders:
            again.status = Scan.Status.EXCLUDED if scan.exclusion else Scan.Status.FAILED
            names = listed([found.name for found in holders])
            again.cause = scan.exclusion or f"Its images are several volumes, which were added as {names}."
        elif isinstance(fault, IsMask):
            again.status, again.cause, again.path, again.fingerprint = Scan.Status.MISSING, "", "", ""
        else:
            return
        again.save(update_fields=[*CHECKED, "path"])
        cache.drop(again)


def _choose(
    candidates: list[Scan], known: Scan | None, replace: bool, problems: list[dict[str, str]]
) -> Scan:
    """Of files with one name, CT-RATE's corrected release wins. Any other clash is left to the admin."""
    if len(candidates) == 1 and (known is None or not known.path or _is_within(known, candidates[0])):
        return candidates[0]
    places = {os.path.realpath(location_of(scan)): scan for scan in reversed(candidates)}
    in_use = known if known and not replace and fingerprint_of(known) else None
    if in_use and not isinstance(check_source(copy.copy(in_use)), IsMask):
        in_use = places.setdefault(os.path.realpath(location_of(in_use)), in_use)
    rivals = list(places.values())
    if len(rivals) > 1:
        best = max(map(_release_rank, rivals))
        rivals = [scan for scan in rivals if _release_rank(scan) == best]
    chosen = next((scan for scan in rivals if scan is in_use), rivals[-1])
    others = [scan for scan in rivals if scan is not chosen and not _same_file(scan, chosen)]
    if not others:
        return chosen
    locations = ", ".join(str(location_of(scan)) for scan in (chosen, *others))
    cause = f"Different files are called {chosen.name}: {locations}. "
    if chosen is in_use:
        cause += "The first stays in use; --replace changes that."
        problems.append({"name": chosen.name, "cause": cause})
    else:
        advice = "Unpack the ZIP, and add" if location_of(chosen) != Path(chosen.path) else "Add"
        chosen.path, chosen.series, chosen.fingerprint, chosen.findings = "", "", "", []
        chosen.status, chosen.cause = Scan.Status.FAILED, f"{cause}{advice} the right one by its own path."
    return chosen


def _is_within(known: Scan, found: Scan) -> bool:
    """Whether the known scan has this source, or was only one of its folders."""
    return known.path == found.path or any(Path(known.path) == Path(found.path, one) for one in found.folders)


def _release_rank(scan: Scan) -> tuple[bool, bool]:
    if scan.series or scan.examination == scan.name:
        return False, False
    try:
        placed = has_geometry(Path(scan.path))
    except UserError:
        placed = False
    return placed, any(part.endswith("_fixed") for part in Path(scan.path).parts)


def _same_file(one: Scan, other: Scan) -> bool:
    files = Path(one.path).is_file() and Path(other.path).is_file()
    return files and one.series == other.series and filecmp.cmp(one.path, other.path, shallow=False)


@transaction.atomic
def _store(scans: list[Scan], problems: list[dict[str, str]]) -> list[str]:
    # An import of traces may have created one of these rows meanwhile. If so, that row is filled in.
    Scan.objects.bulk_create([scan for scan in scans if scan.pk is None], ignore_conflicts=True)
    rows = Scan.objects.select_for_update(no_key=True).order_by("pk")
    stored = rows.in_bulk([scan.name for scan in scans], field_name="name")
    outcomes = []
    for scan in scans:
        row = stored[scan.name]
        new = scan.pk is None and scan.path and scan.recipe == row.recipe
        outcome = "added" if new else _update(row, scan)
        outcomes.append("failed" if row.status in (Scan.Status.FAILED, Scan.Status.MISSING) else outcome)
        if row.status not in (*SHOWABLE, Scan.Status.EXCLUDED):
            problems.append({"name": row.name, "cause": row.cause})
    return outcomes


def _update(stored: Scan, scan: Scan) -> str:
    if (stored.path, stored.series) == (scan.path, scan.series):
        changed = stored.fingerprint != scan.fingerprint or stored.variant not in ("", scan.variant)
        notice_change(stored)
    else:
        changed = bool(stored.path)
    changed |= stored.recipe != scan.recipe
    if stored.folders != scan.folders and stored.series[:16] == scan.series[:16] and stored.content:
        stored.notices = [_REGROUPED.format(timezone.now())]
    outcome = "unchanged" if not changed else "updated" if stored.path else "added"
    # The status that preparation gave it is kept, unless the headers alone now show a fault.
    settled = stored.status in (*SHOWABLE, Scan.Status.NEEDS_METADATA) and scan.status in SHOWABLE
    if changed or not settled:
        scan.notices = stored.notices
        for field in _UPDATED:
            setattr(stored, field, getattr(scan, field))
        stored.save(update_fields=_UPDATED)
        if stored.cached_bytes:
            cache.drop(stored)
    elif (stored.variant, stored.doubt) != (scan.variant, scan.doubt):
        Scan.objects.filter(pk=stored.pk).update(variant=scan.variant, doubt=scan.doubt)
    return outcome


def _attach(described: dict[str, dict[str, Any]], reported: dict[str, dict[str, str]]) -> None:
    """Gives metadata and reports to every known scan they name, wherever its file is."""
    scans = [scan for scan in Scan.objects.iterator() if scan.name in described or scan.name in reported]
    for start in range(0, len(scans), _ROWS_A_TRANSACTION):
        with transaction.atomic():
            for scan in scans[start : start + _ROWS_A_TRANSACTION]:
                if reported.get(scan.name, scan.report) != scan.report:
                    Scan.objects.filter(pk=scan.pk).update(report=reported[scan.name])
                if described.get(scan.name, scan.metadata) != scan.metadata:
                    scan.metadata = described[scan.name]
                    recheck(scan, "metadata")


def recheck(scan: Scan, *changed: str) -> None:
    check_source(scan)
    scan.save(update_fields=[*CHECKED, *changed])
    cache.drop(scan)


def exclude_scans(scans: Iterable[Scan], reason: str, by: User | None) -> None:
    """An excluded scan is not shown and its traces wait. An empty reason includes it again."""
    for scan in scans:
        if scan.exclusion != reason:
            scan.exclusion = reason
            recheck(scan, "exclusion")
            log_event(by, "scan_excluded" if reason else "scan_included", scan.name, reason=reason)


def trust_scan(scan: Scan, by: User) -> None:
    if scan.status != Scan.Status.NEEDS_METADATA:
        raise Conflict(f"{scan.name} is not waiting for metadata.")
    scan.trust_header = True
    recheck(scan, "trust_header")
    log_event(by, "header_trusted", scan.name)
