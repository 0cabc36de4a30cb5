from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.decoding import read_text
from cortex_review.common.errors import UserError
from cortex_review.common.terminal import checked
from cortex_review.formats.prompts import guess_placeholders
from cortex_review.formats.rubrics import FIELDS
from cortex_review.scoring.llm_command import add_map_flag, read_prompts
from cortex_review.scoring.rubrics import add_rubric, draft_rubric, parse_rubric, release_draft
from cortex_review.scoring.serializers import RulesSerializer


class Command(terminal.Command):
    help = "Add a rubric, or its next version, from a file or a release's scoring prompts."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", type=terminal.text)
        parser.add_argument("--file", type=Path, help="TOML or JSON: the scale, the criteria and any prompts")
        source = parser.add_mutually_exclusive_group()
        source.add_argument("--prompts", type=Path, metavar="PATH", help="a prompt, or a folder of TYPE.md")
        source.add_argument("--dataset", type=terminal.text, help="take the prompts/scoring imported with it")
        add_map_flag(parser)
        terminal.add_json_flag(parser)

    def handle(
        self, name: str, file: Path | None, prompts: Path | None, dataset: str | None, **options: Any
    ) -> None:
        if not (file or prompts or dataset):
            raise UserError("Give --file, --prompts or --dataset.")
        content: dict[str, Any] = {"placeholders": {}}
        if dataset:
            content = release_draft(dataset)
        elif prompts:
            content = draft_rubric(read_prompts(prompts))
        content |= parse_rubric(read_text(file), str(file)) if file else {}
        content = checked(RulesSerializer, content)
        guessed = guess_placeholders(content["prompts"].values(), FIELDS)
        content["placeholders"] = guessed | content["placeholders"] | dict(options["map"])
        rubric = add_rubric(name, content)
        rules, result = (
            rubric.rules,
            {"name": rubric.name, "version": rubric.version, "content": rubric.content},
        )
        keys = ", ".join(one.key for one in rules.criteria)
        mapping = [f"{mark} stands for {field}" for mark, field in rules.placeholders.items()]
        self.conclude(options, result, f"{rubric}: {keys}, each from {rules.low} to {rules.high}.", mapping)
