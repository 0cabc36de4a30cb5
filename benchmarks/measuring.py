import re
import time
from collections.abc import Callable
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
