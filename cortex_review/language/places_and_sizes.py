"""The places and the measurements in a clause, each with the position of its first word."""

from collections.abc import Iterator

from cortex_review.language.vocabulary import Term

SIDES, OTHER_SIDE = frozenset(("right", "left")), "other"
_LOBES = frozenset(("upper", "middle", "lower"))
# (side, lobe), either of which may be empty.
Place = tuple[str, str]
# Millimetres, with a number for each dimension given.
Size = tuple[float, ...]


def places_in(clause: list[Term]) -> list[tuple[int, set[Place]]]:
    """A side goes with the lobe next to it, and a lobe alone with the side named just before."""
    found: list[tuple[int, set[Place]]] = []
    landmarks = [at for at, meaning in clause if "relates" in meaning]
    for at, meaning in clause:
        if "place" not in meaning or any(0 < at - landmark < 4 for landmark in landmarks):
            continue
        words = set(meaning["place"].split())
        sides, lobes = words - _LOBES, words & _LOBES
        last, earlier = found[-1] if found else (-99, set())
        its_sides, its_lobes = ({place[part] for place in earlier} - {""} for part in (0, 1))
        if not sides and at - last < (4 if "middle" in lobes else 7):
            sides = its_sides
            at = at if its_lobes else found.pop()[0]
        elif not lobes and its_lobes and not its_sides and at - last < 6:
            at, lobes = found.pop()[0], its_lobes
        places = {(side, lobe) for side in sides or [""] for lobe in lobes or [""]}
        found.append((at, {(side or ("right" if lobe == "middle" else ""), lobe) for side, lobe in places}))
    return found


def sizes_in(clause: list[Term]) -> Iterator[tuple[int, Size]]:
    """Not those that are limits: "under 6 mm", "the 10 mm threshold"."""
    for index, (at, meaning) in enumerate(clause):
        if "size" in meaning:
            near = [other for start, other in clause[:index] if at - start < 4]
            near += [other for start, other in clause[index + 1 : index + 2] if start - at < 5]
            if not any("limits" in other or "doubts" in other for other in near):
                yield at, meaning["size"]


def alike(one: Size, other: Size) -> bool:
    """Whether some dimension is the same, as near as rounding makes it."""
    return any(abs(a - b) <= max(0.5, 0.12 * max(a, b)) for a in one for b in other)
