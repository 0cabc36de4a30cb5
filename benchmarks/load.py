"""Many readers at once, while a second release is imported and full-sized scans are prepared."""

import os
import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import requests

from benchmarks.full_size import Release, read_one, release
from benchmarks.results import Result
from benchmarks.scans import Scans
from tests.servers import Person

_EVERY, _ROUNDS = 5, 8


def _read(reader: Person) -> list[float | None]:
    """The seconds that each submit took, or None for a request that failed."""
    start, submits = time.monotonic() + random.Random(reader.username).uniform(0, _EVERY), []
    for turn in range(_ROUNDS):
        time.sleep(max(0, start + turn * _EVERY - time.monotonic()))
        try:
            submits.append(read_one(reader)[1])
        except (AssertionError, requests.RequestException):
            submits.append(None)
    return submits


def _crowd(whole: Release, readers: list[Person], where: str, target: bool) -> Iterator[Result]:
    admin, pages = whole.admin, len(readers) // 50
    # People do not all sit down in the same five seconds, nor just as the site has been filled.
    for reader in readers:
        read_one(reader)
    os.sync()
    # Enough of both to keep each worker busy for as long as the readers read.
    for number in range(2):
        whole.upload(f"another-{len(readers)}-{number}")
    waiting = admin.get(f"scans/?status=found&page={pages}")["results"]
    admin.post("scans/prepare/", {"ids": [scan["id"] for scan in waiting]})
    with ThreadPoolExecutor(len(readers)) as pool:
        submits = [one for own in pool.map(_read, readers) for one in own]
    busy = [
        kind
        for kind in ("import_traces", "prepare_scan")
        if any(admin.get(f"jobs/?kind={kind}&status={status}")["count"] for status in ("queued", "running"))
    ]
    slow = 1000 * float(np.percentile([one for one in submits if one], 95))
    name = f"{len(readers)} readers, {where}"
    yield Result(f"{name}: failed requests", submits.count(None), "", at_most=0 if target else None)
    yield Result(f"{name}: 95% of submits within", slow, "ms", at_most=250 if target else None)
    yield Result(f"{name}: workers still busy at the end", len(busy), "", at_least=2)


def many_readers(scans: Scans) -> Iterator[Result]:
    for team, where, crowds in ((True, "PostgreSQL", [50]), (False, "SQLite", [50, 100])):
        with release(scans, team) as whole:
            whole.load()
            readers = whole.assign(max(crowds), scans.file(512, 300))
            for size in crowds:
                yield from _crowd(whole, readers[:size], where, target=team)
