"""Options that several commands share. They are checked by the API's own serializers."""

from argparse import BooleanOptionalAction

from django.core.management import CommandParser

from cortex_review.batches.models import Batch
from cortex_review.common.terminal import text


def add_settings(parser: CommandParser) -> None:
    """Those that can be changed later."""
    group = parser.add_argument_group("how it is read")
    group.add_argument("--guidelines", type=text, metavar="TEXT", help="shown to its readers")
    group.add_argument("--due", metavar="YYYY-MM-DD", help="or none")
    group.add_argument(
        "--release-after",
        dest="release_after_days",
        metavar="DAYS",
        help="an idle reader's work is then freed; or none",
    )
    group.add_argument(
        "--read-once", action=BooleanOptionalAction, help="mark what a reader has settled on a scan (on)"
    )
    group.add_argument(
        "--show-flags", action=BooleanOptionalAction, help="show readers flags and scores (off)"
    )
    group.add_argument(
        "--step-by-step", action=BooleanOptionalAction, help="reveal one stage at a time (off)"
    )
    group.add_argument("--report", choices=Batch.Report.values, help="the original report (hide)")
    group.add_argument(
        "--allow-missing-scans", action=BooleanOptionalAction, help="let traces be read from text alone"
    )
    group.add_argument(
        "--self-adjudication", action=BooleanOptionalAction, help="let readers settle their own disputes"
    )
