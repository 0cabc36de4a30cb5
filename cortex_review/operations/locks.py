"""The lock that keeps a restore from running at the same time as a server or a worker."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection

from cortex_review.common.errors import Conflict

_OTHERS = """SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
    AND application_name = current_setting('application_name') AND pid <> pg_backend_pid()"""


@contextmanager
def shared_lock() -> Iterator[None]:
    """Held by each server and worker. One that starts during a restore waits for it."""
    with Path(settings.HOME, "running.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield


@contextmanager
def exclusive_lock() -> Iterator[None]:
    """Held by a restore. Without it, a verdict could be saved after the last backup and then be lost."""
    refusal = Conflict("A server or a worker is running on this installation. Stop them all first.")
    with Path(settings.HOME, "running.lock").open("w") as lock, connection.cursor() as cursor:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise refusal from None
        # Processes on other machines do not share the lock, but PostgreSQL lists their connections.
        if connection.vendor == "postgresql" and cursor.execute(_OTHERS).fetchone()[0]:
            raise refusal
        yield
