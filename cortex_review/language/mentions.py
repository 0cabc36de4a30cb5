"""What a sentence says of one finding, and which of its words say each part."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from cortex_review.language.sentences import Sentence
from cortex_review.language.terms import Term, word_spans

PRESENT, ABSENT, UNCERTAIN = "present", "absent", "uncertain"
# Named without being claimed: an option, a general remark, or the clinical history.
WEIGHED = "weighed"
# The finding of a place or a size that is said of something that the vocabulary does not know.
UNNAMED = ""
SIDES = frozenset(("right", "left"))
# (side, lobe), either of which may be empty.
Place = tuple[str, str]
# Millimetres, with a number for each dimension that is given.
Size = tuple[float, ...]
Span = tuple[int, int]


class Details(NamedTuple):
    """What the words around a finding say of it."""

    places: frozenset[Place] = frozenset()
    sizes: frozenset[Size] = frozenset()
    # Which size is at which place.
    pairs: frozenset[tuple[Size, Place]] = frozenset()
    segments: tuple[str, ...] = ()
    structures: tuple[str, ...] = ()
    number: str = ""
    degree: str = ""
    # The places are taken from a neighbouring finding, a heading or an earlier sentence.
    inferred: bool = False
    # The terms that these were read from.
    terms: tuple[Term, ...] = ()


class Mention(NamedTuple):
    finding: str
    status: str
    details: Details
    # The words that name it, and the cue that denies or doubts it.
    head: Term
    cue: Term | None
    # The words only describe the finding or refer back to it, as "air bronchograms" and "it" do.
    implied: bool
    # It denies only some: "no other nodule".
    partial: bool
    # It is surely about this patient, and not about such findings in general.
    definite: bool
    sentence: Sentence

    def spans(self) -> dict[str, list[Span]]:
        """Where each part of it is said, in code points of the whole text."""
        parts: dict[str, list[Term]] = {"finding": [self.head], "status": [self.cue] if self.cue else []}
        for term in self.details.terms:
            meaning = term[2]
            says = {
                "organ": meaning.structure,
                "side": meaning.sides,
                "lobe": meaning.lobes or meaning.zone,
                "segment": meaning.segment,
                "size": meaning.size,
                "number": meaning.number,
                "degree": meaning.degree,
            }
            for part in filter(says.get, says):
                parts.setdefault(part, []).append(term)
        words, start = word_spans(self.sentence.text), self.sentence.start
        return {
            part: [(start + words[first][0], start + words[last][1]) for first, last, _ in terms]
            for part, terms in parts.items()
            if terms
        }


def by_sentence(mentions: Iterable[Mention]) -> list[list[Mention]]:
    return [list(own) for _, own in groupby(mentions, key=lambda one: one.sentence.end)]


def alike(one: Size, other: Size) -> bool:
    """Whether some dimension is the same, as near as rounding makes it."""
    return any(abs(a - b) <= max(0.5, 0.12 * max(a, b)) for a in one for b in other)


def may_coincide(one: Place, other: Place) -> bool:
    return all(not mine or not theirs or mine == theirs for mine, theirs in zip(one, other, strict=True))
