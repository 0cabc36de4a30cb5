"""Ways to correct a sentence, with the fewest words first. The caller keeps one only if it reads as meant."""

import re
from collections.abc import Iterator

from cortex_review.language.conflicts.facts import Fact
from cortex_review.language.conflicts.judgement import DEGREE, DENIED, FALSE, NUMBER, PLACE, SIZE, Judgement
from cortex_review.language.mentions import SIDES, Mention, Span
from cortex_review.language.wording import where

_LOBE_LETTERS = re.compile(r"\b[RL][UML]L\b")
_SIDE = re.compile(r"\b(?:right|left)\b", re.I)
_LOBE = re.compile(r"\b(?:upper|middle|lower)\b", re.I)
_ANY_SIDE = re.compile(r"\b(?:right|left|bilateral|bilaterally|both|either|other)\b", re.I)
_JOINT = re.compile(r"(?:[,;] (?:and |or |nor |with |but |plus )?| (?:and|or|nor|with|plus|as well as) )")
_NUMBER_WORDS = {"1": "single", "2": "two", "3": "three", "4": "four", "5": "five", "6": "six"}
_ADVERBS = {"minimal": "minimally", "mild": "mildly", "moderate": "moderately", "severe": "severely"}
_ARTICLE = re.compile(r"\b([Aa])n?( [*_]*)(?=(\w+))")
_VOWEL_SOUND = re.compile(r"[aeio]|u(?!ni)|8|1[18]$|(?-i:[RL][UML]L)", re.I)
_TITLE = re.compile(r"\*\*[^*]+\*\*:? (?=[A-Z])")
_AMOUNT = re.compile(r"\b(?:little|sliver|trace|too|only|enough)\b", re.I)
_SHORT = 5


def described(fact: Fact) -> str:
    """Such as "small pleural effusion on the right, 12 mm"."""
    number = "" if fact.number == "1" else _NUMBER_WORDS.get(fact.number, fact.number)
    words = " ".join(
        filter(None, [fact.degree, fact.finding.name, where(fact.places) if fact.places else ""])
    )
    return ", ".join(filter(None, [words, number, f"{fact.sizes[0]:g} mm" if fact.sizes else ""]))


def statement_of(fact: Fact) -> str:
    words = described(fact)
    return f"{words[0].upper()}{words[1:]}."


def rewrites(mention: Mention, judgement: Judgement, alone: bool, denial: str) -> Iterator[str]:
    """New texts for the mention's sentence.

    It is `alone` if the sentence says nothing else. `denial` is what to say is absent, if anything.
    """
    text, fact = mention.sentence.text, judgement.fact
    offset = mention.sentence.start
    spans = {part: [(a - offset, b - offset) for a, b in own] for part, own in mention.spans().items()}
    if not fact:
        return
    title = _TITLE.match(text)
    lead = title[0] if title and title.end() <= spans["finding"][0][0] else ""
    if judgement.kind == FALSE:
        if alone and denial:
            yield lead + (f"There is no {denial}." if len(text.split()) > _SHORT else f"No {denial}.")
        yield from [""] if alone else _without_part(text, spans["finding"][0])
    elif judgement.kind == DENIED:
        instead = "" if fact.denial else statement_of(fact)
        if alone:
            yield instead and lead + instead
        else:
            for rest in _without_part(text, spans["finding"][0], spans.get("status", [])):
                yield f"{rest if rest.endswith('.') else f'{rest}.'} {instead}".strip()
    elif judgement.kind == PLACE and ("segment" not in spans or _keeps_lobe(mention, fact)):
        yield from _moved(text, sorted({*spans.get("side", ()), *spans.get("lobe", ())}), fact)
    elif judgement.kind == SIZE and len(spans.get("size", ())) == 1 and _keeps_degree(mention, fact):
        start, end = spans["size"][0]
        in_cm = text[start:end].lower().endswith("cm")
        yield _replaced(
            text, (start, end), f"{fact.sizes[0] / 10:g} cm" if in_cm else f"{fact.sizes[0]:g} mm"
        )
    elif judgement.kind == DEGREE and len(spans.get("degree", ())) == 1:
        old = text[slice(*spans["degree"][0])].lower()
        new = _ADVERBS.get(fact.degree) if old.endswith("ly") else fact.degree
        if new and " " not in old and not _AMOUNT.search(text):
            yield _replaced(text, spans["degree"][0], new)
    # Between one and several, the noun and its verb would have to change too.
    elif judgement.kind == NUMBER and "1" not in (fact.number, mention.details.number):
        yield _replaced(text, spans["number"][0], _NUMBER_WORDS.get(fact.number, fact.number))


def _keeps_degree(mention: Mention, fact: Fact) -> bool:
    """A "tiny" nodule that is given a size several times its own is no longer tiny."""
    ratio = fact.sizes[0] / (max(map(max, mention.details.sizes)) or 1)
    return not mention.details.degree or 0.5 < ratio < 2


def _keeps_lobe(mention: Mention, fact: Fact) -> bool:
    lobes = [{lobe for _, lobe in places} for places in (mention.details.places, fact.places)]
    return lobes[0] == lobes[1] and "lingula" not in mention.details.segments


def _cased(word: str, like: str) -> str:
    return word[0].upper() + word[1:] if like[:1].isupper() else word


def _replaced(text: str, span: Span, words: str) -> str:
    start, end = span
    changed = text[:start] + _cased(words, text[start:end]) + text[end:]

    def agreeing(found: re.Match[str]) -> str:
        return (
            found[1] + "n" * bool(_VOWEL_SOUND.match(found[3])) + found[2]
            if found.end() == start
            else found[0]
        )

    return _ARTICLE.sub(agreeing, changed)


def _moved(text: str, spans: list[Span], fact: Fact) -> Iterator[str]:
    sides, lobes = ({place[part] for place in fact.places} for part in (0, 1))
    side, lobe = (next(iter(one)) if len(one) == 1 else "" for one in (sides, lobes))
    named = list(_ANY_SIDE.finditer(text))
    moves = [one for one in named if one[0].lower() != side]
    # Another side in the sentence would be left saying something else, as in "and none on the right".
    if side and moves and (len(moves) < len(named) or len({one[0].lower() for one in moves}) > 1):
        return
    if side and not all(any(start <= one.start() < end for start, end in spans) for one in moves):
        return
    for start, end in reversed(spans):
        words = text[start:end]
        if side:
            words = _SIDE.sub(lambda found: _cased(side, found[0]), words)
            words = {"R": side[0].upper(), "L": side[0].upper()}.get(words, words)
        if lobe:
            words = _LOBE.sub(lambda found: _cased(lobe, found[0]), words)
        if side in SIDES and lobe:
            words = _LOBE_LETTERS.sub(f"{side[0]}{lobe[0]}L".upper(), words)
        text = _replaced(text, (start, end), words)
    yield text


def _without_part(text: str, head: Span, kept: list[Span] | None = None) -> Iterator[str]:
    """The sentence without the item or clause that holds `head`. A denial's cue, in `kept`, stays."""
    body = text.rstrip(".")
    joints = [found.span() for found in _JOINT.finditer(body)]
    before, after = [one for one in joints if one[1] <= head[0]], [one for one in joints if one[0] >= head[1]]
    candidates = []
    if before and not after:
        rest = body[: before[-1][0]]
        last, joint = before[-2] if len(before) > 1 else None, body[slice(*before[-1])]
        if last and body[slice(*last)] == ", " and kept:
            rest = f"{rest[: last[0]]}{joint.removeprefix(',')}{rest[last[1] :]}"
        candidates.append(rest)
    elif before and body[slice(*before[-1])] in (", ", "; "):
        candidates.append(body[: before[-1][0]] + body[after[0][0] :])
    elif after and not before:
        rest, cue = body[after[0][1] :], next((end for _, end in kept or () if end <= head[0]), None)
        if cue:
            candidates.append(f"{body[:cue]} {rest}")
        elif body[after[0][0]] == ";" or body[slice(*after[0])] in (", and ", ", but "):
            candidates.append(_cased(rest, body))
    for one in candidates:
        if one.count("**") % 2 == 0 and one.count("(") == one.count(")"):
            yield one + text[len(body) :]
