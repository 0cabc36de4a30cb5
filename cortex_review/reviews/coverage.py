"""Which pictures of a scan were on screen for a review, and in which windows."""

from collections.abc import Mapping, Sequence
from typing import Any

from cortex_review.anatomy.links import WINDOWS

Shown = Sequence[Mapping[str, Any]]


def stored_coverage(shown: Shown | None) -> dict[str, Any] | None:
    """Adds, for each window, the largest share of any one plane of any one reconstruction."""
    if shown is None:
        return None
    shares = dict.fromkeys(WINDOWS, 0.0)
    for one in shown:
        if one["window"] in shares:
            share = sum(last - first + 1 for first, last in one["slices"]) / one["of"]
            shares[one["window"]] = max(shares[one["window"]], round(share, 3))
    return {"shares": shares, "shown": shown}
