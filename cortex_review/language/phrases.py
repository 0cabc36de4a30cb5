"""Parts a clause into one phrase for each thing that it says, and reads each phrase's details."""

from cortex_review.language.mentions import Details, Place
from cortex_review.language.places import pairs_in, places_in
from cortex_review.language.terms import Term

_NO_DETAILS = Details()
_NOTHING: frozenset = frozenset()
_OPENS = frozenset(("affirms", "denies", "article"))
_OF_NODES = frozenset(("enlargement", "pathological"))
# How many words after "next to" a structure is still only a landmark.
_LANDMARK_WORDS = 5


class Phrase:
    """`start` and `end` bound its terms in the clause, and `heads` are the indexes of those that say what."""

    __slots__ = ("details", "end", "heads", "start", "structures", "zones")

    def __init__(self, start: int, end: int, heads: list[int]) -> None:
        self.start, self.end, self.heads = start, end, heads
        # The indexes of the structures that it is about, which leaves out landmarks.
        self.structures: list[int] = []
        self.details = _NO_DETAILS
        # Its places if words such as "basal" are taken for lobes.
        self.zones: frozenset[Place] = _NOTHING


def phrases_of(clause: list[Term], words: list[str]) -> list[Phrase]:
    heads = [index for index, term in enumerate(clause) if term[2].head]
    phrases = [Phrase(0, len(clause), heads[:1])]
    for index in heads[1:]:
        if (start := _boundary(clause, phrases[-1].heads[-1], index, words)) is None:
            phrases[-1].heads.append(index)
        else:
            phrases[-1].end = start
            phrases.append(Phrase(start, len(clause), [index]))
    for phrase in phrases:
        _read_details(phrase, clause, words)
    return phrases


def _boundary(clause: list[Term], head: int, following: int, words: list[str]) -> int | None:
    """Where the next head's phrase starts. None if both heads are about one thing."""
    pauses: list[int] = []
    anchored = linked = False
    for index in range(head + 1, following):
        meaning = clause[index][2]
        if meaning.anchor:
            anchored = anchored or not pauses or _goes_on(clause, pauses[0], words)
        elif "pauses" in meaning.cues or "denies" in meaning.cues:
            pauses.append(index)
        elif "equates" in meaning.cues and all(
            words[clause[at][0]] in (",", "(", "which", "that") for at in pauses
        ):
            return None
        elif "copula" in meaning.cues and not pauses:
            linked = True
    if pauses:
        # "The nodes are not enlarged" is about one thing.
        linked = linked or bool(clause[head][2].structure and clause[following][2].appearance in _OF_NODES)
        if linked and len(pauses) == 1 and "denies" in clause[pauses[0]][2].cues:
            return None
        return _last_pause(clause, pauses) if anchored else pauses[0]
    describing = not any(meaning.cues for _, _, meaning in clause[head + 1 : following])
    if linked or describing or not anchored or clause[following][0] - clause[head][1] < 3:
        return None
    # With no pause, the next head takes only the words that stand right before it.
    start = following
    while start - 1 > head and clause[start - 1][1] + 1 == clause[start][0] and not clause[start - 1][2].cues:
        start -= 1
    return start


def _goes_on(clause: list[Term], pause: int, words: list[str]) -> bool:
    """Whether the words after a pause still describe what came before it: ", mostly in the upper lobes"."""
    word, after = words[clause[pause][0]], clause[pause + 1][2]
    if word == ",":
        return bool(after.size) or not after.cues.isdisjoint(("pronoun", "seen", "continues"))
    if word == "with":
        return (
            bool(after.size)
            or "pronoun" in after.cues
            or (after.cues == {"article"} and "aspects" in clause[pause + 2][2].cues)
        )
    return word in ("(", ":", "|", "which", "that") and not (after.degree or "article" in after.cues)


def _last_pause(clause: list[Term], pauses: list[int]) -> int:
    """The last, unless a new subject starts earlier: "X is seen in A, B and C are normal"."""
    for pause in pauses[:-1]:
        before, own, after = (clause[at][2] for at in (pause - 1, pause, pause + 1))
        ends_statement = "seen" in before.cues or "denied" in before.cues
        describes = after.size or not after.cues.isdisjoint(("pronoun", "continues"))
        opens = not after.cues.isdisjoint(_OPENS) and "aspects" not in clause[pause + 2][2].cues
        if "denies" in own.cues or ((ends_statement or opens) and not describes):
            return pause
    return pauses[-1]


def _read_details(phrase: Phrase, clause: list[Term], words: list[str]) -> None:
    located: list[int] = []
    sized: list[int] = []
    used: list[Term] = []
    landmarks: list[int] = []
    number = degree = ""
    landmark_until = -1
    for index in range(phrase.start, _own_end(phrase, clause, words)):
        first, last, meaning = term = clause[index]
        if cues := meaning.cues:
            if "relates" in cues:
                landmark_until = last + _LANDMARK_WORDS
            elif landmark_until > 0 and "alternative" not in cues:
                ends = (
                    "pauses" in cues
                    or "copula" in cues
                    or (words[first] in ("in", "on") and landmark_until - first < 4)
                )
                landmark_until = -1 if ends else landmark_until
        if meaning.size:
            if not _is_measurement(clause, index):
                continue
            sized.append(index)
        elif meaning.anchor:
            if (
                first <= landmark_until
                and not meaning.head
                and not any(one.lobes for _, _, one in clause[index : index + 3])
            ):
                landmarks.append(index)
                continue
            if words[last] == "both" and not _names_pair(clause, index):
                continue
            if meaning.structure or meaning.lobes:
                phrase.structures.append(index)
            if meaning.sides or meaning.lobes or meaning.zone or meaning.segment:
                located.append(index)
        elif meaning.degree and not degree:
            degree = meaning.degree
        elif meaning.number and not number and any(-3 < clause[at][0] - last < 8 for at in phrase.heads):
            number = meaning.number
        else:
            continue
        used.append(term)
    # "Behind the left oblique fissure" gives a side, if nothing else does.
    inferred = (
        bool(landmarks)
        and not located
        and bool(located := [at for at in landmarks if clause[at][2].sides][:1])
    )
    used += [clause[at] for at in located] if inferred else []
    if not used:
        return
    places, pairs = _NOTHING, _NOTHING
    segments: tuple[str, ...] = ()
    if len(located) > 1 and any(clause[at][2].lobes for at in located):
        # A lobe that is named outranks "the bases" and "the apices".
        located = [at for at in located if not clause[at][2].zone]
    if located:
        placed = places_in(clause, located, words)
        places = frozenset([place for _, group in placed for place in group])
        pairs = pairs_in(clause, sized, placed) if sized else _NOTHING
        segments = tuple([segment for index in located if (segment := clause[index][2].segment)])
        if any(clause[index][2].zone for index in located):
            phrase.zones = frozenset(
                place for _, group in places_in(clause, located, words, True) for place in group
            )
    sizes = frozenset([clause[index][2].size for index in sized]) if sized else _NOTHING
    structures = tuple([clause[index][2].structure or "lung" for index in phrase.structures])
    phrase.details = Details(
        places, sizes, pairs, segments, structures, number, degree, inferred, tuple(used)
    )


def _own_end(phrase: Phrase, clause: list[Term], words: list[str]) -> int:
    """In "the mass does not invade the chest wall", what follows the denial is not where the mass is."""
    if not phrase.heads:
        return phrase.end
    for index in range(phrase.heads[-1] + 1, phrase.end - 1):
        _, last, meaning = clause[index]
        if "denies" in meaning.cues and words[last] in ("not", "t") and clause[index + 1][0] > last + 1:
            known = any("the" in one.cues for _, _, one in clause[phrase.start : phrase.heads[0]])
            goes_on = any("pauses" in one.cues for _, _, one in clause[index : phrase.end])
            return index if known and not goes_on else phrase.end
    return phrase.end


def _names_pair(clause: list[Term], index: int) -> bool:
    """Whether "both" is about the two sides, as in "both lungs" and not in "both nodes are enlarged"."""
    following = clause[index + 1 : index + 2]
    return any(
        one.anchor and not one.head and not one.size and first - clause[index][1] < 3
        for first, _, one in following
    )


def _is_measurement(clause: list[Term], index: int) -> bool:
    """Unlike a limit ("under 6 mm"), a distance ("3 cm above the carina") or an earlier value."""
    first, last, _ = clause[index]
    for _, end, meaning in clause[max(0, index - 3) : index][::-1]:
        if first - end > 3 or meaning.head or meaning.anchor or "pauses" in meaning.cues:
            break
        if "limits" in meaning.cues:
            return False
    for start, _, meaning in clause[index + 1 : index + 3]:
        if start - last > 3 or meaning.head or "pauses" in meaning.cues:
            break
        if "limited" in meaning.cues or (start == last + 1 and "relates" in meaning.cues):
            return False
    return True
