"""What a text says is there, is not there or may be there, with its side, lobe and size.

A cue such as "no" or "would" reaches to the end of its clause, as in NegEx and ConText. Whatever is in
doubt becomes `UNSURE`, which contradicts nothing.
"""

import re
from collections.abc import Iterable, Iterator

from cortex_review.language.claim import ABSENT, PRESENT, UNNAMED, UNSURE, Claim, Setting, setting_of
from cortex_review.language.locations import locate, settle
from cortex_review.language.mentions import mentions_in
from cortex_review.language.sentences import Sentence, sentences_of
from cortex_review.language.vocabulary import Term, terms_in, words_of

OPTION = re.compile(r"\(([a-h])\)|\b(?:option|choice)\s+([a-h])\b|^\W*([a-h])[).:]\W", re.I)
_PRONOUN = re.compile(r"\W*(?:it|its|they|this|these|that|the (?:largest|larger|lesion|collection))\b", re.I)
_FRESH = frozenset(("names", "describes", "introduces", "clears"))
_DENYING = re.compile(r"\b(?:no|not|none|normal|absent|unremarkable|negative|without)\b", re.I)
_ARGUING = frozenset(("supposes", "hedges", "doubts", "local", "negates"))
_DENIAL = {"denied": True}
_CLAIMING = frozenset(("finding", "sign", "state", "size", "place", "denied"))
_PARTING = frozenset(("turns", "denies", "affirms"))
# Claims are compared in pairs, so these bound the cost of a text that never ends.
SENTENCE_LIMIT = 1_000
CLAIM_LIMIT = 300


def claims_in(text: str) -> list[Claim]:
    return claims_of(sentences_of(text))


def claims_of(sentences: Iterable[Sentence], chosen: str = "", listed: bool = False) -> list[Claim]:
    """What is said under the letter of an option that was not `chosen` is only weighed.

    Where the options are `listed` a line each, that holds to the end of the line.
    """
    claims: list[Claim] = []
    before: list[Claim] = []
    weighing = False
    for sentence in _without_loops(sentences):
        if len(claims) >= CLAIM_LIMIT:
            break
        text, setting = sentence.text, setting_of(sentence.heading, sentence.label)
        letters = (
            OPTION.findall(text)
            if "(" in text or "ption" in text or "hoice" in text or not text[:2].isalpha()
            else ()
        )
        other_option = any("".join(found).lower() != chosen for found in letters)
        if sentence.opens or (letters and OPTION.match(text.lstrip("*_"))):
            weighing = other_option and listed
        own = _in_sentence(sentence, setting, before)
        if setting.hints and sentence.opens and not _DENYING.search(text):
            own += [Claim(finding, UNSURE, sentence, sign=True) for finding in setting.hints]
        if weighing or other_option or text.endswith("?"):
            for claim in own:
                claim.status = UNSURE
        claims += own
        before = own or ([] if sentence.opens else before)
    return claims


def _without_loops(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """A sentence says nothing new where it has followed the same one before."""
    seen: set[tuple[str, ...]] = set()
    previous = ""
    for sentence in sentences:
        if (step := (previous, sentence.text, sentence.heading, sentence.label)) not in seen:
            seen.add(step)
            yield sentence
        previous = sentence.text


def _in_sentence(sentence: Sentence, setting: Setting, before: list[Claim]) -> list[Claim]:
    own: list[Claim] = []
    for part in sentence.text[:SENTENCE_LIMIT].split(";"):
        if not (terms := terms_in(words := words_of(part))):
            continue
        if words[-1] == "none" or (words[-1] == "not" and words[-2:-1] in (["is"], ["are"])):
            terms[-1] = (terms[-1][0], _DENIAL)
        kinds = _kinds(terms)
        if _CLAIMING.isdisjoint(kinds):
            continue
        for clause in [terms] if _PARTING.isdisjoint(kinds) else _clauses(terms):
            found = _in_clause(
                clause,
                kinds if len(clause) == len(terms) else _kinds(clause),
                sentence,
                setting,
                terms,
                own or before,
            )
            for claim in () if _ARGUING.isdisjoint(kinds) else found:
                claim.plain = False
            own += found
    affirmed = [claim for claim in own if claim.status == PRESENT] if len(own) > 1 else []
    for claim in affirmed:
        claim.crowded = any(other.at != claim.at and other.finding != claim.finding for other in affirmed)
    return own


def _kinds(terms: list[Term]) -> set[str]:
    return {kind for _, meaning in terms for kind in meaning}


def _clauses(terms: list[Term]) -> Iterator[list[Term]]:
    start, denying, paused_at = 0, False, -9
    for index, (at, meaning) in enumerate(terms):
        fresh = at == paused_at + 1 and (
            "denies" in meaning or "affirms" in meaning or (denying and not _FRESH.isdisjoint(meaning))
        )
        if "turns" in meaning or (fresh and "denied" not in meaning):
            yield terms[start:index]
            start, denying = index, False
        denying = denying or "denies" in meaning
        if meaning.get("pause") in (",", "and"):
            paused_at = at
    yield terms[start:]


def _in_clause(
    clause: list[Term],
    kinds: set[str],
    sentence: Sentence,
    setting: Setting,
    around: list[Term],
    before: list[Claim],
) -> list[Claim]:
    if _CLAIMING.isdisjoint(kinds):
        return []
    located = "size" in kinds or "place" in kinds
    if setting.subjects and "finding" not in kinds and (located or "denied" in kinds):
        clause = [*(term for term in setting.subjects if "finding" in term[1]), *clause]
    if not (claims := mentions_in(clause, kinds, sentence, setting, around)):
        if not located or kinds & {"denies", "denied", "negates", "clears"}:
            return []
        claims = [
            Claim(
                _subject(kinds, sentence, before),
                UNSURE if kinds & {"supposes", "doubts"} else PRESENT,
                sentence,
                sign=True,
            )
        ]
    if located:
        locate(claims, clause)
    if located or setting.places:
        settle(claims, setting)
    named = [at for at, meaning in clause if "names" in meaning] if "names" in kinds else []
    for claim in claims:
        described = bool(claim.places or claim.sizes)
        since_the = min([claim.at - at for at in named if at < claim.at], default=99) if named else 99
        claim.definite = described or since_the < 4 or "describes" in kinds or "affirms" in kinds
        if ("supposes" in kinds and not (described and since_the < 9 and claim.status == PRESENT)) or (
            "hedges" in kinds and not claim.definite
        ):
            claim.status = UNSURE
        if not claim.sign:
            if claim.status == ABSENT and "narrows" in kinds:
                claim.status, claim.places = UNSURE, set()
        elif (
            "clears" in kinds
            and not claim.sizes
            and any("clears" in meaning and abs(claim.at - at) < 5 for at, meaning in clause)
        ):
            claim.status = ABSENT
    return claims


def _subject(kinds: set[str], sentence: Sentence, before: list[Claim]) -> str:
    """A clause such as "it measures 8 mm" goes on about the last finding."""
    last = next((claim for claim in before if claim.status == PRESENT), None)
    if not last or kinds & {"narrows", "organ"} or ("turns" in kinds and "size" not in kinds):
        return UNNAMED
    return last.finding if last.sentence is sentence or _PRONOUN.match(sentence.text) else UNNAMED
