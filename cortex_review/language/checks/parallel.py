"""Checking many scans at once, in a process for each core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

from cortex_review.formats import cortex
from cortex_review.formats.trace import Span
from cortex_review.language.checks.flags import Flag
from cortex_review.language.checks.per_scan import check_scan
from cortex_review.language.trace_reading import read_trace

# A scan's records, each as its text, its spans and its task type, and its report.
Stored = tuple[list[tuple[str, Any, str]], str]
PROCESS_LIMIT = 8


def _check(stored: Stored) -> list[list[Flag]]:
    records, report = stored
    return check_scan(
        [
            read_trace(cortex.read(text, [Span(*span) for span in spans]), kind)
            for text, spans, kind in records
        ],
        report,
    )


def _start() -> None:
    """Readers come first, and nothing is left running when the job's own process is killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)
    threading.Thread(target=end_with_parent, daemon=True).start()


def check_many(scans: Iterable[Stored], parallel: bool) -> Iterator[list[list[Flag]]]:
    """In order, and with only a few scans in memory."""
    width = min(os.cpu_count() or 1, PROCESS_LIMIT)
    if not parallel or width == 1:
        yield from map(_check, scans)
        return
    with ProcessPoolExecutor(width, multiprocessing.get_context("spawn"), _start) as processes:
        waiting: deque[Future[list[list[Flag]]]] = deque()
        for scan in scans:
            waiting.append(processes.submit(_check, scan))
            if len(waiting) > 8 * width:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
