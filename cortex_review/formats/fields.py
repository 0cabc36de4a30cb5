"""Reading and writing a record's fields, as every format does."""

import json
import math
import re
from typing import Any

import orjson

from cortex_review.common.errors import MalformedRecord
from cortex_review.common.text import storable, unstorable

FIELD_LIMIT = 255
_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"|(NaN|-?Infinity|-?[0-9][0-9.eE+-]*)')


def as_record(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise MalformedRecord("the record is not a JSON object")
    return value


def name_in(record: dict[str, Any], name: str, default: str = "") -> str:
    """A short field that identifies something, such as an id or a task type."""
    value = record.get(name)
    if type(value) is str and 0 < len(value) <= FIELD_LIMIT and value.isprintable():
        return value
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if value is None or value == "":
        if default:
            return default
        raise MalformedRecord(f"'{name}' is missing or empty")
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise MalformedRecord(f"'{name}' is not text")
    if fault := unstorable(str(value)):
        raise MalformedRecord(f"'{name}' holds {fault}")
    if len(str(value)) > FIELD_LIMIT:
        raise MalformedRecord(f"'{name}' is longer than {FIELD_LIMIT} characters")
    return str(value)


def as_text(value: Any) -> str:
    """Text or a number, on one line. Any other value gives an empty string."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    if fault := unstorable(str(value)):
        raise MalformedRecord(f"the text {storable(str(value))[:40]!r} holds {fault}")
    return " ".join(str(value).split())


def nested(value: Any, *path: str) -> dict[str, Any]:
    """The object at that path, or an empty one."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[dict[str, Any]]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def texts(value: Any) -> list[str]:
    values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return [text for one in values if (text := as_text(one))]


def number(value: Any) -> float | None:
    """The releases sometimes write numbers and null as strings."""
    found = re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?(e-[0-9]+)?", as_text(value))
    return float(found[0]) if found else None


def label_of(record: Any) -> str | None:
    """The id to list a record under when it is set aside."""
    found = nested(record).get("id", nested(record).get("case_id"))
    return storable(str(found))[:FIELD_LIMIT] if isinstance(found, str | int) else None


def to_json(record: Any) -> str:
    text = json.dumps(record, ensure_ascii=False)
    return json.dumps(record) if unstorable(text) else text


def strict_json(text: str) -> bytes:
    """A record's text, with null for NaN, Infinity and numbers too large to hold, which parsers refuse."""
    try:
        orjson.loads(data := text.encode())
    except orjson.JSONDecodeError:
        return _STRING_OR_NUMBER.sub(
            lambda found: "null" if found[1] and not math.isfinite(float(found[1])) else found[0], text
        ).encode()
    return data


def exchange(asked: str, answered: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
