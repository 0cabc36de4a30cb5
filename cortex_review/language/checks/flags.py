from typing import NamedTuple

# Each check, and roughly how often its flag means a real error. The weights only set the order of reading.
CHECKS = {
    "option": 0.9,
    "side": 0.8,
    "lobe": 0.7,
    "size": 0.7,
    "presence": 0.6,
    "unobserved": 0.5,
    "cites_report": 0.9,
    "empty": 0.95,
    "cut_off": 0.7,
    "repeated": 0.8,
    "other_traces": 0.6,
    "report": 0.6,
    "omission": 0.4,
}
_QUOTED = 160


class Flag(NamedTuple):
    """`start` and `end` bound the words at fault, in code points of the stage's text."""

    stage: str
    check: str
    start: int
    end: int
    message: str


def quoted(text: str) -> str:
    words = " ".join(text.replace("*", "").split())
    return f"“{words if len(words) <= _QUOTED else words[: _QUOTED - 1] + '…'}”"
