"""The demo's invented, model-written traces, as CORTEX records. Each file in data/ covers one scan.

As in real traces, each observation is worded in its own way, and only a few short denials recur.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).with_name("data")
PHANTOM_FILES = ("nodule.toml", "effusion.toml", "ground_glass.toml")
LIDC_FILE = "lidc.toml"
STAGES = ("task", "observation", "reason", "answer")
TYPE_OF_TOKEN = {
    "multiple_choice": "closedended",
    "short_answer": "openended",
    "long_answer": "openended",
    "report_generation": "report",
}


class PlantedError(NamedTuple):
    """The stage where a deliberate error first appears, and the reason code that fits it."""

    stage: str
    reason: str


def phantom_records() -> list[dict[str, Any]]:
    return [record for scan in map(_read, PHANTOM_FILES) for record in _records(scan, scan["image"])]


def lidc_records(scan_name: str) -> list[dict[str, Any]]:
    """Traces about the public scan LIDC-IDRI-0001, which the caller knows as `scan_name`."""
    return _records(_read(LIDC_FILE), scan_name)


def planted_errors() -> dict[str, PlantedError]:
    """The answer key, by record id, for the phantom and LIDC traces. All others are meant to be sound."""
    return {
        trace["id"]: PlantedError(**trace["planted"])
        for scan in map(_read, (*PHANTOM_FILES, LIDC_FILE))
        for trace in scan["traces"]
        if "planted" in trace
    }


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / name).read_text(encoding="utf-8"))


def _records(scan: dict[str, Any], image: str) -> list[dict[str, Any]]:
    records = []
    for trace in scan["traces"]:
        messages = _exchange(trace, opening=f"<image>\nClinical history: {scan['history']}.\n")
        if "follow_up" in trace:
            messages += _exchange(trace["follow_up"])
        records.append(
            {
                "id": trace["id"],
                "ct_rate_id": f"{trace['id']}_{trace['token']}",
                "type": TYPE_OF_TOKEN[trace["token"]],
                "image": image,
                "conversations": messages,
                "synthetic": True,
            }
        )
    return records


def _exchange(turn: dict[str, Any], opening: str = "") -> list[dict[str, str]]:
    reply = "\n".join(f"<{key}>\n{turn[key].strip()}\n</{key}>" for key in STAGES)
    return [
        {"from": "human", "value": f"{opening}{turn['question']}<{turn['token']}>"},
        {"from": "gpt", "value": reply},
    ]
