from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.text import count
from cortex_review.runs.importer import import_run


class Command(terminal.Command):
    help = "Import a model's outputs on CORTEX, or its results on MedRCube or DDx-TRACE."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "path",
            metavar="FILE",
            type=terminal.text,
            help="its outputs, results.json or benchmark_full.json",
        )
        add(
            "--dataset",
            required=True,
            type=terminal.text,
            help="the dataset that it was run on. Plain predictions can make one",
        )
        add("--name", required=True, type=terminal.text, help="the run's name. An existing run is replaced")
        terminal.add_json_flag(parser)

    def handle(self, path: str, dataset: str, name: str, **options: Any) -> None:
        result = import_run.run_here(f"Import the run {name}", path=path, dataset=dataset, name=name)
        aside = result["set_aside"]
        summary = f"{name}: {count(result['added'], 'result')} imported, {len(aside):,} set aside."
        if missing := result.get("missing"):
            summary += f" It has no output for {count(missing, 'question')}, which count against it."
        self.conclude(options, result, summary, ["{place} ({id}): {cause}".format(**one) for one in aside])
