from typing import Any

from django.core.management import CommandParser

from cortex_review.anatomy.tasks import add_masks
from cortex_review.common import terminal


class Command(terminal.Command):
    help = "Add TotalSegmentator's masks, so that readers can go to the anatomy that a text names."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path",
            metavar="PATH",
            type=terminal.text,
            help="a labelled file, a folder with a file for each structure, or a folder of several masks",
        )
        parser.add_argument(
            "--scan",
            metavar="NAME",
            default="",
            type=terminal.text,
            help="its scan, if the mask is not named for it",
        )
        terminal.add_json_flag(parser)

    def handle(self, path: str, scan: str, **options: Any) -> None:
        with terminal.progress_bar("Checking masks") as report:
            result = add_masks.run_here(f"Add masks from {path}", report, path=path, scan=scan)
        summary = f"Masks: {result['added']:,} added"
        summary += f", {result['waiting']:,} waiting for their scans" if result["waiting"] else ""
        summary += f", {result['refused']:,} refused:" if result["refused"] else "."
        self.conclude(options, result, summary, [problem["cause"] for problem in result["problems"]])
