from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.text import count
from cortex_review.scans.tasks import add_scans

_FILES = {
    "metadata": ("CSV", "CT-RATE's metadata, used only for files that need it"),
    "reports": ("CSV", "CT-RATE's reports, which a batch may show"),
    "non_chest": ("FILE", "names or paths of scans to exclude, one a line"),
}


class Command(terminal.Command):
    help = "Find the NIfTI files and DICOM series under a folder."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="PATH", type=terminal.text)
        for name, (kind, about) in _FILES.items():
            parser.add_argument(
                f"--{name.replace('_', '-')}", metavar=kind, default="", type=terminal.text, help=about
            )
        parser.add_argument(
            "--trust-header", action="store_true", help="show scans whose spacing or values are in doubt"
        )
        parser.add_argument(
            "--replace", action="store_true", help="replace known scans that have the same name"
        )
        terminal.add_json_flag(parser)

    def handle(self, path: str, **options: Any) -> None:
        given = {name: options[name] for name in (*_FILES, "trust_header", "replace")}
        with terminal.progress_bar("Reading headers") as report:
            result = add_scans.run_here(f"Add scans from {path}", report, path=path, **given)
        problems = [f"{problem['name']}: {problem['cause']}" for problem in result["problems"]]
        summary = "Scans: {added:,} added, {updated:,} updated, {unchanged:,} unchanged".format(**result)
        summary += f", {result['failed']:,} failed." if result["failed"] else "."
        if "masks_added" in result:
            summary += f" Added {count(result['masks_added'], 'mask')}."
        elif result["masks"]:
            summary += f" Found {count(result['masks'], 'mask')}, and added none."
        summary += f" {len(problems):,} to look at:" if problems else ""
        self.conclude(options, result, summary, problems)
