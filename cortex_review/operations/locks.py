"""Whether an installation holds any work, and whether a server or a worker is running on it."""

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
def running() -> Iterator[None]:
    """Held by each server and worker. One that starts during a restore waits for it."""
    with Path(settings.HOME, "running.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield


@contextmanager
def alone() -> Iterator[None]:
    """Or a verdict could be acknowledged after the last copy was made, and then be overwritten."""
    refusal = Conflict("A server or a worker is running on this installation. Stop them all first.")
    with Path(settings.HOME, "running.lock").open("w") as lock, connection.cursor() as cursor:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise refusal from None
        # Those on other machines do not share the lock.
        if connection.vendor == "postgresql" and cursor.execute(_OTHERS).fetchone()[0]:
            raise refusal
        yield
