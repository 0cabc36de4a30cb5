import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.batches.changes import find_batch
from cortex_review.common import terminal
from cortex_review.common.errors import Conflict, UserError
from cortex_review.common.files import written_whole
from cortex_review.common.terminal import checked
from cortex_review.common.text import count
from cortex_review.exports.creation import batch_of_release, create_export, log_fetch, stream_export
from cortex_review.exports.formats import NAMES, format_named
from cortex_review.exports.models import Export
from cortex_review.exports.serializers import PublicationSerializer


class Command(terminal.Command):
    help = (
        "Write a dataset's release, or a batch's verified traces, paper kit, study report or training data."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        named: dict[str, Any] = {"action": "append", "metavar": "NAME", "type": terminal.text}
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("--batch", **named, help="the batch to export; repeat the flag to combine batches")
        which.add_argument("--dataset", type=terminal.text, help="the dataset to export as a release")
        which.add_argument(
            "--again", type=int, metavar="ID", help="make an earlier export again, byte for byte"
        )
        parser.add_argument(
            "--prefer",
            **named,
            default=[],
            help="the batch that wins where outcomes differ; repeat the flag for the next in precedence",
        )
        parser.add_argument("--out", required=True, metavar="FILE", type=Path, help="- for standard output")
        parser.add_argument("--format", choices=NAMES, help="source by default, or release with --dataset")
        parser.add_argument(
            "--licence", default="", type=terminal.text, help="the dataset's licence, if it states none"
        )
        parser.add_argument("--url", type=terminal.text, help="where a bundle will be published")
        parser.add_argument("--creator", type=terminal.text, help="the group that made a bundle")
        parser.add_argument("--release-version", type=terminal.text, help="a release's version (2.0.0)")
        parser.add_argument(
            "--without-conflicts",
            action="store_true",
            help="leave out of a release the unread traces that conflict with readers' findings",
        )
        terminal.add_json_flag(parser)

    def handle(self, out: Path, **options: Any) -> None:
        if str(out) in ("-", "/dev/stdout"):
            stream_export(self._export(**options), sys.stdout.buffer, lambda share: None)
            return
        target = terminal.file_to_write(out)
        export = self._export(**options)
        with terminal.progress_bar("Exporting") as report, written_whole(target) as file:
            stream_export(export, file, report)
        result = {"records": export.records, "format": export.format, "out": str(out), "id": export.pk}
        result |= {"unit": export.unit, "on_excluded_scans": export.on_excluded_scans}
        self.conclude(
            options, result, f"Wrote {count(export.records, export.unit)} to {out}, as export {export.pk}."
        )

    def _export(self, batch: list[str], again: int | None, format: str | None, **options: Any) -> Export:
        if again is not None:
            if not (earlier := Export.objects.filter(pk=again).first()):
                raise UserError(f"There is no export {again}.")
            log_fetch(earlier, None)
            return earlier
        options["version"], dataset = options["release_version"], options["dataset"]
        about = checked(PublicationSerializer, options) | {"licence": options["licence"]}
        format = format or ("source" if dataset is None else "release")
        first, *also = map(find_batch, batch) if dataset is None else [batch_of_release(dataset, format)]
        prefer = [find_batch(name) for name in options["prefer"]]
        try:
            export = create_export(first, format, also=also, prefer=prefer, **about)
        except Conflict as fault:
            raise UserError(f"{fault.args[0].removesuffix('.')}, with --prefer.") from None
        if export.on_excluded_scans:
            self.note(f"Left out {count(export.on_excluded_scans, 'trace')} whose scan is excluded.")
        if (warn := format_named(format).warning) and (warning := warn(export)):
            self.note(warning)
        return export
