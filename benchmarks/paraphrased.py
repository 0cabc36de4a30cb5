"""The list of findings, on scans whose 25 traces paraphrase each other freely."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.planted import parsed
from benchmarks.results import Result
from cortex_review.language.finding_list import FindingList
from cortex_review.language.mentions import ABSENT, PRESENT
from cortex_review.language.reader import read

SETS = Path(__file__).with_name("paraphrases")


def read_set(name: str) -> list[dict[str, Any]]:
    return [
        scan
        for file in sorted(SETS.glob(f"{name}*.toml"))
        for scan in tomllib.loads(file.read_text())["scans"]
    ]


def _findings(facts: list[str], status: str) -> set[str]:
    """A scan's facts are plain textbook sentences, which tell us our own names for them."""
    return {
        one.finding for fact in facts for one in read(fact).mentions if one.finding and one.status == status
    }


def measure(scans: list[dict[str, Any]]) -> dict[str, float]:
    totals = dict.fromkeys(
        ("sentences", "landed", "most rows", "facts", "facts listed", "denials listed as present"), 0
    )
    for scan in scans:
        listed = FindingList([parsed(trace) for trace in scan["traces"]])
        sources = [one for row in listed.rows for one in row.sources if one.stage == "observation"]
        present = {row.finding.name for row in listed.rows if row.status == PRESENT}
        true = _findings(scan["present"], PRESENT)
        totals["sentences"] += sum(len(trace.stages[1].sentences) for trace in listed.traces)
        totals["landed"] += len({(one.trace, one.mention.sentence.end) for one in sources})
        totals["most rows"] = max(totals["most rows"], len(listed.rows))
        totals["denials listed as present"] += len(present & _findings(scan["absent"], ABSENT) - true)
        totals["facts"] += len(scan["present"])
        totals["facts listed"] += sum(bool(_findings([fact], PRESENT) & present) for fact in scan["present"])
    return dict(totals)


def paraphrases(_: Any) -> Iterator[Result]:
    scans = read_set("held_out")
    found = measure(scans)
    share = 100 * found["landed"] / found["sentences"]
    yield Result(
        f"Sentences of observations that land in a row, of {found['sentences']:,}", share, "%", at_least=85
    )
    yield Result(f"The most rows, in {len(scans)} scans", found["most rows"], "", at_most=40)
    yield Result(
        "Denied findings that are listed as present", found["denials listed as present"], "", at_most=0
    )
    yield Result(
        f"Abnormal facts that have a row, of {found['facts']}",
        100 * found["facts listed"] / found["facts"],
        "%",
    )
