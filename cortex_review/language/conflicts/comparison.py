"""A whole trace against a reader's findings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cortex_review.language.checks.omissions import reported_in
from cortex_review.language.checks.options import chosen_letter, letter_of
from cortex_review.language.checks.per_trace import is_firm
from cortex_review.language.conflicts.facts import Fact
from cortex_review.language.conflicts.judgement import (
    AGREES,
    DEGREE,
    DENIED,
    FALSE,
    NUMBER,
    PLACE,
    SIZE,
    UNCHECKED,
    Judge,
    Judgement,
)
from cortex_review.language.conflicts.rewrites import described
from cortex_review.language.conflicts.short_answers import short_answer_faults
from cortex_review.language.descriptions import descriptions_in, stem_of
from cortex_review.language.mentions import ABSENT, PRESENT, SIDES, WEIGHED, Mention, Span, by_sentence
from cortex_review.language.reader import read, read_sentences
from cortex_review.language.sentences import Sentence
from cortex_review.language.terms import terms_in, word_spans, words_of
from cortex_review.language.trace_reading import ReadStage, ReadTrace
from cortex_review.language.vocabulary import vocabulary
from cortex_review.language.wording import where

CONSISTENT, CONFLICTS = "consistent", "conflicts"
STANDINGS = (CONSISTENT, CONFLICTS, UNCHECKED)
# A sentence that is not itself wrong but builds on one that is, and a finding that a report leaves out.
RESTS, OMITTED = "rests", "omitted"
_NEAR = 4
_WORDS = re.compile(r"\S(?:.*\S)?")
REASON_OF = {
    FALSE: "false_finding",
    DENIED: "missed_finding",
    OMITTED: "missed_finding",
    PLACE: "wrong_location",
    **dict.fromkeys((SIZE, NUMBER, DEGREE), "wrong_severity"),
}


class Conflict(NamedTuple):
    stage: str
    sentence: Sentence
    kind: str
    fact: Fact
    # The review's code for it.
    reason: str
    message: str
    mention: Mention | None = None
    # It is the reply to the question that is wrong, as a bare "Yes" may be.
    of_reply: bool = False


class Agreed(NamedTuple):
    """A sentence whose findings were all confirmed, and the stretches of it that claim more than that."""

    sentence: Sentence
    beyond: list[Span]

    def spans(self) -> list[Span]:
        edges = [self.sentence.start, *(edge for span in self.beyond for edge in span), self.sentence.end]
        offset, text = self.sentence.start, self.sentence.text
        between = (
            _WORDS.search(text, start - offset, end - offset)
            for start, end in zip(edges[::2], edges[1::2], strict=True)
        )
        return [(offset + one.start(), offset + one.end()) for one in between if one]


@dataclass
class Comparison:
    judge: Judge
    conflicts: list[Conflict] = field(default_factory=list)
    # By stage: the words that were confirmed, and each mention of a finding that is there.
    agreed: dict[str, list[Agreed]] = field(default_factory=lambda: defaultdict(list))
    found: dict[str, list[tuple[Mention, Fact]]] = field(default_factory=lambda: defaultdict(list))
    # It makes a claim that the findings do not settle, or that was not understood.
    unsettled: bool = False

    @property
    def standing(self) -> str:
        if self.conflicts:
            return CONFLICTS
        return UNCHECKED if self.unsettled else CONSISTENT


def compare(trace: ReadTrace, facts: Sequence[Fact]) -> Comparison:
    observed = [one for stage in trace.stages if stage.kind == "observation" for one in stage.mentions]
    result = Comparison(Judge(facts, observed), unsettled=not any(one.finding for one in observed))
    for stage in trace.stages:
        _compare_stage(stage, result)
    for stage in trace.stages:
        if stage.kind == "answer":
            result.conflicts += _short_answer(stage, trace, result)
        if stage.kind in ("reason", "answer"):
            result.conflicts += _resting(stage, trace, result)
    if trace.is_report:
        result.conflicts += _omissions(trace, result.judge)
    marked = {(one.stage, one.sentence.end) for one in result.conflicts if one.kind != OMITTED}
    for key, agreed in result.agreed.items():
        agreed[:] = [one for one in agreed if (key, one.sentence.end) not in marked]
    order = [stage.stage.key for stage in trace.stages]
    result.conflicts.sort(key=lambda one: (order.index(one.stage), one.sentence.start))
    return result


def _compare_stage(stage: ReadStage, result: Comparison) -> None:
    key, observing = stage.stage.key, stage.kind == "observation"
    result.unsettled |= observing and bool(stage.not_understood)
    for mentions in by_sentence(stage.mentions):
        judged = [(one, _judged(one, stage, result.judge)) for one in mentions if one.finding]
        for mention, (kind, fact) in judged:
            if fact and kind not in (AGREES, UNCHECKED):
                message = _message(kind, fact)
                result.conflicts.append(
                    Conflict(key, mention.sentence, kind, fact, REASON_OF[kind], message, mention)
                )
            elif fact and fact.is_there and mention.status == PRESENT and not mention.implied:
                result.found[key].append((mention, fact))
            elif (
                (not fact or fact.holds is None)
                and stage.kind != "reason"
                and not (mention.implied or mention.partial)
            ):
                result.unsettled |= observing or mention.status == PRESENT
            elif not fact and mention.status == PRESENT and not mention.implied:
                # The reasoning builds on something that was denied, though it does not state it outright.
                result.unsettled |= result.judge.of(mention, stage.mentions).kind == FALSE
        if judged and all(one.kind == AGREES for _, one in judged):
            facts = [fact for _, (_, fact) in judged if fact]
            beyond = _beyond(mentions, facts)
            # An argument is read whole or not at all.
            if _places_are_known(mentions, facts) and (observing or not beyond):
                result.agreed[key].append(Agreed(mentions[0].sentence, beyond))


def _short_answer(stage: ReadStage, trace: ReadTrace, result: Comparison) -> list[Conflict]:
    key = stage.stage.key
    return [
        Conflict(key, stage.sentences[0], kind, fact, REASON_OF[kind], _message(kind, fact), of_reply=True)
        for kind, fact in short_answer_faults(stage, trace, result.judge)
        if fact
    ]


def _judged(mention: Mention, stage: ReadStage, judge: Judge) -> Judgement:
    """Reasoning argues about findings, so only its outright statements can be false in themselves."""
    found = judge.of(mention, stage.mentions)
    if found.kind in (FALSE, DENIED) and not is_firm(mention, stage):
        return Judgement(UNCHECKED)
    return found


def _places_are_known(mentions: list[Mention], facts: list[Fact]) -> bool:
    """Whether it gives no place or size for something that the vocabulary has no name for."""
    places = {place for one in mentions if one.finding for place in one.details.places}
    places |= {place for fact in facts if fact.is_there for place in fact.places}
    known = {(side, part) for side, lobe in places for part in (lobe, "")}
    return all(one.finding or (one.details.places <= known and not one.details.sizes) for one in mentions)


def _beyond(mentions: list[Mention], facts: list[Fact]) -> list[Span]:
    """The descriptions that the rows did not show. Near ones are joined, so that they read as a phrase."""
    sentence, shown = mentions[0].sentence, {stem for fact in facts for stem in fact.descriptions}
    extra = [
        (one.first, one.last) for one in descriptions_in(sentence, mentions) if stem_of(one.text) not in shown
    ]
    stretches: list[list[int]] = []
    for first, last in sorted({*extra, *_narrower_places(mentions, facts)}):
        if stretches and first - stretches[-1][1] <= _NEAR:
            stretches[-1][1] = max(last, stretches[-1][1])
        else:
            stretches.append([first, last])
    words = word_spans(sentence.text)
    return [(sentence.start + words[first][0], sentence.start + words[last][1]) for first, last in stretches]


def _narrower_places(mentions: list[Mention], facts: list[Fact]) -> Iterator[Span]:
    """The words of a place that is not a row's own, as in "bilateral, and worse on the left"."""
    denied = {term[0] for one in mentions if one.status == ABSENT for term in one.details.terms}
    there = [fact.places for fact in facts if fact.is_there]
    there.append(frozenset().union(*there))
    for first, last, meaning in terms_in(words_of(mentions[0].sentence.text)):
        sides, lobes = SIDES.intersection(meaning.sides), set(meaning.lobes)
        fits = any(
            sides in (set(), {side for side, _ in places}) and lobes <= {lobe for _, lobe in places}
            for places in there
        )
        if not fits and first not in denied and len(there) > 1:
            yield first, last


def _name(fact: Fact) -> str:
    return f"{fact.finding.name} {where(fact.places)}" if fact.places else fact.finding.name


def _message(kind: str, fact: Fact) -> str:
    name = fact.finding.name
    if kind == FALSE and fact.finding.whole_organ:
        return f"You found nothing wrong with the {fact.finding.organ}."
    if kind == FALSE:
        return f"You found no {_name(fact).replace('both sides', 'either side')}."
    if kind == DENIED and fact.denial:
        what = (
            f"the {fact.finding.organ} is normal"
            if fact.finding.whole_organ
            else f"there is no {_name(fact)}"
        )
        return f"You did not agree that {what}."
    if kind == PLACE:
        return f"You found the {name} {where(fact.places)}."
    if kind == SIZE:
        return f"You have the {name} as {fact.sizes[0]:g} mm."
    return f"You found: {described(fact)}."


def _resting(stage: ReadStage, trace: ReadTrace, result: Comparison) -> Iterator[Conflict]:
    """Sentences that speak of something which the trace has got wrong, without stating it outright."""
    key = stage.stage.key
    wrong = [one for one in result.conflicts if one.mention and one.kind in (FALSE, DENIED, PLACE)]
    wrong = [one for one in wrong if one.stage.startswith("observation")]
    if not wrong:
        return
    marked = {one.sentence.end for one in result.conflicts if one.stage == key}
    marked |= {one.sentence.end for one in result.agreed[key] if not one.beyond}
    mentions = read_sentences(stage.sentences).mentions
    question = trace.trace.questions[stage.stage.turn]
    for sentence in stage.sentences:
        own = [one for one in mentions if one.sentence.end == sentence.end]
        answers = stage.kind == "answer" and sentence is stage.sentences[0]
        if answers:
            letter = letter_of(chosen_letter(stage.stage.text))
            chosen = [one["text"] for one in question.options if one["letter"].lower() == letter]
            asked = read("\n".join([question.prompt.replace("?", "."), *chosen])).mentions
        for cause in wrong if sentence.end not in marked else ():
            spoken_of = cause.kind != PLACE and _speaks_of(cause, sentence, own)
            if spoken_of or (answers and _is_about(cause, asked)):
                yield cause._replace(
                    stage=key, sentence=sentence, kind=RESTS, message=_rests_on(cause), mention=None
                )
                break


def _is_about(cause: Conflict, mentions: Sequence[Mention]) -> bool:
    known, names = vocabulary().findings, {cause.fact.finding.name, cause.mention and cause.mention.finding}
    return any(
        one.finding in names
        or (one.finding and one.status != ABSENT and not names.isdisjoint(known[one.finding].covers))
        for one in mentions
    )


def _speaks_of(cause: Conflict, sentence: Sentence, mentions: list[Mention]) -> bool:
    if cause.kind == DENIED:
        return _is_about(cause, [one for one in mentions if one.status in (ABSENT, WEIGHED)])
    if _is_about(cause, [one for one in mentions if one.status != ABSENT]):
        return True
    if not cause.mention or mentions:
        return False
    first, last, _ = cause.mention.head
    return words_of(cause.sentence.text)[first : last + 1][-1] in words_of(sentence.text)


def _rests_on(cause: Conflict) -> str:
    name = cause.fact.finding.name
    if cause.kind == FALSE and cause.mention:
        return f"This may rest on the {cause.mention.finding} that you did not find."
    if cause.kind == PLACE:
        return f"This may rest on the wrong place for the {name}."
    return f"This may rest on a denial that is wrong. {cause.message}"


def _omissions(trace: ReadTrace, judge: Judge) -> Iterator[Conflict]:
    if not (reported := reported_in(trace)):
        return
    answer, written = reported
    for fact in judge.facts:
        spoken_of = any(
            one.status != ABSENT or one.finding == fact.finding.name
            for one in written.about(fact.finding.name)
        )
        if fact.is_there and fact.finding.checked and not spoken_of:
            message = f"The report leaves out the {_name(fact)}."
            yield Conflict(answer.stage.key, answer.sentences[-1], OMITTED, fact, REASON_OF[OMITTED], message)
