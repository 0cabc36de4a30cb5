"""What a sentence claims beyond its findings' names, places and sizes, such as "spiculated"."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from cortex_review.language.mentions import ABSENT, Mention
from cortex_review.language.sentences import Sentence
from cortex_review.language.terms import terms_in, words_of
from cortex_review.language.vocabulary import HINTS, Meaning, vocabulary

_ENDING = re.compile(r"(?<=\w{3})(?:(?:ing|ed|ly|ion|ie|e|y)?s?)$")
_DOUBLED = re.compile(r"(\w)\1$")
# Cues that bring in a claim of their own: a cause, a neighbour, advice or a comparison.
_CLAIMING = frozenset(("absorbs", "relates", "advises", "history", "aside", "supposes", "generalises"))
# Cues that only weaken a denial, but add to a statement, as "loculated" does.
_QUALIFYING = frozenset(("narrows", "emphasises", "doubts", "doubted"))

_DENYING = frozenset(("denies", "denied"))


@lru_cache(8192)
def stem_of(phrase: str) -> str:
    return " ".join(_DOUBLED.sub(r"\1", _ENDING.sub("", word)) for word in phrase.split())


@cache
def _stems(key: str) -> frozenset[str]:
    return frozenset(stem_of(word) for group in vocabulary().plain[key] for word in group.split("|"))


class Description(NamedTuple):
    text: str
    # The positions of its first and last word in the sentence.
    first: int
    last: int


def descriptions_in(sentence: Sentence, mentions: Sequence[Mention]) -> list[Description]:
    """Its words and phrases that are neither plain nor accounted for by `mentions`, which are its own."""
    words = words_of(sentence.text)
    unplain = {
        at for at, word in enumerate(words) if word[0].isalnum() and stem_of(word) not in _stems("words")
    }
    found = []
    for first, last, meaning in terms_in(words):
        own = range(first, last + 1)
        claims = meaning.head or meaning.anchor or meaning.cues & _DENYING or not unplain.isdisjoint(own)
        compares = any(stem_of(words[at]) in _stems("never") for at in own)
        if compares or (claims and not _is_accounted_for(meaning, first, mentions)):
            found.append(Description(" ".join(words[first : last + 1]), first, last))
        unplain.difference_update(own)
    return sorted([*found, *(Description(words[at], at, at) for at in unplain)], key=lambda one: one.first)


def _is_accounted_for(meaning: Meaning, first: int, mentions: Sequence[Mention]) -> bool:
    known = vocabulary()
    named = [one for one in mentions if one.finding]
    if any(one.head[0] == first and not (one.implied and meaning.head) for one in named):
        return True
    if meaning.head:
        # A second word for the same thing, as in "nodular lesion".
        makes = known.makes.get(meaning.appearance, {}).values()
        meant = {name for name, how in (*meaning.findings, *makes) if how != HINTS}
        return any(
            one.finding in meant or any(one.finding in known.findings[name].covers for name in meant)
            for one in named
            if not one.implied and (one.status == ABSENT or meaning.appearance != "normal")
        )
    if meaning.structure:
        return any(_is_part_of(meaning.structure, one) for one in named)
    if meaning.size or meaning.segment or meaning.lobes or meaning.degree or meaning.number:
        own = [one for one in named if any(first == term[0] for term in one.details.terms)]
        if meaning.size:
            return any(meaning.size in one.details.sizes and one.status != ABSENT for one in own) or any(
                known.findings[one.finding].sites and not one.details.sizes
                for one in named
                if one.status == ABSENT
            )
        return any(not meaning.lobes or any(lobe for _, lobe in one.details.places) for one in own)
    if not meaning.cues.isdisjoint(_DENYING):
        # It may deny a detail, as in "the effusion is not small".
        return any(one.status == ABSENT for one in named)
    if not meaning.cues.isdisjoint(_QUALIFYING):
        nearest = min(named, key=lambda one: abs(one.head[0] - first), default=None)
        return bool(nearest and nearest.status == ABSENT)
    return meaning.cues.isdisjoint(_CLAIMING)


def _is_part_of(structure: str, mention: Mention) -> bool:
    """Whether naming the structure says no more than which organ the finding is in, or is absent from."""
    known = vocabulary()
    about = known.findings[mention.finding]
    own, organs = known.structures[structure].lineage, known.structures[about.organ].lineage
    if structure in about.sites or structure in organs:
        return True
    if mention.status == ABSENT:
        return organs[-1] == own[-1] or structure in mention.details.structures
    return structure == "lung" and about.organ == "pleura"


def nearest_mention(description: Description, mentions: Sequence[Mention]) -> Mention | None:
    """Of a sentence's mentions, the one that a description in it is most likely about."""
    named = (one for one in mentions if one.finding)
    return min(named, key=lambda one: abs(one.head[0] - description.first), default=None)
