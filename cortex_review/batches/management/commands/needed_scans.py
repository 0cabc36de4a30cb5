from typing import Any

from django.core.management import CommandParser

from cortex_review.batches.changes import find_batch
from cortex_review.batches.needed_scans import needed_scans
from cortex_review.common import terminal
from cortex_review.common.text import count


class Command(terminal.Command):
    help = "List the CT-RATE files that a batch still needs, for `hf download`."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--batch", required=True, metavar="NAME", type=terminal.text)
        parser.add_argument("--masks", action="store_true", help="list the scans' anatomy masks too")
        terminal.add_json_flag(parser)

    def handle(self, batch: str, **options: Any) -> None:
        needed = needed_scans(find_batch(batch), options["masks"])
        if needed["files"] or options["json"]:
            self.conclude(options, needed, needed["files"])
        others = (
            f", and {len(needed['others']):,} not from it, which --json names" if needed["others"] else ""
        )
        self.note(f"It needs {count(len(needed['files']), 'file')} from CT-RATE{others}.")
