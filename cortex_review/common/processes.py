"""Runs a generator in a second process, which makes the next values while this one uses the last."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from cortex_review.common.errors import UserError

Value = TypeVar("Value")
_AHEAD = 4
_values: Iterator[Any]


def in_second_process(
    scratch: Path, generator: Callable[..., Iterator[Value]], *args: Any
) -> Iterator[Value]:
    """The generator cannot use Django or yield None. What it raises is raised here."""
    # Otherwise the new process would import modules from the current folder, which may be a download.
    os.environ["PYTHONSAFEPATH"] = "1"
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, (generator, args))
    with TemporaryDirectory(dir=scratch) as folder, pool:
        try:
            pending = deque(pool.submit(_save_next, Path(folder, str(number))) for number in range(_AHEAD))
            while (value := _take(file := pending.popleft().result())) is not None:
                pending.append(pool.submit(_save_next, file))
                yield value
        except BrokenProcessPool:
            raise UserError("The process reading the file was killed, perhaps for lack of memory.") from None


def _start(generator: Callable[..., Iterator[Any]], args: tuple[Any, ...]) -> None:
    global _values
    _values = generator(*args)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    gc.set_threshold(50_000)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _save_next(file: Path) -> Path:
    # A pool waits for ever if its process is killed part-way through returning a large value.
    with file.open("wb") as opened:
        pickle.dump(next(_values, None), opened)
    return file


def _take(file: Path) -> Any:
    with file.open("rb") as opened:
        # Overwriting the file instead would make ext4 write it to the disk.
        file.unlink()
        return pickle.load(opened)
