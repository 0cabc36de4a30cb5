"""Runs the web server and the workers as child processes, and keeps them running."""

import ipaddress
import os
import signal
import site
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.request import getproxies

from django.conf import settings
from django.db import connection

from cortex_review.common.errors import UserError
from cortex_review.jobs.broker import QUEUES
from cortex_review.language import vocabulary_files

_SUPERVISED = "CORTEX_REVIEW_SUPERVISED"
_GRACE_SECONDS = 4


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as fault:
        number = getattr(fault, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else fault
        raise UserError(f"Cannot listen on {host}:{port}: {cause}. Choose another with --port.") from None


def run_site(listener: socket.socket, announce: Callable[[str], None], workers: bool = True) -> None:
    """Calls `announce` with the address once it answers, and returns when told to stop."""
    if os.environ.get(vocabulary_files.SETTING):
        # Otherwise a reader would be the first to meet a fault in the operator's file.
        vocabulary_files.read_tables()
    host, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(host)
    host = "127.0.0.1" if bound.is_unspecified else f"[{host}]" if bound.version == 6 else host
    environment = _environment(host, bound.is_loopback)
    commands = [["cortex_review.operations.web_server", str(listener.fileno())]]
    commands += [["cortex_review", "worker", "--queue", queue] for queue in QUEUES if workers]

    def start(command: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", *command],
            env=safe_to_fork(environment, sys.platform) if command is commands[0] else environment,
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()] if command is commands[0] else [],
            start_new_session=True,
        )

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    children, announced = [start(command) for command in commands], False
    try:
        while not stopping.wait(1 if announced else 0.05):
            if not announced and children[0].poll() is not None:
                raise UserError("The web server did not start. Its own message is above.")
            if not announced and (announced := _answers(host, port)):
                (settings.HOME / "address").write_text(f"http://{host}:{port}")
                announce(settings.SITE_URL or f"http://{host}:{port}")
                connection.close()
            for at, child in enumerate(children):
                if announced and child.poll() is not None:
                    print(f"A process ended with status {child.returncode}. Restarting it.", file=sys.stderr)
                    _stop([child])
                    children[at] = start(commands[at])
    finally:
        _stop(children)


def _environment(host: str, loopback: bool) -> dict[str, str]:
    environment = {**os.environ, _SUPERVISED: "1"}
    # The children run this very code, whatever the working folder holds.
    package_parent = str(Path(__file__).parents[2])
    if package_parent not in site.getsitepackages():
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [package_parent, os.getenv("PYTHONPATH")]))
    # A server that is open to the network, with no host name set, cannot know which names lead to it.
    named = environment.get("CORTEX_REVIEW_ALLOWED_HOSTS") or ("" if loopback or settings.SITE_URL else "*")
    environment["CORTEX_REVIEW_ALLOWED_HOSTS"] = f"{host},{named}"
    if loopback and not settings.SITE_URL:
        # Only this machine can reach the server, so its admin may add scans from any folder.
        environment.setdefault("CORTEX_REVIEW_SCAN_ROOTS", "/")
    return environment


def safe_to_fork(environment: dict[str, str], platform: str) -> dict[str, str]:
    """Gunicorn forks, and on macOS a forked process can crash when it calls the system's frameworks.

    Python calls them for proxies unless the environment names some, and libpq calls them for Kerberos.
    """
    if platform != "darwin":
        return environment
    proxies = {f"{scheme}_proxy": address for scheme, address in getproxies().items()}
    return {
        "no_proxy": "localhost,127.0.0.1,::1",
        "PGGSSENCMODE": "disable",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
        **proxies,
        **environment,
    }


def _answers(host: str, port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(f"{host}:{port}", timeout=1)) as probe:
        probe.request("GET", "/healthz")
        return probe.getresponse().status == 200
    return False


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(0, deadline - time.monotonic()))
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.communicate()


def end_with_launcher() -> None:
    """Called in a child, which then ends if the launcher is killed, so that nothing keeps the port."""

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(_SUPERVISED, None):
        threading.Thread(target=watch, daemon=True).start()
