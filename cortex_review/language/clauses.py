"""What one clause claims: each finding in it, with its status and its details."""

from cortex_review.language.mentions import ABSENT, PRESENT, UNCERTAIN, UNNAMED, WEIGHED, Details
from cortex_review.language.phrases import Phrase, phrases_of
from cortex_review.language.status import STANCE_CUES, STATED, VERBS, stances
from cortex_review.language.subjects import USUAL, Context, coordinated, subjects_of
from cortex_review.language.terms import Term
from cortex_review.language.vocabulary import DENIES, HINTS, NAMES, ONLY_DENIED, Finding, vocabulary

# A Mention's fields, without its sentence.
Claim = tuple[str, str, Details, Term, Term | None, bool, bool, bool]
# By finding: the index of its head, its status, and how the head bears on it.
_Found = dict[str, tuple[int, str, str]]
_NOTHING: frozenset = frozenset()


class Clause:
    def __init__(self, terms: list[Term], words: list[str], cues: set[str], context: Context) -> None:
        self.terms, self.words, self.cues, self.context = terms, words, cues, context
        self.known = vocabulary()
        self.phrases = phrases_of(terms, words)
        self.stances = {} if cues.isdisjoint(STANCE_CUES) else stances(terms, words)

    def claims(self) -> list[Claim]:
        claims: list[Claim] = []
        for position, phrase in enumerate(self.phrases):
            found = self._findings(position)
            for finding, (index, status, how) in found.items():
                if len(found) == 1 or not self._gives_way(finding, found):
                    claims.append(self._claim(position, self.known.findings[finding], index, status, how))
            if not found and (phrase.details.places or phrase.details.sizes):
                claims += self._unnamed(phrase)
        return claims

    def _findings(self, position: int) -> _Found:
        found: _Found = {}
        phrase = self.phrases[position]
        for index in phrase.heads:
            meaning, said = self.terms[index][2], self.stances.get(index, STATED)[0]
            readings = [reading for reading in meaning.findings if self._fits(reading[0], phrase)]
            if meaning.appearance:
                makes = self.known.makes[meaning.appearance]
                subjects = subjects_of(self.terms, self.phrases, position, index, self.context)
                if subjects != [USUAL]:
                    readings += [makes[name] for name in subjects]
                elif (
                    said == ABSENT
                    or phrase.details.places
                    or meaning.appearance not in self.known.if_unplaced
                ):
                    readings.append(makes[self.known.usually_in[meaning.appearance]])
                else:
                    readings.append((self.known.if_unplaced[meaning.appearance], NAMES))
            for finding, how in readings:
                if (how == DENIES and said != PRESENT) or (how == ONLY_DENIED and said != ABSENT):
                    continue
                status = ABSENT if how == DENIES else said
                if status == ABSENT:
                    finding = self.known.findings[finding].if_denied or finding
                if finding not in found or (found[finding][2] != NAMES and how == NAMES):
                    found[finding] = (index, status, how)
        return found

    def _fits(self, finding: str, phrase: Phrase) -> bool:
        """A word for something in the lung means something else in "a scar in the kidney"."""
        named = phrase.details.structures
        if not named or not self.known.findings[finding].in_lung:
            return True
        return not all(self.known.structures[name].region for name in named)

    def _gives_way(self, finding: str, found: _Found) -> bool:
        """A general word adds nothing beside a particular one, as in "the nodes are enlarged"."""
        about, status = self.known.findings[finding], found[finding][1]
        for other, (_, its, how) in found.items():
            # Nor does a sign of a finding that is much like the one named: "band-like atelectasis".
            if (
                found[finding][2] == HINTS
                and how == NAMES
                and other in self.known.kin[finding] - about.covers
            ):
                return not self.known.findings[other].covers
            if other in about.covers and how != HINTS and not about.whole_organ:
                # But "a few nodes, which are not enlarged, are seen" says both things.
                return its == status or (bool(about.if_denied) and not self._is_seen())
        return False

    def _is_seen(self) -> bool:
        described = any(one.degree or one.number or one.size for _, _, one in self.terms)
        return described or "seen" in self.cues or "affirms" in self.cues

    def _unnamed(self, phrase: Phrase) -> list[Claim]:
        """A place or a size with no known finding may be about the finding before, which the reader knows."""
        own = self.terms[phrase.start : phrase.end]
        head = self.terms[phrase.heads[0]] if phrase.heads else phrase.details.terms[0]
        if stands_in := next((term for term in own if "stands in" in term[2].cues), None):
            return [(UNNAMED, ABSENT, phrase.details, stands_in, stands_in, False, False, True)]
        # "Rather than" dismisses only what follows it.
        own = [
            term for term in own if "dismisses" not in term[2].cues or term[0] < phrase.details.terms[-1][0]
        ]
        if any(index in self.stances for index in phrase.heads) or any(
            meaning.appearance == "normal" or not meaning.cues.isdisjoint(STANCE_CUES - {"doubts"})
            for _, _, meaning in own
        ):
            return []
        status = WEIGHED if "supposes" in self.cues else PRESENT
        return [(UNNAMED, status, phrase.details, head, None, True, False, True)]

    def _claim(self, position: int, about: Finding, index: int, status: str, how: str) -> Claim:
        phrase, cues, finding = self.phrases[position], self.cues, about.name
        details = fitted(self._placed(position, status), about)
        if (
            phrase.zones
            and about.in_lung
            and about.extent != "single"
            and len({not side for side, _ in phrase.zones}) == 1
        ):
            details = details._replace(places=phrase.zones)
        if about.if_denied and status == PRESENT and not details.sizes and self._reassures():
            finding, status = about.if_denied, ABSENT
        described = bool(details.sizes or (details.places and not details.inferred))
        known = "the" in cues and self._follows_the(phrase, index)
        definite = described or known or bool(details.degree) or "seen" in cues or "affirms" in cues
        if status == UNCERTAIN and known and described:
            # In "it may be the left effusion", the doubt is not about the effusion.
            status = PRESENT
        elif (
            "supposes" in cues
            and not (status == PRESENT and known and described)
            and self._reaches("supposes", index, definite)
        ):
            status = WEIGHED
        elif not (known or details.sizes or (described and any(side for side, _ in details.places))):
            general = "generalises" in cues and self._reaches("generalises", index, definite)
            advised = "advises" in cues and any("advises" in one.cues for _, _, one in self.terms[:index])
            status = WEIGHED if general or (advised and self._reaches("advises", index, definite)) else status
        partial = status == ABSENT and (
            self._is_partial(phrase, about) or (how == NAMES and self._is_qualified(phrase))
        )
        cue = self.terms[index] if how == DENIES else self.stances.get(index, STATED)[1]
        return (finding, status, details, self.terms[index], cue, how == HINTS, partial, definite)

    def _reassures(self) -> bool:
        """Whether nodes are named only to be called small or normal."""
        normal = "seen" not in self.cues and any(one.appearance == "normal" for _, _, one in self.terms)
        return normal or "reassures" in self.cues

    def _follows_the(self, phrase: Phrase, index: int) -> bool:
        first = self.terms[index][0]
        return any(
            "the" in one.cues and first - last < 6 for _, last, one in self.terms[phrase.start : index]
        )

    def _reaches(self, cue: str, index: int, definite: bool) -> bool:
        """Not if a comma parts it from the cue: "a left nodule is seen, which should be followed"."""
        for at, (_, _, meaning) in enumerate(self.terms):
            if cue in meaning.cues:
                between = self.terms[min(at, index) + 1 : max(at, index)]
                parted = any(self.words[first] == "," for first, _, _ in between)
                # What comes after "would show" is still supposed, until another verb states something.
                stated = at > index or any(not one.cues.isdisjoint(VERBS) for _, _, one in between[1:])
                if not (parted and stated and (definite or self.stances.get(index, STATED)[0] == ABSENT)):
                    return True
        return False

    def _is_partial(self, phrase: Phrase, about: Finding) -> bool:
        cues = self.cues
        if about.whole_organ and ("aspects" in cues or "narrows" in cues):
            return True
        if "narrows" in cues:
            # The word may stand before an earlier item of the same list: "no other nodule or mass".
            first = min(
                (at for at, stance in self.stances.items() if stance[0] == ABSENT), default=phrase.start
            )
            start = min(phrase.start, next(one.start for one in self.phrases if one.end > first))
            shared = any("others" in one.cues for _, _, one in self.terms[start:])
            if shared or any("narrows" in one.cues for _, _, one in self.terms[phrase.start : phrase.end]):
                return True
        local = {"local", "lacks"} if about.extent == "focal" else {"local"}
        return not cues.isdisjoint(local) and any(
            not one.cues.isdisjoint(local) for _, _, one in self.terms[: phrase.end]
        )

    def _is_qualified(self, phrase: Phrase) -> bool:
        """Whether a word that the vocabulary does not know stands before it, as in "no fixed lesion"."""
        index = phrase.heads[0]
        first = self.terms[index][0]
        return (
            index > 0
            and self.terms[index - 1][1] < first - 1
            and self.stances.get(index, STATED)[1] in self.terms[:index]
        )

    def _placed(self, position: int, status: str) -> Details:
        """A phrase with no place of its own takes that of the list that it is in, or of its heading."""
        details, headed = self.phrases[position].details, self.context.places
        if details.places:
            sides = {side for side, _ in headed}
            if len(sides) == 1 and any(not side for side, _ in details.places):
                places = frozenset((side or min(sides), lobe) for side, lobe in details.places)
                return details._replace(places=places)
            return details
        shared = self._shared_places(position, status) if len(self.phrases) > 1 else None
        return details._replace(places=shared or headed, inferred=True) if shared or headed else details

    def _shared_places(self, position: int, status: str) -> frozenset | None:
        phrases, terms = self.phrases, self.terms
        for later in range(position + 1, len(phrases)):
            other = phrases[later]
            if not coordinated(terms, phrases[later - 1], other):
                break
            if other.details.places:
                # "Atelectasis and scarring in the lingula", but not "cardiomegaly and left effusion".
                if other.details.terms[-1][0] > terms[other.heads[0]][0]:
                    return other.details.places
                break
        for other in phrases[:position][::-1]:
            if other.details.places:
                denied = self.stances.get(other.heads[0], STATED)[0] == ABSENT
                # "No left effusion or pneumothorax", and "in the lingula there are scars and nodules".
                leads = (
                    "preposition" in terms[other.start][2].cues
                    and other.details.terms[0][0] < terms[other.heads[0]][0]
                )
                alike = denied if status == ABSENT else leads and not denied
                return other.details.places if alike else None
        return None


def fitted(details: Details, about: Finding) -> Details:
    """Only the lungs have lobes, and some findings have no side either."""
    if not details.places or (about.in_lung and about.extent != "single"):
        return details
    if about.extent == "single":
        return details._replace(places=_NOTHING, pairs=_NOTHING)
    if not any(lobe for _, lobe in details.places):
        return details
    sides = [side for side, lobe in details.places if not lobe] or [
        side for side, _ in details.places if side
    ]
    pairs = frozenset((size, (side, "")) for size, (side, _) in details.pairs if side in sides)
    return details._replace(places=frozenset((side, "") for side in sides), pairs=pairs)
