import os
import signal
import subprocess
import sys
from itertools import count

import pytest

from cortex_review.common.errors import UserError
from cortex_review.common.processes import in_second_process


def test_values_come_in_order_and_an_error_comes_after_those_before_it(tmp_path):
    values = in_second_process(tmp_path, map, int, "0123456x8")
    assert [next(values) for _ in range(7)] == list(range(7))
    with pytest.raises(ValueError, match="'x'"):
        next(values)
    assert not list(tmp_path.iterdir())


def test_a_killed_process_is_reported(tmp_path):
    values = in_second_process(tmp_path, iter, os.getpid, None)
    os.kill(next(values), signal.SIGKILL)
    with pytest.raises(UserError, match="was killed"):
        list(values)


def test_a_module_in_the_current_folder_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "multiprocessing.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    assert next(in_second_process(tmp_path, count, 5)) == 5


def test_the_process_ends_when_its_parent_is_killed(tmp_path):
    program = f"""
import itertools, os, signal
from cortex_review.common.processes import in_second_process
for value in in_second_process({str(tmp_path)!r}, itertools.count):
    os.kill(os.getpid(), signal.SIGKILL)
"""
    # Its output stays open, and so this call waits, for as long as any of its processes lives.
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert ended.returncode == -signal.SIGKILL
