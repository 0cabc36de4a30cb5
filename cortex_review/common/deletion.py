"""Deleting rows together with whatever refers to them, without loading any."""

from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.models import ForeignObjectRel, Model, QuerySet


def delete_with_dependents(rows: QuerySet[Any], spared: Collection[type[Model]]) -> None:
    """Follows every foreign key, protected or not, except a model's own and those of the `spared` models.

    If a row that stays refers to one that went, the database refuses to commit. It is one statement a table:
    Django's own `delete` loads the rows, and would hold SQLite's lock for most of a minute over a release.
    """
    model, ids = rows.model, rows.order_by().values("pk")
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and not relation.many_to_many:
            field = relation.field
            if field.model not in (model, *spared):
                delete_with_dependents(
                    QuerySet[Any](field.model).filter(**{f"{field.name}__in": ids}), spared
                )
    if rows.exists():
        select, parameters = ids.query.sql_with_params()
        table, key = map(connection.ops.quote_name, (model._meta.db_table, model._meta.pk.column))
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {table} WHERE {key} IN ({select})", parameters)
