"""What a paper needs of a batch: its methods paragraph, and its tables as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from cortex_review.batches.models import Batch
from cortex_review.reports.cohort import cohort_rows
from cortex_review.reports.display import decimal, for_print, named, percent
from cortex_review.reports.error_rates import GROUPS, error_rates
from cortex_review.reports.methods import is_enriched, methods_of

_AGREEMENT = {"ac1": "Gwet's AC1", "kappa": "Kappa", "alpha": "Krippendorff's alpha"}


def paper_kit(batch: Batch, study: Mapping[str, Any]) -> dict[str, Any]:
    """`study` is the batch's `study_of`. Tables that the study report has in its own form are `repeated`."""
    errors = for_print(error_rates(batch))
    caveat = ", in traces chosen as likely to be wrong" * is_enriched(batch)
    tables = [
        _table("cohort", "The cohort", ["", "This study", "The whole dataset"], cohort_rows(batch)),
        *(_errors(group, errors[group], errors["all"], caveat) for group in GROUPS if errors["all"]["of"]),
    ]
    repeated = [_flow(study["flow"]), _estimate(study["estimate"]), _agreement(study["figures"]["agreement"])]
    return {
        "methods": methods_of(batch, study),
        "errors": errors,
        "tables": [one for one in tables if one["rows"]],
        "repeated": [one for one in repeated if one["rows"]],
    }


def _table(name: str, title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> dict[str, Any]:
    return {"name": name, "title": title, "headings": headings, "rows": rows}


def _errors(
    group: str, rows: Sequence[Mapping[str, Any]], every: Mapping[str, Any], caveat: str
) -> dict[str, Any]:
    words = group.replace("_", " ")
    return _table(
        f"errors_by_{group}",
        f"Errors by {words}{caveat}",
        [words.capitalize(), "Traces affected", "Settled traces", "Share (95% interval)", "Distinct errors"],
        [
            [named(one["name"]), f"{one['traces']:,}", f"{one['of']:,}", percent(one), f"{one['distinct']:,}"]
            for one in ([*rows, every] if rows else [])
        ],
    )


def _flow(flow: Mapping[str, Any]) -> dict[str, Any]:
    steps = {
        "population": "Eligible",
        **({"added": "Added from the same examinations"} if flow["added"] else {}),
        "items": "In the study",
        "pending": "Unfinished",
        **({"unread": "Not read, since they conflict with no finding"} if flow["unread"] else {}),
        "excluded": "Excluded",
        "disputed": "Still disputed",
        "settled": "Settled",
        "unchanged": "Accepted whole",
        "corrected": "Corrected",
        "rejected": "Rejected",
    }
    return _table(
        "flow", "Flow of traces", ["", "Traces"], [[label, f"{flow[key]:,}"] for key, label in steps.items()]
    )


def _estimate(estimate: Mapping[str, Any] | None) -> dict[str, Any]:
    parts = (
        [*estimate["by_stage"], *estimate["by_task_type"], estimate | estimate["sound"] | {"name": "all"}]
        if estimate
        else []
    )
    rows = [[named(one["name"]), f"{one['traces']:,}", percent(one)] for one in parts]
    cautions = (
        "".join(f". {warning.removesuffix('.')}" for warning in estimate["warnings"]) if estimate else ""
    )
    headings = ["Stage or task type", "Traces read", "Sound (95% interval)"]
    return _table("estimate", f"Estimated share of sound traces{cautions}", headings, rows)


def _agreement(stages: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    rows = [
        [
            named(one["stage"]),
            f"{one['items']:,}",
            percent(one["raw"]),
            *(decimal(one[key]) for key in _AGREEMENT),
        ]
        for one in stages
    ]
    headings = ["Stage", "Traces", "Raw agreement", *_AGREEMENT.values()]
    return _table("agreement", "Agreement between first reads", headings, rows)
