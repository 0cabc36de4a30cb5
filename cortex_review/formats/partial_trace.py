"""The stages that a reader has reached in a step-by-step batch, with nothing that reveals the rest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cortex_review.formats.trace import Trace

_REVEALING_COLUMN = re.compile(r"title|caption|diagnos|descr|url|link|doi|cit", re.I)
_LINK = re.compile(r"https?://(?!creativecommons\.org/)|www\.|\b10\.[0-9]{4,}/", re.I)
HELD_BACK = "(shown with the last step)"


def first_stages(trace: Trace, count: int) -> Trace:
    """Captions are held back too, since their authors knew the diagnosis."""
    if count >= len(trace.stages):
        return trace
    # A choice among figures would reveal examinations that are still to come.
    stages = [replace(one, choices=[]) if one.differential else one for one in trace.stages[:count]]
    keys = {stage.key for stage in stages}
    figures = trace.figures and [
        replace(one, caption="", stages=tuple(key for key in one.stages if key in keys))
        for one in trace.figures
        if keys.intersection(one.stages)
    ]
    return Trace(trace.questions[: stages[-1].turn + 1], stages, figures=figures, spoilers=trace.spoilers)


def without_spoilers(credit: Sequence[Sequence[str]], spoilers: Sequence[str]) -> list[list[str]]:
    """A picture's credit, as (column, value) pairs, without whatever may name or lead to the answer."""

    def reveals(column: str, value: str) -> bool:
        named = any(one.lower() in value.lower() for one in spoilers)
        return bool(named or _REVEALING_COLUMN.search(column) or _LINK.search(value))

    return [[column, HELD_BACK if spoilers and reveals(column, value) else value] for column, value in credit]
