from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from cortex_review.batches.creation import create_batch
from cortex_review.batches.id_lists import parse_ids
from cortex_review.batches.models import Batch
from cortex_review.batches.options import add_settings
from cortex_review.batches.serializers import NewBatchSerializer
from cortex_review.batches.summary import describe_design
from cortex_review.common import terminal
from cortex_review.common.decoding import read_text
from cortex_review.common.terminal import checked, names
from cortex_review.common.text import count
from cortex_review.reports.preview import plan_of, preview
from cortex_review.reports.progress import batch_progress
from cortex_review.stats.sampling import ALLOCATIONS
from cortex_review.traces.selectors import FLAG_FILTERS, ids_in


class Command(terminal.Command):
    help = "Make a batch from a dataset and assign it."

    def add_arguments(self, parser: CommandParser) -> None:
        text = terminal.text
        parser.add_argument("name", metavar="NAME", type=text)
        parser.add_argument(
            "--preview", action="store_true", help="give the counts and hours, and make nothing"
        )
        terminal.add_json_flag(parser)

        add = parser.add_argument_group("which traces").add_argument
        add("--dataset", required=True, type=text)
        add("--task-type", type=text, metavar="TYPE", help="only traces of this type")
        add("--search", type=text, metavar="TEXT", help="only traces that hold this text")
        add(
            "--flag",
            choices=FLAG_FILTERS,
            metavar="CHECK",
            help="only traces that this check flagged, or any",
        )
        add("--ids", type=Path, metavar="FILE", help="only these ids, from a text, CSV or JSON file")
        add("--sample", type=int, metavar="N", help="draw this many traces, or scans, at random")
        add("--unit", choices=Batch.Unit.values, help="what the sample counts (trace)")
        add("--per-scan", type=int, metavar="N", help="draw scans, and take this many traces of each")
        add(
            "--stratify",
            type=names,
            metavar="A,B",
            help="task_type, sex, age, kernel or fields of the records",
        )
        add("--allocation", choices=ALLOCATIONS, help="of the sample among strata (proportional)")
        add("--order", choices=Batch.Order.values, help="of reading (random for a sample)")
        add("--top", type=int, metavar="N", help="only the riskiest, by their flags and scores")
        add("--seed", type=int, metavar="S", help="makes the draw repeatable")

        add = parser.add_argument_group("who reads them").add_argument
        add("--reviewers", required=True, metavar="A,B", type=names)
        add("--readers", type=int, metavar="N", help="how many read each trace (1)")
        add("--double-share", type=float, metavar="SHARE", help="such as 0.2, to have a fifth read twice")
        add("--rubric", type=text, metavar="NAME", help="ask readers for its scores too")
        add("--pool", action="store_true", help="readers claim scans as they go")

        add = parser.add_argument_group("known verdicts").add_argument
        add("--answer-key", type=text, metavar="BATCH", help="a batch that has been read")
        add("--calibration", type=int, metavar="N", help="mix in this many of its traces, unmarked")
        add("--practice", action="store_true", help="take only its traces, and show its verdicts afterwards")
        add_settings(parser)

    def handle(self, ids: Path | None, **options: Any) -> None:
        criteria = {
            key: options[key]
            for key in ("dataset", "task_type", "search", "flag")
            if options[key] is not None
        }
        if ids:
            criteria["ids"] = parse_ids(read_text(ids), str(ids), ids_in(criteria["dataset"]))
        plan = plan_of(checked(NewBatchSerializer, options | {"filter": criteria}))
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
        lines.append(f"For this very batch, give --seed {seen['seed']}.")
    return lines
