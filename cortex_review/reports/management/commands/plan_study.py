from typing import Any

from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.terminal import checked
from cortex_review.common.text import count
from cortex_review.reports.planner import plan_study
from cortex_review.reports.serializers import MarginSerializer


class Command(terminal.Command):
    help = "Say how many scans and hours a margin of error needs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True, type=terminal.text)
        parser.add_argument(
            "--margin", required=True, type=float, help="such as 0.02, for two points either way"
        )
        parser.add_argument("--error-rate", type=float, metavar="SHARE", help="the expected rate (0.05)")
        parser.add_argument("--correlation", type=float, help="of errors within a patient (0.1)")
        parser.add_argument("--per-scan", type=int, metavar="N", help="traces read from each scan (8)")
        parser.add_argument(
            "--gain", type=float, help="from flags and scores, as an earlier estimate found (1)"
        )
        terminal.add_json_flag(parser)

    def handle(self, **options: Any) -> None:
        plan = plan_study(**checked(MarginSerializer, options))
        summary = [
            f"Reading {count(plan['traces'], 'trace')} from {count(plan['scans'], 'scan')} "
            "gives ±{margin:.1%}, in about {hours:.1f} hours.",
            (
                "To draw them: create_batch … --sample {scans} --per-scan {per_scan}"
                if plan["reachable"]
                else "That is every scan. To reach your margin, take more traces from each with --per-scan."
            ),
        ]
        self.conclude(options, plan, [line.format(**plan) for line in summary])
        if not options["json"]:
            self.table(
                ["Way to read", "Hours for the sample", "Hours for all", "Pace"],
                [
                    (
                        way["read"],
                        way["hours"] and f"{way['hours']:,.1f}",
                        f"{way['hours_for_all']:,.1f}",
                        "measured here" if way["pace"]["measured"] else "assumed",
                    )
                    for way in plan["ways"]
                ],
            )
            self.say("", "Reading findings only gives no estimate, since only conflicting traces are read.")
