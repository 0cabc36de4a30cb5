"""Which of a clause's findings each of its places and sizes belongs to."""

from bisect import bisect

from cortex_review.language.claim import ABSENT, Claim, Setting
from cortex_review.language.places_and_sizes import places_in, sizes_in
from cortex_review.language.vocabulary import FINDINGS, Term


def locate(claims: list[Claim], clause: list[Term]) -> None:
    pauses = [
        at
        for at, meaning in clause
        if meaning.get("pause") in (",", "and") or "affirms" in meaning or "joins" in meaning
    ]

    # One between two places, as in "right and left effusions", parts nothing.
    starts = {at for at, meaning in clause if "place" in meaning}
    joins = {at for at, meaning in clause if meaning.get("pause") == "and" and {at - 1, at + 1} <= starts}
    pauses = [at for at in pauses if at not in joins]

    def nearest(at: int) -> list[Claim]:
        def distance(claim: Claim) -> int:
            crossed = abs(bisect(pauses, at) - bisect(pauses, claim.at))
            return abs(claim.at - at) + (9 if claim.at > at else 4) * crossed + 3 * claim.sign

        if len(claims) == 1:
            return claims
        best = min(claims, key=distance)
        # "Fibrotic bands" is one thing, and so is a word that is a sign of two findings.
        return [
            claim
            for claim in claims
            if claim.at == best.at or (claim.finding == best.finding and abs(claim.at - best.at) < 3)
        ]

    # In "a left effusion, right side dry", the second place has nothing in it.
    empty = {bisect(pauses, at) for at, meaning in clause if "clears" in meaning} - {
        bisect(pauses, claim.at) for claim in claims if not claim.sign
    }
    placed = [(at, places) for at, places in places_in(clause) if bisect(pauses, at) not in empty]
    sized = list(sizes_in(clause))
    for at, places in placed:
        for claim in nearest(at):
            claim.places |= places
    for at, size in sized:
        phrase = bisect(pauses, at)
        beside = [
            places
            for near, places in placed
            if len(placed) == len(sized) == 1 or bisect(pauses, near) == phrase
        ]
        for claim in nearest(at):
            claim.sizes.add(size)
            if len(beside) == len(beside[0] if beside else ()) == 1:
                claim.pairs |= {(size, place) for place in beside[0] & claim.places}


def settle(claims: list[Claim], setting: Setting) -> None:
    # In "no left effusion or pneumothorax", one side may be meant for all.
    denied = {place for claim in claims if claim.status == ABSENT for place in claim.places}
    sides = {side for side, _ in setting.places}
    for claim in claims:
        about = FINDINGS.get(claim.finding, {})
        places = (claim.places | denied if claim.status == ABSENT else claim.places) or (
            set() if about.get("vague") else set(setting.places)
        )
        sided = about.get("sided", True)
        claim.places = {
            (side or (min(sides) if len(sides) == 1 else ""), lobe) for side, lobe in places if sided
        }
