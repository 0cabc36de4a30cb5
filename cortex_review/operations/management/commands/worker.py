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
from cortex_review.operations.locks import shared_lock


class Command(terminal.Command):
    help = "Run one background worker, for use with `serve --no-workers`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", choices=QUEUES, help="the queue to work on; both by default")
        parser.add_argument(
            "--health-file", type=Path, metavar="FILE", help="touched while the database and broker answer"
        )

    def handle(self, **options: Any) -> None:
        end_with_launcher()
        _lower_priority()
        poll_often()
        # Messages are JSON and only name a job, so Celery's warning about running as root does not apply.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        threading.Thread(target=sweep_forever, daemon=True).start()
        if options["health_file"]:
            threading.Thread(target=_show_health, args=[options["health_file"]], daemon=True).start()
        queues = options["queue"] or ",".join(QUEUES)
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
        with shared_lock():
            current_app.worker_main(["--quiet", "worker", "--pool=solo", f"--queues={queues}", *quiet])


def _lower_priority() -> None:
    os.nice(10)
    # Linux may share the processor out between sessions first, and `serve` gives each worker its own.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text("10")


def _show_health(file: Path) -> None:
    while True:
        # Any failure shows as a file that has not been touched lately.
        with suppress(Exception), current_app.connection_for_read() as broker:
            broker.connect()
            connection.ensure_connection()
            file.touch()
        connection.close()
        time.sleep(10)
