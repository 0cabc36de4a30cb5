"""Finds the four tagged stages in a model's message."""

import re
from typing import NamedTuple

from cortex_review.common.errors import MalformedRecord

STAGE_NAMES = ("task", "observation", "reason", "answer")
STAGE_TAG = re.compile(rf"<(/?)({'|'.join(STAGE_NAMES)})\s*>", re.IGNORECASE | re.ASCII)
# Nearly every message: the eight tags in order, and no other "<". It is read in one step.
_USUAL = re.compile(
    "".join(rf"[^<]*+<{name}>\s*+(?P<{name}>(?:[^<]*[^<\s])?+)\s*+</{name}>" for name in STAGE_NAMES)
    + "[^<]*+"
)


class TaggedStage(NamedTuple):
    """`start` and `end` bound the text, without its tags or the white space inside them."""

    name: str
    start: int
    end: int


def find_stages(message: str, partial: bool = False) -> list[TaggedStage]:
    """A `partial` message may lack some of the four."""
    if usual := _USUAL.fullmatch(message):
        return [TaggedStage(name, *usual.span(name)) for name in STAGE_NAMES]
    found: list[TaggedStage] = []
    opened: re.Match[str] | None = None
    for tag in STAGE_TAG.finditer(message):
        closes, name = bool(tag[1]), tag[2].lower()
        if opened is None:
            if closes:
                raise MalformedRecord(f"</{name}> closes a stage that was never opened")
            if any(stage.name == name for stage in found):
                raise MalformedRecord(f"<{name}> appears twice")
            opened = tag
            continue
        inside = opened[2].lower()
        if not closes:
            raise MalformedRecord(
                f"<{name}> is opened twice" if name == inside else f"<{inside}> is not closed before <{name}>"
            )
        if name != inside:
            raise MalformedRecord(f"<{inside}> is closed by </{name}>")
        found.append(TaggedStage(name, *trimmed(message, opened.end(), tag.start())))
        opened = None
    if opened:
        raise MalformedRecord(f"<{opened[2].lower()}> is never closed")
    names = tuple(stage.name for stage in found)
    if not names:
        raise MalformedRecord("there are no stage tags")
    if missing := [f"<{name}>" for name in STAGE_NAMES if name not in names and not partial]:
        raise MalformedRecord(f"{', '.join(missing)} {'is' if len(missing) == 1 else 'are'} missing")
    if names != tuple(name for name in STAGE_NAMES if name in names):
        raise MalformedRecord(f"the stages are out of order ({', '.join(names)})")
    return found


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    inner = text[start:end].lstrip()
    start = end - len(inner)
    return start, start + len(inner.rstrip())
