from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.text import count
from cortex_review.scoring.rule_checks import check_traces, current_flags
from cortex_review.traces.selectors import find_dataset


class Command(terminal.Command):
    help = "Run the rule checks, which need no model, and list their flags."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True, type=terminal.text)
        terminal.add_json_flag(parser)

    def handle(self, dataset: str, **options: Any) -> None:
        found = find_dataset(dataset)
        with terminal.progress_bar("Checking") as report:
            counts = check_traces.run_here(f"Check {dataset}", report, dataset=dataset)
        rows = current_flags(found).order_by("record", "pk")
        columns = ("record__source_id", "record__task_type", "stage", "rule", "message", "start", "end")
        names = ("id", "type", "stage", "check", "message", "start", "end")
        flags = [dict(zip(names, row, strict=True)) for row in rows.values_list(*columns)]
        summary = f"{dataset}: {counts['flagged']:,} of {count(counts['checked'], 'trace')} flagged."
        lines = ["{id}, {stage} ({check}): {message}".format(**flag) for flag in flags]
        self.conclude(options, counts | {"flags": flags}, f"{summary} No flag does not mean no error.", lines)
