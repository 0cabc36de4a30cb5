"""An answer that restates the observation's words with the other side, whatever those words are about.

This needs no vocabulary, and so catches slips about things that the reader of language does not know.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from cortex_review.language.checks.comparison import Telling
from cortex_review.language.checks.flags import Flag, quoted
from cortex_review.language.mentions import ABSENT
from cortex_review.language.sentences import Sentence
from cortex_review.language.terms import words_of
from cortex_review.language.trace_reading import ReadStage

_SIDES = {"right": "right", "left": "left", "both": "both", "bilateral": "both", "bilaterally": "both"}
_LOBES = {
    f"{side[0]}{lobe[0]}l": (side, lobe, "lobe")
    for side in ("right", "left")
    for lobe in ("upper", "middle", "lower")
}
_NAMES_SIDE = re.compile(r"\b(?:right|left|[rl][uml]l)\b", re.I)
_IMPOSSIBLE = re.compile(
    r"\bright (?:lung )?(?:upper lobe )?(?:superior |inferior )?lingul\w+|\blingul\w+ (?:segment )?of the right lung"
    r"|\bleft (?:lung )?middle lobe|\bmiddle lobe of the left lung",
    re.I,
)
_SKIPPED = frozenset(
    [
        "the",
        "a",
        "an",
        "of",
        "in",
        "on",
        "at",
        "to",
        "is",
        "are",
        "was",
        "were",
        "and",
        "or",
        "with",
        "which",
        "it",
        "its",
        "this",
        "that",
        "as",
        "by",
        "for",
        "from",
        "has",
        "have",
        "there",
        "be",
        "observed",
        "seen",
        "noted",
        "detected",
        "present",
        "lung",
        "lungs",
        "lobe",
        "lobes",
        "segment",
        "segments",
        "side",
        "sided",
        "area",
        "areas",
        "mm",
        "cm",
    ]
) | frozenset(",:;()?|")
_DENIALS = frozenset(("no", "not", "normal", "clear", "none", "natural", "unremarkable"))
_REACH = 7
# How much of the wording must recur with the other side, and how many times as much as with its own.
_ENOUGH, _MARGIN = 1.2, 1.6


class _Wording(NamedTuple):
    """A side, with the stems of the words around it. The nearer a word, the more it weighs."""

    side: str
    weights: dict[str, float]
    sentence: str


@lru_cache(1024)
def _wordings(sentence: str) -> list[_Wording]:
    words = [
        part for word in words_of(sentence) for part in _LOBES.get(word, (word,)) if part not in _SKIPPED
    ]
    found = []
    for at, word in enumerate(words):
        if word in _SIDES:
            weights: dict[str, float] = {}
            for outward in (words[at + 1 : at + 1 + _REACH], words[:at][::-1][:_REACH]):
                weight = 1.0
                for other in outward:
                    # Beyond another side, the words are less likely to be about this one.
                    if other in _SIDES:
                        weight *= 0.6
                    else:
                        weights[other[:6]] = max(weight, weights.get(other[:6], 0))
                        weight *= 0.9
            found.append(_Wording(_SIDES[word], weights, sentence))
    return found


def _likeness(one: _Wording, other: _Wording) -> float:
    return sum(
        min(one.weights[stem], other.weights[stem]) for stem in one.weights.keys() & other.weights.keys()
    )


def _borne_out(sentence: Sentence, answer: ReadStage, seen: Telling) -> bool:
    """Whether each side in it is that of a known finding, which was observed there and not on the other side too."""
    sided = [
        one
        for one in answer.mentions
        if one.sentence.end == sentence.end and one.details.places and not one.details.inferred
    ]
    named = {
        term[0]
        for one in sided
        if one.finding
        for term in one.details.terms
        if term[2].sides in (("right",), ("left",)) and not term[2].segment
    }
    if len(named) < len(_NAMES_SIDE.findall(sentence.text)):
        return False
    for one in sided:
        places = seen.of(one.finding).places
        for side, lobe in one.details.places if one.status != ABSENT else ():
            sides = {its for its, own in places if its and (own == lobe or not lobe)}
            if sides != {side}:
                return False
    return True


def restated_side_flags(answer: ReadStage, observation: ReadStage, seen: Telling) -> Iterator[Flag]:
    sided = [
        one for one in answer.sentences if _NAMES_SIDE.search(one.text) and not _borne_out(one, answer, seen)
    ]
    for sentence in answer.sentences if "ing" in answer.stage.text or "iddle" in answer.stage.text else ():
        if found := _IMPOSSIBLE.search(sentence.text):
            message = f"Says {quoted(found[0])}, but the lingula is in the left lung and the middle lobe is in the right."
            yield Flag(answer.stage.key, "side", sentence.start, sentence.end, message)
    if not sided:
        return
    observed = [wording for one in observation.sentences for wording in _wordings(f"{one.label} {one.text}")]
    for sentence in sided:
        for said in _wordings(sentence.text):
            if said.side == "left" and said.weights.get("lingul") == 1:
                continue
            opposite = [
                one
                for one in observed
                if one.side not in (said.side, "both") and _DENIALS.isdisjoint(one.weights)
            ]
            if said.side == "both" or not opposite or not _DENIALS.isdisjoint(said.weights):
                continue
            best = max(opposite, key=lambda one: _likeness(said, one))
            likeness = _likeness(said, best)
            own = max((_likeness(said, one) for one in observed if one.side == said.side), default=0)
            either = max((_likeness(said, one) for one in observed if one.side == "both"), default=0)
            # "Both lungs, more on the left" restates "both lungs, more on the right", and not just "both lungs".
            both = any(one.side == "both" for one in _wordings(sentence.text))
            if likeness >= _ENOUGH and likeness >= _MARGIN * own and (both or likeness > either):
                message = f"Says {said.side} where the observation says {best.side}: {quoted(best.sentence)}"
                yield Flag(answer.stage.key, "side", sentence.start, sentence.end, message)
                break
