"""Runs a generator in a process of its own, so that it makes its next value while this one uses the last."""

import gc
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from cortex_review.common.errors import UserError

Value = TypeVar("Value")
_AHEAD = 4
# Not multiprocessing, which would load the whole of the parent's program again.
_CHILD = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from cortex_review.common.processes import serve; serve()"
)


def run_apart(generator: Callable[..., Iterator[Value]], *arguments: Any) -> Iterator[Value]:
    """The generator must be plain Python. What it raises is raised here."""
    command = [sys.executable, "-P", "-c", _CHILD]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0) as child:
        assert child.stdin and child.stdout
        try:
            child.stdin.write(pickle.dumps(sys.path) + pickle.dumps((generator, arguments)))
            child.stdin.close()
            while not isinstance(value := pickle.load(child.stdout), StopIteration):
                if isinstance(value, Exception):
                    raise value
                yield value
        except (EOFError, pickle.UnpicklingError):
            raise UserError(
                "The process that reads the file was killed, perhaps for lack of memory."
            ) from None
        finally:
            child.kill()


def serve() -> None:
    # If the parent has died, the next write ends this process without a word.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    generator, arguments = pickle.load(sys.stdin.buffer)
    gc.freeze()
    gc.set_threshold(50_000)

    def values() -> Iterator[Any]:
        try:
            yield from generator(*arguments)
            yield StopIteration()
        except Exception as fault:
            yield fault

    def send(data: bytes) -> None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()

    # A few values ahead, so that this goes on while the parent waits for the disk.
    sending: deque[Future[None]] = deque()
    with ThreadPoolExecutor(1) as sender:
        for value in values():
            sending.append(sender.submit(send, pickle.dumps(value)))
            if len(sending) > _AHEAD:
                sending.popleft().result()
