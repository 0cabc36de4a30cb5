"""Invented traces with planted errors, and what the rule checks make of them."""

import json
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from cortex_review.formats import cortex
from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.language.checks.flags import Flag
from cortex_review.language.checks.per_scan import check_scan
from cortex_review.language.trace_reading import ReadTrace, read_trace

SETS = Path(__file__).with_name("traces")


def read_set(name: str) -> list[dict[str, Any]]:
    return [
        scan
        for file in sorted(SETS.glob(f"{name}*.toml"))
        for scan in tomllib.loads(file.read_text())["scans"]
    ]


def spoiled(trace: dict[str, Any], error: dict[str, Any]) -> dict[str, Any]:
    changed = dict(trace)
    for change in error["changes"]:
        changed[change["stage"]] = changed[change["stage"]].replace(change["old"], change["new"])
    return changed


def record_of(trace: dict[str, Any], id: str = "1", image: str = "scan") -> dict[str, Any]:
    reply = "\n".join(f"<{key}>\n{trace[key].strip()}\n</{key}>" for key in STAGE_NAMES)
    messages = [{"from": "human", "value": trace["question"]}, {"from": "gpt", "value": reply}]
    return {"id": id, "type": trace["type"], "image": image, "conversations": messages}


def parsed(trace: dict[str, Any]) -> ReadTrace:
    record = record_of(trace)
    return read_trace(cortex.read(json.dumps(record), cortex.outline(record, "").spans), trace["type"])


def flags_of(traces: list[dict[str, Any]], report: str) -> list[list[Flag]]:
    return check_scan([parsed(trace) for trace in traces], report)


def detection(scans: list[dict[str, Any]], with_report: bool) -> tuple[Counter[str], Counter[str]]:
    """By kind, how many were flagged and of how many. Each error is planted alone among sound traces.

    An error is found only if it brings a flag that the sound trace did not have.
    """
    flagged: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for scan in scans:
        traces, report = scan["traces"], scan["report"] if with_report else ""
        for at, (trace, before) in enumerate(zip(traces, flags_of(traces, report), strict=True)):
            total["sound"] += 1
            flagged["sound"] += bool(before)
            for error in trace["errors"]:
                after = flags_of([*traces[:at], spoiled(trace, error), *traces[at + 1 :]], report)[at]
                total[error["kind"]] += 1
                flagged[error["kind"]] += bool(
                    {(one.stage, one.check) for one in after} - {(one.stage, one.check) for one in before}
                )
    return flagged, total
