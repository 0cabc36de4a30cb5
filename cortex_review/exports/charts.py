"""A paper's charts as SVG. They use only black, white and grey."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cortex_review.common.text import count
from cortex_review.reports.display import named

# Text stays text, whatever dollar signs a name has, and the same chart has the same bytes.
matplotlib.rcParams.update(
    {"svg.fonttype": "none", "svg.hashsalt": "cortex-review", "text.parse_math": False, "font.size": 9}
)
_MOST_BARS = 20


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def error_chart(rows: Sequence[Mapping[str, Any]]) -> str:
    """The share of traces with its interval, beside the traces affected and the distinct errors."""
    rows = rows[:_MOST_BARS]
    figure = Figure((7, 1 + 0.36 * len(rows)), layout="constrained")
    shares, numbers = figure.subplots(1, 2, sharey=True, gridspec_kw={"wspace": 0.1})
    for at, one in enumerate(rows):
        if one["low"] is not None:
            shares.hlines(at, one["low"], one["high"], "black", linewidth=1)
        shares.plot(one["value"], at, "o", color="black", markersize=4, clip_on=False)
    shares.set_yticks(range(len(rows)), [named(one["name"])[:40] for one in rows])
    shares.set(xlabel="Traces with an error (95% interval)", ylim=(len(rows) - 0.5, -0.5))
    shares.set_xlim(0, min(1, shares.get_xlim()[1]))
    shares.xaxis.set_major_formatter(PercentFormatter(1))
    for key, label, shade, offset in (
        ("traces", "Traces affected", "0.45", -0.19),
        ("distinct", "Distinct errors", "white", 0.19),
    ):
        places = [at + offset for at in range(len(rows))]
        bars = numbers.barh(
            places,
            [one[key] for one in rows],
            0.38,
            color=shade,
            edgecolor="black",
            linewidth=0.6,
            label=label,
        )
        numbers.bar_label(bars, fmt="{:,.0f}", padding=2, fontsize=8)
    numbers.set(
        xlabel="Number",
        xlim=(0, 1.15 * max(1, *(one[key] for one in rows for key in ("traces", "distinct")))),
    )
    numbers.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    numbers.tick_params(left=False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    for axes in (shares, numbers):
        axes.spines[["top", "right"]].set_visible(False)
    return _svg(figure)


def flow_chart(flow: Mapping[str, Any], dataset_size: int, material: str) -> str:
    figure = Figure((6.5, 5.5), dpi=72)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(5.5, -0.5))
    axes.set_axis_off()

    def box(text: str, x: float, y: float, parent: tuple[float, float] | None) -> None:
        style = {"boxstyle": "square,pad=0.6", "facecolor": "white", "edgecolor": "black", "linewidth": 0.8}
        own = axes.text(x, y, text, ha="center", va="center", bbox=style, zorder=3)
        if parent:
            arrow = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.8, "patchB": own.get_bbox_patch()}
            axes.annotate("", (x, y), parent, arrowprops=arrow, zorder=2)

    steps = [
        f"{count(dataset_size, 'trace')} in the dataset",
        f"{flow['population']:,} eligible"
        + f",\nand {flow['added']:,} more from the same examinations" * bool(flow["added"]),
        f"{flow['items']:,} in the study,\non {material}",
        f"{flow['read']:,} read by all their readers",
        f"{flow['settled']:,} settled,\n{flow['adjudicated']:,} by an adjudicator",
    ]
    for at, text in enumerate(steps):
        box(text, 0.36, at, (0.36, at - 1) if at else None)
    lost = {"pending": "unfinished", "unread": "not read, with no conflict", "excluded": "excluded"}
    lines = [f"{flow[key]:,} {label}" for key, label in lost.items() if flow[key] or key != "unread"]
    box("\n".join(lines), 0.78, 2.55, (0.36, 2.55))
    box(f"{flow['disputed']:,} still disputed", 0.78, 3.45, (0.36, 3.45))
    ends = {
        "unchanged": ("accepted whole", 0.13),
        "corrected": ("corrected", 0.36),
        "rejected": ("rejected", 0.59),
    }
    for key, (label, x) in ends.items():
        box(f"{flow[key]:,}\n{label}", x, 5.1, (0.36, 4))
    # An arrow stops at its box only if the box has been laid out, at SVG's 72 dots an inch.
    figure.draw_without_rendering()
    return _svg(figure)
