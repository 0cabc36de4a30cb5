"""Statistics and codes as the study report and the terminal write them."""

from collections.abc import Mapping
from typing import Any

_NAMES = {
    "changed": "Reviews that changed something",
    "substantive": "Reviews that found a substantive error",
    "significant": "Reviews that found a clinically significant error",
    "shaky_answer": "Accepted answers that rest on a faulty observation or reasoning",
    "unmoved": "Reviews made without moving through the scan",
    "closedended": "Multiple choice",
    "openended": "Open question",
    "reason": "Reasoning",
    "false_finding": "Finding is not there",
    "wrong_location": "Wrong side or location",
    "wrong_severity": "Wrong size or severity",
    "misread_question": "Misread the question",
    "cites_report": "Cites a report",
    "wording": "Wording only",
    "needs_prior": "Needs a prior study",
    "outside_field": "Outside my field",
}


def named(code: str) -> str:
    if code.startswith("reason_"):
        return code.replace("reason_", "Reasoning ")
    return _NAMES.get(code) or code.replace("_", " ").capitalize()


def for_print(statistics: Any) -> Any:
    """The same statistics, without any interval whose two limits would be printed the same."""
    if isinstance(statistics, list):
        return [for_print(one) for one in statistics]
    if not isinstance(statistics, dict):
        return statistics
    empty = statistics.get("low") is not None and round(statistics["low"], 3) == round(statistics["high"], 3)
    printed = {name: for_print(one) for name, one in statistics.items()}
    return printed | {"low": None, "high": None} if empty else printed


def percent(estimate: Mapping[str, Any]) -> str:
    return _with_interval(estimate, "{:.1%}")


def decimal(estimate: Mapping[str, Any]) -> str:
    return _with_interval(estimate, "{:z.2f}").replace("-", "−")


def _with_interval(estimate: Mapping[str, Any], form: str) -> str:
    if estimate["value"] is None:
        return "undefined"
    if estimate["low"] is None:
        return form.format(estimate["value"])
    return f"{form} ({form} to {form})".format(estimate["value"], estimate["low"], estimate["high"])
