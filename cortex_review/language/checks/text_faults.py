"""Faults of the text itself: empty, cut off, going round in circles, or leaning on a report."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cortex_review.formats.trace import Stage
from cortex_review.language.checks.flags import Flag, quoted
from cortex_review.language.sentences import Sentence
from cortex_review.language.terms import terms_in, words_of

_SOURCE = (
    r"(?:(?:the|this|that|an?|its|your|his|her|\w+['’]s) (?:[\w'’]+ ){0,2}?)"
    r"(?:report|dictation|annotations?|radiologist|consultant|(?:impression|findings) section|write-up"
    r"|(?:radiology|dictated) (?:note|impression)|(?:reporting|reading) (?:doctor|physician)"
    r"|doctor who (?:read|reported))"
)
_SAYS = (
    r"(?:state[sd]|mention\w+|note[sd]|describe[sd]|says|said|documents?|records?|calls|specifie[sd]|wrote)"
)
_CITATION = re.compile(
    r"\b(?:(?:according to|per|based on|going by|citing|from|rel\w+ on|"
    r"(?:stated|noted|mentioned|described|given) in) "
    rf"(?:{_SOURCE}|(?:rads? |radiology |CT )?report)"
    rf"|(?:{_SOURCE}|dictated \w+) (?:(?:\w+ly|also|does not|has) )?{_SAYS}"
    r"|(?:prior|previous|original|provided|given|attached|accompanying|supplied|signed|"
    r"\w+['’]s(?= read)|radiologist['’]s|reference|"
    r"source|(?<!\ba )(?<!^)(?:dictated|written|official|formal)) (?:radiology |CT )?(?:report|text|"
    r"findings|description|impression|read|answer)"
    r"|(?:findings|impression) (?:section|provided|supplied)|ground[- ]truth|"
    r"answer key|whoever (?:reported|read)|it (?:is|was) reported that|"
    r"text (?:supplied|provided)|I was (?:provided|given|told)|"
    r"as (?:previously |originally )?(?:reported|dictated)"
    r"|(?:reported|signed out|signed off|dictated) as)\b",
    re.I,
)
# Unless the task is to write one, any report that is spoken of is someone else's.
_ANY_REPORT = re.compile(
    rf"\b(?!an? ){_SOURCE}\b(?! (?:should|must|will|can|needs|ought|format|would))", re.I
)
_HINTS = [
    "report",
    "dictat",
    "consultant",
    "read",
    "annotat",
    "section",
    "truth",
    "signed",
    "text",
    "findings",
    "descript",
    "impress",
    "answer",
    "provided",
    "given",
    "told",
    "write-up",
    "radiolog",
]
_CLOSED = re.compile(r"[.!?)\]|”\"%][*_]*$")
_DANGLING = re.compile(
    (
        r"(?:[,(:;–-]|\b(?:the|an|and|or|of|in|on|at|to|with|without|is|are|was|were|by|for|"
        r"from|which|that|than|but|as|because|be|may|can|could|would|has|have|its|their|most|both)|(?-i:\ba))$"
    ),
    re.I,
)
_ROUTINE = re.compile(r"^(?:no|it)\b|\b(?:not|recommended)\b")
_LOOP_WORDS = 8


def text_flags(
    stage: Stage, sentences: Sequence[Sentence], punctuated: bool, reporting: bool
) -> Iterator[Flag]:
    """`punctuated`: the trace's other stages end in full stops.

    `reporting`: its task is to write a report.
    """
    text = stage.text
    if not re.search(r"\w", text):
        yield Flag(stage.key, "empty", 0, len(text), "The stage is empty.")
        return
    for sentence in sentences if _hints(text) else ():
        if _hints(sentence.text) and (
            found := _CITATION.search(sentence.text)
            or (None if reporting else _ANY_REPORT.search(sentence.text))
        ):
            start = sentence.start + found.start()
            yield Flag(
                stage.key,
                "cites_report",
                start,
                start + len(found[0]),
                f"{quoted(sentence.text)} cites a report, not the image.",
            )
            break
    if sentences and _is_cut_off(stage, sentences, punctuated):
        last = sentences[-1]
        yield Flag(stage.key, "cut_off", last.start, last.end, f"It stops short: {quoted(last.text[-100:])}")
    if repeated := _repeated(sentences):
        yield Flag(
            stage.key, "repeated", repeated.start, repeated.end, f"It repeats itself: {quoted(repeated.text)}"
        )


def _hints(text: str) -> bool:
    """Far quicker than the patterns, which it spares most sentences."""
    return any(map(text.lower().__contains__, _HINTS))


def _is_cut_off(stage: Stage, sentences: Sequence[Sentence], punctuated: bool) -> bool:
    *earlier, last = sentences
    if _CLOSED.search(stage.text[-4:]):
        return False
    if _DANGLING.search(stage.text[-12:]):
        return True
    # A list or a bare answer may do without full stops, if it does so throughout.
    bare = stage.key.startswith("answer") and (last.opens or "(" in last.text) and last.text.count(" ") < 7
    bare = bare or (stage.key.startswith("answer") and stage.text.count(" ") < 8)
    if stage.key.startswith("answer") and _is_whole_point(stage.text, last):
        return False
    return not bare and (all(_CLOSED.search(one.text[-4:]) for one in earlier) if earlier else punctuated)


def _is_whole_point(text: str, last: Sentence) -> bool:
    """An impression's point needs no full stop if it ends in a finding or a part of the body."""
    words = words_of(last.text)
    terms = terms_in(words)
    bulleted = last.start > 0 and text[: last.start].rstrip()[-1:] in '"“”•'
    if not terms or terms[-1][1] < len(words) - 1:
        return bulleted and (len(words) < 4 or not _DANGLING.search(last.text))
    ending = terms[-1][2]
    whole = ending.head or ending.structure or ending.lobes or ending.segment or words[-2:-1] == ["the"]
    return (
        bool(whole)
        and (bulleted or last.start == 0)
        and (bulleted or not any("copula" in one.cues for _, _, one in terms))
    )


def _repeated(sentences: Sequence[Sentence]) -> Sentence | None:
    """A report says "No mass was detected" of one organ after another, and that is no fault."""
    seen: Counter[tuple[str, ...]] = Counter()
    previous = ""
    for sentence in sentences:
        words = sentence.text.lower().replace(",", " ").rstrip(".").split()
        said = " ".join(words)
        key = (
            sentence.heading,
            sentence.label,
            said,
            previous if said != previous and _ROUTINE.search(said) else "",
        )
        seen[key] += 1
        if seen[key] > (1 if len(words) > 3 else 2) or (
            said == previous and len(words) > 3 and not sentence.opens
        ):
            return sentence
        if len(words) - len(set(words)) > 1 and _loops(words):
            return sentence
        previous = said
    return None


def _loops(words: list[str]) -> bool:
    """Whether some words come three times running, or a longer phrase twice."""
    for period in range(1, min(_LOOP_WORDS, len(words) // 2) + 1):
        run = 0
        for one, other in zip(words, words[period:], strict=False):
            run = run + 1 if one == other and not one.isdigit() else 0
            if run >= (period if period > 4 else 2 * period):
                return True
    return False
