"""One thing that a sentence says of a finding, and the heading or label that it is said under."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from cortex_review.language.places_and_sizes import Place, Size, places_in
from cortex_review.language.sentences import Sentence
from cortex_review.language.vocabulary import Term, terms_in, words_of

PRESENT, ABSENT, UNSURE = "present", "absent", "unsure"
# The finding of a place or a size that is said of something the vocabulary does not know.
UNNAMED = ""


@dataclass(slots=True)
class Claim:
    """A `sign` describes the finding without naming it. A `definite` claim is surely about this patient."""

    finding: str
    status: str
    sentence: Sentence
    at: int = 0
    sign: bool = False
    places: set[Place] = field(default_factory=set)
    sizes: set[Size] = field(default_factory=set)
    # Which size is at which place, where there may be several of the finding.
    pairs: set[tuple[Size, Place]] = field(default_factory=set)
    definite: bool = False
    # Nothing in its sentence hedges, compares or argues.
    plain: bool = True
    # Its sentence speaks of other findings too.
    crowded: bool = False


class Setting(NamedTuple):
    """What a heading or a label says of the sentences under it."""

    regions: frozenset[str]
    places: frozenset[Place]
    subjects: list[Term]
    # The findings that it may be about, as "Nodes:" or "Cavity:" is, if what follows is not a denial.
    hints: list[str]


@lru_cache(4096)
def setting_of(heading: str, label: str) -> Setting:
    outer, inner = terms_in(words_of(heading)), terms_in(words_of(label))
    places = [place for _, group in places_in(inner) or places_in(outer) for place in group]
    subjects = [(-2, meaning) for _, meaning in inner or outer if meaning.keys() & {"finding", "organ"}]
    hints = [
        name
        for _, meaning in inner or outer
        for name in (*meaning.get("finding", ()), *meaning.get("sign", ()))
    ]
    return Setting(regions_in(inner) or regions_in(outer), frozenset(places), subjects, hints)


def regions_in(terms: list[Term]) -> frozenset[str]:
    return frozenset(meaning["region"] for _, meaning in terms if "region" in meaning)
