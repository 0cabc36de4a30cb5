"""Imports records as a stream. Nobody sees any of an import's records until all are stored."""

import secrets
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from cortex_review.accounts.audit import log_event
from cortex_review.common.bulk import count_rows_again, unseen_writes
from cortex_review.common.errors import NothingRead, UserError
from cortex_review.common.text import count, listed, name_fault, storable
from cortex_review.common.uploads import discard_upload, fetch_upload
from cortex_review.jobs.broker import BULK
from cortex_review.jobs.models import Job
from cortex_review.jobs.sweeper import SILENCE
from cortex_review.jobs.tasks import Attempt, task
from cortex_review.scans.image_sets import Picture, attach_pictures
from cortex_review.scans.models import Scan
from cortex_review.traces.companions import Companions, keep_companions, read_companions
from cortex_review.traces.discovery import opened_release
from cortex_review.traces.loader import Loader
from cortex_review.traces.models import Dataset, Import, Record
from cortex_review.traces.pictures import PictureFinder

_CHUNK = 500
# How much of the progress bar the records take, when there are pictures to copy after them.
_RECORDS_SHARE = 0.1


@task(BULK, clean_up=discard_upload)
def import_traces(
    attempt: Attempt,
    *,
    paths: list[str],
    dataset: str,
    upload: str = "",
    companions: Companions | None = None,
) -> dict[str, Any]:
    """`upload` is a folder to delete afterwards, whose path means nothing to the user."""
    with opened_release([fetch_upload(upload, path) for path in paths], bool(upload)) as release:
        companions = companions or read_companions(release.folders)
        plain_names = bool(upload) or release.unzipped
        return load_files(attempt, release.files, dataset, companions, plain_names, release.extras)


def load_files(
    attempt: Attempt,
    files: list[Path],
    dataset: str,
    companions: Companions | None = None,
    plain_names: bool = False,
    extras: Sequence[Path] = (),
    pictures_of: str = "",
) -> dict[str, Any]:
    """`pictures_of` is the `picture_folder` of another dataset, whose pictures the records then share."""
    if fault := name_fault(dataset):
        raise UserError(f"The dataset's name {fault}.")
    origin = _begin(attempt.job, dataset.strip(), files)
    try:
        pictures = PictureFinder(extras)
        loader = Loader(origin, pictures, pictures_of)
        total, done = sum(file.stat().st_size for file in files) or 1, 0
        for path in files:
            # MedRCube's files are told apart only by their folders.
            plain = f"{path.parent.name}/{path.name}" if path.name == "test.json" and files[1:] else path.name
            with unseen_writes():
                for offset in loader.load(path, storable(plain if plain_names else str(path))):
                    attempt.report((done + offset) / total * (_RECORDS_SHARE if pictures.scans else 1))
            done += path.stat().st_size
        if not any(loader.result[name] for name in ("added", "unchanged", "superseded")):
            attempt.row().update(result=loader.result)
            raise NothingRead(_why_nothing(loader.result["set_aside"], files), loader.result)
        sets = pictures.fetch(lambda share: attempt.report(_RECORDS_SHARE + share * (1 - _RECORDS_SHARE)))
        loader.result |= _count_pictures(sets)
        with transaction.atomic():
            attach_pictures({loader.scan_ids[name]: own for name, own in sets.items()})
            for start in range(0, len(loader.replaced), _CHUNK):
                Record.objects.filter(pk__in=loader.replaced[start : start + _CHUNK]).update(superseded=True)
            Import.objects.filter(pk=origin.pk).update(complete=True)
            Dataset.objects.filter(pk=origin.dataset_id).update(formats=sorted(loader.formats))
            keep_companions(origin.dataset, companions or {})
            counts = {name: len(one) if isinstance(one, list) else one for name, one in loader.result.items()}
            log_event(attempt.job.created_by, "traces_imported", origin.dataset.name, **counts)
    except BaseException as fault:
        _abandon(origin)
        if isinstance(fault, UserError) and not isinstance(fault, NothingRead):
            raise UserError(f"{fault} Nothing was imported.") from None
        raise
    if loader.result["added"] > _CHUNK:
        count_rows_again(Record, Scan)
    return loader.result


def _why_nothing(set_aside: list[dict[str, Any]], files: list[Path]) -> str:
    if not set_aside:
        return f"Nothing was imported: there is no record in {storable(listed([one.name for one in files]))}."
    firsts: dict[str, str] = {}
    for one in set_aside:
        firsts.setdefault(one["cause"], "{file}, line {line}: {cause}.".format(**one))
    return " ".join(
        [f"Nothing was imported: {count(len(set_aside), 'record')} could not be read.", *firsts.values()][:4]
    )


def _count_pictures(sets: Mapping[str, Mapping[str, Picture]]) -> dict[str, Any]:
    every = [(path, scan, one) for scan, pictures in sets.items() for path, one in pictures.items() if path]
    problems = [
        {"name": scan if scan.endswith(path) else f"{scan}: {path}", "cause": one["cause"]}
        for path, scan, one in every
        if "cause" in one
    ]
    return {"pictures": len(every) - len(problems), "problems": problems} if sets else {}


def _begin(job: Job, name: str, files: list[Path]) -> Import:
    """Waits for any other import into the dataset, and clears away one that died."""
    while True:
        try:
            with transaction.atomic():
                dataset, created = Dataset.objects.select_for_update(no_key=True).get_or_create(name=name)
                if created and Dataset.objects.filter(scan_prefix=name).exists():
                    # A dataset that had this name before still keeps its pictures under it.
                    dataset.scan_prefix = f"{name}~{secrets.token_hex(4)}"
                    dataset.save(update_fields=["scan_prefix"])
                return Import.objects.create(
                    dataset=dataset, job=job, files=[storable(f.name) for f in files]
                )
        except IntegrityError:
            other = Import.objects.filter(dataset__name=name, complete=False).select_related("job").first()
            if other is None:
                continue
            alive = other.job.status == Job.Status.RUNNING and other.job.heard_at > timezone.now() - SILENCE
            if alive and other.job != job:
                time.sleep(0.5)
            else:
                _abandon(other)


def _abandon(origin: Import) -> None:
    # The commit may have succeeded even though the connection was lost.
    if Import.objects.filter(pk=origin.pk, complete=True).exists():
        return
    while chunk := list(origin.records.values_list("pk", flat=True)[:_CHUNK]):
        Record.objects.filter(pk__in=chunk).only("pk").delete()
    with transaction.atomic():
        Import.objects.filter(pk=origin.pk).delete()
        Dataset.objects.filter(pk=origin.dataset_id, imports=None).delete()
        if not Import.objects.filter(complete=False).exists():
            Scan.objects.filter(
                status=Scan.Status.MISSING, path="", records=None, metadata={}, report={}
            ).delete()
