from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.decoding import read_text
from cortex_review.runs.verdict_import import import_verdicts
from cortex_review.scoring.imported_scores import import_scores
from cortex_review.scoring.rubrics import BUILT_IN, find_rubric
from cortex_review.traces.selectors import find_dataset


class Command(terminal.Command):
    help = "Import rubric scores, or verdicts on a run's answers, that were made elsewhere."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path, help="CSV or JSON, with id and each criterion")
        parser.add_argument("--dataset", required=True, type=terminal.text)
        parser.add_argument(
            "--model", required=True, type=terminal.text, help="the model that gave the scores"
        )
        parser.add_argument(
            "--rubric", default=BUILT_IN, type=terminal.text, metavar="NAME", help="default: %(default)s"
        )
        parser.add_argument(
            "--run",
            type=terminal.text,
            metavar="NAME",
            help="the file holds verdicts on this run, as is_correct",
        )
        terminal.add_json_flag(parser)

    def handle(
        self, path: Path, dataset: str, model: str, rubric: str, run: str | None, **options: Any
    ) -> None:
        if run:
            given: dict[str, Any] = {"path": str(path), "dataset": dataset, "run": run, "model": model}
            result = import_verdicts.run_here(f"Import verdicts on {run}", **given)
        else:
            result = import_scores(
                read_text(path), str(path), find_dataset(dataset), find_rubric(rubric), model, None
            )
        aside = ["{place} ({id}): {cause}".format(**row) for row in result["set_aside"]]
        self.conclude(
            options,
            result,
            [f"{result['imported']:,} imported, {len(aside):,} set aside.", *result.get("warnings", [])],
            aside,
        )
