"""Whether two texts can both be true of one finding."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from cortex_review.language.checks.flags import quoted
from cortex_review.language.claim import ABSENT, PRESENT, UNNAMED, Claim
from cortex_review.language.places_and_sizes import OTHER_SIDE, SIDES, Place, Size, alike
from cortex_review.language.vocabulary import FINDINGS

_EVERYWHERE = ("", "")
_COVERS = {name: finding["covers"] for name, finding in FINDINGS.items() if "covers" in finding}


class Account(NamedTuple):
    """All that one text says of one finding. It is `present` only where it is named, not just described."""

    present: bool
    places: frozenset[Place]
    sizes: frozenset[Size]
    denied: frozenset[Place] = frozenset()
    pairs: frozenset[tuple[Size, Place]] = frozenset()
    # It is also named with no side, so it may be on more than those given.
    loose: bool = False


class Telling:
    """A text's claims, with each account made only when it is wanted."""

    def __init__(self, claims: list[Claim]) -> None:
        self.claims = claims
        self.about: dict[str, list[Claim]] = defaultdict(list)
        self._accounts: dict[str, Account | None] = {}
        for claim in claims:
            self.about[claim.finding].append(claim)

    def of(self, finding: str) -> Account | None:
        if finding not in self._accounts:
            covered = [claim for name in _COVERS.get(finding, ()) for claim in self.about[name]]
            claims = self.about[finding] + ([claim for claim in covered if claim.status != ABSENT] or covered)
            self._accounts[finding] = account_of(claims) if claims and finding != UNNAMED else None
        return self._accounts[finding]

    @cached_property
    def anywhere(self) -> Account:
        return everything_in(self.claims)

    def witness(self, claim: Claim, check: str) -> str:
        """The sentence that best shows how it differs from the claim."""
        status = ABSENT if check == "presence" and claim.status == PRESENT else PRESENT
        same = (claim.finding != UNNAMED and self.about[claim.finding]) or self.claims
        return quoted(
            max(
                same,
                key=lambda one: (one.status == status, bool(one.sizes if check == "size" else one.places)),
            ).sentence.text
        )


def account_of(claims: list[Claim]) -> Account:
    present = loose = False
    places: set[Place] = set()
    sizes: set[Size] = set()
    denied: set[Place] = set()
    pairs: set[tuple[Size, Place]] = set()
    for claim in claims:
        if claim.status == PRESENT:
            places |= claim.places
            sizes |= claim.sizes
            pairs |= claim.pairs
            if not claim.sign:
                present, loose = True, loose or not any(side for side, _ in claim.places)
        elif claim.status == ABSENT and not claim.sign:
            denied |= claim.places or {_EVERYWHERE}
    if present:
        # Beside a finding, a bare denial means "and no more of it".
        denied.discard(_EVERYWHERE)
    return Account(present, frozenset(places), frozenset(sizes), frozenset(denied), frozenset(pairs), loose)


def everything_in(claims: list[Claim]) -> Account:
    """Every place and size that a text gives for anything, however doubtfully."""
    given = [claim for claim in claims if claim.status != ABSENT]
    places = frozenset(place for claim in given for place in claim.places)
    return Account(False, places, frozenset(size for claim in given for size in claim.sizes), loose=True)


def difference(said: Account, other: Account, finding: str) -> str | None:
    """The check that `said` fails, taking `other` as the fuller account."""
    if not (said.places or said.sizes or said.denied or other.denied):
        return None
    sides, known = ({side for side, _ in one.places if side} for one in (said, other))
    if OTHER_SIDE in sides | known:
        said, sides = said._replace(places=frozenset(), pairs=frozenset()), set()
    if known and sides - known and not (other.loose and sides & known):
        return "side"
    for side, lobe in said.places:
        lobes = {its for own, its in other.places if not side or own in (side, "")}
        # "Both lungs", in so many words, has room for any lobe.
        roomy = other.present and len(known) > 1 and (side, "") in other.places and not _narrowed(other)
        if lobe and lobes - {""} and lobe not in lobes and not roomy:
            return "lobe"
    if other.sizes and not all(any(alike(one, size) for size in other.sizes) for one in said.sizes):
        return "size"
    for size, (side, lobe) in said.pairs:
        if places := [place for its, place in other.pairs if alike(size, its)]:
            if side and all(own not in (side, "") for own, _ in places):
                return "side"
            if lobe and all(its not in (lobe, "") for _, its in places):
                return "lobe"
    if FINDINGS.get(finding, {}).get("vague"):
        return None
    return "presence" if _denies(said, other) or _denies(other, said) else None


def _narrowed(account: Account) -> bool:
    """As in "both lungs, mostly the lower lobes", where the lobes are those of either side."""
    sided = {side for side, lobe in account.places if lobe}
    return "" in sided or sided == SIDES


def _denies(denier: Account, other: Account) -> bool:
    if not other.present or not denier.denied:
        return False
    if not denier.present and (
        _EVERYWHERE in denier.denied or {(side, "") for side in SIDES} <= denier.denied
    ):
        return True
    return any(
        side == own and lobe in ("", its) and not any(side == also for also, _ in denier.places)
        for side, lobe in denier.denied
        for own, its in other.places
    )


def supports(other: Account, said: Account, check: str) -> bool:
    """Whether it says the same on that point, which is more than not contradicting it."""
    if check == "presence":
        return other.present == said.present and (other.present or bool(other.denied))
    if check == "size":
        return all(any(alike(one, size) for size in other.sizes) for one in said.sizes)
    if difference(said, other, "") == check:
        return False
    if check == "side":
        return {side for side, _ in said.places} - {""} <= {side for side, _ in other.places}
    return all(
        any(its == lobe and (own == side or not own or not side) for own, its in other.places)
        for side, lobe in said.places
        if lobe
    )


def excused(claim: Claim, check: str, others: list[Claim]) -> bool:
    """A place or a size is easily tied to the wrong finding of its sentence, or to one that has no name."""
    if check == "presence":
        return False
    beside = {id(one.sentence) for one in others if one.finding == claim.finding and one.status != ABSENT}
    doubtful = [
        one
        for one in others
        if claim.sign
        or one.finding == UNNAMED
        or (check == "size" and (claim.crowded or one.sign or id(one.sentence) in beside))
    ]
    own = [one for one in others if one.finding == claim.finding and one.status == PRESENT]
    return (
        bool(doubtful)
        and supports(everything_in(doubtful + own), account_of([claim]), check)
        and not _swapped(claim, own, check)
    )


def _swapped(claim: Claim, others: list[Claim], check: str) -> bool:
    """Whether its size is at another place there."""
    places = {place for one in others for place in one.places} | claim.places
    return (
        check != "size"
        and difference(account_of([claim]), account_of(others)._replace(places=frozenset(places)), UNNAMED)
        == check
    )
