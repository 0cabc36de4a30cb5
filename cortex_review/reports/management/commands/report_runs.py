from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.formats import cortex
from cortex_review.reports.run_tables import run_tables
from cortex_review.runs.measures import AUTHORS, BASES, BASIS_HELP, measures_of
from cortex_review.runs.results import LABELS_NOTE, answers_of, printed_results
from cortex_review.runs.selectors import runs_of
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
        found = find_dataset(dataset)
        results = printed_results(found, basis)
        columns = {column["id"]: column for column in results["runs"]}
        runs = [
            measures_of(run, basis) | columns[run.pk] | {"answers": answers_of(columns[run.pk])}
            for run in runs_of(found)
            if run.pk in columns
        ]
        if options["json"] or not runs:
            self.conclude(options, runs, f"{dataset} has no run yet. Add one with import_run.")
            return
        if own := [_rows(run) for run in runs if run["format"] != cortex.NAME]:
            names = dict.fromkeys(name for column in own for name in column)
            rows = [(name, *(_shown(column.get(name)) for column in own)) for name in names]
            self.table(["", *(run["name"] for run in runs if run["format"] != cortex.NAME)], rows)
        for table in run_tables(results):
            self.say("", f"{table['title']}:")
            self.table(table["headings"], table["rows"])
        self.say("", "The ranges are 95% intervals, clustered by patient, picture or case.")
        if any(one["key"].startswith("labels.") for one in results["measures"]):
            self.say(LABELS_NOTE)
