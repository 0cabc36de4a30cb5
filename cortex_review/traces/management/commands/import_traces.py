from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.errors import NothingRead
from cortex_review.common.text import count
from cortex_review.traces.importer import import_traces


class Command(terminal.Command):
    help = "Import a CORTEX, MedRCube or DDx-TRACE release: its folder, a ZIP of it, or its files."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", type=terminal.text)
        parser.add_argument(
            "--dataset", required=True, metavar="NAME", type=terminal.text, help="a new or existing dataset"
        )
        terminal.add_json_flag(parser)

    def handle(self, paths: list[str], dataset: str, **options: Any) -> None:
        try:
            with terminal.progress_bar("Importing") as report:
                result = import_traces.run_here(
                    f"Import into {dataset}", report, paths=paths, dataset=dataset
                )
        except NothingRead as fault:
            if options["json"]:
                self.conclude(options, fault.result, "")
            raise
        aside = result["set_aside"]
        summary = (
            f"{dataset}: {result['added']:,} added, {result['unchanged']:,} unchanged, "
            f"{result['superseded']:,} superseded, {len(aside):,} set aside."
        )
        causes = [f"{a['file']}, record {a['position']} ({a['id'] or 'no id'}): {a['cause']}" for a in aside]
        if "pictures" in result:
            summary += f" {count(result['pictures'], 'picture')} found, {len(result['problems']):,} not."
            causes += ["{name}: {cause}".format(**problem) for problem in result["problems"]]
        self.conclude(options, result, summary, causes)
