from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.runs.measures import AUTHORS, BASES, BASIS_HELP, measures_of
from cortex_review.traces.selectors import find_dataset


def _rows(run: dict[str, Any]) -> dict[str, float | None]:
    if run["ddx"]:
        return {"Cases": len(run["ddx"]["cases"]), **run["ddx"]["metrics"]}
    own = run["medrcube"]
    return {
        "Items": own["overall"]["n"],
        "Accuracy": own["overall"]["accuracy"],
        **{f"{axis}: {row['name']}": row["accuracy"] for axis, rows in own["axes"].items() for row in rows},
        **{f"Group {group}": pairs for group, pairs in own["groups"].items()},
        "Luck rate": own["luck_rate"],
        "Shortcut probability": own["shortcut_probability"],
        "Replies misread": own["misread"],
    }


def _shown(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}" if isinstance(value, float) else f"{value:,}"


class Command(terminal.Command):
    help = "Show the measures of a dataset's runs, side by side."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True, type=terminal.text)
        parser.add_argument("--basis", choices=BASES, default=AUTHORS, help=f"{BASIS_HELP} Default: authors.")
        terminal.add_json_flag(parser)

    def handle(self, dataset: str, basis: str, **options: Any) -> None:
        runs = [measures_of(run, basis) for run in find_dataset(dataset).runs.order_by("pk")]
        if options["json"] or not runs:
            self.conclude(options, runs, f"{dataset} has no run yet. Add one with import_run.")
            return
        columns = [_rows(run) for run in runs]
        names = dict.fromkeys(name for column in columns for name in column)
        rows = [(name, *(_shown(column.get(name)) for column in columns)) for name in names]
        self.table(["", *(run["name"] for run in runs)], rows)
