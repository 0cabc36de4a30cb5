"""Whether two texts can both be true of one finding."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from cortex_review.language.mentions import ABSENT, PRESENT, SIDES, Mention, Place, Size, alike, may_coincide
from cortex_review.language.vocabulary import vocabulary

_NOTHING: frozenset = frozenset()
_ENLARGED_MM = 10
# Where a finding is denied: its places and its sites. With none, it is denied everywhere.
Denial = tuple[frozenset[Place], frozenset[str]]


class Account(NamedTuple):
    """All that one text says of one finding. Equal accounts are compared once, so it is hashable."""

    # It is named as present, or at least described or thought possible.
    present: bool = False
    mentioned: bool = False
    places: frozenset[Place] = _NOTHING
    sizes: frozenset[Size] = _NOTHING
    pairs: frozenset[tuple[Size, Place]] = _NOTHING
    sites: frozenset[str] = _NOTHING
    denials: frozenset[Denial] = _NOTHING
    # It is also named with no side, so it may be on more sides than those given.
    loose: bool = False


class Telling:
    """A text's mentions, with each account made only when it is wanted."""

    def __init__(self, mentions: list[Mention]) -> None:
        self.mentions = mentions
        self.by_finding: dict[str, list[Mention]] = defaultdict(list)
        self._accounts: dict[str, Account] = {}
        for mention in mentions:
            self.by_finding[mention.finding].append(mention)

    def about(self, finding: str) -> list[Mention]:
        """Its own mentions, the denials that take it in, and what the text has under a related name."""
        known, own = vocabulary(), self.by_finding
        found = [*own.get(finding, ())]
        for other in known.kin[finding].intersection(own):
            found += [one for one in own[other] if one.status != ABSENT]
        for other in known.wider[finding].intersection(own):
            found += [one for one in own[other] if one.status == ABSENT]
        return found

    def of(self, finding: str) -> Account:
        if finding not in self._accounts:
            self._accounts[finding] = account_of(self.about(finding), finding)
        return self._accounts[finding]

    @cached_property
    def anywhere(self) -> Account:
        return everything_in(self.mentions)


def account_of(mentions: list[Mention], finding: str) -> Account:
    if not mentions:
        return _SILENT
    about = vocabulary().findings.get(finding)
    possible_sites, covers = (about.sites, about.covers) if about else (_NOTHING, _NOTHING)
    present = mentioned = loose = False
    places, sizes, pairs, sites, denials = _NOTHING, _NOTHING, _NOTHING, _NOTHING, set()
    for one in mentions:
        details = one.details
        own_sites = possible_sites.intersection(details.structures) if possible_sites else _NOTHING
        if one.status != ABSENT:
            mentioned = True
            places, sizes, pairs = places | details.places, sizes | details.sizes, pairs | details.pairs
            if (
                one.status == PRESENT
                and not one.implied
                and (one.finding == finding or one.finding in covers or _is_large(one, finding))
            ):
                present, sites = True, sites | own_sites
                loose = loose or not any(side for side, _ in details.places)
        elif not (one.partial or one.implied):
            denials.add((details.places, own_sites))
    if mentioned:
        # Beside a finding, a denial means "and no more of it", unless it is of another side.
        stated = {side for side, _ in places}
        denials = {
            one for one in denials if one[0] and stated and not stated & {"", *(side for side, _ in one[0])}
        }
    return Account(present, mentioned, places, sizes, pairs, sites, frozenset(denials), loose)


_SILENT = Account()


def _is_large(mention: Mention, finding: str) -> bool:
    """A node of 10 mm or more contradicts "no lymphadenopathy", even if it is not called enlarged."""
    denied_with_it = vocabulary().findings[mention.finding].if_denied == finding
    return denied_with_it and any(min(size) >= _ENLARGED_MM for size in mention.details.sizes)


def everything_in(mentions: list[Mention]) -> Account:
    """Every place and size that a text gives for anything, however doubtfully."""
    given = [one.details for one in mentions if one.status != ABSENT]
    places = frozenset([place for details in given for place in details.places])
    # A denial can hold a measurement too: "the aorta is 47 mm with no tear".
    sizes = frozenset([size for one in mentions for size in one.details.sizes])
    return Account(False, bool(given), places, sizes, loose=True)


def difference(said: Account, other: Account) -> str | None:
    """The check that `said` fails, taking `other` as the fuller account."""
    if said.places and other.places and (check := _misplaced(said, other)):
        return check
    if said.sizes and other.sizes:
        if not all(any(alike(one, size) for size in other.sizes) for one in said.sizes):
            return "size"
        for size, (side, lobe) in said.pairs:
            if places := [place for its, place in other.pairs if alike(size, its)]:
                if side and all(own not in (side, "") for own, _ in places):
                    return "side"
                if lobe and all(its not in (lobe, "") for _, its in places):
                    return "lobe"
    return "presence" if _denies(said, other) or _denies(other, said) else None


def _misplaced(said: Account, other: Account) -> str | None:
    sides, known = ({side for side, _ in one.places if side} for one in (said, other))
    if known and sides - known and not (other.loose and sides & known):
        return "side"
    for side, lobe in said.places:
        if not lobe:
            continue
        lobes = {its for own, its in other.places if not side or own in (side, "")}
        if lobes - {""} and lobe not in lobes and not (len(known) > 1 and _has_room(other, side)):
            # The same lobe of the other lung is a slip of side.
            return "side" if side and any(its == lobe for _, its in other.places) else "lobe"
    return None


def _has_room(account: Account, side: str) -> bool:
    """ "Both lungs" has room for any lobe, unless it is "both lungs, mostly the lower lobes"."""
    lobed = {its for its, lobe in account.places if lobe}
    return (side, "") in account.places and "" not in lobed and lobed != SIDES


def _denies(denier: Account, other: Account) -> bool:
    if not other.present:
        return False
    for places, sites in denier.denials:
        if sites and sites.isdisjoint(other.sites):
            continue
        everywhere = not places or {(side, "") for side in SIDES} <= places
        if everywhere or any(
            side == own and lobe in ("", its) for side, lobe in places for own, its in other.places
        ):
            return True
    return False


def supports(other: Account, said: Account, check: str) -> bool:
    """Whether it says the same on that point, which is more than not contradicting it."""
    if check == "presence":
        return other.mentioned if said.present else bool(other.denials) and not other.present
    if check == "size":
        return all(any(alike(one, size) for size in other.sizes) for one in said.sizes)
    if difference(said, other) in ("side", "lobe"):
        return False
    if check == "side":
        return {side for side, _ in said.places} - {""} <= {side for side, _ in other.places}
    return all(
        any(its[1] and may_coincide(place, its) for its in other.places) for place in said.places if place[1]
    )


def excused(mention: Mention, check: str, others: list[Mention]) -> bool:
    """A place or a size is easily tied to the wrong finding of its sentence, or to one that has no name."""
    if check == "presence":
        return False
    kin = {mention.finding, *vocabulary().kin[mention.finding]}
    own = [one for one in others if one.finding in kin and one.status != ABSENT]
    unplaced = {
        one.sentence.start for one in own if check == "size" or not one.details.places or one.details.inferred
    }
    doubtful = [
        one
        for one in others
        if mention.implied
        or (not one.finding and _same_region(one, mention))
        or one.sentence.start in unplaced
    ]
    said = account_of([mention], mention.finding)
    if not doubtful or not supports(everything_in(doubtful + own), said, check):
        return False
    # Its size may still be at another place there.
    paired = account_of(own, mention.finding)
    return check == "size" or difference(said, paired._replace(places=_NOTHING, denials=_NOTHING)) != check


def region_of(mention: Mention) -> set[str]:
    """The organs that it may be in, with one name for all those of the chest. Empty if it does not say."""
    known = vocabulary()
    names = [known.findings[mention.finding].organ] if mention.finding else mention.details.structures
    return {known.structures[name].lineage[-1] if known.structures[name].region else "" for name in names}


def _same_region(one: Mention, other: Mention) -> bool:
    mine, theirs = region_of(one), region_of(other)
    return not mine or not theirs or bool(mine & theirs)


def is_named(mention: Mention) -> bool:
    """Whether its own words make it this finding, without an organ that was borrowed from other words."""
    known, meaning = vocabulary(), mention.head[2]
    makes = known.makes.get(meaning.appearance, {})
    if meaning.findings or mention.status == ABSENT or known.findings[mention.finding].labels:
        return True
    own = [makes[name][0] for name in mention.details.structures if name in makes]
    return own[:1] == [mention.finding] or (not own and bool(known.usually_in.get(meaning.appearance)))
