"""Tens of thousands of rows in and out of the database, without a model instance for each."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson
from django.db import connection, transaction
from django.db.models import Aggregate, Func, Model, QuerySet, TextField


def insert_rows(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Values are as the database takes them, with JSON as text. Ids rise in the order of the rows."""
    quoted = connection.ops.quote_name
    into = f"{quoted(model._meta.db_table)} ({', '.join(map(quoted, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            # Left to pile up, the pages would go out together and hold up everyone's commits.
            cursor.execute("SET LOCAL backend_flush_after = '1MB'")
            with cursor.copy(f"COPY {into} FROM STDIN") as copying:
                for row in rows:
                    copying.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {into} VALUES ({', '.join(['%s'] * len(columns))})", rows)


@contextmanager
def unseen_writes() -> Iterator[None]:
    """For many commits that mean nothing until a later one, which then makes them durable with itself."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    connection.cursor().execute("PRAGMA synchronous=NORMAL")
    connection.cursor().execute("PRAGMA cache_size=-20000")
    connection.cursor().execute("PRAGMA wal_autocheckpoint=10000")
    try:
        yield
    finally:
        # The next connection has the usual settings again.
        connection.close()


@contextmanager
def on_every_core() -> Iterator[None]:
    """For a query that reads long texts. PostgreSQL prices it by its rows, and would give it one process."""
    if connection.vendor != "postgresql":
        yield
        return
    with transaction.atomic():
        connection.cursor().execute("SET LOCAL parallel_setup_cost = 0; SET LOCAL parallel_tuple_cost = 0")
        yield


class Unindexed(Func):
    """A column, for a filter that most rows pass. SQLite would use its index, at several times the cost."""

    template = "%(expressions)s"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s")


class _Gathered(Aggregate):
    function = "json_group_array"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="array_to_json(array_agg(%(expressions)s))::text")


def columns_of(rows: QuerySet[Any, Any], *fields: Any) -> list[list[Any]]:
    """A list for each plain field, all in one order, which is not stated. SQLite's booleans are 0 and 1.

    The database gathers them, which is several times quicker than fetching rows.
    """
    found = rows.aggregate(**{f"column_{at}": _Gathered(field) for at, field in enumerate(fields)})
    return [orjson.loads(found[f"column_{at}"] or "[]") for at in range(len(fields))]


def count_rows_again(*models: type[Model]) -> None:
    """Until PostgreSQL has counted many new rows, its planner may read a whole table to find one."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in models)}")
