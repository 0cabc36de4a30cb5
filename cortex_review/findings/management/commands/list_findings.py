from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.storage import scratch_folder
from cortex_review.common.text import count, listed
from cortex_review.findings.listing import finding_list, list_as_json
from cortex_review.findings.selectors import dataset_lists
from cortex_review.language.mentions import ABSENT, UNCERTAIN
from cortex_review.traces.selectors import find_dataset


class Command(terminal.Command):
    help = "List the findings that the traces of each examination state."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True, type=terminal.text)
        parser.add_argument("--scan", type=terminal.text, metavar="NAME", help="only this scan's examination")
        terminal.add_json_flag(parser)

    def handle(self, dataset: str, scan: str | None, **options: Any) -> None:
        found = find_dataset(dataset)
        if options["json"]:
            self._write_json(dataset_lists(list_as_json, found, scan))
            return
        for one in dataset_lists(finding_list, found, scan):
            self._print_list(one)

    def _write_json(self, lists: Iterable[tuple[str, str]]) -> None:
        """The rows are written as they come. The rest of each list waits in a file, to keep memory flat."""
        with TemporaryFile("w+", dir=scratch_folder()) as examinations:
            self.stdout.write('{"findings": [', ending="")
            separator = ""
            for at, (rows, rest) in enumerate(lists):
                if rows:
                    self.stdout.write(separator + rows, ending="")
                    separator = ", "
                examinations.write((", " if at else "") + rest)
            self.stdout.write('], "examinations": [', ending="")
            examinations.seek(0)
            while piece := examinations.read(1 << 16):
                self.stdout.write(piece, ending="")
            self.stdout.write("]}")

    def _print_list(self, one: dict[str, Any]) -> None:
        rows = one["findings"]
        self.say(f"{listed(one['scans'])}: {count(len(rows), 'finding')} in {count(one['traces'], 'trace')}.")
        self.table(
            ("Finding", "Size", "Traces"),
            [(_named(row), row["size_mm"] and f"{row['size_mm']:g} mm", row["traces"]) for row in rows],
        )
        self.say("")
        for row in rows:
            # A denial's disagreements repeat those of the row that it denies.
            if row["status"] != ABSENT and row["disagreements"]:
                self.say(f"{_named(row)}: {' '.join(other['message'] for other in row['disagreements'])}")
        if unread := len(one["not_understood"]):
            self.say(
                f"Not understood: {unread:,} of {count(one['sentences'], 'sentence')}. --json lists them."
            )
        self.say("")


def _named(row: dict[str, Any]) -> str:
    """A title tells an absent finding from a present one, but not an uncertain one."""
    name = ", ".join(filter(None, [row["title"], row["place"]]))
    return f"{name} (uncertain)" if row["status"] == UNCERTAIN else name
