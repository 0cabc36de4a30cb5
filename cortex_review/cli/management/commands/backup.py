from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.cli import terminal
from cortex_review.upkeep.backing_up import back_up


class Command(terminal.Command):
    help = "Write everything to one file, even while people are reading."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path, help="a ZIP, replaced if it exists")
        terminal.add_json_flag(parser)

    def handle(self, path: Path, **options: Any) -> None:
        with terminal.progress_bar("Backing up") as report:
            result = back_up(terminal.file_to_write(path), report)
        summary = (
            f"Wrote {path} ({result['bytes'] / 1e6:,.1f} MB). "
            "It holds secrets, so keep it as you would a key."
        )
        self.conclude(options, result, summary)
