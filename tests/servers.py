"""The real thing in its own processes: the commands, the web server and the workers."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
import requests

COMMAND = Path(sys.executable).with_name("cortex-review")
PASSWORD = "a long test passphrase"


def until(condition, seconds=300, pause=0.3):
    """The condition's first true value. The limit only ends a test that would hang."""
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "it never happened"
        # Asking all the time would take the processor from what is being waited for.
        time.sleep(min(0.05 + waited / 10, pause))
    return value


def needs_servers():
    """`make check` leaves out the tests that start a command or a server."""
    if os.environ.get("TEST_WITHOUT_SERVERS"):
        pytest.skip("It starts a server or a command.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def accepts(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def children_of(pid):
    """Every descendant, as {pid: command line}."""
    listed = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(None, 2) for line in listed.splitlines()]
    found, parents = {}, {pid}
    while born := {int(row[0]): row[-1] for row in rows if int(row[1]) in parents}:
        found |= born
        parents = set(born)
    return found


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


class Site:
    """An installation with a home of its own. Leaving the `with` block stops whatever it started."""

    def __init__(self, folder, command=COMMAND, **environment):
        needs_servers()
        self.folder, self.command, self.processes = folder, command, []
        self.home, self.log = folder / "home", folder / "log.txt"
        ours = ("CORTEX_REVIEW_", "DATABASE_URL", "REDIS_URL", "DJANGO_", "PYTHONPATH")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment = {**inherited, "CORTEX_REVIEW_HOME": str(self.home), **environment}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            process.wait(60)

    def run(self, *arguments, status=0):
        command = [self.command, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def start(self, *arguments):
        with self.log.open("a") as log:
            command = [self.command, *map(str, arguments)]
            process = subprocess.Popen(
                command,
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def printed(self, pattern, since=0):
        def found():
            assert self.processes[-1].poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text()[since:])

        return until(found)

    def started(self, words):
        """The processes under the last `serve` whose command holds these words."""
        found = {pid for pid, command in children_of(self.server.pid).items() if words in command}
        assert found, f"No process has '{words}' in its command."
        return found

    def person(self, username, role):
        return Person(self, username, self.json("add_user", username, "--role", role, "--token")["token"])

    def serve(self, *arguments):
        since = len(self.log.read_text()) if self.log.exists() else 0
        self.server = process = self.start(*(arguments or ("serve", "--port", 0)))
        self.url = self.printed(r"running at (http\S+)\n", since)[1]
        return process


class Person:
    """Someone using the API with a token."""

    def __init__(self, site, username, token):
        self.site, self.username, self.token, self.connection = site, username, token, requests

    def send(self, method, path, body=None, **options):
        headers = {"Authorization": f"Token {self.token}"}
        return self.connection.request(
            method, f"{self.site.url}/api/v1/{path}", json=body, headers=headers, **options
        )

    def request(self, method, path, body=None, **options):
        answer = self.send(method, path, body, **options)
        assert answer.ok, answer.text
        return answer

    def get(self, path):
        return self.request("GET", path).json()

    def post(self, path, body=None, **options):
        answer = self.request("POST", path, body, **options)
        return answer.json() if answer.content else None

    def invite(self, username, role="reviewer"):
        """Someone new, who takes their link and makes a token, as they would in a browser."""
        secret = self.post("people/", {"username": username, "role": role})["link"].partition("#")[2]
        with requests.Session() as browser:
            api = f"{self.site.url}/api/v1"
            browser.get(f"{api}/session/")
            for path, body in (
                ("invitations/accept", {"secret": secret, "password": PASSWORD}),
                ("tokens", {}),
            ):
                answer = browser.post(
                    f"{api}/{path}/", json=body, headers={"X-CSRFToken": browser.cookies["csrftoken"]}
                )
        return Person(self.site, username, answer.json()["token"])

    def ended(self, job, seconds=300):
        until(lambda: self.get(f"jobs/{job['id']}/")["finished_at"], seconds)
        return self.get(f"jobs/{job['id']}/")

    def finished(self, job, seconds=300):
        job = self.ended(job, seconds)
        assert job["status"] == "done", job["error"]
        return job["result"]

    def upload(self, dataset, records):
        return self.post(
            "imports/", data={"dataset": dataset}, files={"files": ("traces.json", json.dumps(records))}
        )

    def picture(self, scan):
        """The first axial slice, once a worker has prepared it."""
        [found] = self.get(f"scans/?name={scan}")["results"]
        path = f"scans/{found['id']}/slices/axial/0.png"
        return until(lambda: (answer := self.request("GET", path)).status_code == 200 and answer.content)

    def export(self, batch, format):
        export = self.post("exports/", {"batch": batch, "format": format})
        self.finished(export["job"])
        return self.get(f"exports/{export['id']}/file/")


def install(python, *arguments):
    """Into another environment, with uv where there is one, since it is several times quicker."""
    uv = shutil.which("uv")
    tool = (
        [uv, "pip", "install", "--python", python] if uv else [python, "-m", "pip", "install", "--no-compile"]
    )
    subprocess.run([*tool, "--quiet", *arguments], check=True)
