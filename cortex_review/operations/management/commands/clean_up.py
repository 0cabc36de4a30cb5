from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.text import count
from cortex_review.operations.housekeeping import (
    BACKUPS_KEPT,
    automatic_backups,
    remove_unused_pictures,
    unused_pictures,
)


class Command(terminal.Command):
    help = f"Remove unused pictures, and all but the newest {BACKUPS_KEPT} automatic backups."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--yes", action="store_true", help="remove them, and not only count them")
        terminal.add_json_flag(parser)

    def handle(self, yes: bool, **options: Any) -> None:
        backups = automatic_backups()[BACKUPS_KEPT:]
        pictures = remove_unused_pictures() if yes else len(unused_pictures())
        for backup in backups if yes else ():
            backup.unlink()
        what = f"{count(pictures, 'unused picture')} and {count(len(backups), 'older automatic backup')}"
        summary = (
            f"Removed {what}." if yes else f"With --yes, this removes {what}. They cannot be made again."
        )
        self.conclude(
            options,
            {"pictures": pictures, "backups": len(backups), "removed": yes},
            summary if pictures or backups else "There is nothing to remove.",
        )
