"""Checks what a request or a command was given, refusing an over-long list before looking at its items."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from rest_framework.serializers import (
    DictField,
    Field,
    ListField,
    ListSerializer,
    Serializer,
    ValidationError,
)

# For a list with no `max_length` of its own, and for every dict.
ITEM_LIMIT = 1000
# Lists within lists multiply their limits, so their items are also counted together.
NESTED_ITEM_LIMIT = 10_000


@cache
def kept(shape: type[Serializer]) -> Serializer:
    """A serializer holds nothing of a request's, and building its fields costs more than using them."""
    return shape()


def validated(shape: type[Serializer], data: Any) -> dict[str, Any]:
    # DRF's own check of a list's length comes after it has checked every item.
    nested = 0
    for place, length, limit, outer in _collections(kept(shape), data, "", ""):
        if length > limit:
            raise ValidationError({place: [f"Ensure this field has no more than {limit:,} elements."]})
        nested += length if outer else 0
        if nested > NESTED_ITEM_LIMIT:
            raise ValidationError({outer: [f"The lists in it may hold {NESTED_ITEM_LIMIT:,} items in all."]})
    return dict(kept(shape).run_validation(data))


def _collections(field: Field, value: Any, place: str, outer: str) -> Iterator[tuple[str, int, int, str]]:
    """The place, length and limit of each list or dict, and the outermost that holds it. Outer ones first."""
    if isinstance(field, Serializer) and isinstance(value, Mapping):
        for name, inner in field.fields.items():
            if _has_parts(inner):
                yield from _collections(inner, inner.get_value(value), f"{place}.{name}", outer)
    elif isinstance(field, ListField | ListSerializer | DictField) and isinstance(value, list | dict):
        yield place, len(value), getattr(field, "max_length", None) or ITEM_LIMIT, outer
        if field.child and _has_parts(field.child):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from _collections(field.child, item, f"{place}[{key}]", outer or place)


def _has_parts(field: Field) -> bool:
    return isinstance(field, Serializer | ListField | ListSerializer | DictField)
