import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from cortex_review.common import terminal
from cortex_review.common.home import SECRET_FILE, stored_secret
from cortex_review.operations.backup import described
from cortex_review.operations.restore import restore


class Command(terminal.Command):
    help = "Restore a backup into SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="FILE", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="back up and replace the data here")
        terminal.add_json_flag(parser)

    def handle(self, path: Path, overwrite: bool, **options: Any) -> None:
        with terminal.progress_bar("Restoring") as report:
            result = restore(path, overwrite, report)
        if os.environ.get("CORTEX_REVIEW_SECRET_KEY", "") not in ("", stored_secret(settings.HOME)):
            self.note(
                "CORTEX_REVIEW_SECRET_KEY is not the backup's key, so DICOM scans added from now on would "
                "not be matched to the same patient's earlier ones. "
                f"The key is in {settings.HOME / SECRET_FILE}."
            )
        summary = [f"Restored {described(result)}, as they were at {result['made_at']}."]
        if result["replaced"]:
            summary.append(f"The data that it replaced is in {result['replaced']}.")
        else:
            summary.append("If serve or a worker is already running, start it again.")
        self.conclude(options, result, summary)
