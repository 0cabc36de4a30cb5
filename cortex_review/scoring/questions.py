"""Reads CT-RATE's question-and-answer records, from which traces are generated."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cortex_review.common.decoding import open_file
from cortex_review.common.errors import MalformedRecord, UserError
from cortex_review.common.jsonstream import read_entries
from cortex_review.formats import cortex, set_aside_row
from cortex_review.formats.fields import as_record
from cortex_review.formats.question import parse_question
from cortex_review.scans.ct_rate import read_reports
from cortex_review.scans.models import Scan
from cortex_review.scoring.rule_checks import report_text


@dataclass(frozen=True)
class Pair:
    """One question of a record, with its answer and its scan's report."""

    id: str
    source_id: str
    turn: int
    image: str
    asked: str
    answer: str
    report: str

    @property
    def task_type(self) -> str:
        if "<report_generation>" in self.asked:
            return "report"
        has_options = "<multiple_choice>" in self.asked or parse_question(self.asked).options
        return "closedended" if has_options else "openended"


def read_pairs(
    path: Path, name: str, reports_file: Path | None, limit: int | None
) -> tuple[list[Pair], list[dict[str, str]]]:
    """The first `limit` questions that have a report, and the records set aside on the way."""
    reports = dict(Scan.objects.exclude(report={}).values_list("name", "report"))
    reports |= read_reports(reports_file) if reports_file else {}
    pairs: dict[str, Pair] = {}
    set_aside = []
    with open_file(path, name) as file:
        for entry in read_entries(file, name):
            if limit and len(pairs) >= limit:
                break
            try:
                own = list(_pairs_of(entry.value, reports))
                if any(pair.id in pairs for pair in own):
                    raise MalformedRecord("an earlier record has the same id")
                pairs.update((pair.id, pair) for pair in own)
            except MalformedRecord as fault:
                set_aside.append(set_aside_row(entry.value, f"{name}, line {entry.line}", fault))
    if not pairs:
        cause = "{place}: {cause}".format(**set_aside[0]) if set_aside else f"{name} holds no record"
        raise UserError(f"There is nothing to generate from. {cause}.")
    return list(pairs.values())[:limit], set_aside


def _pairs_of(record: object, reports: dict[str, dict[str, str]]) -> Iterator[Pair]:
    source_id, image, exchanges = cortex.exchanges(as_record(record))
    if not (report := report_text(reports.get(image, {}))):
        raise MalformedRecord(f"there is no report for {image}; give CT-RATE's reports file")
    for turn, (asked, answer) in enumerate(exchanges, 1):
        asked = asked if "<image>" in asked else f"<image>\n{asked}"
        own_id = f"{source_id[:240]}_{turn}" if len(exchanges) > 1 else source_id
        yield Pair(own_id, source_id, turn, image, asked, answer, report)
