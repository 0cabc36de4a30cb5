"""The one reader of language: it turns a stage or a report into mentions of findings."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from cortex_review.language.clauses import Claim, Clause, fitted
from cortex_review.language.mentions import ABSENT, PRESENT, SIDES, WEIGHED, Mention, Place
from cortex_review.language.phrases import phrases_of
from cortex_review.language.sentences import Sentence, sentences_of
from cortex_review.language.subjects import Context
from cortex_review.language.terms import Term, terms_in, words_of
from cortex_review.language.vocabulary import Meaning, vocabulary

OPTION = re.compile(r"\(([a-h])\)|\b(?:option|choice)\s+([a-h])\b|^\W*([a-h])[).:]\W", re.I)
_ASKS = re.compile(r"\W*(?:is|are|does|do|could|can|might|what|which|where|how|why|any)\b", re.I)
_BARE_DENIAL = re.compile(r"[*_]*(?:no|none|nil|absent|negative)\W*", re.I)
# Mentions are compared in pairs, so these bound the cost of a text that never ends.
SENTENCE_LIMIT = 1_000
MENTION_LIMIT = 300
_END: Term = (0, 0, Meaning(cues=frozenset(["turns"])))
_OPPOSITE = {"right": "left", "left": "right"}
_PLAIN_SIDES = SIDES | {""}


class Reading(NamedTuple):
    mentions: list[Mention]
    # The sentences in which no finding was recognised, but for those about the technique or the history.
    not_understood: list[Sentence]


class Setting(NamedTuple):
    """What a heading and a label say of the sentences under them."""

    structures: tuple[str, ...] = ()
    places: frozenset[Place] = frozenset()
    # The label names a finding, as in "Pneumothorax: none", and so is read as part of its sentence.
    names_finding: bool = False
    # "Not seen:" or "Pertinent negatives" denies what is listed under it.
    denies: bool = False
    is_history: bool = False


class _Said(NamedTuple):
    claims: list[Claim]
    # The structures that the next sentence may go on about.
    structures: tuple[str, ...]
    refers_back: bool
    is_aside: bool


def _one_side(places: frozenset[Place]) -> str:
    sides = {side for side, _ in places if side}
    return sides.pop() if len(sides) == 1 and sides <= SIDES else ""


@lru_cache(4096)
def setting_of(heading: str, label: str) -> Setting:
    """Where both say something, the label outranks the heading."""
    outer = setting_of("", heading)._replace(names_finding=False) if heading else Setting()
    if not label:
        return outer
    terms = terms_in(words := words_of(label))
    details = [phrase.details for phrase in phrases_of(terms, words)]
    places = frozenset(
        (side or _one_side(outer.places), lobe) for one in details for side, lobe in one.places
    )
    cues = {cue for _, _, meaning in terms for cue in meaning.cues}
    names_finding = any(meaning.head and not meaning.structure for _, _, meaning in terms)
    return Setting(
        tuple(name for one in details for name in one.structures) or outer.structures,
        places or outer.places,
        names_finding,
        outer.denies or (not names_finding and not cues.isdisjoint(("denies", "denied", "lists denials"))),
        outer.is_history or "history" in cues,
    )


@lru_cache(8192)
def _read_sentence(text: str, setting: Setting, earlier: tuple[str, ...]) -> _Said:
    """Many sentences recur from trace to trace, and what one says depends only on these arguments."""
    words = words_of(text[:SENTENCE_LIMIT])
    terms = terms_in(words)
    claims: list[Claim] = []
    named: tuple[str, ...] = ()
    cues: set[str] = set()
    start, telling, is_aside = 0, False, False
    for end, (_, _, meaning) in enumerate([*terms, _END]):
        if "turns" not in meaning.cues:
            cues |= meaning.cues
            telling = telling or meaning.head or meaning.anchor
            continue
        if telling:
            context = Context(setting.structures, named or earlier, setting.places)
            clause = Clause(terms[start:end], words, cues, context)
            claims += clause.claims()
            for phrase in clause.phrases:
                named = phrase.details.structures or named
        is_aside = is_aside or "aside" in cues
        start, cues, telling = end + 1, set(), False
    if not claims and setting.structures and _BARE_DENIAL.fullmatch(text):
        # "Pleura: none" says what "Pleura: normal" does.
        normal = _read_sentence("normal", setting, ()).claims
        claims = [(*claim[:3], terms[0], terms[0], *claim[5:]) for claim in normal]
    refers_back = any(
        "pronoun" in meaning.cues and (first < 2 or words[first] in ("it", "they"))
        for first, _, meaning in terms[:5]
    )
    return _Said(claims, named, refers_back, is_aside)


def read(text: str) -> Reading:
    return read_sentences(sentences_of(text))


def read_sentences(sentences: Iterable[Sentence], chosen: str = "", listed: bool = False) -> Reading:
    """What is said under the letter of an option that was not `chosen` is only weighed.

    Where the options are `listed` a line each, that holds to the end of the line.
    """
    mentions: list[Mention] = []
    not_understood: list[Sentence] = []
    earlier: tuple[str, ...] = ()
    subject: Mention | None = None
    weighing = False
    for sentence in _without_loops(sentences):
        if len(mentions) >= MENTION_LIMIT:
            break
        setting = setting_of(sentence.heading, sentence.label)
        # A whole report may be on one line, so a label such as "History:" governs only its first sentence.
        if setting.is_history and (sentence.opens or not sentence.label):
            continue
        if sentence.opens:
            earlier, subject = (), None if setting.structures and sentence.label else subject
            sentence = sentence.with_label() if setting.names_finding else sentence
        text = sentence.text
        said = _read_sentence(text, setting, earlier)
        earlier = said.structures or (earlier if said.refers_back else ())
        lettered = "(" in text or "ption" in text or "hoice" in text or not text[:2].isalpha()
        letters = OPTION.findall(text) if lettered else ()
        weighed = any("".join(found).lower() != chosen for found in letters) if letters else False
        if sentence.opens or (letters and OPTION.match(text.lstrip("*_"))):
            weighing = weighed and listed
        weighed = weighed or weighing or (text[-1] == "?" and (" " not in text or bool(_ASKS.match(text))))
        understood, own_subject = said.is_aside, None
        for claim in said.claims:
            mention = Mention(*claim, sentence)
            if claim[2].places and not _PLAIN_SIDES.issuperset([side for side, _ in claim[2].places]):
                mention = _with_side(mention, mentions)
            if not mention.finding:
                mention = _continued(
                    mention, own_subject or subject, setting, said.refers_back or bool(own_subject)
                )
            if weighed or (not mention.finding and mention.status == ABSENT):
                mention = mention._replace(status=WEIGHED)
            elif setting.denies and mention.status == PRESENT and not mention.definite:
                mention = mention._replace(status=ABSENT)
            if mention.finding:
                understood = True
                own_subject = own_subject or (mention if mention.status == PRESENT else None)
            mentions.append(mention)
        subject = own_subject or (subject if said.refers_back or not said.structures else None)
        if not understood and text.strip("*_#: ") != sentence.heading:
            not_understood.append(sentence)
    return Reading(mentions, not_understood)


def _without_loops(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """A sentence says nothing new where it has followed the same one before."""
    seen: set[tuple[str, ...]] = set()
    previous = ""
    for sentence in sentences:
        if (step := (previous, sentence.text, sentence.heading, sentence.label)) not in seen:
            seen.add(step)
            yield sentence
        previous = sentence.text


def _with_side(mention: Mention, earlier: list[Mention]) -> Mention:
    """Turns "the same side" and "contralateral" into a side, from the last abnormality that had one."""
    last = next((one for one in reversed(earlier) if one.status == PRESENT and one.details.places), None)
    side = _one_side(last.details.places) if last else ""
    sides = {"same": side, "other": _OPPOSITE.get(side, "")}
    places = frozenset((sides.get(its, its), lobe) for its, lobe in mention.details.places) - {("", "")}
    details = mention.details._replace(places=places, pairs=frozenset(), inferred=True)
    return mention._replace(
        details=details, partial=mention.partial or (mention.status == ABSENT and not side)
    )


def _continued(mention: Mention, subject: Mention | None, setting: Setting, refers_back: bool) -> Mention:
    """Words such as "it measures 8 mm" and "none on the left" go on about the last finding."""
    details, known = mention.details, vocabulary()
    if not subject:
        # Under "Lymph nodes:", a size is that of a node.
        headed = [one for name in setting.structures for one in known.seen_as_itself.get(name, ())]
        if not (headed and details.sizes and mention.status == PRESENT):
            return mention
        return mention._replace(finding=headed[0].name, details=fitted(details, headed[0]), implied=False)
    about = known.findings[subject.finding]
    regions = {known.structures[name].region for name in details.structures}
    elliptic = mention.status == ABSENT or (not details.structures and bool(details.sizes))
    if not (refers_back or elliptic) or regions - {known.structures[about.organ].region}:
        return mention
    if mention.status == ABSENT and (about.extent == "single" or details.places & subject.details.places):
        return mention
    if not details.places:
        details = details._replace(places=subject.details.places, inferred=True)
    return mention._replace(finding=about.name, details=fitted(details, about))
