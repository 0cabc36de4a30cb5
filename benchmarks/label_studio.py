"""Label Studio on the same records, through its own API, on loopback and with its telemetry off."""

import json
import os
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

import requests

from benchmarks.measuring import peak_memory, timed
from cortex_review.formats.stages import STAGE_NAMES, find_stages
from tests.servers import accepts, free_port, until
from tests.services import Service

_OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
}
_VERDICTS = "".join(f'<Choice value="{verdict}"/>' for verdict in ("accept", "edit", "reject"))
_FORM = "".join(
    f'<Text name="{key}" value="${key}"/><Choices name="{key}_verdict" toName="{key}">{_VERDICTS}</Choices>'
    for key in STAGE_NAMES
)
_ACCEPTED = [
    {"from_name": f"{key}_verdict", "to_name": key, "type": "choices", "value": {"choices": ["accept"]}}
    for key in STAGE_NAMES
]


def _tasks(file: Path) -> bytes:
    """It needs the stages split out beforehand, which is not timed."""
    tasks = []
    for record in json.loads(file.read_bytes()):
        question, reply = (message["value"] for message in record["conversations"])
        stages = {stage.name: reply[stage.start : stage.end] for stage in find_stages(reply)}
        tasks.append(
            {"data": {"source_id": record["id"], "image": record["image"], "question": question, **stages}}
        )
    return json.dumps(tasks).encode()


def _review_the_rest(database: Path) -> None:
    """Copies one real annotation to every task that has none, as reviewed.py does for ours."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        names = [row[1] for row in connection.execute("PRAGMA table_info(task_completion)") if row[1] != "id"]
        own = {"task_id": "task.id", "unique_id": "lower(hex(randomblob(16)))"}
        connection.execute(
            f"INSERT INTO task_completion ({', '.join(names)}) "
            f"SELECT {', '.join(own.get(name, f'one.{name}') for name in names)} "
            "FROM task, (SELECT * FROM task_completion LIMIT 1) one WHERE task.total_annotations = 0"
        )
        connection.execute("UPDATE task SET total_annotations = 1, is_labeled = 1")


def measure(command: Path, files: list[Path], folder: Path, reads: int) -> dict[str, float]:
    port, token, found = free_port(), secrets.token_hex(20), {}
    arguments = [
        "start",
        "--no-browser",
        "--data-dir",
        folder,
        "--internal-host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    arguments += ["--username", "admin@example.org", "--password", token, "--user-token", token]
    inherited = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
    with Service(
        [command, *arguments, "--enable-legacy-api-token"],
        port,
        f"http://127.0.0.1:{port}/api",
        lambda: until(lambda: accepts(port), 600),
        env=inherited | _OFFLINE | {"HOME": str(folder)},
        cwd=folder,
    ) as server:
        session = requests.Session()
        session.trust_env = False
        session.headers.update({"Authorization": f"Token {token}", "Content-Type": "application/json"})

        def call(method: str, path: str, **options: Any) -> requests.Response:
            answer = session.request(method, f"{server.url}/{path}", **options)
            answer.raise_for_status()
            return answer

        made = call("POST", "projects", json={"title": "CORTEX", "label_config": f"<View>{_FORM}</View>"})
        project, bodies = f"projects/{made.json()['id']}", [_tasks(file) for file in files]
        found["import"], imported = timed(
            lambda: [call("POST", f"{project}/import", data=one) for one in bodies]
        )
        found["import memory"] = peak_memory(server.process.pid)
        nexts, submits = [], []
        for _ in range(reads // 4):
            waited, task = timed(lambda: call("GET", f"{project}/next").json())
            path = f"tasks/{task['id']}/annotations"
            nexts.append(waited)
            submits.append(timed(lambda path=path: call("POST", path, json={"result": _ACCEPTED}))[0])
        _review_the_rest(folder / "label_studio.sqlite3")
        peak_memory(server.process.pid)
        found["source"], export = timed(lambda: call("GET", f"{project}/export?exportType=JSON").content)
        found["source memory"] = peak_memory(server.process.pid)
    reviewed = sum(bool(task["annotations"]) for task in json.loads(export))
    assert reviewed == sum(answer.json()["task_count"] for answer in imported)
    return found | {"next": median(nexts), "submit": median(submits)}
