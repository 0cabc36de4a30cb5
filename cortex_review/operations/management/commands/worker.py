import os
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from celery import current_app
from celery.exceptions import SecurityWarning
from django.core.management import CommandParser
from django.db import connection

from cortex_review.common import terminal
from cortex_review.jobs.broker import QUEUES, poll_often
from cortex_review.jobs.sweeper import sweep_forever
from cortex_review.operations.launcher import end_with_launcher
from cortex_review.operations.locks import running


class Command(terminal.Command):
    help = "Run one Celery worker, apart from `serve --no-workers`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, help="both by default")
        parser.add_argument(
            "--health-file",
            type=Path,
            metavar="FILE",
            help="touched while the database and the broker answer",
        )

    def handle(self, **options: Any) -> None:
        end_with_launcher()
        _yield_to_readers()
        poll_often()
        # Messages are JSON and only name a job, so Celery's warning about root has nothing to guard.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        threading.Thread(target=sweep_forever, daemon=True).start()
        if options["health_file"]:
            threading.Thread(target=_show_health, args=[options["health_file"]], daemon=True).start()
        queues = options["queue"] or ",".join(QUEUES)
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
        with running():
            current_app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={queues}", *quiet])


def _yield_to_readers() -> None:
    os.nice(10)
    # Linux may share the processor out between sessions first, and `serve` gives each worker its own.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text("10")


def _show_health(file: Path) -> None:
    while True:
        # Whatever goes wrong, the file growing old is how it is reported.
        with suppress(Exception), current_app.connection_for_read() as broker:
            broker.connect()
            connection.ensure_connection()
            file.touch()
        connection.close()
        time.sleep(10)
