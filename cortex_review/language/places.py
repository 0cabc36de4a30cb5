"""Puts a phrase's sides and lobes together into places, and gives each size its place."""

from cortex_review.language.mentions import Place, Size
from cortex_review.language.terms import Term

# Places, after the index of the term that names them.
Placed = tuple[int, set[Place]]


def _parted(clause: list[Term], one: int, other: int) -> bool:
    return any("pauses" in meaning.cues for _, _, meaning in clause[min(one, other) : max(one, other)])


def places_in(clause: list[Term], located: list[int], words: list[str], zones: bool = False) -> list[Placed]:
    """A lobe takes the side that follows it ("upper lobe of the left lung"), or else the last one named.

    With `zones`, a word such as "basal" counts as its lobe.
    """
    located = [at for at in located if (one := clause[at][2]).sides or one.lobes or (zones and one.zone)]
    found: list[Placed] = []
    sides: tuple[str, ...] = ()
    # The last side if it has no lobe yet, and the last that an earlier lobe has taken.
    bare, taken = None, -1
    for position, index in enumerate(located):
        first, last, meaning = clause[index]
        lobes = meaning.lobes or ((meaning.zone,) if meaning.zone and zones else ())
        if not lobes:
            if index > taken:
                # "Right and left lower lobes" has two sides, but "right lung and left lower lobe" two places.
                if bare is not None and index == bare + 2 and first - clause[bare][1] == 2:
                    found.pop()
                    sides += meaning.sides
                else:
                    sides = meaning.sides
                bare = index
                found.append((index, {(side, "") for side in sides}))
            continue
        if (meaning.segment or not meaning.lobes) and found and _refines(clause, found[-1], index):
            # The segment in "lower lobe posterobasal segment" is no second place, but the lingula has a side.
            its = "".join(meaning.sides)
            found[-1] = (found[-1][0], {(side or its, lobe) for side, lobe in found[-1][1]})
            continue
        own = meaning.sides
        after_side = bare is not None and first - clause[bare][1] < 3
        if not own and not after_side and (later := _side_after(clause, located[position:], words)):
            own = sides = clause[later][2].sides
            taken = later
        if bare is not None and (
            not own or (first - clause[bare][1] < (9 if own == sides else 3 * bool(meaning.segment)))
        ):
            # The written side outranks the one that a segment implies, so "right lingula" is on the right.
            own = sides if len(sides) == 1 and not _parted(clause, bare, index) else own
            found.pop()
        sides, bare = meaning.sides or sides, None
        own = own or sides or (("right", "left") if words[last] == "lobes" and len(lobes) == 1 else ("",))
        places = {(side or "right" if lobe == "middle" else side, lobe) for side in own for lobe in lobes}
        found.append((index, places - {("left", "middle")} or places))
    return found


def _refines(clause: list[Term], last: Placed, index: int) -> bool:
    at, places = last
    own = clause[index][2].sides
    agrees = not own or all(side in ("", *own) for side, _ in places)
    return agrees and all(lobe for _, lobe in places) and not _parted(clause, at, index)


def _side_after(clause: list[Term], located: list[int], words: list[str]) -> int | None:
    """The index of the side in "the upper and lower lobes of the left lung"."""
    for position, index in enumerate(located):
        first, last, meaning = clause[index]
        if not meaning.sides:
            continue
        tied = not {"of", "in", "on"}.isdisjoint(words[max(0, first - 2) : first]) or words[last].endswith(
            "ly"
        )
        if meaning.lobes or not tied or _parted(clause, located[position - 1], index):
            return None
        following = [clause[at] for at in located[position + 1 : position + 2]]
        has_own_lobe = any(one.lobes and not one.segment and start - last < 3 for start, _, one in following)
        return None if has_own_lobe and position > 1 else index
    return None


def pairs_in(clause: list[Term], sized: list[int], placed: list[Placed]) -> frozenset[tuple[Size, Place]]:
    """A size goes with the only place there is, or with the only one between the same two pauses."""
    single = [(at, next(iter(places))) for at, places in placed if len(places) == 1]
    pairs = set()
    for index in sized:
        beside = [place for at, place in single if len(placed) == 1 or not _parted(clause, at, index)]
        if len(beside) == 1:
            pairs.add((clause[index][2].size, beside[0]))
    return frozenset(pairs)
