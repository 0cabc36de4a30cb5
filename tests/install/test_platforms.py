"""No Mac or Windows machine runs these tests, so they check what would be decided there."""

import runpy
import subprocess
import sys

import pytest
from django.db import connection

from cortex_review.operations import launcher
from tests.support import ROOT

refusal = runpy.run_path(str(ROOT / "check_platform.py"))["refusal"]


@pytest.mark.parametrize(
    ("platform", "words"),
    [
        (((3, 11), "Linux", "x86_64", ""), None),
        (((3, 14), "Linux", "aarch64", ""), None),
        (((3, 14), "Darwin", "arm64", "13.0"), None),
        (((3, 9), "Darwin", "arm64", "15.1"), "3.11 to 3.14"),
        (((3, 15), "Linux", "x86_64", ""), "3.11 to 3.14"),
        (((3, 12), "Darwin", "x86_64", "15.1"), "Intel Macs"),
        (((3, 12), "Darwin", "arm64", "12.7"), "macOS 13"),
        (((3, 12), "Windows", "AMD64", ""), "WSL"),
    ],
)
def test_a_platform_that_the_pins_have_no_wheels_for_is_told_so(platform, words):
    assert words in refusal(*platform) if words else not refusal(*platform)


@pytest.mark.parametrize("target", ["demo", "test"])
def test_make_checks_the_platform_first_and_installs_the_development_tools_only_for_tests(target):
    plan = subprocess.check_output(["make", "-snB", target], cwd=ROOT, text=True)
    assert "check_platform.py" in plan.splitlines()[0]
    assert ("requirements-dev.txt" in plan) == (target == "test")


def test_the_command_says_that_windows_needs_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match="WSL"):
        runpy.run_path(str(ROOT / "cortex_review/site/__init__.py"))


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It is about SQLite.")
def test_sqlite_waits_for_the_drives_own_cache(db):
    assert connection.cursor().execute("PRAGMA fullfsync").fetchone() == (1,)


def test_on_macos_the_forked_web_processes_need_not_ask_the_system_for_proxies(monkeypatch):
    monkeypatch.setattr(launcher, "getproxies", lambda: {"https": "http://proxy.example.org:3128"})
    assert launcher.safe_to_fork({}, "linux") == {}
    assert launcher.safe_to_fork({"PGGSSENCMODE": "require"}, "darwin") == {
        "https_proxy": "http://proxy.example.org:3128",
        "no_proxy": "localhost,127.0.0.1,::1",
        "PGGSSENCMODE": "require",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    }
    monkeypatch.setattr(launcher, "getproxies", lambda: {"no": "*"})
    assert launcher.safe_to_fork({"NO_PROXY": "*"}, "darwin")["no_proxy"] == "*"
