from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.terminal import checked
from cortex_review.common.text import count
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
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        criteria = {key: options[key] for key in ("dataset", "task_type") if options[key] is not None}
        given = with_defaults(checked(NewScoringSerializer, options | {"filter": criteria}))
        preview = preview_scoring(criteria, given["rubric"], given["model"], given["limit"])
        title = f"Score {options['dataset']}"
        if result := self.run_if_confirmed(score_traces, title, preview, given, options):
            summary = f"{result['scored']:,} scored with {count(result['tokens'], 'token')}."
            if result["errors"]:
                summary += f" {result['errors']:,} got no readable reply. Run it again to retry."
            self.conclude(options, result, " ".join([summary, *result["warnings"]]))
