from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.operations.rename import rename_dataset
from cortex_review.traces.selectors import find_dataset


class Command(terminal.Command):
    help = "Rename a dataset."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("dataset", metavar="NAME", type=terminal.text)
        parser.add_argument("--name", required=True, metavar="NEW", type=terminal.text, help="its new name")
        terminal.add_json_flag(parser)

    def handle(self, dataset: str, name: str, **options: Any) -> None:
        rename_dataset(found := find_dataset(dataset), name, None)
        self.conclude(options, {"name": found.name}, f"{dataset} is now called {found.name}.")
