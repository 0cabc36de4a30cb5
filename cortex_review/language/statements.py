"""Sentences as statements about a scan, which can be recognised when they recur in another trace.

Two statements match only if every word but a few fillers is the same, in the same order and under the
same heading. One that does not give its own side may take it from anywhere, so the sides named around it
must be the same too. Thus no match crosses a difference of side, number or negation.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from cortex_review.common.text import comparable
from cortex_review.language.mentions import PRESENT, SIDES, Place
from cortex_review.language.reader import OPTION, read_sentences, setting_of
from cortex_review.language.sentences import Sentence, sentences_of
from cortex_review.language.sides import is_relative, names_side_as_adverb, sides_in
from cortex_review.language.terms import words_of
from cortex_review.language.vocabulary import vocabulary

_FILLER = re.compile(
    r"\*\*|__|[.!]$|\b(?:there (?:is|are)|(?:is|are) (?:seen|noted|identified|"
    r"present|observed|demonstrated)|an?|the)\b"
)
_TOKEN = re.compile(r"\d+(?:[.,]\d+)?|\w+|[^\w\s]")
_SHORT = {
    f"{side[0]}{lobe[0]}l": (side, lobe, "lobe")
    for side in ("right", "left")
    for lobe in ("upper", "middle", "lower")
}
_REFERS_BACK = re.compile(
    (
        r"\W*(?:it|its|they|their|this|these|that|both|each|neither|none|the (?:\w+est|"
        r"larger|smaller|other|lesion|rest|former|latter))\b"
    ),
    re.I,
)
_ANSWERS = re.compile(r"\W*(?:yes|no[,.:;]|correct|incorrect)", re.I)
_DENIES = re.compile(r"\b(?:no|not|nothing|normal|clear|unremarkable|patent|open|intact|absent)\b")
# With one of these a denial says something more, or is about a place that was named elsewhere.
_QUALIFIES = re.compile(
    r"[;|]|\b(?:but|(?:al)?though|however|except|apart|with(?! no| contrast)|its?|them|t?here|same|nearby|"
    r"adjacent|associated|surrounding|(?:und|ov)erlying|other\w*|elsewhere|remaining|rest)\b"
)
_PLAIN_LABELS = {
    "lung",
    "lungs",
    "pulmonary",
    "parenchyma",
    "pleura",
    "pleurae",
    "pleural",
    "space",
    "spaces",
}
_MIDLINE = frozenset(("cardiomegaly", "pericardial effusion", "hiatal hernia"))


class Statement(NamedTuple):
    """`key` is None for a sentence that makes sense only where it stands."""

    start: int
    end: int
    text: str
    context: bytes
    key: bytes | None


class Frame(NamedTuple):
    """Digests of the sides that the rest of a trace names, before and after a stage."""

    before: bytes
    after: bytes


_ALONE = Frame(b"", b"")


class _Reach(Enum):
    """How far away a sentence's side may be given."""

    # It names its side, or is about something that has none.
    OWN = auto()
    # Its label names its side, or it goes on about something whose side is known.
    SECTION = auto()
    # It only denies, and may mean just the side that was asked about or is being described.
    SUBJECT = auto()
    TRACE = auto()


class _Parsed(NamedTuple):
    sentence: Sentence
    gist: tuple[str, ...]
    context: bytes
    # Its context if that is a region such as the pleura, whose sides say nothing of another's.
    section: bytes
    # The sides in the last heading that gave any, since headings nest.
    titled: bytes
    # The sides that it and its headings name, with the findings that they may belong to.
    sides: bytes
    reach: _Reach
    leans: bool
    relative: bool
    names_finding: bool


class _About(NamedTuple):
    """What the reader of language makes of a sentence on its own."""

    findings: frozenset[str]
    understood: bool
    # It names a side for each of its findings.
    sided: bool
    affirms: bool
    places: list[Place]


def _digest(*parts: object) -> bytes:
    """A key that holds another's digest stays small and flat, however long a text goes on referring back."""
    return blake2b(ascii(parts).encode(), digest_size=16).digest()


def gist_of(text: str) -> tuple[str, ...]:
    words = _TOKEN.findall(_FILLER.sub(" ", comparable(text).casefold()))
    return tuple(part for word in words for part in _SHORT.get(word, (word,)))


@lru_cache(256)
def _context(title: str) -> bytes:
    """The labels "Lungs" and "Lung parenchyma" are one context. Any other label is its own."""
    words = [word for word in words_of(title) if word not in ("and", "findings")]
    plain = set(words) <= _PLAIN_LABELS and set(setting_of("", title).structures) in ({"lung"}, {"pleura"})
    return _digest(*(setting_of("", title).structures[:1] if plain else words)) if words else b""


@lru_cache(256)
def _titles(heading: str, label: str) -> tuple[bytes, bool, bool]:
    """Their context, whether they name a region, and whether they name exactly one side."""
    outer, inner, setting = _context(heading), _context(label), setting_of(heading, label)
    context = _digest(outer, inner) if outer and inner and outer != inner else outer or inner
    return context, bool(setting.structures), {side for side, _ in setting.places} in ({"right"}, {"left"})


@lru_cache(4096)
def _about(text: str) -> _About:
    mentions = read_sentences([Sentence(0, len(text), text, "", "", True)]).mentions
    named = [one for one in mentions if one.finding and not one.implied]
    findings = frozenset(one.finding for one in named if not vocabulary().findings[one.finding].whole_organ)
    placed = [one.details for one in named or mentions]
    sided = bool(placed) and all(
        details.places and not details.inferred and all(side in SIDES for side, _ in details.places)
        for details in placed
    )
    affirms = any(one.status == PRESENT for one in named)
    places = sorted({place for one in mentions for place in one.details.places})
    return _About(findings, bool(named), sided and not names_side_as_adverb(text), affirms, places)


def _only_denies(gist: tuple[str, ...], about: _About) -> bool:
    """Unlike "The ribs show no fracture", "The nodule is not calcified" says that something is there."""
    words = " ".join(gist)
    if about.affirms or not (denial := _DENIES.search(words)) or _QUALIFIES.search(words):
        return False
    return not words[: denial.start()].endswith((", ", " and ", " with "))


@lru_cache(128)
def _parse(text: str) -> tuple[_Parsed, ...]:
    found: list[_Parsed] = []
    titled, under_relative, placed = b"", False, False
    for sentence in sentences_of(text):
        last = found[-1] if found else None
        above = sides_in(text[last.sentence.end if last else 0 : sentence.start])
        if above:
            titled, under_relative = _digest(above), is_relative(above)
        context, regional, one_sided = _titles(sentence.heading, sentence.label)
        about, gist, own = _about(sentence.text), gist_of(sentence.text), sides_in(sentence.text)
        named, sided, refers = about.findings, about.sided, bool(_REFERS_BACK.match(sentence.text))
        placed = sided or one_sided or bool(placed and refers and last and last.context == context)
        if sided or (named and named <= _MIDLINE):
            reach = _Reach.OWN
        elif placed:
            reach = _Reach.SECTION
        else:
            reach = _Reach.SUBJECT if _only_denies(gist, about) else _Reach.TRACE
        # "It is 5 mm." and "On the right." mean something else after each sentence that they may follow.
        stands, lobes = named or (sided and about.understood), about.places
        found.append(
            _Parsed(
                sentence,
                gist,
                context,
                context if regional else b"",
                titled,
                _digest(above, own, lobes, sorted(named)) if above or own or lobes else b"",
                reach,
                leans=refers or not stands,
                relative=is_relative(own) or (under_relative and not sided),
                names_finding=bool(named),
            )
        )
    return tuple(found)


def _chain(sofar: bytes, sides: bytes) -> bytes:
    return _digest(sofar, sides) if sides else sofar


def _sides_passed(sentences: Iterable[_Parsed]) -> Iterator[tuple[bytes, ...]]:
    """For each sentence, the sides named on the way to it, as far as they may bear on it."""
    everywhere = b""
    sections: dict[bytes, bytes] = defaultdict(bytes)
    for one in sentences:
        yield {
            _Reach.OWN: (),
            _Reach.SECTION: (sections[one.section],),
            _Reach.SUBJECT: (sections[one.section], sections[b""]),
            _Reach.TRACE: (everywhere,),
        }[one.reach]
        everywhere = _chain(everywhere, one.sides)
        sections[one.section] = _chain(sections[one.section], one.sides)


def _sequels(sentences: Sequence[_Parsed]) -> list[bytes]:
    """For each sentence, what the next ones add by going on about it, as "It lies on the right" does."""
    found, words, sides = [], b"", b""
    for one in reversed(sentences):
        # "It abuts the liver" gives a side too, so where there is none yet, every word counts.
        found.append(words if one.reach is _Reach.TRACE else sides)
        refers = _REFERS_BACK.match(one.sentence.text)
        words = _digest(words, one.gist) if refers else b""
        sides = _chain(sides, one.sides) if one.leans else b""
    return found[::-1]


def frames_of(questions: str, stages: Mapping[str, str]) -> dict[str, Frame]:
    def passed(start: bytes, keys: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        for key in keys:
            yield key, start
            for one in _parse(stages[key]):
                start = _chain(start, one.sides)

    asked = sides_in(questions)
    before, after = passed(_digest(asked) if asked else b"", stages), dict(passed(b"", reversed([*stages])))
    return {key: Frame(sides, after[key]) for key, sides in before}


def statements_in(text: str, observing: bool, frame: Frame = _ALONE) -> list[Statement]:
    """Outside an observation, only a sentence that names a finding is taken to be about the scan."""
    sentences = _parse(text)
    earlier, later = _sides_passed(sentences), reversed([*_sides_passed(reversed(sentences))])
    found: list[Statement] = []
    previous = b""
    outside = {_Reach.SUBJECT: frame[:1], _Reach.TRACE: frame}
    for one, before, after, sequel in zip(sentences, earlier, later, _sequels(sentences), strict=True):
        start, end, words, *_ = one.sentence
        titled = b"" if one.reach is _Reach.OWN else one.titled
        leans_on = previous if one.leans and found and found[-1].context == one.context else b""
        around = (titled, outside.get(one.reach), before, after, sequel, leans_on)
        previous = _digest(one.context, around, one.gist)
        about_scan = observing or (
            one.names_finding and not OPTION.search(words) and not _ANSWERS.match(words) and len(one.gist) > 3
        )
        known = about_scan and one.gist and not one.relative
        found.append(Statement(start, end, words, one.context, previous if known else None))
    return found
