"""Any command makes the home folder, the secret key, the tables and the broker, or upgrades."""

import fcntl
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from cortex_review.common.errors import UserError
from cortex_review.common.home import home_folder, store_secret, stored_secret
from cortex_review.jobs.broker import create_broker
from cortex_review.operations.backup import keep_a_copy
from cortex_review.operations.versions import VERSION, refuse_if_newer

_MIGRATION_LOCK = 0xC07E8


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    with (home_folder() / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def prepare_home() -> None:
    home = home_folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "cache/scratch").mkdir(parents=True, exist_ok=True)
    with _one_at_a_time():
        if not stored_secret(home):
            store_secret(home, secrets.token_urlsafe(50))


def prepare_store(upgrade: bool = True) -> None:
    with _one_at_a_time():
        if connection.vendor == "postgresql":
            # Other machines do not share the file lock. Closing the connection gives this one up.
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        refuse_if_newer(applied, executor.loader, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if applied and not upgrade:
                raise UserError("It is from an earlier version. Start `serve` to upgrade it.")
            if applied and connection.vendor == "sqlite":
                print(f"Upgrading. Everything as it was is in {keep_a_copy(VERSION)}.", file=sys.stderr)
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        connection.close()
        create_broker()
