"""What the commands that spend a model's tokens share: a preview first, and no sending until told to."""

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
from cortex_review.scoring.rubrics import find_rubric


def _mapping(argument: str) -> tuple[str, str]:
    placeholder, _, field = terminal.text(argument).rpartition("=")
    if not placeholder:
        raise ArgumentTypeError("write it as '{placeholder}=field'")
    return placeholder, field


def add_map_flag(parser: CommandParser) -> None:
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        type=_mapping,
        metavar="PLACEHOLDER=FIELD",
        help="what one stands for",
    )


def read_prompts(path: Path) -> dict[str, str]:
    if not path.is_dir():
        return {DEFAULT: read_text(path)}
    if not (files := sorted([*path.glob("[!.]*.md"), *path.glob("[!.]*.txt")])):
        raise UserError(f"{path} holds no .md or .txt file.")
    return {file.stem.lower(): read_text(file) for file in files}


class ModelCommand(terminal.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--rubric", type=terminal.text, metavar="NAME", help="or NAME@VERSION (stagewise)"
        )
        parser.add_argument("--model", type=terminal.text, help="(CORTEX_REVIEW_MODEL)")
        parser.add_argument("--limit", type=int, metavar="N", help="only this many in this run")
        parser.add_argument(
            "--concurrency", type=int, metavar="N", help="fewer at once than the operator allows"
        )
        parser.add_argument(
            "--token-limit", type=int, metavar="N", help="the most to spend (from the estimate)"
        )
        parser.add_argument(
            "--yes", action="store_true", help="send it. Without this, only the preview is shown"
        )
        terminal.add_json_flag(parser)

    def run_once_agreed(
        self, task: Task, title: str, preview: dict[str, Any], given: dict[str, Any], options: dict[str, Any]
    ) -> Any:
        given = given | {
            "model": preview["model"],
            "rubric": str(find_rubric(given["rubric"])),
            "token_limit": given["token_limit"] or preview["token_limit"],
        }
        cost = count(
            preview["prompts"], "prompt"
        ) + " to {model} at {endpoint}: about {tokens:,} tokens".format(**preview)
        cost = " ".join([f"{cost}, and no more than {given['token_limit']:,}.", *preview["notes"]])
        if not options["yes"]:
            self.conclude(
                options,
                preview,
                [
                    *preview["example"].splitlines(),
                    "",
                    "─" * 40,
                    cost,
                    "Nothing was sent. Add --yes to send it.",
                ],
            )
            return None
        self.note(cost)
        with terminal.progress_bar(title) as report:
            return task.run_here(f"{title} with {preview['model']}", report, **given)
