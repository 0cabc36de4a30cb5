"""The base of `delete_batch` and `delete_dataset`, which only say what would go until given --yes."""

from collections.abc import Callable
from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.errors import Conflict
from cortex_review.operations.deletion import Deletion


class DeleteCommand(terminal.Command):
    find: Callable[[str], Any]

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", type=terminal.text)
        parser.add_argument("--yes", action="store_true", help="delete; otherwise only list what would go")
        parser.add_argument("--discard-drafts", action="store_true", help="also delete readers' unsent work")
        terminal.add_json_flag(parser)

    def handle(self, name: str, **options: Any) -> None:
        deletion = Deletion.of(self.find(name))
        seen = deletion.preview()
        if seen["refusal"]:
            raise Conflict(seen["refusal"])
        needed = "--yes --discard-drafts" if seen["drafts"] else "--yes"
        advice = f"{seen['warning'] or ''} Nothing was deleted. Add {needed} to delete it.".strip()
        if not options["yes"]:
            lines = ["This would delete:", *(f"  {one}" for one in seen["removes"]), advice]
            self.conclude(options, seen | {"deleted": False}, lines)
            return
        if seen["drafts"] and not options["discard_drafts"]:
            raise Conflict(advice)
        deletion.carry_out(None, options["discard_drafts"])
        self.conclude(options, seen | {"deleted": True}, "Deleted:", seen["removes"])
