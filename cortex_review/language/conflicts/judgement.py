"""Whether one mention agrees with a reader's findings, conflicts with them, or is not covered by them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from cortex_review.language.checks.comparison import is_named
from cortex_review.language.conflicts.facts import Fact
from cortex_review.language.mentions import ABSENT, PRESENT, SIDES, Mention, Place, alike, may_coincide
from cortex_review.language.terms import words_of
from cortex_review.language.vocabulary import Finding, vocabulary

AGREES, UNCHECKED = "agrees", "unchecked"
# The ways to conflict: it states what is not there, denies what is, or gives a wrong detail.
FALSE, DENIED, PLACE, SIZE, NUMBER, DEGREE = "false", "denied", "place", "size", "number", "degree"
_RANKS = {"minimal": "slight", "small": "slight", "mild": "slight", "large": "severe"}


class Judgement(NamedTuple):
    kind: str
    fact: Fact | None = None

    @property
    def conflicts(self) -> bool:
        return self.kind not in (AGREES, UNCHECKED)


def _closeness(said: Finding, fact: Finding) -> int:
    """How surely two names are for one thing, from 0 for not at all."""
    if said is fact:
        return 3
    if not fact.whole_organ and (fact.name in said.covers or said.name in fact.covers):
        return 2
    return int(fact.name in said.like or said.name in fact.like)


def _meets(place: Place, places: frozenset[Place]) -> bool:
    return not places or any(may_coincide(place, one) for one in places)


def _within(place: Place, places: frozenset[Place]) -> bool:
    """Whether it says no more than they do."""
    return any(place[0] in ("", side) and place[1] in ("", lobe) for side, lobe in places)


def _places(mention: Mention, fact: Fact) -> frozenset[Place]:
    """A diffuse finding is told apart only by its side, unless the reader has corrected its lobes."""
    if fact.finding.extent == "single":
        return frozenset()
    if fact.finding.extent == "diffuse" and not (fact.shown and fact.shown.places != fact.places):
        return frozenset((side, "") for side, _ in mention.details.places if side)
    return mention.details.places


def _has_size(size: tuple[float, ...], fact: Fact) -> bool:
    if fact.shown and fact.shown.sizes not in ((), fact.sizes):
        # The size that the reader corrected is wrong, however near it is to theirs.
        old, new = (min(abs(a - b) for a in size for b in one.sizes) for one in (fact.shown, fact))
        return alike(size, fact.sizes) and new <= old
    return alike(size, fact.sizes)


class Judge:
    """Judges the mentions of one trace. `observed` are those of its observations."""

    def __init__(self, facts: Sequence[Fact], observed: Sequence[Mention]) -> None:
        self.facts, self.known = facts, vocabulary().findings
        # The facts that the trace itself speaks of, which its vaguer words are taken to mean.
        self.stated: set[Fact] = set()
        self.stated = self._stated_in([one for one in observed if not one.implied])

    def _stated_in(self, mentions: Sequence[Mention]) -> set[Fact]:
        stating = (one for one in mentions if one.finding and one.status != ABSENT)
        return {fact for one in stating for fact in self._meant_by(one)}

    def of(self, mention: Mention, stage: Sequence[Mention]) -> Judgement:
        """`stage` holds all the mentions of its stage."""
        if not mention.finding:
            return Judgement(UNCHECKED)
        return self._denial(mention, stage) if mention.status == ABSENT else self._statement(mention)

    def _kin(self, mention: Mention, closeness: int = 1) -> list[Fact]:
        said = self.known[mention.finding]
        return [one for one in self.facts if not one.denial and _closeness(said, one.finding) >= closeness]

    def _meant_by(self, mention: Mention) -> list[Fact]:
        """For each place that it gives, the row that fits best, whatever the reader answered."""
        found, kin = [], self._kin(mention)
        for place in sorted(mention.details.places) or [("", "")]:
            near = [
                fact
                for fact in kin
                for one in (fact, fact.shown or fact)
                if _meets((place[0], "") if fact.finding.extent == "diffuse" else place, one.places)
            ]
            found += [max(near, key=partial(self._fit, mention, place))] if near else []
        return list(dict.fromkeys(found))

    def _fit(self, mention: Mention, place: Place, fact: Fact) -> tuple[int, ...]:
        details, forms = mention.details, (fact, fact.shown or fact)
        near = _closeness(self.known[mention.finding], fact.finding)
        sized = any(alike(size, one.sizes) for size in details.sizes for one in forms)
        exact = any(place) and any(one.places == details.places for one in forms)
        inside = any(place) and any(one.places == {place} for one in forms)
        return near > 1 or sized, exact, inside, fact in self.stated, sized, near, fact.is_there

    def _statement(self, mention: Mention) -> Judgement:
        meant = self._meant_by(mention)
        there = [fact for fact in self._kin(mention, 2) if fact.is_there]
        if gone := next((fact for fact in meant if fact.is_gone), None):
            return self._of_gone(mention, gone, there)
        if any(fact.holds is None for fact in meant):
            return Judgement(UNCHECKED, meant[0])
        explicit = mention.details.places and not mention.details.inferred
        # A word such as "pneumonia" may be meant of any of the findings.
        vacant = not mention.implied or not any(
            fact.holds is not False
            and not fact.denial
            and fact.finding.in_lung
            and _meets(place, fact.places)
            for fact in self.facts
            for place in mention.details.places
        )
        if meant:
            found = _by_details(mention, meant)
            if found.kind == AGREES and mention.details.number == "1" and len(there) > 1:
                return Judgement(UNCHECKED, found.fact)
            return (
                Judgement(UNCHECKED, found.fact)
                if found.kind == SIZE and self._is_anothers(mention)
                else found
            )
        if there and explicit and vacant:
            sized = [one for one in there if any(alike(size, one.sizes) for size in mention.details.sizes)]
            own = sized or [fact for fact in there if fact in self.stated] or there
            return Judgement(PLACE, own[0]) if len(own) == 1 else Judgement(UNCHECKED)
        return self._against_denials(mention)

    def _is_anothers(self, mention: Mention) -> bool:
        """A size is easily tied to the wrong finding, so one that another of the trace's has is excused."""
        others = self.stated.difference(self._kin(mention))
        return all(
            any(alike(size, one.sizes) for one in self.stated) for size in mention.details.sizes
        ) and any(alike(size, one.sizes) for one in others for size in mention.details.sizes)

    def _of_gone(self, mention: Mention, gone: Fact, there: list[Fact]) -> Judgement:
        """The row was denied. If the finding is elsewhere, the trace has only misplaced it."""
        places = mention.details.places
        if (mention.implied or mention.status != PRESENT) and gone not in self.stated:
            return Judgement(UNCHECKED)
        vague = not (places and gone.places) or mention.details.inferred
        # Its words are as true of a row that the reader bore out.
        as_true = there and all(any(_meets(place, fact.places) for fact in there) for place in places)
        if as_true and ((vague and not self.stated.isdisjoint(there)) or (places and places < gone.places)):
            return Judgement(UNCHECKED, gone)
        elsewhere = [fact for fact in there if fact.places and gone.places and fact.places != gone.places]
        unstated = [fact for fact in elsewhere if fact not in self.stated or len(places) > 1]
        if unstated or (elsewhere and gone not in self.stated):
            return Judgement(PLACE, (unstated or elsewhere)[0])
        return Judgement(FALSE, gone)

    def _against_denials(self, mention: Mention) -> Judgement:
        if mention.status == PRESENT and not mention.implied and is_named(mention):
            for fact in self.facts:
                reaches = not fact.places or any(_within(one, fact.places) for one in mention.details.places)
                confirmed = fact.denial and fact.holds and not fact.partial
                if confirmed and reaches and _takes_in(fact.finding, mention.finding):
                    return Judgement(FALSE, fact)
        return Judgement(UNCHECKED)

    def _denial(self, mention: Mention, stage: Sequence[Mention]) -> Judgement:
        about, places = self.known[mention.finding], mention.details.places
        limited = mention.partial or mention.implied
        rows = [fact for fact in self.facts if fact.denial and fact.finding is about]
        rows = [fact for fact in rows if not fact.places or (places and places <= fact.places)]
        denied = [one for one in self.facts if not (one.denial or one.is_gone) and _denies(mention, one)]
        if denied:
            # Beside a finding of its own, a denial means "and no more of it".
            beside = self._stated_in(stage) | (self.stated if about.whole_organ or about.covers else set())
            # The reader may count an organ as normal despite a slight finding in it.
            normal = about.whole_organ and any(
                fact.holds and (limited or not (fact.partial or fact.together)) for fact in rows
            )
            # That does not excuse the denial of a side to which the reader has moved the finding.
            moved = [one for one in denied if places and one.shown and one.shown.places != one.places]
            against = [fact for fact in denied if fact not in beside or fact in moved]
            if not (limited or normal) and (there := [fact for fact in against if fact.is_there]):
                return Judgement(DENIED, there[0])
            if not normal and (against or not limited):
                return Judgement(UNCHECKED, denied[0])
        own = sorted(
            (fact for fact in rows if limited or not fact.partial or not denied),
            key=lambda fact: (fact.partial != limited, not fact.places),
        )
        if own and own[0].holds is not None and (own[0].holds or not self._is_explained(own[0], limited)):
            return Judgement(AGREES if own[0].holds else DENIED, own[0])
        if own or denied:
            return Judgement(UNCHECKED, (own or denied)[0])
        for fact in self.facts:
            taken_out = fact.is_gone and fact.finding is about and places <= (fact.places or places)
            confirmed = fact.denial and fact.holds and not (fact.partial or fact.places)
            if taken_out or (confirmed and _takes_in(fact.finding, about.name)):
                return Judgement(AGREES, fact)
        return Judgement(UNCHECKED)

    def _is_explained(self, row: Fact, limited: bool) -> bool:
        """Whether the reader's objection to a normal row is no objection to each of its wordings.

        What they found instead may be on the other side, or they may have denied the finding too.
        """
        stated = [one for one in self.facts if not one.denial and _takes_in(row.finding, one.finding.name)]
        if row.partial:
            return False
        return limited or any(one.is_there or (one.is_gone and one.finding is row.finding) for one in stated)


def _takes_in(denied: Finding, name: str) -> bool:
    return denied.name == name or (denied.whole_organ and name in denied.covers)


def _by_details(mention: Mention, meant: list[Fact]) -> Judgement:
    """The findings that it speaks of are there."""
    details, fact = mention.details, meant[0]
    places = frozenset(place for one in meant for place in one.places)
    said = _places(mention, fact)
    if astray := [place for place in said if not _meets(place, places)]:
        moved = any(one.shown and one.shown.places != one.places for one in meant)
        sure = moved or not (details.inferred or mention.implied or len(astray) < len(said))
        return Judgement(PLACE if sure else UNCHECKED, fact)
    unmet = [size for size in details.sizes if not any(_has_size(size, one) for one in meant)]
    if unmet and all(one.sizes for one in meant):
        return Judgement(SIZE, fact)
    graded = any(_rank(one.degree) == _rank(details.degree) for one in meant) or not details.degree
    counted = _amount(details.number) == _amount(fact.number or "1") or not details.number
    if fact.shown and len(meant) == 1:
        if details.number and fact.number not in (fact.shown.number, details.number):
            return Judgement(NUMBER, fact)
        if fact.degree not in ("", fact.shown.degree) and not graded:
            return Judgement(DEGREE, fact)
    about = vocabulary().findings[mention.finding]
    # A small size that was confirmed says as much as the word does.
    graded = graded or (
        _rank(details.degree) == "slight" and not fact.degree and 0 < max(fact.sizes, default=0) < 20
    )
    borne_out = (
        mention.status == PRESENT
        and graded
        and counted
        and not unmet
        and all(
            any(_has_size((max(size),), one) or max(size) < max(one.sizes, default=0) for one in meant)
            for size in details.sizes
        )
        and not (_is_plural(mention) and len(meant) == 1 and fact.number == "1")
        # A row of several places does not say which size is at which.
        and not (
            details.sizes
            and len(meant) == 1
            and len(places) > 1
            and details.places
            and (details.places != places or details.pairs)
        )
        and (about is fact.finding or fact.finding.name in about.covers or bool(details.sizes))
        and all(_within(place, places) for place in details.places)
        and set(details.segments) <= {name for one in meant for name in one.segments}
        and about.sites.intersection(details.structures) <= {name for one in meant for name in one.sites}
    )
    return Judgement(AGREES if borne_out else UNCHECKED, fact)


def _is_plural(mention: Mention) -> bool:
    return words_of(mention.sentence.text)[mention.head[1]].endswith(("es", "ons"))


def _rank(degree: str) -> str:
    return _RANKS.get(degree, degree)


def _amount(number: str) -> str:
    return "multiple" if number == "several" else number


def _denies(denial: Mention, fact: Fact) -> bool:
    """Whether the denial, if it is not limited, reaches the fact's finding and place."""
    about = vocabulary().findings[denial.finding]
    if not _takes_in(about, fact.finding.name):
        return False
    structures = vocabulary().structures
    parts = [name for name in denial.details.structures if name != about.organ]
    if about.whole_organ and parts and len(parts) == len(denial.details.structures):
        # "The sternum is intact" says nothing of a rib.
        own = structures[fact.finding.organ].lineage
        if not any(name in own or (len(own) > 1 and own[0] in structures[name].lineage) for name in parts):
            return False
    sites, places = about.sites.intersection(denial.details.structures), denial.details.places
    if sites and fact.sites and sites.isdisjoint(fact.sites):
        return False
    if not places or {(side, "") for side in SIDES} <= places:
        return True
    return any(_within(place, fact.places) for place in places)
