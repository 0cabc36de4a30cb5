"""Cuts a sentence into words, and finds the vocabulary's phrases and the measurements among them."""

from functools import lru_cache

from cortex_review.language.vocabulary import ENDS, WORD, Meaning, vocabulary

# The positions of a phrase's first and last word, and its meaning. Plain tuples are the quickest to make.
Term = tuple[int, int, Meaning]

_MILLIMETRES = {"mm": 1, "cm": 10} | {
    f"{prefix}{metre}{plural}": size
    for prefix, size in (("milli", 1), ("centi", 10))
    for metre in ("meter", "metre")
    for plural in ("", "s")
}
_NUMBERS = {
    word: number
    for number, word in enumerate(
        (
            *(
                "one",
                "two",
                "three",
                "four",
                "five",
                "six",
                "seven",
                "eight",
                "nine",
                "ten",
                "eleven",
                "twelve",
            ),
            *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
        ),
        1,
    )
}
_ELLIPSIS = Meaning(cues=frozenset(["stands in"]), head=True)
_JOINS = ("x", "×", "by", "to", "and", "or")


def _lower(text: str) -> str:
    """Keeps every offset. The Turkish İ is the one letter that `lower` would turn into two."""
    return text.replace("İ", "I").lower()


def words_of(text: str) -> list[str]:
    return WORD.findall(_lower(text))


@lru_cache(64)
def word_spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in WORD.finditer(_lower(text))]


def terms_in(words: list[str]) -> list[Term]:
    """The longest phrase wins."""
    terms: list[Term] = []
    reached, last = -1, len(words) - 1
    for at, branch in enumerate(map(vocabulary().phrases.get, words)):
        if at <= reached:
            continue
        if words[at] in _MILLIMETRES:
            _add_size(terms, words, at)
            # "8 mm thick" says nothing of thickening.
            reached = at + (at < last and words[at + 1] in ("thick", "wide", "broad"))
            continue
        if branch is None:
            continue
        meaning, end, reached = branch.get(ENDS), at, at
        while end < last and (branch := branch.get(words[end + 1])):
            end += 1
            if ENDS in branch:
                meaning, reached = branch[ENDS], end
        if meaning:
            if meaning.cues and "stands in" in meaning.cues:
                meaning = _standing_in(meaning, words, reached)
            terms.append((at, reached, meaning))
    return terms


def _number(word: str) -> float:
    return _NUMBERS.get(word) or float(word.replace(",", "."))


def _add_size(terms: list[Term], words: list[str], unit: int) -> None:
    """Takes every number that shares the unit, as in 12 x 8 mm, in place of the terms among them."""
    sizes, at, first = [], unit - 1, unit
    while at >= 0 and (words[at] in _NUMBERS or words[at][0].isdecimal()):
        sizes.append(round(_number(words[at]) * _MILLIMETRES[words[unit]], 2))
        first = at
        if at > 1 and words[at - 1] in _JOINS:
            at -= 2
        else:
            break
    # A range such as 6-8 mm has no word between its numbers, and is not a measurement.
    is_range = (
        len(sizes) == 1
        and first > 0
        and words[first - 1][0].isdecimal()
        and (first < 2 or words[first - 2] not in ("t", "l", "segment", "station"))
        and _number(words[first - 1]) < _number(words[first])
    )
    if sizes and not is_range and "to" not in words[first:unit]:
        while terms and terms[-1][1] >= first:
            terms.pop()
        terms.append((first, unit, Meaning(size=tuple(sizes[::-1]), anchor=True)))


def _standing_in(meaning: Meaning, words: list[str], last: int) -> Meaning:
    """In "an effusion on the right, none on the left", the word "none" heads a phrase of its own."""
    following = words[last + 1] if last + 1 < len(words) else ""
    return _ELLIPSIS if following in ("on", "in", "at") else meaning
