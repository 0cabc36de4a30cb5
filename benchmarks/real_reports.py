"""The reader of language on real chest CT reports: their labels, and the checks on them as traces."""

import csv
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.planted import flags_of, parsed
from benchmarks.results import Result
from cortex_review.language.mentions import PRESENT
from cortex_review.language.row_groups import rows_of

REPORTS = Path(__file__).parents[2] / "shared/reports/labelled.csv"
# The impression follows the findings in the same cell, and starts at the first bullet.
_BULLET = re.compile(r'(?<=[.)] )["•]')
_SIDE = re.compile(r"\b(?:[Ll]eft|[Rr]ight)\b")
_OTHER_SIDE = {"left": "right", "right": "left", "Left": "Right", "Right": "Left"}


def reports(held_out: bool, path: Path = REPORTS) -> list[dict[str, str]]:
    """Every fourth report is held out. The reader was tuned on the others."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row for number, row in enumerate(csv.DictReader(file), 1) if (number % 4 == 0) == held_out]


def as_trace(observation: str, answer: str) -> dict[str, str]:
    stages = {
        "task": "Report the scan.",
        "observation": observation,
        "reason": "See above.",
        "answer": answer,
    }
    return {"type": "report", "question": "Write the report for this chest CT.", **stages}


def label_scores(rows: list[dict[str, str]]) -> dict[str, float]:
    """F1 by label, and over them all as "micro"."""
    counts: dict[str, Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for row in rows:
        listed = rows_of([parsed(as_trace(row["report_text"], "See above."))])
        found = {label for one in listed if one.status == PRESENT for label in one.labels()}
        for label in list(row)[2:]:
            for name in (label, "micro"):
                counts[name][row[label] == "1", label in found] += 1
    return {
        name: 2 * one[True, True] / (2 * one[True, True] + one[True, False] + one[False, True])
        for name, one in counts.items()
    }


def laid_out(rows: list[dict[str, str]]) -> Iterator[tuple[dict[str, str], dict[str, str] | None]]:
    """Each report whose impression can be told from its findings, and a copy with one side swapped in it."""
    chance = random.Random(0)
    for text in (row["report_text"] for row in rows):
        if bullet := _BULLET.search(text):
            findings, impression = text[: bullet.start()], text[bullet.start() :]
            swapped = None
            if sides := list(_SIDE.finditer(impression)):
                side = chance.choice(sides)
                swapped = as_trace(
                    findings, impression[: side.start()] + _OTHER_SIDE[side[0]] + impression[side.end() :]
                )
            yield as_trace(findings, impression), swapped


def _flags(trace: dict[str, str]) -> set[tuple[str, str, str]]:
    return {(flag.stage, flag.check, flag.message) for flag in flags_of([trace], "")[0]}


def real_reports(_: Any) -> Iterator[Result]:
    rows = reports(held_out=True)
    scores = label_scores(rows)
    yield Result(
        f"Micro F1 on the 18 labels of {len(rows)} reports", 100 * scores.pop("micro"), "%", at_least=95
    )
    lowest = min(scores, key=scores.__getitem__)
    yield Result(f"The lowest F1, {lowest}", 100 * scores[lowest], "%", at_least=80)
    pairs = [(_flags(written), swapped and _flags(swapped)) for written, swapped in laid_out(rows)]
    flagged = sum(bool(written) for written, _ in pairs)
    yield Result(f"Reports flagged as written, of {len(pairs)}", 100 * flagged / len(pairs), "%", at_most=5)
    found = [bool(swapped - written) for written, swapped in pairs if swapped is not None]
    yield Result(f"Swapped sides found, of {len(found)}", 100 * sum(found) / len(found), "%", at_least=85)
