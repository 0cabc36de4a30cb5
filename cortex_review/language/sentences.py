"""Cuts a stage into sentences, each with the heading or label that it stands under."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n]+")
_MARKER = re.compile(r"\s*(?:(#{1,6})\s+|[-*•]\s+|\d{1,2}[.)]\s+)?")
_LABEL = re.compile(r"[*_]{0,2}([^\W\d_][\w /&,'’-]{0,40}?)[*_]{0,2}:[*_]{0,2}(?:\s+|$)")
_CELL = re.compile(r"\|[ *]*([^\W\d_][^|*]{0,40}?)[ *]*\| *")
_BOLD = re.compile(r"\*\*([^*.]{1,45})\*\*\s*$")
_END = re.compile(
    r"[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bapprox\.)(?<!\b[A-H]\.)[*_\"”)]*(?:\s+|$)"
)


class Sentence(NamedTuple):
    """`opens` is whether it is the first since its line or its label began."""

    start: int
    end: int
    text: str
    heading: str
    label: str
    opens: bool


def sentences_of(text: str) -> Iterator[Sentence]:
    heading = ""
    for line in _LINE.finditer(text):
        marker = _MARKER.match(text, line.start(), line.end())
        at, end = marker.end() if marker else line.start(), line.start() + len(line[0].rstrip())
        whole = _BOLD.match(text, at, end) or _LABEL.fullmatch(text, at, end)
        if whole or (marker and marker[1]):
            heading = whole[1] if whole else text[at:end]
            # One that says something, such as an answer in bold, is a sentence as well.
            if heading.count(" ") < 3 and "(" not in heading:
                continue
        label, opens = "", True
        while at < end:
            if (
                (named := _LABEL.match(text, at, end) or _CELL.match(text, at, end))
                and named[1].count(" ") < 4
                and named.end() < end
            ):
                label, at, opens = named[1], named.end(), True
            stop = _END.search(text, at, end)
            sentence = text[at : stop.end() if stop else end].rstrip()
            yield Sentence(at, at + len(sentence), sentence, heading, label, opens)
            at, opens = stop.end() if stop else end, False
