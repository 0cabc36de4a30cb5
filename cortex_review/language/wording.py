"""Places and sizes in words."""

from collections.abc import Iterable

from cortex_review.language.mentions import SIDES, Place, Size
from cortex_review.language.vocabulary import LOBES


def _joined(words: list[str]) -> str:
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def place_words(places: Iterable[Place]) -> str:
    """Such as "right", "bilateral", "left lower lobe" or "right and left upper lobes"."""
    places = set(places)
    sides = {side for side, _ in places if side}
    lobed = []
    for lobe in LOBES:
        if named := [side for side in ("right", "left") if (side, lobe) in places]:
            lobed.append(f"{' and '.join(named)} {lobe} lobe{'s' * (len(named) - 1)}")
        elif ("", lobe) in places:
            lobed.append(f"{lobe} lobe")
    if not lobed:
        return "bilateral" if sides == SIDES else "".join(sides)
    return _joined(
        lobed + [f"{side} lung" for side in sorted(sides - {side for side, lobe in places if lobe})]
    )


def size_words(sizes: Iterable[Size]) -> str:
    return _joined([" × ".join(f"{one:g}" for one in size) + " mm" for size in sorted(sizes)[-3:]])


def where(places: Iterable[Place]) -> str:
    """Such as "on the right", "on both sides" or "in the left lower lobe"."""
    words = place_words(places)
    return "on both sides" if words == "bilateral" else f"{'on' if words in SIDES else 'in'} the {words}"
