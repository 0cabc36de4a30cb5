from typing import Any

from django.core.management import CommandParser

from cortex_review.batches.changes import find_batch
from cortex_review.batches.models import Batch
from cortex_review.batches.serializers import BatchSerializer
from cortex_review.common import terminal
from cortex_review.reports.automated_agreement import compare_with_readers
from cortex_review.reports.display import decimal, for_print, named, percent
from cortex_review.reports.estimate import estimate_soundness
from cortex_review.reports.findings_statistics import ERRORS, findings_report
from cortex_review.reports.overview import batch_detail, with_progress
from cortex_review.reports.statistics import batch_statistics

_STATES = {
    "verified": "verified (as written or after correction)",
    "known": "with known verdicts",
    "unread": "not read, since they conflict with no finding",
}
_NO_VARIATION = "Every reader gave the same answer every time there, so chance alone predicts full agreement."


def _part(some: int, whole: int) -> str:
    return f"{some:,} of {whole:,}"


class Command(terminal.Command):
    help = "Show a batch's progress, statistics and agreement. With no name, list the batches."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", nargs="?", type=terminal.text)
        terminal.add_json_flag(parser)

    def handle(self, name: str | None, **options: Any) -> None:
        if name is None:
            self._list(options)
            return
        batch = find_batch(name)
        detail, statistics = batch_detail(batch), batch_statistics(batch)
        estimated = estimate_soundness(batch)
        findings = findings_report(batch)
        states = ", ".join(
            f"{number:,} {_STATES.get(state, state)}"
            for state, number in detail["progress"]["states"].items()
            if number
        )
        if left_out := detail["progress"]["on_excluded_scans"]:
            states += f". The statistics leave out {left_out:,} whose scan is excluded"
        if stranded := detail["pace"]["stranded"]:
            states += f". {stranded:,} cannot be finished until a reviewer is added"
        finish = detail["pace"]["expected_finish"]
        summary = f"{batch.name} ({batch.state}). {' '.join(detail['design'])}"
        self.conclude(
            options,
            detail
            | {
                "figures": statistics,
                "machines": compare_with_readers(batch),
                "findings": findings,
                **estimated,
            },
            [
                summary,
                f"{'Outputs' if batch.runs else 'Traces'}: {states}."
                + (f" Expected to finish on {finish}." if finish else ""),
            ],
        )
        if not options["json"]:
            self._readers(detail["by_reader"])
            if findings:
                self._findings(for_print(findings), batch.dataset.name)
            self._statistics(for_print(statistics))
            self._agreement(for_print(statistics["agreement"]), "Traces")
            self._calibration(statistics["calibration"])
            self._estimate(**for_print(estimated))

    def _findings(self, found: dict[str, Any], dataset: str) -> None:
        states = ", ".join(f"{number:,} {state}" for state, number in found["states"].items() if number)
        kinds = ("verified", "rejected", "consistent", "conflicting", "unchecked")
        traces = ", ".join(f"{found['standings'][kind]:,} {kind}" for kind in kinds)
        self.say("", f"Examinations' findings: {states}.", f"All traces of {dataset}: {traces}.")
        columns = ("stated", *ERRORS)
        self.table(
            ["Examinations, by finding", *map(named, columns)],
            [(row["finding"], *map(row.get, columns)) for row in found["by_finding"]],
        )
        self._agreement(found["agreement"], "Rows")

    def _estimate(self, estimate: dict[str, Any] | None, unavailable: str | None) -> None:
        if not estimate:
            self.say("", f"No estimate. {unavailable}")
            return
        rows = [
            estimate | estimate["sound"] | {"name": "whole_trace"},
            *estimate["by_stage"],
            *estimate["by_task_type"],
        ]
        share = ("" if estimate["census"] else "an estimated ") + percent(estimate["plain"])
        adjusted = any(row["gain"] > 1 for row in rows)
        self.say("", f"Of the {estimate['population']}, {share} were sound before correction.")
        if estimate["census"]:
            self.say("Every one was read, so there is no interval.")
        self.say(*estimate["warnings"])
        headings = ["", "Traces with an error", "Sound traces (95% interval)", "Adjusted by flags and scores"]
        self.table(
            headings[: 3 + adjusted],
            [
                (
                    named(row["name"]),
                    _part(row["faulty"], row["traces"]),
                    percent(row["plain"]),
                    percent(row) if row["gain"] > 1 else None,
                )[: 3 + adjusted]
                for row in rows
            ],
        )

    def _list(self, options: dict[str, Any]) -> None:
        batches = BatchSerializer(with_progress(list(Batch.objects.order_by("pk"))), many=True).data
        if options["json"] or not batches:
            self.conclude(options, batches, "There is no batch yet.")
            return
        counted = ("pending", "disputed", "verified", "rejected")
        rows = [(one["name"], one["state"], *map(one["progress"]["states"].get, counted)) for one in batches]
        self.table(["Batch", "State", *map(named, counted)], rows)

    def _readers(self, readers: list[dict[str, Any]]) -> None:
        self.table(
            ["Reader", "Submitted", "Skipped", "Left", "Hours", "Seconds a trace", "Finish"],
            [
                (
                    row["username"] or "(unclaimed)",
                    *(row[name] for name in ("submitted", "skipped", "open")),
                    f"{row['active_seconds'] / 3600:.1f}",
                    row["seconds_a_trace"] and round(row["seconds_a_trace"]),
                    row["expected_finish"],
                )
                for row in readers
            ],
        )

    def _statistics(self, statistics: dict[str, Any]) -> None:
        self.table(
            ["", "Reviews", "Share (95% interval)"],
            [
                (named(one["name"]), _part(one["count"], one["of"]), percent(one))
                for one in statistics["shares"]
                if one["of"]
            ],
        )
        for title, key in (("Verdicts by stage", "by_stage"), ("Verdicts by task type", "by_task_type")):
            self.table(
                [title, "Accepted", "Edited", "Rejected", "With an error", "Share of verdicts"],
                [
                    (
                        named(row["name"]),
                        row["accept"],
                        row["edit"],
                        row["reject"],
                        _part(row["faulty"], row["of"]),
                        percent(row["substantive"]),
                    )
                    for row in statistics[key]
                ],
            )
        self.table(
            ["Reason", "Verdicts"],
            [(named(code), given) for code, given in statistics["reasons"].items() if given],
        )

    def _agreement(self, stages: list[dict[str, Any]], unit: str) -> None:
        rows = []
        for row in stages:
            indices = [row[name] for name in ("ac1", "kappa", "alpha")]
            cells = [None if one["value"] is None else decimal(one) for one in indices]
            rows.append((named(row["stage"]), row["items"], percent(row["raw"]), *cells))
        self.table(["Agreement", unit, "Raw", "AC1", "Kappa", "Alpha"], rows)
        if uniform := [named(row["stage"]) for row in stages if row["kappa"]["value"] is None]:
            self.say("", f"Kappa and alpha cannot be calculated for {', '.join(uniform)}.", _NO_VARIATION)

    def _calibration(self, readers: list[dict[str, Any]]) -> None:
        rows = [
            (
                row["username"],
                _part(row["faulty_found"], row["faulty"]),
                _part(row["sound_passed"], row["sound"]),
            )
            for row in readers
        ]
        self.table(["Known verdicts", "Errors found", "Sound passed"], rows)
