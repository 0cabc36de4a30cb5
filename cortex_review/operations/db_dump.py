"""Copies the database to and from a SQLite file, so that SQLite and PostgreSQL share one backup format."""

import os
import sqlite3
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any
from uuid import UUID

from django.apps import apps
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction

from cortex_review.common.bulk import count_rows_again, insert_rows
from cortex_review.common.errors import UserError, first_line

Progress = Callable[[float], None]
# Logins and lockouts are left out, so that nobody can take over a session with a backup.
_LEFT_OUT = ("django_session", "axes_accessattempt", "axes_accessattemptexpiration")
_ROWS = 2000
_AS_SQLITE_HAS_IT: dict[type, Callable[[Any], str]] = {
    datetime: lambda value: str(value.astimezone(UTC).replace(tzinfo=None)),
    date: str,
    UUID: lambda value: value.hex,
}


def migrate_file(file: Path) -> None:
    """Migrates in a child process, because the migrations work only on a process's default database."""
    environment = os.environ | {
        "DATABASE_URL": f"sqlite:///{file.name}",
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
    }
    command = [sys.executable, "-P", "-m", "django", "migrate", "--no-input", "--skip-checks", "-v0"]
    done = subprocess.run(command, env=environment, cwd=file.parent, capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"The backup's tables could not be upgraded: {done.stderr.strip().splitlines()[-1]}")


def _tables() -> list[tuple[Any, str, list[str]]]:
    return [
        (model, model._meta.db_table, [str(field.column) for field in model._meta.local_concrete_fields])
        for model in apps.get_models(include_auto_created=True)
    ]


def _select(table: str, columns: list[str]) -> str:
    return f'SELECT {", ".join(map(connection.ops.quote_name, columns))} FROM "{table}" ORDER BY 1'


def copy_out(file: Path, progress: Progress) -> None:
    """Copies the database as it stood at one moment, without blocking anyone who is writing."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("VACUUM INTO %s", [str(file)])
    else:
        migrate_file(file)
        _out_of_postgresql(file, progress)
    with closing(sqlite3.connect(file)) as copy:
        copy.executescript("PRAGMA journal_mode=DELETE; PRAGMA secure_delete=ON")
        for (table,) in copy.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            if table in _LEFT_OUT:
                copy.executescript(f'DELETE FROM "{table}"')


def _out_of_postgresql(file: Path, progress: Progress) -> None:
    tables = _tables()
    with closing(sqlite3.connect(file)) as copy, transaction.atomic():
        copy.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF")
        connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        for at, (_, table, columns) in enumerate(tables):
            progress(at / len(tables))
            copy.execute(f'DELETE FROM "{table}"')
            names, marks = ", ".join(map(connection.ops.quote_name, columns)), ", ".join("?" * len(columns))
            insert = f'INSERT INTO "{table}" ({names}) VALUES ({marks})'
            with connection.chunked_cursor() as cursor:
                cursor.execute(_select(table, columns))
                while rows := cursor.fetchmany(_ROWS):
                    copy.executemany(insert, map(_for_sqlite, rows))
        copy.commit()


def _for_sqlite(row: tuple[Any, ...]) -> list[Any]:
    return [_AS_SQLITE_HAS_IT[type(one)](one) if type(one) in _AS_SQLITE_HAS_IT else one for one in row]


def copy_in(file: Path, progress: Progress) -> None:
    """Replaces everything, in one transaction. The file's tables must be this version's."""
    with closing(sqlite3.connect(file)) as copy:
        if connection.vendor == "sqlite":
            connection.ensure_connection()
            copy.backup(connection.connection)
            return
        try:
            _into_postgresql(copy, progress)
        except DatabaseError as fault:
            raise UserError(f"PostgreSQL refused the backup's data: {first_line(fault)}.") from None


def _into_postgresql(copy: sqlite3.Connection, progress: Progress) -> None:
    tables = _tables()
    models = [model for model, _, _ in tables]
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"TRUNCATE {', '.join(connection.ops.quote_name(table) for _, table, _ in tables)}")
        for at, (model, table, columns) in enumerate(tables):
            progress(at / len(tables))
            found = copy.execute(_select(table, columns))
            while rows := found.fetchmany(_ROWS):
                insert_rows(model, columns, rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    count_rows_again(*models)
