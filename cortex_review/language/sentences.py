"""Cuts a stage into sentences, each with the heading or label that it stands under."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n]+")
_MARKER = re.compile(r"\s*(?:(#{1,6})\s+|[-*•]\s+|\d{1,2}[.)]\s+)?")
_LABEL = re.compile(r"[*_]{0,2}([^\W\d_][\w /&,'’-]{0,40}?)[*_]{0,2}:[*_]{0,2}(?:\s+|$)")
_CELL = re.compile(r"\|[ *]*([^\W\d_][^|*]{0,40}?)[ *]*\| *")
_TABLE_TOP = re.compile(r"(?:[^\r\n]*\r?\n)?\|[ :]*-{2,}[-|: ]*(?:\r?\n|$)")
_BOLD = re.compile(r"\*\*([^*.]{1,45})\*\*\s*$")
_STOP = r"[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bapprox\.)(?<!\b[A-H]\.)"
_NAMES = "Schmorl|Kerley|Bochdalek|Morgagni|Hounsfield|Covid"
_ENDINGS = (
    rf'{_STOP}(?<!\?)[*_"”)]*(?:\s+|$|(?<=[a-z]{{3}}\.)(?=[A-Z][a-z]))',
    # A question mark in mid-sentence marks a doubt: "a lesion (cyst?) in the liver".
    rf'{_STOP}[*_"”]*(?:\s+(?![a-z(])|$)',
    # Translated reports part their points with a bare quotation mark or a bullet, or with nothing at all.
    r'"(?<=[a-z)]") (?=[A-Z])',
    r' (?:(?=["•] )|(?<=\. )(?=“)|(?="[A-Z])(?<![:,] )(?![^"]{0,40}"[ ,.]))',
    r" (?=[A-Z])(?<=[a-z]{2} )(?=(?:No|There|The|When|In|It|As far) [a-z])",
    rf" (?=[A-Z][a-z]{{3,}} [a-z])(?<=ted |ved |mal |pen |ral |een )(?!{_NAMES})",
)
# The lookahead spares most characters a try at every ending.
_END = re.compile(rf'(?=[.!?"]| [A-Z"•“])(?:{"|".join(_ENDINGS)})')
_BULLET = re.compile(r'(?:["•]\s+|"(?=[A-Z][^"]{40}))*')


class Sentence(NamedTuple):
    """`opens` is whether it is the first since its line or its label began."""

    start: int
    end: int
    text: str
    heading: str
    label: str
    opens: bool
    # The label and its colon, as they stand before the sentence that opens it.
    lead: str = ""

    def with_label(self) -> "Sentence":
        return self._replace(start=self.start - len(self.lead), text=self.lead + self.text, lead="")


def sentences_of(text: str) -> Iterator[Sentence]:
    heading = ""
    for line in _LINE.finditer(text):
        # A table's rule and the row of titles above it say nothing.
        if line[0][0] == "|" and _TABLE_TOP.match(text, line.start()):
            continue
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
            lead = ""
            if text[at] in '"•' and (bullet := _BULLET.match(text, at, end)) and (at := bullet.end()) == end:
                break
            if (
                (named := _LABEL.match(text, at, end) or _CELL.match(text, at, end))
                and named[1].count(" ") < 4
                and named.end() < end
                and (opens or text[at] != "|")
            ):
                label, lead, at, opens = named[1], named[0], named.end(), True
            stop = _END.search(text, at, end)
            sentence = text[at : stop.end() if stop else end].rstrip()
            yield Sentence(at, at + len(sentence), sentence, heading, label, opens, lead)
            at, opens = stop.end() if stop else end, False
