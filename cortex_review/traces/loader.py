"""Writes an import's records, which nobody sees until it is marked complete."""

import hashlib
import time
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from django.db import transaction

from cortex_review.common.bulk import insert_rows
from cortex_review.common.errors import UserError
from cortex_review.common.processes import in_second_process
from cortex_review.common.storage import scratch_folder
from cortex_review.formats import FORMATS, cortex
from cortex_review.scans.cache import someone_is_reading
from cortex_review.scans.models import NAME_LENGTH, Scan
from cortex_review.traces.models import Dataset, Import, Record
from cortex_review.traces.pictures import PictureFinder
from cortex_review.traces.record_files import Malformed, Readable, digest_of, read_chunks

SET_ASIDE_LIMIT = 100_000
_WORTH_A_PROCESS = 4 << 20
_COLUMNS = (
    *("dataset_id", "origin_id", "source_id", "task_type", "scan_id", "supersedes_id", "superseded"),
    *("digest", "question", "format", "spans", "text"),
)
_REPEATED = "an earlier record in this import has the same id and type"
# Id, task type, scan and content.
_Kept = tuple[str, str, str, tuple[str, ...]]


def _set_name(dataset: str, name: str) -> str:
    """Two datasets may both have a pictures/1.png, and one must never be shown for the other."""
    whole = f"{dataset}/{name}"
    fits = len(whole) <= NAME_LENGTH and "/" not in dataset
    return whole if fits else f"{whole[: NAME_LENGTH - 20]}~{digest_of([dataset, name])[:16]}"


def formats_in(dataset: Dataset | None) -> set[str]:
    return set(dataset.formats or [cortex.NAME]) if dataset and dataset.records.exists() else set()


def check_format(dataset: str, held: Collection[str], format: str, what: str) -> None:
    """Statistics, rubrics and exports over two benchmarks at once would mean nothing."""
    if held and format not in held:
        titles = " and ".join(FORMATS[name].TITLE for name in sorted(held))
        raise UserError(
            f"{what} is a {FORMATS[format].TITLE} record, but the dataset {dataset} is of {titles} records. "
            "Give each benchmark a dataset of its own."
        )


class _KeySet:
    """A set of keys at twelve bytes each, a tenth of what Python's own would take."""

    def __init__(self) -> None:
        # Each is sorted, and over twice as long as the next, so that no key is moved often.
        self.blocks: list[np.ndarray] = []

    def add(self, keys: list[str]) -> list[bool]:
        """Adds the keys, and returns whether each was new."""
        given = np.array([hashlib.blake2b(key.encode(), digest_size=12).digest() for key in keys], "S12")
        digests, firsts = np.unique(given, return_index=True)
        for block in self.blocks:
            new = block.take(block.searchsorted(digests), mode="clip") != digests
            digests, firsts = digests[new], firsts[new]
        while self.blocks and len(self.blocks[-1]) <= 2 * len(digests):
            digests = np.sort(np.concatenate([self.blocks.pop(), digests]), kind="stable")
        if len(digests):
            self.blocks.append(digests)
        return np.isin(np.arange(len(keys)), firsts).tolist()


class Loader:
    def __init__(self, origin: Import, pictures: PictureFinder, pictures_of: str) -> None:
        self.origin, self.pictures, self.pictures_of = origin, pictures, pictures_of
        self.result: dict[str, Any] = {"added": 0, "unchanged": 0, "superseded": 0, "set_aside": []}
        self.replaced: list[int] = []
        self.seen = _KeySet()
        self.scan_ids: dict[str, int] = {}
        self.first_import = not origin.dataset.records.exists()
        self.formats = formats_in(origin.dataset)

    def load(self, path: Path, name: str) -> Iterator[int]:
        """Stores a file's records, yielding how many of its bytes are done."""
        large = path.stat().st_size > _WORTH_A_PROCESS
        chunks = partial(in_second_process, scratch_folder(), read_chunks) if large else read_chunks
        for readable, malformed, done in chunks(path, name):
            kept = list(self._unrepeated(readable, malformed, path, name))
            self._set_aside(malformed, name)
            began = time.monotonic()
            self._store(kept)
            if large and someone_is_reading():
                # A verdict's commit waits behind these writes, so the database is left alone for longer.
                time.sleep(min(2 * (time.monotonic() - began), 1))
            yield done

    def _unrepeated(
        self, readable: list[Readable], malformed: list[Malformed], path: Path, name: str
    ) -> Iterator[_Kept]:
        new = self.seen.add([f"{task_type}\0{source_id}" for _, _, source_id, task_type, *_ in readable])
        for is_new, row in zip(new, readable, strict=True):
            position, line, source_id, task_type, scan, figures, content = row
            if not is_new:
                malformed.append((position, line, source_id, _REPEATED))
                continue
            if content[2] not in self.formats:
                check_format(self.origin.dataset.name, self.formats, content[2], f"{name}, line {line}")
                self.formats.add(content[2])
            if figures is not None:
                scan = _set_name(self.pictures_of or self.origin.dataset.picture_folder, scan)
                if not self.pictures_of:
                    self.pictures.add(path, scan, source_id, figures)
            yield source_id, task_type, scan, content

    def _set_aside(self, malformed: list[Malformed], name: str) -> None:
        for position, line, label, cause in sorted(malformed):
            if len(self.result["set_aside"]) == SET_ASIDE_LIMIT:
                raise UserError(f"{name}: more than {SET_ASIDE_LIMIT:,} records are malformed ({cause}).")
            place = {"position": position, "file": name, "line": line}
            self.result["set_aside"].append({"id": label, **place, "cause": cause})

    def _current(self, source_ids: list[str]) -> dict[tuple[str, str], tuple[int, str]]:
        columns = ("source_id", "task_type", "pk", "digest", "dataset", "superseded")
        same_id = Record.objects.filter(source_id__in=source_ids).values_list(*columns)
        # The dataset is compared here: in the query, SQLite would choose its index over the id's.
        return {
            (source_id, task_type): (pk, digest)
            for source_id, task_type, pk, digest, dataset, superseded in same_id
            if dataset == self.origin.dataset_id and not superseded
        }

    def _store(self, kept: list[_Kept]) -> None:
        current = {} if self.first_import else self._current([one[0] for one in kept])
        # In one order, or two imports that name the same new scans could deadlock.
        if names := sorted({one[2] for one in kept}.difference(self.scan_ids)):
            Scan.objects.bulk_create([Scan.named(name) for name in names], ignore_conflicts=True)
            self.scan_ids.update(Scan.objects.filter(name__in=names).values_list("name", "pk"))
        rows, owners = [], (self.origin.dataset_id, self.origin.pk)
        for source_id, task_type, scan, content in kept:
            earlier, digest = current.get((source_id, task_type), (None, None))
            if digest == content[0]:
                self.result["unchanged"] += 1
                continue
            self.result["superseded" if earlier else "added"] += 1
            if earlier:
                self.replaced.append(earlier)
            rows.append((*owners, source_id, task_type, self.scan_ids[scan], earlier, False, *content))
        with transaction.atomic():
            insert_rows(Record, _COLUMNS, rows)
