"""The services' commands are run in tests/browser/test_whole_job.py. This checks the file itself."""

import json
import os
import shutil
import subprocess

from tests.services import program
from tests.support import ROOT


def compose():
    if (
        shutil.which("docker")
        and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    ):
        return ["docker", "compose"]
    return [program("docker-compose")]


def test_compose_accepts_the_file_and_every_service_is_checked_and_cannot_write_to_the_scans(tmp_path):
    environment = {**os.environ, "POSTGRES_PASSWORD": "secret", "SCANS_FOLDER": str(tmp_path)}
    resolved = subprocess.check_output([*compose(), "config", "--format", "json"], cwd=ROOT, env=environment)
    services = json.loads(resolved)["services"]
    assert set(services) == {"postgres", "redis", "web", "scan-worker", "bulk-worker"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    for name in ("web", "scan-worker", "bulk-worker"):
        mounts = {mount["target"]: mount.get("read_only", False) for mount in services[name]["volumes"]}
        assert mounts == {"/state": False, "/scans": True}
