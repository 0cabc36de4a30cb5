from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.batches import serializers
from cortex_review.batches.creation import create_batch
from cortex_review.batches.id_lists import parse_ids
from cortex_review.batches.summary import describe_design
from cortex_review.common import terminal
from cortex_review.common.decoding import read_text
from cortex_review.common.flags import add_flags
from cortex_review.common.terminal import checked
from cortex_review.common.text import count
from cortex_review.reports.preview import plan_of, preview
from cortex_review.reports.progress import batch_progress
from cortex_review.traces.selectors import FLAG_FILTERS, ids_in


class Command(terminal.Command):
    help = "Make a batch from a dataset and assign it."

    def add_arguments(self, parser: CommandParser) -> None:
        text = terminal.text
        parser.add_argument("name", metavar="NAME", type=text)
        parser.add_argument(
            "--preview", action="store_true", help="print the counts and hours, and create nothing"
        )
        terminal.add_json_flag(parser)

        add = parser.add_argument_group("which traces").add_argument
        add("--dataset", required=True, type=text)
        add("--task-type", type=text, metavar="TYPE", help="only traces of this type")
        add("--search", type=text, metavar="TEXT", help="only traces that hold this text")
        add("--finding", type=text, metavar="NAME", help="only traces that state this finding as present")
        add(
            "--flag",
            choices=FLAG_FILTERS,
            metavar="CHECK",
            help="only traces that this check flagged, or any",
        )
        add(
            "--conflicts",
            action="store_true",
            default=None,
            help="only traces that conflict with readers' findings, and are not yet verified or rejected",
        )
        add("--ids", type=Path, metavar="FILE", help="only these ids, from a text, CSV or JSON file")
        add_flags(parser, "a sample of them", serializers.SamplingSerializer)
        add_flags(parser, "who reads them", serializers.ReadersSerializer)
        add_flags(parser, "known verdicts", serializers.AnswerKeySerializer)
        add_flags(parser, "a blind comparison", serializers.ComparedRunsSerializer)
        add_flags(parser, "how it is read", serializers.OptionsSerializer, unsettable=True)

    def handle(self, ids: Path | None, **options: Any) -> None:
        criteria = {
            key: options[key]
            for key in ("dataset", "task_type", "search", "finding", "flag", "conflicts")
            if options[key] is not None
        }
        if ids:
            criteria["ids"] = parse_ids(read_text(ids), str(ids), ids_in(criteria["dataset"]))
        plan = plan_of(checked(serializers.NewBatchSerializer, options | {"filter": criteria}))
        if options["preview"]:
            seen = preview(plan)
            self.conclude(options, seen, _previewed(seen))
            return
        batch = create_batch(plan)
        progress = batch_progress([batch])[batch.pk]
        items, waiting = progress["total"], progress["waiting_for_scan"]
        summary = [f"{batch.name}: {count(items, 'trace')}. {' '.join(describe_design(batch))}"]
        if waiting and not batch.allow_missing_scans:
            summary += [f"{waiting:,} of them cannot be read until their scans are added. See needed_scans."]
        result = {
            "id": batch.pk,
            "name": batch.name,
            "items": items,
            "waiting_for_scan": waiting,
            "seed": batch.seed,
        }
        self.conclude(options, result, summary)


def _previewed(seen: dict[str, Any]) -> list[str]:
    pace = seen["pace"]
    lines = [
        f"{count(seen['items'], 'trace')} about {count(seen['scans'], 'scan')} "
        f"of {count(seen['patients'], 'patient')}: "
        f"{count(seen['reads'], 'read')}, about {seen['hours']:.1f} hours.",
        *(
            f"  {row['username']}: {count(row['reads'], 'read')}, {row['hours']:.1f} hours"
            for row in seen["by_reader"]
        ),
        f"That is at {pace['seconds_a_scan']:.0f} s a scan and {pace['seconds_a_trace']:.0f} s a trace, "
        + (f"with {pace['share_read']:.0%} of the traces read, " if pace["share_read"] < 1 else "")
        + ("as measured here." if pace["measured"] else "a guess until something has been read here."),
    ]
    if len(seen["strata"]) > 1:
        lines += [
            "Strata:",
            *("  {name}: {sample:,} of {population:,}".format(**row) for row in seen["strata"]),
        ]
    if seen["practised"]:
        lines.append(
            f"A reviewer sees verdicts in practice on the examination of {count(seen['practised'], 'trace')}."
        )
    if seen["seed"] is not None:
        lines.append(f"To create exactly this batch, give --seed {seen['seed']}.")
    return lines
