"""A row of an examination's list: one finding, place and status, with every mention of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cortex_review.language.mentions import (
    SIDES,
    Mention,
    Place,
    Size,
    may_coincide,
)
from cortex_review.language.vocabulary import Finding, vocabulary

BOTH = "bilateral"


class Source(NamedTuple):
    """`trace` is a position among the traces that the list was made from."""

    trace: int
    stage: str
    mention: Mention


@dataclass(eq=False)
class Row:
    finding: Finding
    status: str
    # Its side is "right", "left", BOTH or empty.
    place: Place
    # It denies only more of a finding that is present, or some kind of it: "no other nodule".
    partial: bool = False
    # It is a denial of a finding that another row has as present.
    beside_present: bool = False
    sources: list[Source] = field(default_factory=list)
    traces: set[int] = field(default_factory=set)

    def add(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self.sources.append(source)
            self.traces.add(source.trace)

    def sizes_of(self, mention: Mention) -> Iterable[Size]:
        """A mention of several places may give each a size of its own."""
        details = mention.details
        if len(details.places) < 2 or self.place[0] in ("", BOTH):
            return details.sizes
        return [size for size, place in details.pairs if may_coincide(place, self.place)]

    def key(self) -> str:
        """It is unique within one list."""
        return "/".join(filter(None, (self.finding.name, *self.place, self.status, "partial" * self.partial)))

    def places(self) -> set[Place]:
        side, lobe = self.place
        return {(one, lobe) for one in (SIDES if side == BOTH else [side])}

    def labels(self) -> list[str]:
        """CT-RATE's labels for the words that the traces used."""
        known = vocabulary().findings
        named = dict.fromkeys(source.mention.finding for source in self.sources if not source.mention.implied)
        return list(
            dict.fromkeys(label for name in (self.finding.name, *named) for label in known[name].labels)
        )

    def sizes(self) -> set[Size]:
        return {size for source in self.sources for size in self.sizes_of(source.mention)}

    def may_be(self, finding: Finding) -> bool:
        """Whether the finding is this row's, or a more general word for it."""
        return self.finding is finding or self.finding.name in finding.covers

    def is_denied_by(self, denial: Mention) -> bool:
        """Whether the denial reaches as far as this row's place."""
        about = vocabulary().findings[denial.finding]
        if denial.partial or denial.implied or not (self.finding is about or about.whole_organ):
            return False
        sites = about.sites.intersection(denial.details.structures)
        if sites and not any(sites.intersection(one.mention.details.structures) for one in self.sources):
            return False
        (side, lobe), places = self.place, denial.details.places
        any_side = side == BOTH or (not side and len(places) > 1)
        return not places or any(its in ("", lobe) and (any_side or own in ("", side)) for own, its in places)
