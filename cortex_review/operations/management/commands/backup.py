import zipfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from rich.filesize import decimal

from cortex_review.common import terminal
from cortex_review.common.errors import UserError
from cortex_review.operations.backup import back_up, contents, described, holds_work


class Command(terminal.Command):
    help = "Write a backup to one file. People can go on reading meanwhile."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path, help="the ZIP to write or replace")
        terminal.add_json_flag(parser)

    def handle(self, path: Path, **options: Any) -> None:
        target = terminal.file_to_write(path)
        replaces = target.exists() and target.stat().st_size > 0
        if replaces and not zipfile.is_zipfile(target):
            raise UserError(f"{path} is not an earlier backup, so it was left as it is. Give another name.")
        if not holds_work():
            doubt = (
                f"The installation in {settings.HOME} is empty. Check CORTEX_REVIEW_HOME and DATABASE_URL."
            )
            if replaces:
                raise UserError(f"{doubt} {path} was left as it is.")
            self.note(doubt)
        held = contents()
        with terminal.progress_bar("Backing up") as report:
            result = back_up(target, report) | held
        summary = (
            f"Wrote {described(held)} to {path} ({decimal(result['bytes'])}). It holds secrets: keep it safe."
        )
        self.conclude(options, result, summary)
