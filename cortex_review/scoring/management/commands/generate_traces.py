from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.terminal import checked
from cortex_review.scoring.generation import Generation, generate_traces, preview_generation
from cortex_review.scoring.llm_command import ModelCommand, add_map_flag, read_prompts
from cortex_review.scoring.llm_judge import with_defaults
from cortex_review.scoring.serializers import GenerationSerializer


class Command(ModelCommand):
    help = "Have the operator's model write traces from CT-RATE's questions and reports."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("path", metavar="FILE", type=terminal.text, help="questions and answers, as JSON")
        add("--dataset", required=True, type=terminal.text, help="a new or existing dataset")
        add("--reports", default="", metavar="CSV", type=terminal.text, help="if not given to add_scans")
        add("--candidates", type=int, metavar="N", help="traces to write for each question (default: 1)")
        add("--prompts", type=Path, metavar="PATH", help="your own prompt, or a folder of TYPE.md files")
        add_map_flag(parser)
        super().add_arguments(parser)

    def handle(self, path: str, reports: str, prompts: Path | None, **options: Any) -> None:
        wording = {"prompts": prompts and read_prompts(prompts), "placeholders": dict(options["map"])}
        given = with_defaults(checked(GenerationSerializer, options | wording))
        given |= {"path": path, "name": path, "reports": reports}
        title, preview = f"Generate {given['dataset']}", preview_generation(Generation(**given))
        if result := self.run_if_confirmed(generate_traces, title, preview, given, options):
            summary = "{added:,} added, {unchanged:,} unchanged, {superseded:,} superseded".format(**result)
            summary = " ".join([f"{summary}, with {result['tokens']:,} tokens.", *result["warnings"]])
            aside = ["{id} ({place}): {cause}".format(**one) for one in result["set_aside"]]
            self.conclude(options, result, summary, aside)
