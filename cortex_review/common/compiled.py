"""Queries that are turned into SQL once, for the requests that a reader makes with every trace.

Django takes about ten times as long to build one of these queries as the database does to answer it.
"""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from itertools import count, islice
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Func, QuerySet


class _Slot(Expression):
    """Stands for the value at one place among a call's arguments."""

    def __init__(self, at: int) -> None:
        super().__init__(Field())
        self.at = at

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def _listed(slots: list[_Slot]) -> Any:
    return Func(*slots, template="(%(expressions)s)", output_field=Field()) if slots else []


def compiled(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Makes a function that returns a queryset into one that returns its rows.

    A positional argument is a number, a string or a list of them, and may only be handed to a filter.
    Whatever else decides the query's shape must be a keyword argument.
    """

    @lru_cache(256)
    def prepare(lengths: tuple[int | None, ...], **shape: Any) -> tuple[Any, Any, str, Any]:
        slots = map(_Slot, count())
        given = [next(slots) if n is None else _listed(list(islice(slots, n))) for n in lengths]
        template = build(*given, **shape)
        compiler = template.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            sql, parameters = compiler.as_sql()
        except EmptyResultSet:
            sql, parameters = "", ()
        return template, compiler, sql, parameters

    def rows(*arguments: Any, **shape: Any) -> list[Any]:
        lengths = tuple(len(one) if isinstance(one, list) else None for one in arguments)
        template, compiler, sql, parameters = prepare(lengths, **shape)
        if not sql:
            return []
        values = [value for one in arguments for value in (one if isinstance(one, list) else [one])]
        bound = [values[one.at] if isinstance(one, _Slot) else one for one in parameters]
        # Copies, since each thread has a connection of its own.
        queryset, compiler = template.all(), copy(compiler)
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, bound)
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)

    return rows


def first(rows: list[Any]) -> Any:
    return rows[0] if rows else None
