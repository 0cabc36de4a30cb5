"""Reading and checking stored examinations, many at once, in a process for each core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, NamedTuple, TypeVar

from cortex_review.formats import cortex
from cortex_review.formats.trace import Span
from cortex_review.language.checks.flags import Flag
from cortex_review.language.checks.per_scan import check_scan
from cortex_review.language.disagreements import disagreements
from cortex_review.language.finding_list import FindingList
from cortex_review.language.mentions import PRESENT
from cortex_review.language.trace_reading import ReadTrace, read_trace

Given = TypeVar("Given")
Made = TypeVar("Made")
# A record's text, its spans and its task type.
Stored = tuple[str, Any, str]
PROCESS_LIMIT = 8
# Fewer traces than this are read sooner than the processes could start.
_WORTH_PROCESSES = 1000


class CheckedTrace(NamedTuple):
    flags: list[Flag]
    # The names of the findings that it states as present.
    present: set[str]
    # How many sentences its observations have, and those that were not understood.
    sentences: int
    not_understood: list[str]


class CheckedExamination(NamedTuple):
    traces: list[CheckedTrace]
    # The findings that some trace states as present, and that the traces disagree about.
    disagreeing: set[str]


def read_stored(records: Iterable[Stored]) -> list[ReadTrace]:
    return [
        read_trace(cortex.read(text, [Span(*span) for span in spans]), task_type)
        for text, spans, task_type in records
    ]


def observed_sentences(trace: ReadTrace) -> int:
    return sum(len(stage.sentences) for stage in trace.stages if stage.kind == "observation")


def check_examination(records_and_report: tuple[list[Stored], str]) -> CheckedExamination:
    records, report = records_and_report
    traces = read_stored(records)
    checked = [
        CheckedTrace(flags, set(), observed_sentences(trace), [])
        for trace, flags in zip(traces, check_scan(traces, report), strict=True)
    ]
    findings = FindingList(traces)
    present = [row for row in findings.rows if row.status == PRESENT]
    for row in present:
        for at in row.traces:
            checked[at].present.add(row.finding.name)
    for unread in findings.not_understood():
        checked[unread.trace].not_understood.append(unread.sentence.text)
    return CheckedExamination(
        checked, {row.finding.name for row in present if any(disagreements(row, findings.rows))}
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


def in_processes(work: Callable[[Given], Made], examinations: Iterable[Given], traces: int) -> Iterator[Made]:
    """In order, and with only a few examinations in memory. The module of `work` cannot use Django."""
    width = min(os.cpu_count() or 1, PROCESS_LIMIT)
    if traces <= _WORTH_PROCESSES or width == 1:
        yield from map(work, examinations)
        return
    # Otherwise the new processes would import modules from the current folder, which may be a download.
    os.environ["PYTHONSAFEPATH"] = "1"
    with ProcessPoolExecutor(width, multiprocessing.get_context("spawn"), _start) as processes:
        waiting: deque[Future[Made]] = deque()
        for examination in examinations:
            waiting.append(processes.submit(work, examination))
            if len(waiting) > 4 * width:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
