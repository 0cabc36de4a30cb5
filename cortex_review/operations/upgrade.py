"""Creates or upgrades the home folder, the secret key, the tables and the broker, before any command."""

import sys

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from cortex_review.common.errors import UserError
from cortex_review.common.home import setup_lock
from cortex_review.jobs.broker import create_broker
from cortex_review.operations.backup import keep_a_copy
from cortex_review.operations.versions import VERSION, refuse_if_newer

_MIGRATION_LOCK = 0xC07E8


def prepare_store(upgrade: bool = True) -> None:
    with setup_lock():
        if connection.vendor == "postgresql":
            # Other machines do not share the file lock. Closing the connection gives this one up.
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        executor = MigrationExecutor(connection)
        applied = executor.loader.applied_migrations
        refuse_if_newer(applied, executor.loader, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if applied and not upgrade:
                raise UserError("The database is from an earlier version. Start `serve` to upgrade it.")
            if applied and connection.vendor == "sqlite":
                print(
                    f"Upgrading. A backup from before the upgrade is in {keep_a_copy(VERSION)}.",
                    file=sys.stderr,
                )
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        connection.close()
        create_broker()
