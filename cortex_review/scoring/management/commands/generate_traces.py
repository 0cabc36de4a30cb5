from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.terminal import checked
from cortex_review.scoring.generation import generate_traces, preview_generation
from cortex_review.scoring.llm_command import ModelCommand, add_map_flag, read_prompts
from cortex_review.scoring.serializers import GenerationSerializer


class Command(ModelCommand):
    help = "Have the operator's model write traces from CT-RATE's questions and reports."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="FILE", type=terminal.text, help="questions and answers, as JSON")
        parser.add_argument("--dataset", required=True, type=terminal.text, help="new or existing")
        parser.add_argument(
            "--reports", default="", metavar="CSV", type=terminal.text, help="unless add_scans had them"
        )
        parser.add_argument("--candidates", type=int, metavar="N", help="written for each question (1)")
        parser.add_argument(
            "--prompts", type=Path, metavar="PATH", help="a prompt, or a folder of TYPE.md (ours)"
        )
        add_map_flag(parser)
        super().add_arguments(parser)

    def handle(self, path: str, reports: str, prompts: Path | None, **options: Any) -> None:
        wording = {"prompts": prompts and read_prompts(prompts), "placeholders": dict(options["map"])}
        given: dict[str, Any] = checked(GenerationSerializer, options | wording) | {
            "path": path,
            "name": path,
            "reports": reports,
        }
        preview = preview_generation(
            **{name: value for name, value in given.items() if name not in ("token_limit", "concurrency")}
        )
        if result := self.run_once_agreed(
            generate_traces, f"Generate {given['dataset']}", preview, given, options
        ):
            summary = (
                "{added:,} added, {unchanged:,} unchanged, {superseded:,} superseded, with {tokens:,} tokens."
            ).format(**result)
            self.conclude(
                options,
                result,
                " ".join([summary, *result["warnings"]]),
                ["{id} ({place}): {cause}".format(**one) for one in result["set_aside"]],
            )
