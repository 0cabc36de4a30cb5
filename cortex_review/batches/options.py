"""Options that several commands share. They are checked by the API's own serializers."""

from argparse import BooleanOptionalAction
from typing import Any

from django.core.management import CommandParser
from rest_framework.serializers import Serializer, ValidationError

from cortex_review.batches.models import Batch
from cortex_review.common.api_errors import sentences
from cortex_review.common.errors import UserError
from cortex_review.common.terminal import text
from cortex_review.common.validation import validated


def names(argument: str) -> list[str]:
    return [one.strip() for one in text(argument).split(",") if one.strip()]


def add_settings(parser: CommandParser) -> None:
    """Those that can be changed later."""
    group = parser.add_argument_group("how it is read")
    group.add_argument("--guidelines", type=text, metavar="TEXT", help="shown to its readers")
    group.add_argument("--due", metavar="YYYY-MM-DD", help="or none")
    group.add_argument(
        "--release-after",
        dest="release_after_days",
        metavar="DAYS",
        help="an idle reader's work is then freed; or none",
    )
    group.add_argument(
        "--read-once", action=BooleanOptionalAction, help="mark what a reader has settled on a scan (on)"
    )
    group.add_argument(
        "--show-flags", action=BooleanOptionalAction, help="show readers flags and scores (off)"
    )
    group.add_argument(
        "--step-by-step", action=BooleanOptionalAction, help="reveal one stage at a time (off)"
    )
    group.add_argument("--report", choices=Batch.Report.values, help="the original report (hide)")
    group.add_argument(
        "--allow-missing-scans", action=BooleanOptionalAction, help="let traces be read from text alone"
    )
    group.add_argument(
        "--self-adjudication", action=BooleanOptionalAction, help="let readers settle their own disputes"
    )


def checked(shape: type[Serializer], options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    given |= {name: None for name in ("due", "release_after_days") if given.get(name) == "none"}
    try:
        return validated(shape, given)
    except ValidationError as fault:
        raise UserError(sentences(fault.detail)) from None
