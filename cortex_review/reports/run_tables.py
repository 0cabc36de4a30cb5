"""A dataset's runs as tables of text, for the terminal and the study report."""

from collections.abc import Mapping
from typing import Any

from cortex_review.reports.display import percent


def _difference(found: Mapping[str, Any] | None) -> str:
    if not found:
        return "–"
    limits = "" if found["low"] is None else f" ({100 * found['low']:+z.1f} to {100 * found['high']:+z.1f})"
    return f"{100 * found['value']:+z.1f}{limits}{', within noise' * found['within_noise']}".replace("-", "−")


def run_tables(results: Mapping[str, Any]) -> list[dict[str, Any]]:
    """`results` are those of `printed_results`. Each table has a `title`, `headings` and `rows`."""
    runs = results["runs"]
    titles = {one["key"]: f"{one['group']}: {one['title']}" for one in results["measures"]}
    titles |= {one["key"]: one["title"] for one in results["measures"] if one["key"].startswith("benchmark")}
    measured = [run["measures"].get("", {}) for run in runs]
    others = [run for run in runs if run["differences"]]
    tables = [
        {
            "title": "Measures",
            "headings": ["", *(run["name"] for run in runs)],
            "rows": [
                [title, *(percent(own[key]) if key in own else "–" for own in measured)]
                for key, title in titles.items()
            ],
        },
        {
            "title": f"Paired differences from {runs[0]['name'] if runs else ''}, in percentage points",
            "headings": ["", *(run["name"] for run in others)],
            "rows": [
                [title, *(_difference(run["differences"].get(key)) for run in others)]
                for key, title in titles.items()
                if any(key in run["differences"] for run in others)
            ],
        },
        {
            "title": "Agreement on whether an answer is right",
            "headings": ["Run", "Between", "Answers", "Agreed"],
            "rows": [
                [
                    run["name"],
                    " and ".join(one["raters"]),
                    f"{one['answers']:,}",
                    f"{one['agreed'] / one['answers']:.1%}",
                ]
                for run in runs
                for one in run["agreement"]
            ],
        },
    ]
    return [table for table in tables if table["rows"]]
