"""Which option of a multiple-choice question a reply means, as people and models write it."""

import re
from collections.abc import Mapping
from functools import cache

from cortex_review.formats.medrcube import letter_of
from cortex_review.formats.question import Question

_BRACKETED = re.compile(r"(?<![a-z])\(?([a-z])\)(?=\W|$)")
_EITHER = re.compile(r"\W*[A-Z]\W*\s(?:or|and)\s\W*[A-Z]\b")
_NEGATED = re.compile(
    r"(?:\b(?:no|not|nor|neither|without)|n['’]t)\b(?:(?!\b(?:and|but|so)\b)[^,.;:]){0,80}$", re.I
)


@cache
def _patterns(last: str) -> tuple[re.Pattern[str], list[re.Pattern[str]], re.Pattern[str]]:
    """For a letter that stands alone, one that is stated to be the answer, and any capital."""
    small = f"a-{last.lower()}"
    # The article in "A mass", "A 5 mm nodule" or "A CT scan" is not option A.
    noun = r"(?!is\b|because|since|as\b|given|due\b|which|based|and\b|or\b|fits)(?:[a-z\d]|[A-Z][A-Z\d])"
    letter = rf"(A(?! {noun})|[B-{last}])"
    stated = [
        re.compile(
            rf"\b(?i:{word})\b[\s:>*]*(?:(?i:is|would be)\b)?[\s:(*]*(?:{letter}|([{small}])(?=\W*$|\W*<))\b"
        )
        for word in ("answer", "(?:correct|best|right) (?:option|choice)")
    ]
    # The letter in "hepatitis B" or "D-dimer" is not an option either.
    capital = re.compile(rf"(?<![\w-])(?<!epatitis )(?<!itamin )(?<!ype ){letter}(?![\w-])")
    return re.compile(rf"(?i:option |choice )?\(?([A-{last}{small}])(?:[).:].*)?"), stated, capital


def _affirmed(pattern: re.Pattern[str], text: str) -> list[str]:
    """Its matches, but for those that follow a "no" or a "not" in their clause."""
    return [
        found[0]
        for found in pattern.finditer(text)
        if not _NEGATED.search(text, max(0, found.start() - 90), found.start())
    ]


def choice_in(reply: str, options: Mapping[str, str]) -> str | None:
    """The option that a reply means, or None if it names none or several."""
    lone, statements, capital = _patterns(max(["D", *options]))
    text = reply.rpartition("</think>")[2]
    bare = " ".join(re.sub(r"</?\w+>|\*", " ", text).split()).rstrip(".")
    if exact := letter_of(bare, options):
        return exact
    if alone := lone.fullmatch(bare):
        found = [alone[1].upper()]
    elif stated := next(filter(None, (pattern.findall(text) for pattern in statements)), None):
        found = ["".join(stated[-1]).upper()]
    else:
        named = {
            letter: option
            for letter, option in options.items()
            if _affirmed(re.compile(rf"(?<!\w){re.escape(option)}(?!\w)", re.I), bare)
        }
        # "Unenhanced CT" is not also "CT", and the letter in "BI-RADS B" is its option's own.
        longest = [
            one for one in named if sum(named[one].lower() in other.lower() for other in named.values()) == 1
        ]
        for option in named.values():
            bare = bare.replace(option, " ")
        found = _affirmed(capital, bare) or longest
    return found[0] if len(set(found)) == 1 and found[0] in options else None


def chosen_option(answer: str, question: Question) -> str:
    """Its letter as a capital, or nothing if the answer names no option or several."""
    options = {one["letter"].upper(): one["text"].rstrip(".,; ") for one in question.options}
    answer = _BRACKETED.sub(lambda found: found[0].upper(), answer[-2000:] if len(answer) > 4000 else answer)
    first = answer.partition("\n")[0].partition(". ")[0]
    if _EITHER.match(first) or sum(f"({letter})" in answer for letter in options) == len(options) > 2:
        # It hedges, or goes through every option, so only a stated answer or its opening choice counts.
        stated = [one for pattern in _patterns(max("D", *options))[1] for one in pattern.findall(answer)]
        if stated or _EITHER.match(first):
            return "".join(stated[-1]).upper() if stated and not _EITHER.match(first) else ""
    # "No, there is no nodule" chooses "No", whatever else it goes on to mention.
    opening = letter_of(re.split(r"[,.;:]\s|\n", answer.replace("*", ""), maxsplit=1)[0].strip(". "), options)
    return opening or choice_in(answer, options) or ""
