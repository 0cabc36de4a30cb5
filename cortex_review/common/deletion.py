"""Deleting rows together with whatever refers to them, without loading any."""

from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.models import ForeignObjectRel, Model, QuerySet


def delete_with_dependents(rows: QuerySet[Any], spared: Collection[type[Model]]) -> None:
    """Follows every foreign key, protected or not, except a model's own and those of the `spared` models.

    If a remaining row refers to a deleted one, the database refuses to commit. Each table takes one
    statement, because Django's `delete` loads the rows, which would lock SQLite for most of a minute.
    """
    model, ids = rows.model, rows.order_by().values("pk")
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and not relation.many_to_many:
            field = relation.field
            if field.model not in (model, *spared):
                dependents = QuerySet[Any](field.model).filter(**{f"{field.name}__in": ids})
                delete_with_dependents(dependents, spared)
    if rows.exists():
        select, parameters = ids.query.sql_with_params()
        table, key = map(connection.ops.quote_name, (model._meta.db_table, model._meta.pk.column))
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {table} WHERE {key} IN ({select})", parameters)
