"""Serializer fields and bases that several apps use."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson
from django.db import models
from rest_framework import serializers

from cortex_review.common.text import unstorable


class TextMap(serializers.DictField):
    """Text by name. In a form it is sent as JSON."""

    def __init__(self, **options: Any) -> None:
        super().__init__(child=serializers.CharField(allow_blank=True, trim_whitespace=False), **options)

    def get_value(self, dictionary: Mapping[Any, Any]) -> Any:
        data = dictionary.get(self.field_name, serializers.empty)
        if isinstance(data, str):
            with suppress(orjson.JSONDecodeError):
                return orjson.loads(data)
        return data

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and any(unstorable(name) for name in data):
            raise serializers.ValidationError("A name holds a character that cannot be stored.")
        return super().to_internal_value(data)


class Finite(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if not math.isfinite(number):
            self.fail("invalid")
        return number


# A model in a response, where every field is present and limits on input do not apply.
# This is no docstring, because the API schema would show it for every subclass.
class ModelOutput(serializers.ModelSerializer):
    def build_standard_field(self, field_name: str, model_field: models.Field) -> tuple[Any, dict[str, Any]]:
        kind, options = super().build_standard_field(field_name, model_field)
        choices = {"choices": list(dict(options["choices"]))} if "choices" in options else {}
        return kind, {"allow_null": model_field.null, **choices}
