"""Tens of thousands of rows in and out of the database, without a model instance for each."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC
from typing import Any

import orjson
from django.db import connection, transaction
from django.db.models import Aggregate, DateTimeField, Func, JSONField, Model, QuerySet, TextField
from django.db.models.expressions import RawSQL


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


def id_list(ids: Iterable[int]) -> RawSQL:
    """For an `in` filter. It is one parameter, and Django takes longer over each id than a database does."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::bigint[])", ["{" + ",".join(map(str, ids)) + "}"])
    return RawSQL("SELECT value FROM json_each(%s)", [orjson.dumps(list(ids)).decode()])


def rows_of(rows: QuerySet[Any, Any], *fields: str) -> list[tuple[Any, ...]]:
    """As `values_list`, for numbers, text, booleans, times and JSON, but converted a column at a time."""
    with connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*fields).query.sql_with_params())
        found: list[tuple[Any, ...]] = cursor.fetchall()
    kinds = [_field_at(rows.model, path) for path in fields]
    if not found or not any(isinstance(kind, JSONField | DateTimeField) for kind in kinds):
        return found
    return list(zip(*map(_converted, kinds, zip(*found, strict=True)), strict=True))


def _field_at(model: Any, path: str) -> Any:
    name, _, rest = path.partition("__")
    field = model._meta.pk if name == "pk" else model._meta.get_field(name)
    return _field_at(field.related_model, rest) if rest else field


def _converted(field: Any, column: Sequence[Any]) -> Sequence[Any]:
    if isinstance(field, JSONField):
        return [None if text is None else orjson.loads(text) for text in column]
    if isinstance(field, DateTimeField):
        return [time and time.replace(tzinfo=UTC) for time in column]
    return column


def count_rows_again(*models: type[Model]) -> None:
    """Until PostgreSQL has counted many new rows, its planner may read a whole table to find one."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in models)}")
