"""Whether each finding in a clause is stated, denied, doubted or only weighed.

As in NegEx and ConText, a cue reaches forward ("no X or Y") or back ("X and Y were not seen") until a new
statement starts.
"""

from itertools import takewhile

from cortex_review.language.mentions import ABSENT, PRESENT, UNCERTAIN, WEIGHED
from cortex_review.language.terms import Term

# A status, and the cue that gave it.
Stance = tuple[str, Term | None]
STATED: Stance = (PRESENT, None)
VERBS = frozenset(("copula", "seen", "affirms"))
_FORWARD = {"denies": ABSENT, "doubts": UNCERTAIN, "dismisses": WEIGHED}
_BACKWARD = frozenset(("denied", "doubted"))
STANCE_CUES = frozenset(_FORWARD) | _BACKWARD


class _Scope:
    """Walks through a clause, keeping track of which cue is in force."""

    def __init__(self, clause: list[Term], words: list[str]) -> None:
        self.clause, self.words = clause, words
        self.found: dict[int, Stance] = {}
        self.stance = STATED
        # Whether the cue in force has reached a finding yet, and whether its statement has had its verb.
        self.used = self.closed = False
        # The heads that a later "was not seen" would deny.
        self.waiting: list[int] = []
        # Since the last pause: whether something was described as if present, or said outright to be.
        self.described = self.affirmed = False

    def walk(self) -> dict[int, Stance]:
        for index, (_, _, meaning) in enumerate(self.clause):
            if meaning.cues:
                self._cue(index)
            if meaning.head:
                if self.stance is not STATED:
                    self.found[index], self.used = self.stance, True
                if not self.affirmed:
                    self.waiting.append(index)
            elif meaning.degree or meaning.size or meaning.number or "article" in meaning.cues:
                self.described = True
        return self.found

    def _cue(self, index: int) -> None:
        term = self.clause[index]
        cues, denying = term[2].cues, self.stance[0] == ABSENT
        if "pauses" in cues and "denies" not in cues:
            if self.stance is not STATED and self._starts_anew(index):
                self.stance = STATED
            if self.described and "alternative" not in cues:
                self.waiting = []
            self.described = self.affirmed = False
        elif "denied" in cues or ("denies" in cues and self._stands_alone(index)):
            self._deny_earlier(index)
        elif "doubted" in cues:
            last = [at for at in range(index) if self.clause[at][2].head][-1:]
            for at in last if self.words[term[0]] == "?" else self.waiting or last:
                self.found.setdefault(at, (UNCERTAIN, term))
        elif not cues.isdisjoint(_FORWARD):
            status = next(_FORWARD[cue] for cue in _FORWARD if cue in cues)
            if status == ABSENT and self.words[term[0] - 1] == ":":
                # In "Lung lesions: no nodule", the label only names the subject.
                self.found |= dict.fromkeys(self.waiting, (WEIGHED, term))
            # "No finding to suggest X" and "nothing suspicious for X" still deny.
            if status == ABSENT or not denying or self.closed:
                self.stance, self.used, self.closed = (status, term), False, False
            self.waiting = []
        elif denying and (self._presupposes(index) if self.used else "absorbs" in cues):
            self.stance = STATED
        elif not cues.isdisjoint(VERBS) and not self._denial_follows(index):
            self.waiting, self.closed, self.affirmed = [], self.used, "seen" not in cues
            # "A patient with a history of trauma has a fracture."
            if self.stance[0] == WEIGHED and "seen" not in cues:
                self.stance = STATED

    def _stands_alone(self, index: int) -> bool:
        """As in "Pneumothorax: no" and "the effusion is small, but a nodule is not"."""
        first, last, _ = self.clause[index]
        return first > 0 and self.words[last + 1 :] in ([], ["|"]) and self.words[last] in ("no", "not")

    def _deny_earlier(self, index: int) -> None:
        term = self.clause[index]
        denied = self.waiting if self.stance[0] != ABSENT else []
        if "stands in" in term[2].cues and self._names_next(index):
            # "I do not see any effusion" and "nodes: none enlarged" deny what follows.
            self.stance, self.used, self.closed, self.waiting = (ABSENT, term), False, False, []
            return
        if "stands in" in term[2].cues:
            # "I looked for a nodule and found none."
            earlier = [at for at in range(index) if self.clause[at][2].head]
            sought = [at for at in earlier if self.found.get(at, STATED)[0] == WEIGHED]
            denied = sought or denied or earlier[-1:]
        self.found |= dict.fromkeys(denied, (ABSENT, term))
        # What follows is denied too, in "nodes were not seen in pathological size".
        self.stance, self.used, self.closed, self.waiting = (ABSENT, term), True, True, []

    def _names_next(self, index: int) -> bool:
        following = takewhile(lambda term: "pauses" not in term[2].cues, self.clause[index + 1 :])
        return any(meaning.head for _, _, meaning in following)

    def _denial_follows(self, index: int) -> bool:
        last = self.clause[index][1]
        for at in range(index + 1, min(index + 3, len(self.clause))):
            first, _, meaning = self.clause[at]
            if first - last < 3 and (not meaning.cues.isdisjoint(_BACKWARD) or self._stands_alone(at)):
                return True
        return False

    def _presupposes(self, index: int) -> bool:
        """As in "no cavity within the mass", which does not deny the mass."""
        before, own = self.clause[index - 1][2].cues, self.clause[index][2].cues
        if "the" not in own or before.isdisjoint(("preposition", "relates")):
            return False
        for _, _, meaning in self.clause[index + 1 : index + 5]:
            if meaning.head:
                return not meaning.structure and meaning.appearance != "pathological"
            if not meaning.cues.isdisjoint(("pauses", "preposition", *VERBS)):
                break
        return False

    def _starts_anew(self, index: int) -> bool:
        """Whether a new statement starts after this pause, and not the next item of a list under one cue."""
        first, _, meaning = self.clause[index]
        pause, after_comma, rest = self.words[first], self.words[first - 1] == ",", self.clause[index + 1 :]
        if not rest or "alternative" in meaning.cues:
            return False
        if pause == "(":
            return self.closed
        if pause == "," and self.stance[0] == WEIGHED and not self.used:
            return True
        if pause in ("which", "with"):
            return after_comma
        if pause in (":", "|", "—"):
            return self.used
        if pause not in (",", "and"):
            return False
        upcoming = rest[0][2]
        if "affirms" in upcoming.cues or "copula" in upcoming.cues:
            return True
        listed, verb, normal = _look_ahead(rest)
        if normal or (verb and (self.closed or ("the" in upcoming.cues and self.used and not listed))):
            return True
        if listed or self.closed:
            return False
        if upcoming.degree or upcoming.size or upcoming.number or "article" in upcoming.cues:
            return self.used or pause == ","
        return upcoming.anchor and pause == "," and self._is_note(rest)

    def _is_note(self, rest: list[Term]) -> bool:
        """As after the comma in "no effusion, heart enlarged" and "no effusion, left pneumothorax"."""
        for _, last, meaning in rest:
            if meaning.head:
                return self.used and (
                    self.words[last].endswith("ed") or rest[0][2].sides in (("left",), ("right",))
                )
            if "pauses" in meaning.cues:
                break
        return False


def _look_ahead(rest: list[Term]) -> tuple[bool, bool, bool]:
    """Whether the words up to the next verb hold an "or", whether there is a verb, and if they say "normal"."""
    listed = False
    for _, _, meaning in rest:
        if meaning.appearance == "normal":
            return listed, False, not listed
        if "denies" in meaning.cues:
            break
        if not meaning.cues.isdisjoint(VERBS):
            return listed, True, False
        listed = listed or "alternative" in meaning.cues
    return listed, False, False


def stances(clause: list[Term], words: list[str]) -> dict[int, Stance]:
    """By the index of each head that is not simply stated."""
    return _Scope(clause, words).walk()
