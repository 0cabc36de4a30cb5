"""Command-line flags made from a serializer's fields, so that the API and a command take the same options."""

from argparse import BooleanOptionalAction
from typing import Any

from django.core.management import CommandParser
from rest_framework import fields
from rest_framework.serializers import Serializer

from cortex_review.common.terminal import UNSET, names, text

_VALUES: dict[type, tuple[Any, str]] = {
    fields.IntegerField: (int, "N"),
    fields.FloatField: (float, "NUMBER"),
    fields.ListField: (names, "A,B"),
    fields.DateField: (text, "YYYY-MM-DD"),
    fields.Field: (text, "TEXT"),
}


def add_flags(parser: CommandParser, title: str, shape: type[Serializer], unsettable: bool = False) -> None:
    """With `unsettable`, a switch also has a --no- form, and a field that may be null takes "none"."""
    group = parser.add_argument_group(title)
    for name, field in shape().fields.items():
        about = str(field.help_text).removesuffix(".")
        options: dict[str, Any] = {"dest": name, "required": field.required}
        options["help"] = about[0].lower() + about[1:].replace("%", "%%")
        if isinstance(field, fields.BooleanField):
            options["action"] = BooleanOptionalAction if unsettable else "store_true"
        elif isinstance(field, fields.ChoiceField):
            options["choices"] = list(field.choices)
        else:
            options["type"], options["metavar"] = next(
                _VALUES[kind] for kind in _VALUES if isinstance(field, kind)
            )
            if unsettable and field.allow_null:
                options["type"] = lambda given: UNSET if given == "none" else given
                options["metavar"] += "|none"
        # A flag leaves the unit to its help, as --release-after does.
        group.add_argument("--" + name.removesuffix("_days").replace("_", "-"), **options)
