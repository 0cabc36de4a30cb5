"""Creates or upgrades the tables and the broker, before any command. A newer database is refused."""

import sys
from collections.abc import Iterable

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from cortex_review.common.errors import UserError
from cortex_review.common.home import setup_lock
from cortex_review.jobs.broker import create_broker
from cortex_review.operations.backup import VERSION, keep_a_copy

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
                copy = keep_a_copy(VERSION)
                print(f"Upgrading. A backup from before the upgrade is in {copy}.", file=sys.stderr)
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        connection.close()
        create_broker()


def refuse_if_newer(applied: Iterable[tuple[str, str]], loader: MigrationLoader, what: str) -> None:
    """A library may drop its old migrations, so only our own and those of unknown apps count."""
    theirs = {app.label for app in apps.get_app_configs() if not app.name.startswith("cortex_review.")}
    if unknown := [key for key in applied if key not in loader.disk_migrations and key[0] not in theirs]:
        raise UserError(
            f"{what} was written by a newer CORTEX Review than this one, {VERSION}: it has "
            f"{'.'.join(min(unknown))}. Nothing was changed. Upgrade to use it."
        )
