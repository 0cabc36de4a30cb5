"""The base of the commands that spend a model's tokens. They show a preview until they are given --yes."""

from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.decoding import read_text
from cortex_review.common.errors import UserError
from cortex_review.common.text import count
from cortex_review.formats.prompts import DEFAULT
from cortex_review.jobs.tasks import Task


def _mapping(argument: str) -> tuple[str, str]:
    placeholder, _, field = terminal.text(argument).rpartition("=")
    if not placeholder:
        raise ArgumentTypeError("write it as '{placeholder}=field'")
    return placeholder, field


def add_map_flag(parser: CommandParser) -> None:
    about = "the field that a placeholder stands for"
    parser.add_argument(
        "--map", action="append", default=[], type=_mapping, metavar="PLACEHOLDER=FIELD", help=about
    )


def read_prompts(path: Path) -> dict[str, str]:
    if not path.is_dir():
        return {DEFAULT: read_text(path)}
    if not (files := sorted([*path.glob("[!.]*.md"), *path.glob("[!.]*.txt")])):
        raise UserError(f"{path} holds no .md or .txt file.")
    return {file.stem.lower(): read_text(file) for file in files}


class ModelCommand(terminal.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--rubric", type=terminal.text, metavar="NAME", help="NAME or NAME@VERSION (default: stagewise)")
        add("--model", type=terminal.text, help="the model's name (default: CORTEX_REVIEW_MODEL)")
        add("--limit", type=int, metavar="N", help="do only this many")
        add(
            "--concurrency", type=int, metavar="N", help="send fewer prompts at once than the operator allows"
        )
        add("--token-limit", type=int, metavar="N", help="the most to spend (default: from the estimate)")
        add("--yes", action="store_true", help="send the prompts. Without this, only a preview is shown")
        terminal.add_json_flag(parser)

    def run_if_confirmed(
        self, task: Task, title: str, preview: dict[str, Any], given: dict[str, Any], options: dict[str, Any]
    ) -> Any:
        limit = given["token_limit"] or preview["token_limit"]
        estimate = "to {model} at {endpoint}: about {tokens:,} tokens".format(**preview)
        cost = f"{count(preview['prompts'], 'prompt')} {estimate}, and no more than {limit:,}."
        cost = " ".join([cost, *preview["notes"]])
        if not options["yes"]:
            ending = ["", "─" * 40, cost, "Nothing was sent. Add --yes to send it."]
            return self.conclude(options, preview, preview["example"].splitlines() + ending)
        self.note(cost)
        with terminal.progress_bar(title) as report:
            return task.run_here(f"{title} with {given['model']}", report, **given | {"token_limit": limit})
