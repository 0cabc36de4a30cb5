import json
from typing import Any

from django.core.management import CommandParser
from rich.console import Console
from rich.text import Text

from cortex_review.common import terminal
from cortex_review.common.text import printable
from cortex_review.operations.doctor import run_checks

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": "dim"}


class Command(terminal.Command):
    help = "Check the database, broker, workers, disk, scan folders and vocabulary."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--wait",
            type=float,
            default=5,
            metavar="SECONDS",
            help="how long to wait for each worker (%(default)s)",
        )
        terminal.add_json_flag(parser)

    def handle(self, wait: float, **options: Any) -> None:
        results, console = [], Console(soft_wrap=True)
        for result in run_checks(wait):
            results.append(result._asdict())
            if not options["json"]:
                status = (f"{result.status:<9}", _COLOURS[result.status])
                console.print(Text.assemble(status, f"{result.check:<14}{printable(result.detail)}"))
        healthy = all(one["status"] != "failed" for one in results)
        if options["json"]:
            self.stdout.write(json.dumps({"ok": healthy, "checks": results}))
        if not healthy:
            raise SystemExit(1)
