import os
import re
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from tests.servers import children_of

Value = TypeVar("Value")


def timed(work: Callable[[], Value]) -> tuple[float, Value]:
    start = time.perf_counter()
    value = work()
    return time.perf_counter() - start, value


def peak_memory(pid: int) -> float:
    """In MiB, of the largest among a process and its descendants. The count then starts again."""
    peaks = []
    for folder in (Path(f"/proc/{one}") for one in (pid, *children_of(pid))):
        if found := folder.exists() and re.findall(r"VmHWM:\s+(\d+)", (folder / "status").read_text()):
            peaks.append(int(found[0]) / 1024)
            (folder / "clear_refs").write_text("5")
    return max(peaks)


def processor_seconds(pid: int) -> float:
    """Of a process and its descendants, so far."""
    stats = (
        Path(f"/proc/{one}/stat").read_text().rpartition(")")[2].split() for one in (pid, *children_of(pid))
    )
    return sum(int(one[11]) + int(one[12]) for one in stats) / os.sysconf("SC_CLK_TCK")


def watched(process: subprocess.Popen[bytes]) -> float:
    """Waits for it, and gives in MiB the most that it and its children held between them."""
    peak = 0.0
    while process.poll() is None:
        with suppress(OSError, IndexError):
            family = [
                process.pid,
                *Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split(),
            ]
            statuses = (Path(f"/proc/{pid}/status").read_text() for pid in family)
            peak = max(peak, sum(int(re.findall(r"VmHWM:\s+(\d+)", one)[0]) for one in statuses) / 1024)
        time.sleep(0.05)
    assert process.returncode == 0
    return peak
