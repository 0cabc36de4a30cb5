import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson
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
