"""An answer that restates the observation's words with the other side, whatever those words are about.

This needs no vocabulary, and so catches slips about things that the reader of language does not know.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cortex_review.language.checks.comparison import Telling
from cortex_review.language.checks.flags import Flag, quoted
from cortex_review.language.mentions import ABSENT, SIDES
from cortex_review.language.sentences import Sentence
from cortex_review.language.terms import words_of
from cortex_review.language.trace_reading import ReadStage
from cortex_review.language.vocabulary import LOBES

_SIDES = {"right": "right", "left": "left", "both": "both", "bilateral": "both", "bilaterally": "both"}
_ABBREVIATIONS = {f"{side[0]}{lobe[0]}l": (side, lobe) for side in SIDES for lobe in LOBES}
_NAMES_SIDE = re.compile(r"\b(?:right|left(?! by| behind)|[rl][uml]l)\b", re.I)
_IMPOSSIBLE = re.compile(
    r"\bright (?:lung )?(?:upper lobe )?(?:superior |inferior )?lingul\w+"
    r"|\blingul\w+ (?:segment )?of the (?:upper lobe of the )?right lung"
    r"|\bleft (?:lung )?middle lobe|\bmiddle lobe of the left lung",
    re.I,
)
_COMMON = re.compile(
    r"\W|an?|the|of|[io]n|a[st]|to|is|are|was|were|and|or|with|which|its?|this|that|by|for|from|has|have|be"
    r"|there|observed|seen|noted|detected|present|(?:lung|lobe|segment|area)s?|sided?|[mc]m"
)
# These are stems.
_DENIALS = frozenset(("no", "not", "normal", "clear", "none", "natura", "unrema"))
_REACH, _STEM = 7, 6
# How much of the wording must recur with the other side, and how many times as much as with its own.
_ENOUGH, _MARGIN = 1.2, 1.6


class _Wording(NamedTuple):
    """A side, with the stems of the words around it. The nearer a word is, the more it weighs."""

    side: str
    weights: dict[str, float]
    sentence: str

    def is_denied(self) -> bool:
        return any(self.weights.get(word, 0) > 0.75 for word in _DENIALS)

    def likeness(self, other: "_Wording") -> float:
        return sum(
            min(self.weights[stem], other.weights[stem]) for stem in self.weights.keys() & other.weights
        )


def restated_side_flags(answer: ReadStage, observation: ReadStage, seen: Telling) -> Iterator[Flag]:
    for sentence in answer.sentences:
        if _NAMES_SIDE.search(sentence.text) and (message := _fault(sentence, answer, observation, seen)):
            yield Flag(answer.stage.key, "side", sentence.start, sentence.end, message)


def _fault(sentence: Sentence, answer: ReadStage, observation: ReadStage, seen: Telling) -> str | None:
    if found := _IMPOSSIBLE.search(sentence.text):
        return f"Says {quoted(found[0])}, but the lingula is on the left and the middle lobe is on the right."
    if _borne_out(sentence, answer, seen):
        return None
    observed = [wording for one in observation.sentences for wording in _wordings(f"{one.label} {one.text}")]
    own = _wordings(sentence.text)
    for said in own:
        opposite = [one for one in observed if {one.side, said.side} == SIDES and not one.is_denied()]
        # The lingula is on the left whatever the observation says.
        if not opposite or said.is_denied() or said.weights.get("lingul") == 1:
            continue
        best = max(opposite, key=said.likeness)
        same, both = (
            max((said.likeness(one) for one in observed if one.side == side), default=0)
            for side in (said.side, "both")
        )
        # "Both lungs, more on the left" restates "both lungs, more on the right", and not just "both lungs".
        both = 0 if any(one.side == "both" for one in own) else both
        if (likeness := said.likeness(best)) >= max(_ENOUGH, _MARGIN * same) and likeness > both:
            return f"Says {said.side} where the observation says {best.side}: {quoted(best.sentence)}"
    return None


def _borne_out(sentence: Sentence, answer: ReadStage, seen: Telling) -> bool:
    """Whether each side in it is that of a known finding, which was observed on that side alone."""
    placed = [one for one in answer.mentions if one.sentence.end == sentence.end and one.details.places]
    placed = [one for one in placed if one.finding and not one.details.inferred]
    terms = {term[0]: term[2] for one in placed for term in one.details.terms}
    understood = sum(len(one.sides) == 1 and not one.segment for one in terms.values())
    return understood >= len(_NAMES_SIDE.findall(sentence.text)) and all(
        {its for its, own in seen.of(one.finding).places if its and lobe in ("", own)} == {side}
        for one in placed
        if one.status != ABSENT
        for side, lobe in one.details.places
    )


@lru_cache(1024)
def _wordings(sentence: str) -> list[_Wording]:
    words = [part for word in words_of(sentence) for part in _ABBREVIATIONS.get(word, (word,))]
    if _SIDES.keys().isdisjoint(words):
        return []
    words = [word for word in words if not _COMMON.fullmatch(word)]
    return [
        _Wording(_SIDES[word], _weights(words, at), sentence)
        for at, word in enumerate(words)
        if word in _SIDES
    ]


def _weights(words: list[str], at: int) -> dict[str, float]:
    weights: dict[str, float] = {}
    for outward in (words[at + 1 : at + 1 + _REACH], words[:at][::-1][:_REACH]):
        weight = 1.0
        for word in outward:
            if word not in _SIDES:
                weights[word[:_STEM]] = max(weight, weights.get(word[:_STEM], 0))
            # Beyond another side, the words are less likely to be about this one.
            weight *= 0.6 if word in _SIDES else 0.9
    return weights
