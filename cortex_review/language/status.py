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
_AUXILIARIES = frozenset(
    word + ending
    for word in ("is", "are", "was", "were", "has", "have", "do", "does", "did")
    for ending in ("", "n")
)
_BACKWARD = frozenset(("denied", "doubted"))
STANCE_CUES = frozenset((*_FORWARD, *_BACKWARD, "follows"))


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
        # The heads of this statement that are named without "the", a side, a size or a degree.
        self.bare: list[int] = []
        # Since the last pause: whether something was described as if present, or said outright to be.
        self.described = self.affirmed = self.particular = self.introduced = False

    def walk(self) -> dict[int, Stance]:
        for index, (_, _, meaning) in enumerate(self.clause):
            if meaning.cues:
                self._cue(index)
            if meaning.head:
                if self.stance is not STATED:
                    self.found[index], self.used = self.stance, True
                    # "Non-fibrotic" denies one word.
                    if (cue := self.stance[1]) and self.words[cue[0]] == "non":
                        self.stance = STATED
                if not self.affirmed:
                    self.waiting.append(index)
                if not (self.affirmed or self.described or self.particular or index in self.found):
                    self.bare.append(index)
            elif meaning.sides or "the" in meaning.cues:
                self.particular = True
            elif meaning.degree or meaning.size or meaning.number:
                self.described = True
            elif "article" in meaning.cues:
                self.introduced = True
        return self.found

    def _cue(self, index: int) -> None:
        term = self.clause[index]
        cues, denying = term[2].cues, self.stance[0] == ABSENT
        if "pauses" in cues and "denies" not in cues:
            if self.stance is not STATED and self._starts_anew(index):
                self.stance = STATED
            if self.words[term[0]] in ("that", "which"):
                self.bare, self.particular = [], True
                return
            if (self.described or (self.introduced and self.particular)) and "alternative" not in cues:
                self.waiting = []
            if not self.waiting or self.words[term[0]] not in (",", "and", "or", "nor"):
                self.bare = []
            self.described = self.affirmed = self.particular = self.introduced = False
        elif "follows" in cues:
            # "The abdomen is ascites-free."
            if index and self.clause[index - 1][2].head and self.clause[index - 1][1] + 1 == term[0]:
                self.found[index - 1] = (ABSENT, term)
        elif "denied" in cues or ("denies" in cues and self._stands_alone(index)):
            self._deny_earlier(index)
        elif "doubted" in cues:
            # In "a lesion (cyst?)" only the cyst is in doubt.
            own = takewhile(lambda at: "pauses" not in self.clause[at][2].cues, range(index - 1, -1, -1))
            heads = [at for at in own if self.clause[at][2].head]
            for at in heads[:1] if self.words[term[0]] == "?" else self.waiting or heads[:1]:
                self.found.setdefault(at, (UNCERTAIN, term))
        elif not cues.isdisjoint(_FORWARD):
            status = next(_FORWARD[cue] for cue in _FORWARD if cue in cues)
            if status == ABSENT and self.words[term[0] - 1] == ":":
                # In "Lung lesions: no nodule", the label only names the subject.
                self.found |= dict.fromkeys(self.waiting, (WEIGHED, term))
            elif status == ABSENT and self._denies_subject(index):
                self.found |= dict.fromkeys(self.bare, (ABSENT, term))
            # "No finding to suggest X" and "nothing suspicious for X" still deny.
            if status == ABSENT or not denying or self.closed:
                self.stance, self.used, self.closed = (status, term), False, False
            if status != UNCERTAIN:
                self.waiting, self.bare = [], []
        elif denying and (self._presupposes(index) if self.used else "absorbs" in cues):
            self.stance = STATED
        elif not cues.isdisjoint(VERBS) and not self._denial_follows(index):
            self.waiting, self.closed, self.affirmed = [], self.used, "seen" not in cues
            # "A patient with a history of trauma has a fracture."
            if self.stance[0] == WEIGHED and "seen" not in cues:
                self.stance = STATED

    def _stands_alone(self, index: int) -> bool:
        """As in "Pneumothorax: no" and "the effusion is there, but the nodule is not"."""
        first, last, _ = self.clause[index]
        return (
            first > 0 and self.words[last] in ("no", "not") and self.words[last + 1 : last + 2] in ([], ["|"])
        )

    def _denies_subject(self, index: int) -> bool:
        """Whether it denies the bare subject of its verb, as in "consolidation has not developed".

        There are too many such verbs to list, and to miss one would turn a denial into a finding.
        """
        if not self.bare or self._names_next(index):
            return False
        first, last, meaning = self.clause[index]
        following = [one for start, _, one in self.clause[index + 1 : index + 3] if start - last < 3]
        qualifies = any(
            one.degree or one.size or not one.cues.isdisjoint(("narrows", "absorbs", "limits"))
            for one in following
        )
        return (
            "lacks" not in meaning.cues
            and not qualifies
            and not _AUXILIARIES.isdisjoint(self.words[max(0, first - 2) : first + 1])
        )

    def _deny_earlier(self, index: int) -> None:
        term = self.clause[index]
        denied = self.waiting or self.bare if self.stance[0] != ABSENT else []
        # "Negative" is said of tests too, so it denies only what stands close before it.
        if self.words[term[0]] in ("negative", "neg"):
            denied = [at for at in denied if term[0] - self.clause[at][1] < 5]
        if "stands in" in term[2].cues and self._names_next(index):
            # "I do not see any effusion" and "nodes: none enlarged" deny what follows.
            self.stance, self.used, self.closed, self.waiting = (ABSENT, term), False, False, []
            return
        if "stands in" in term[2].cues:
            # "I looked for a nodule and found none."
            earlier = [at for at in range(index) if self.clause[at][2].head]
            sought = [at for at in earlier if self.found.get(at, STATED)[0] == WEIGHED]
            denied = sought or denied or self.bare or earlier[-1:]
        elif not denied and not self.found and self.words[max(0, term[0] - 2)] == ",":
            # "The effusion, which was seen before, is no longer seen."
            denied = [at for at in range(index) if self.clause[at][2].head]
        self.found |= dict.fromkeys(denied, (ABSENT, term))
        # What follows is denied too, in "nodes were not seen in pathological size".
        # With nothing before it, it leads a list: "Not seen: ...".
        done = bool(denied) or self.used or any(meaning.structure for _, _, meaning in self.clause[:index])
        self.stance, self.used, self.closed, self.waiting = (ABSENT, term), done, done, []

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
        cue = self.stance[1]
        leads_list = cue and not self.closed and self.words[cue[1] + 1 : cue[1] + 2] == [":"]
        if not rest or "alternative" in meaning.cues or leads_list:
            return False
        if pause == "(":
            return self.closed
        if pause == "," and self.stance[0] == WEIGHED and not self.used:
            return True
        if self.stance[0] == UNCERTAIN and self.used and pause in (",", "plus"):
            return not _look_ahead(rest)[0]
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
    """Up to the next verb: whether there is an "or", whether there is a verb, and if it says "normal"."""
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
