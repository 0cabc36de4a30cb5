"""Which structure a word such as "nodule", "enlarged" or "normal" is said of."""

from typing import NamedTuple

from cortex_review.language.mentions import Place
from cortex_review.language.phrases import Phrase
from cortex_review.language.status import VERBS
from cortex_review.language.terms import Term
from cortex_review.language.vocabulary import vocabulary

_PARTS = VERBS | {"denied", "denies", "article"}
# These are said of all the structures that are listed, and any other only of those that "and" or "or" joins.
_SHARED = frozenset(("normal", "abnormality", "calcification", "plaque", "dilatation", "fluid", "thickening"))
# Words this common mean something only right beside their structure.
_VAGUE = {"increase": 3, "prominence": 4, "shift": 9, "midline": 7, "opacity": 12}
# With no structure in their own sentence, these may still be about the organ of the sentence before.
_CARRIED_OVER = frozenset(("lesion", "mass", "collapse", "nodule"))
_NEVER_CARRIED_OVER = frozenset(
    ("normal", "abnormality", "pathological", "increase", "air", "thickening", "shift")
)


# Stands for an appearance's usual place, when nothing names one.
USUAL = ""


class Context(NamedTuple):
    """What the heading, the label and the earlier words say that a clause may be about."""

    labelled: tuple[str, ...] = ()
    earlier: tuple[str, ...] = ()
    places: frozenset[Place] = frozenset()


def coordinated(clause: list[Term], one: Phrase, following: Phrase) -> bool:
    """As in "effusion or thickening on the left", where no verb or new statement parts the two."""
    for index in range(one.heads[-1] + 1, following.heads[0]):
        if not clause[index][2].cues.isdisjoint(_PARTS):
            return False
    return True


def subjects_of(
    clause: list[Term], phrases: list[Phrase], position: int, index: int, context: Context
) -> list[str]:
    """Its own phrase comes first, then its neighbours, then the context, and last its usual place."""
    known, phrase, appearance = vocabulary(), phrases[position], clause[index][2].appearance
    makes, usual, named = known.makes[appearance], known.usually_in[appearance], phrase.details.structures
    if named:
        if own := _listed(clause, phrase, index, appearance):
            return own
        if usual and any(known.structures[name].region for name in named):
            return []

    def admits(found: list[str]) -> bool:
        """Its own structures do not fit. They rule out another, unless they are where that one lies."""
        around = (
            known.findings[makes[found[0]][0]].sites.union(known.structures[found[0]].lineage)
            if found
            else ()
        )
        return bool(found) and all(name in around for name in named)

    if len(phrases) > 1 and admits(found := _borrowed(clause, phrases, position, appearance)):
        return found
    found = [name for name in context.labelled if name in makes]
    if usual and usual in context.labelled and not (appearance in _VAGUE and named):
        return [usual]
    if admits(found):
        return found if appearance in ("normal", "abnormality") else found[:1]
    found = [name for name in context.earlier if name in makes][:1]
    if admits(found) and appearance not in _NEVER_CARRIED_OVER:
        elsewhere = known.structures[found[0]].region and not phrase.details.places
        if not usual or (elsewhere and appearance in _CARRIED_OVER):
            return found
    if not usual or (appearance in _VAGUE and named):
        return []
    # A mass in a sentence about the abdomen is not in the lung, and fluid in the oesophagus is no effusion.
    others = {
        known.structures[one.structure or "lung"].lineage[-1]
        for _, _, one in clause
        if one.structure or one.lobes
    }
    if others and others.isdisjoint(("lung", "pleura")):
        elsewhere = all(known.structures[name].region or name in ("oesophagus", "hiatus") for name in others)
        if elsewhere and (usual == "lung" or (named and usual == "pleura")):
            return []
    return [USUAL]


def _borrowed(clause: list[Term], phrases: list[Phrase], position: int, appearance: str) -> list[str]:
    """From the end of its list ("fluid or air in the pleura"), or else from the phrase before it."""
    for later in range(position + 1, len(phrases)):
        other = phrases[later]
        if not coordinated(clause, phrases[later - 1], other):
            break
        if other.structures:
            if other.structures[-1] > other.heads[0]:
                return _listed(clause, other, other.heads[-1], appearance)
            break
    known = vocabulary()
    for earlier in range(position - 1, -1, -1):
        other = phrases[earlier]
        if not other.structures:
            continue
        found = _listed(clause, other, other.heads[-1], appearance)
        if not found or not (usual := known.usually_in[appearance]):
            return found
        # A nodule or an effusion is in its usual place, unless the words tie it closely to the other.
        if phrases[position].details.places:
            return []
        listed = coordinated(clause, phrases[position - 1], phrases[position])
        if usual == "lung":
            return found if known.structures[found[0]].region and other.structures[0] < other.heads[0] else []
        return found if listed or clause[other.heads[-1]][2].appearance == "normal" else []
    return []


def _listed(clause: list[Term], phrase: Phrase, index: int, appearance: str) -> list[str]:
    """The nearest structure that fits, with any that are listed along with it."""
    makes, first = vocabulary().makes[appearance], clause[index][0]
    names = {
        at: name
        for at, name in zip(phrase.structures, phrase.details.structures, strict=True)
        if name in makes
    }
    if appearance in _VAGUE:
        reach = _VAGUE[appearance]
        names = {
            at: one for at, one in names.items() if clause[at][0] - reach <= first <= clause[at][1] + reach
        }
    if len(names) < 2:
        return list(names.values())
    if appearance not in _SHARED:
        # "In the neck, a nodule lies in the thyroid" names the region first and the organ after.
        names = {at: name for at, name in names.items() if name not in ("neck", "upper abdomen")} or names
    order = list(names)
    nearest = min(order, key=lambda at: abs(clause[at][0] - first) + (at > index) / 2)
    found, start = [nearest], order.index(nearest)
    for outward in (order[start + 1 :], order[:start][::-1]):
        last = nearest
        for at in outward:
            low, high = min(last, at), max(last, at)
            if low < index < high:
                break
            if _joined(clause, low, high, index, appearance):
                found.append(at)
            last = at
    return [names[at] for at in found]


def _joined(clause: list[Term], low: int, high: int, index: int, appearance: str) -> bool:
    # "Pleural-pericardial effusion".
    if clause[low][1] + 1 == clause[high][0] and high + 1 == index:
        return appearance in ("fluid", "thickening")
    cue = "pauses" if appearance in _SHARED else "joins"
    return any(cue in clause[at][2].cues for at in range(low + 1, high))
