"""Other people's servers, each on this machine and on a port of its own, to be used and to be killed."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import psycopg
import pytest

from tests.servers import accepts, children_of, free_port, is_running, needs_servers, until


def program(*patterns):
    """A program that is not part of the project. CI may not go without it."""
    needs_servers()
    for pattern in patterns:
        if found := shutil.which(pattern) or next(iter(sorted(Path("/").glob(pattern), reverse=True)), None):
            return Path(found)
    return absent(patterns[0])


def absent(name):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")


def kill_outright(*pids):
    """As a power cut would: none of them gets to notice that another has gone."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
    until(lambda: not any(map(is_running, pids)))


class Service:
    def __init__(self, command, port, url, ready=None, **options):
        self.command, self.port, self.url, self.options = command, port, url, options
        self.ready = ready or (lambda: accepts(port))

    def start(self):
        needs_servers()
        self.process = subprocess.Popen(
            self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self.options
        )
        until(self.ready)

    def kill(self):
        self.process.send_signal(signal.SIGSTOP)
        kill_outright(self.process.pid, *children_of(self.process.pid))
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


def _answers(url):
    with suppress(psycopg.OperationalError), psycopg.connect(url):
        return True
    return False


@contextmanager
def postgres():
    tools, port = program("initdb", "usr/lib/postgresql/*/bin/initdb").resolve().parent, free_port()
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        options = {"user": "nobody", "cwd": folder} if os.geteuid() == 0 else {}
        if options:
            shutil.chown(folder, "nobody")
        initdb = [
            tools / "initdb",
            "--auth=trust",
            "--username=cortex",
            "--encoding=UTF8",
            "--no-sync",
            folder,
        ]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        command = [tools / "postgres", "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", folder]
        server = f"postgres://cortex@127.0.0.1:{port}"
        with Service(
            command, port, f"{server}/cortex", lambda: _answers(f"{server}/postgres"), **options
        ) as service:
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute("CREATE DATABASE cortex")
            yield service
            # Killed, it would leave its shared memory behind.
            service.process.send_signal(signal.SIGQUIT)
            service.process.wait()


def redis(*arguments):
    port = free_port()
    command = [program("redis-server"), "--save", "", *arguments, "--bind", "127.0.0.1", "--port", str(port)]
    return Service(command, port, f"redis://127.0.0.1:{port}/0")


@contextmanager
def bucket():
    """SeaweedFS with one empty bucket. Its `environment` points a site at it."""
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    flags = [f"-{name}.port={port}" for name, port in ports.items()]
    flags += [f"-{name}.port.grpc={free_port()}" for name in ports]
    flags += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-master.telemetry=false"]
    keys = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": "only-for-tests"}
    with tempfile.TemporaryDirectory() as folder:
        command = [
            program("weed"),
            "server",
            "-s3",
            f"-dir={folder}",
            "-master.volumeSizeLimitMB=64",
            "-volume.max=20",
            *flags,
        ]
        url = f"http://127.0.0.1:{ports['s3']}"
        with Service(command, ports["s3"], url, env=os.environ | keys, cwd=folder) as service:
            service.client = boto3.client(
                "s3", "us-east-1", endpoint_url=url, **{k.lower(): v for k, v in keys.items()}
            )
            service.client.create_bucket(Bucket="study")
            service.environment = keys | {
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
                "CORTEX_REVIEW_S3_BUCKET": "study/state",
                "CORTEX_REVIEW_S3_URL": url,
            }
            yield service


def identity_provider(*people):
    """An OpenID Connect provider with a button for each of these sets of claims."""
    port, users = free_port(), [f"--user-claims={json.dumps(claims)}" for claims in people]
    command = [Path(sys.executable).with_name("oidc-provider-mock"), f"--port={port}", *users]
    return Service(command, port, f"http://127.0.0.1:{port}")
