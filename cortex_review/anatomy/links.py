"""The anatomy that a text or a finding names, and the window that suits it. It needs no scan."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cortex_review.anatomy.structures import NODULE, PERICARDIAL, PLEURAL
from cortex_review.language.conflicts.facts import places_of
from cortex_review.language.mentions import SIDES, Mention, Place
from cortex_review.language.places import places_in
from cortex_review.language.reader import MENTION_LIMIT, SENTENCE_LIMIT, read
from cortex_review.language.sentences import Sentence, sentences_of
from cortex_review.language.terms import Term, terms_in, word_spans, words_of
from cortex_review.language.vocabulary import vocabulary

LUNG, SOFT, BONE = WINDOWS = ("lung", "soft", "bone")
_BOTH = ("right", "left")
_OF_GAS = ("pneumothorax", "pneumomediastinum", "pneumoperitoneum", "subcutaneous emphysema")
_CANDIDATES = {"lung nodule": NODULE, "lung mass": NODULE, "lung lesion": NODULE, "effusion": PLEURAL}
_CANDIDATES |= {PLEURAL: PLEURAL, PERICARDIAL: PERICARDIAL}
# Where to look for a structure that has no mask of its own.
_LOOK_AT = {"pericardium": "heart", "coronary artery": "heart", "hiatus": "oesophagus", "bile duct": "liver"}
# Structures that have a mask, though the vocabulary counts them as part of something larger.
_NAMED_APART = {
    r"superior vena cava|\bsvc": "superior vena cava",
    r"inferior vena cava|\bivc": "inferior vena cava",
    r"pulmonary ve[in]": "pulmonary veins",
    r"\bcolon": "colon",
    r"duoden": "duodenum",
}
_PAIRED_BONES = {"clavic|collarbone": "clavicle", "scapula": "scapula", "humer": "humerus"}
_CHAMBER = re.compile(r"(right|left) (?:(atri)|ventric)")
_CERVICAL = re.compile(r"c [1-7]")
_ELSEWHERE = {"iliac", "pubic", "pelvic", "femoral", "sacral", "skull"}
_VERTEBRA = re.compile(r"\b([ctl]) (\d{1,2})\b")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()  # noqa: SIM905
_RIB_NUMBER = re.compile(rf"\b(\d\d?) (?:st|nd|rd|th)\b|\b({'|'.join(_ORDINALS)})\b")
# After a length, these make it a distance and not a size.
_DISTANCE = {"from", "away", "above", "below", "beneath", "behind", "distal", "proximal"}
_JOINING = {
    "of",
    "the",
    "in",
    "and",
    "lobe",
    "st",
    "nd",
    "rd",
    "th",
    "anterior",
    "posterior",
    "lateral",
    *_ORDINALS,
}


@dataclass
class Link:
    """`regions` has an entry for each place named: its region, and then those to fall back on."""

    regions: list[list[str]]
    window: str
    candidates: str | None = None
    # Given when it names one side only.
    side: str = ""
    lobes: Sequence[str] = ()
    start: int = 0
    end: int = 0


def link_of_finding(entry: Mapping[str, Any]) -> Link | None:
    """`entry` has a `finding`, and may have its `side` and `lobes`."""
    about = vocabulary().findings.get(entry["finding"])
    return _link(about.organ, places_of(entry), about.name) if about else None


def sentence_links(text: str) -> list[dict[str, Any]]:
    """The sentences that name anatomy or give a size. Offsets are in code points."""
    mentions = read(text).mentions
    found = []
    for sentence, _ in zip(sentences_of(text), range(MENTION_LIMIT), strict=False):
        own = [one for one in mentions if one.sentence.end == sentence.end and one.finding]
        # A label such as "Liver:" names anatomy too.
        sentence = sentence.with_label()
        words = words_of(sentence.text[:SENTENCE_LIMIT])
        terms, spans = terms_in(words), word_spans(sentence.text)
        sizes = [
            {
                "start": sentence.start + spans[first][0],
                "end": sentence.start + spans[last][1],
                "mm": meaning.size,
            }
            for first, last, meaning in terms
            if meaning.size and _DISTANCE.isdisjoint(words[last + 1 : last + 2])
        ]
        if (links := _links_in(sentence, words, terms, own)) or sizes:
            found.append({"start": sentence.start, "end": sentence.end, "links": links, "sizes": sizes})
    return found


def locate(text: str, regions: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Those of a scan's regions that the text names, each before any that it is part of."""
    known = {one["name"]: one for one in regions}
    links = [link for sentence in sentence_links(text) for link in sentence["links"]]
    ranked = []
    for link in links:
        for names in link.regions:
            for rank, name in enumerate(one for one in names if one in known):
                instead = names[0] if rank == 0 and name != names[0] else None
                vague = (rank, len(link.regions) > 1, not known[name]["lobe"])
                ranked.append((vague, {**known[name], "window": link.window, "instead_of": instead}))
    found: dict[str, dict[str, Any]] = {}
    for _, region in sorted(ranked, key=lambda pair: pair[0]):
        found.setdefault(region["name"], region)
    return list(found.values())


def _links_in(sentence: Sentence, words: list[str], terms: list[Term], mentions: list[Mention]) -> list[Link]:
    spans = [(sentence.start + start, sentence.start + end) for start, end in word_spans(sentence.text)]
    # A mention's terms are counted in the sentence as it was read, which may have been without its label.
    said = [(one, {start for own in one.spans().values() for start, _ in own}) for one in mentions]
    placed = dict(places_in(terms, list(range(len(terms))), words))
    organs = {meaning.structure for _, _, meaning in terms}
    links, linked = [], []
    for run in _runs(terms, words):
        first, last = terms[run[0]][0], terms[run[-1]][1]
        # The vocabulary knows no cervical level, and no bone outside the chest.
        first -= 2 * bool(_CERVICAL.fullmatch(" ".join(words[max(0, first - 2) : first])))
        if not _ELSEWHERE.isdisjoint(words[max(0, first - 1) : first]) or words[last] in ("and", "or", ","):
            continue
        if (
            "liver" in organs
            and "lung" not in organs
            and not any(terms[at][2].lobes or terms[at][2].structure for at in run)
        ):
            continue
        own = [one for one, starts in said if any(spans[terms[at][0]][0] in starts for at in run)]
        places = {place for at in run for place in placed.get(at, ())}
        places = places or {(side, "") for at in run for side in terms[at][2].sides if side in SIDES}
        if link := _link_of_run([terms[at] for at in run], places, own, " ".join(words[first : last + 1])):
            link.start, link.end = spans[first][0], spans[last][1]
            links.append(link)
            linked += own
    for one in mentions:
        # "Cardiomegaly" names the heart, but "nodule" names no place.
        about, (start, end) = vocabulary().findings[one.finding], one.spans()["finding"][0]
        taken = one in linked or any(start < other.end and other.start < end for other in links)
        if not (taken or about.in_lung or about.whole_organ or about.covers or one.implied):
            link = _link(about.organ, one.details.places, about.name)
            link.start, link.end = start, end
            links.append(link)
    return sorted(links, key=lambda one: one.start)


def _runs(terms: list[Term], words: list[str]) -> Iterator[list[int]]:
    """Neighbouring terms that name one place, as "upper lobe of the left lung" does."""
    run: list[int] = []
    for at, (first, _, meaning) in enumerate(terms):
        if not (meaning.structure or meaning.sides or meaning.lobes or meaning.segment or meaning.zone):
            continue
        between = words[terms[run[-1]][1] + 1 : first] if run else []
        lineages = [_lineage(terms[one][2].structure) for one in (*run, at) if terms[one][2].structure]
        joined = all(word in _JOINING or word.isdecimal() for word in between) and len(between) < 5
        # "The heart and the left lung" are two places, but "right and left lungs" is one.
        apart = "and" in between and bool(terms[run[-1]][2].structure or terms[run[-1]][2].lobes)
        if run and (apart or not joined or len({one[-1] for one in lineages}) > 1):
            yield run
            run = []
        run.append(at)
    yield from [run] if run else []


def _lineage(structure: str) -> tuple[str, ...]:
    return vocabulary().structures[structure].lineage


def _are_near(structure: str, finding: str) -> bool:
    wholes = {_lineage(structure)[-1], _lineage(vocabulary().findings[finding].organ)[-1]}
    return len(wholes) == 1 or wholes == {"lung", "pleura"}


def _link_of_run(terms: list[Term], places: set[Place], mentions: list[Mention], words: str) -> Link | None:
    meanings = [meaning for _, _, meaning in terms]
    structures = sorted(
        (one.structure for one in meanings if one.structure), key=lambda one: -len(_lineage(one))
    )
    if structures:
        # In "the heart and the left lung are normal", what is said of the lung has no bearing on the heart.
        mentions = [one for one in mentions if _are_near(structures[0], one.finding)]
    about = vocabulary().findings[mentions[0].finding] if mentions else None
    lobed = any(one.lobes or one.segment for one in meanings)
    organ = structures[0] if structures else "lung" if lobed else about.organ if about else ""
    if not organ:
        return None
    told = {place for one in mentions for place in one.details.places if place[0] in SIDES}
    if not any(side in SIDES for side, _ in places):
        # The side may come from elsewhere in the sentence. A lobe is taken only from the words themselves.
        places = {(side, lobe) for side, _ in told for _, lobe in places or [("", "")]} or places
    if _lineage(organ)[-1] == "lung" and not (places or lobed or "lung" in words):
        return None
    segments = [one.segment for one in meanings if one.segment]
    link = _link(organ, frozenset(places), about.name if about else "", words)
    if len(segments) == 1 and len(link.regions) == 1:
        link.regions[0].insert(0, segments[0] if "lingula" in segments[0] else f"{segments[0]} segment")
    return link


def _link(organ: str, places: frozenset[Place], finding: str, words: str = "") -> Link:
    lineage = _lineage(organ)
    sides = [side for side in _BOTH if any(side == its for its, _ in places)]
    lobes = sorted({lobe for _, lobe in places if lobe}) if lineage[-1] == "lung" else []
    if lineage[-1] in ("lung", "pleura"):
        named = sorted(
            {
                (one, lobe if lobes else "")
                for side, lobe in places or [("", "")]
                for one in _BOTH
                if side in (one, "") or not sides
            },
            key=lambda place: (place[0] == "left", place[1]),
        )
        regions = [
            [f"{side} {lobe} lobe"] * bool(lobe)
            + [f"{side} pleura"] * (lineage[-1] == "pleura")
            + [f"{side} lung"]
            for side, lobe in named
            if (side, lobe) != ("left", "middle") or len(named) == 1
        ]
    else:
        regions = _regions_of(lineage, sides or list(_BOTH), words)
    own = _lineage(vocabulary().findings[finding].organ)[-1] if finding else lineage[-1]
    window = LUNG if own in ("lung", "trachea") or finding in _OF_GAS else BONE if own == "bone" else SOFT
    sided = len(sides) == 1 and all(names[-1].startswith(sides[0]) for names in regions)
    return Link(regions, window, _CANDIDATES.get(finding), sides[0] if sided else "", lobes)


def _regions_of(lineage: tuple[str, ...], sides: list[str], words: str) -> list[list[str]]:
    organ = lineage[0]
    if organ in ("kidney", "adrenal gland"):
        return [[f"{side} {organ}"] for side in sides]
    if organ == "rib":
        numbers = [int(digits or _ORDINALS.index(word) + 1) for digits, word in _RIB_NUMBER.findall(words)]
        # Several numbers may be the ends of a range, or be on different sides.
        return [
            [f"{side} rib {number}" for number in numbers if len(numbers) == 1] + [f"{side} ribs"]
            for side in sides
        ]
    if organ == "spine" and len(levels := _VERTEBRA.findall(words)) == 1:
        return [[f"{part.upper()}{number} vertebra", "spine"] for part, number in levels]
    if organ == "bone":
        own = [
            [f"{side} {name}"]
            for stem, name in _PAIRED_BONES.items()
            if re.search(stem, words)
            for side in sides
        ]
        return own or [["spine"], ["sternum"], *([f"{side} ribs"] for side in sides)]
    if chamber := _CHAMBER.search(words):
        return [[f"{chamber[1]} {'atrium' if chamber[2] else 'ventricle'}", "heart"]]
    apart = [name for stem, name in _NAMED_APART.items() if re.search(stem, words)]
    return [[*apart[:1], *lineage, *filter(None, [_LOOK_AT.get(organ)])]]
