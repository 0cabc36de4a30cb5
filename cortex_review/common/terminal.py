"""What the commands share: progress on standard error, and results on standard output."""

import json
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandParser
from rest_framework.serializers import Serializer, ValidationError
from rich import box
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from cortex_review.common.api_errors import sentences
from cortex_review.common.errors import UserError
from cortex_review.common.single_use_flags import refuse_repeats
from cortex_review.common.text import printable, unstorable
from cortex_review.common.validation import validated

_DJANGO_OPTIONS = {"version", "verbosity", "settings", "pythonpath", "traceback", "no_color", "force_color"}
_LISTED = 20
# A flag's value when it was given as "none". None means that it was not given.
UNSET = object()


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {f"--{name.replace('_', '-')}" for name in _DJANGO_OPTIONS}

    def create_parser(self, prog_name: str, subcommand: str, **options: Any) -> CommandParser:
        # Django has no hook between making the parser and adding a command's own arguments to it.
        bare: Any = copy(self)
        bare.add_arguments = refuse_repeats
        parser = BaseCommand.create_parser(bare, prog_name, subcommand, **options)
        self.add_arguments(parser)
        refuse = parser.error
        parser.error = lambda message: refuse(printable(message))  # type: ignore[method-assign]
        return parser

    def say(self, *lines: str) -> None:
        """Each is kept to one line, whatever it holds."""
        for line in lines:
            self.stdout.write(printable(line))
        self.stdout.flush()

    def note(self, line: str) -> None:
        """For what is no part of the result."""
        self.stderr.write(printable(line), style_func=str)

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        if not rows:
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for at, heading in enumerate(headings):
            table.add_column(Text(printable(heading)), justify="right" if at else "left")
        for row in rows:
            cells = (f"{cell:,}" if isinstance(cell, int) else str(cell or "–") for cell in row)
            table.add_row(*(Text(printable(cell)) for cell in cells))
        Console(width=None if self.stdout.isatty() else 200).print("", table)

    def conclude(
        self,
        options: dict[str, Any],
        result: Any,
        summary: str | list[str],
        problems: list[str] | None = None,
    ) -> None:
        if options.get("json"):
            self.stdout.write(json.dumps(result))
            return
        self.say(*([summary] if isinstance(summary, str) else summary))
        for problem in (problems or [])[:_LISTED]:
            self.say(f"  {problem}")
        if problems and len(problems) > _LISTED:
            self.say(f"  … and {len(problems) - _LISTED:,} more. --json lists them all.")


def add_json_flag(parser: CommandParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as one JSON value")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        line = bar.add_task(escape(printable(title)), total=1)
        yield lambda share: bar.update(line, completed=share)


def file_to_write(path: Path) -> Path:
    if not path.parent.is_dir():
        raise UserError(f"There is no folder {path.parent} to write {path.name} in.")
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a file. Give a file's name.")
    return path.resolve()


def site_address() -> str:
    """Where links should point: the configured address, or wherever `serve` last listened."""
    noted = settings.HOME / "address"
    return str(settings.SITE_URL or (noted.read_text() if noted.exists() else "http://127.0.0.1:8000"))


def text(argument: str) -> str:
    """An argument type that refuses what no database can hold."""
    if unstorable(argument):
        raise ArgumentTypeError("it is not UTF-8 text")
    return argument


def names(argument: str) -> list[str]:
    return [one.strip() for one in text(argument).split(",") if one.strip()]


def checked(shape: type[Serializer], options: dict[str, Any]) -> dict[str, Any]:
    """Checks a command's options with the serializer that checks the same request in the API."""
    given = {name: None if value is UNSET else value for name, value in options.items() if value is not None}
    try:
        return validated(shape, given)
    except ValidationError as fault:
        raise UserError(sentences(fault.detail)) from None
