from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.terminal import checked
from cortex_review.common.text import count
from cortex_review.runs.llm_judge import judge_run, preview_run_scoring
from cortex_review.scoring.llm_command import ModelCommand
from cortex_review.scoring.llm_judge import preview_scoring, score_traces, with_defaults
from cortex_review.scoring.serializers import NewScoringSerializer


class Command(ModelCommand):
    help = "Have the operator's model score traces by a rubric."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True, type=terminal.text)
        parser.add_argument(
            "--task-type", type=terminal.text, metavar="TYPE", help="only traces of this type"
        )
        parser.add_argument(
            "--run", type=terminal.text, metavar="NAME", help="score this run's outputs against the traces"
        )
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        criteria = {key: options[key] for key in ("dataset", "task_type") if options[key] is not None}
        given = with_defaults(checked(NewScoringSerializer, options | {"filter": criteria}))
        asked = given["rubric"], given["model"], given["limit"]
        if run := options["run"]:
            task, preview, given = judge_run, preview_run_scoring(criteria, run, *asked), given | {"run": run}
        else:
            task, preview = score_traces, preview_scoring(criteria, *asked)
        if result := self.run_if_confirmed(
            task, f"Score {run or options['dataset']}", preview, given, options
        ):
            summary = f"{result['scored']:,} scored with {count(result['tokens'], 'token')}."
            if result["errors"]:
                summary += f" {result['errors']:,} got no readable reply. Run it again to retry."
            self.conclude(options, result, " ".join([summary, *result["warnings"]]))
