"""The checks that need only the trace itself."""

import re
from dataclasses import dataclass, field

from cortex_review.formats.trace import Stage, Trace
from cortex_review.language.checks.comparison import (
    Account,
    Telling,
    account_of,
    difference,
    everything_in,
    excused,
    is_named,
    region_of,
    supports,
)
from cortex_review.language.checks.flags import Flag
from cortex_review.language.checks.messages import differs
from cortex_review.language.checks.options import option_flags
from cortex_review.language.checks.restated_sides import restated_side_flags
from cortex_review.language.checks.text_faults import text_flags
from cortex_review.language.checks.unobserved import unobserved_flags
from cortex_review.language.mentions import ABSENT, PRESENT, UNCERTAIN, Mention
from cortex_review.language.terms import terms_in, words_of
from cortex_review.language.trace_reading import ReadStage
from cortex_review.language.vocabulary import vocabulary

ASKS_FOR_REPORT = re.compile(r"report|impression|write.up|dictate", re.I)


@dataclass
class Examined:
    """A trace's flags so far, and the mentions of its observations and answers, each with its stage's key."""

    flags: list[Flag] = field(default_factory=list)
    mentions: list[tuple[str, Mention]] = field(default_factory=list)

    def flag(self, stage: str, check: str, mention: Mention, message: str) -> None:
        sentence = mention.sentence
        if not any((one.stage, one.start, one.check) == (stage, sentence.start, check) for one in self.flags):
            self.flags.append(Flag(stage, check, sentence.start, sentence.end, message))


def check_trace(trace: Trace, stages: list[ReadStage]) -> Examined:
    examined = Examined()
    punctuated = sum(stage.text.endswith(".") for stage in trace.stages) >= len(trace.stages) / 2
    for one in stages:
        reporting = one.kind != "observation" and bool(
            ASKS_FOR_REPORT.search(trace.questions[one.stage.turn].prompt)
        )
        examined.flags += text_flags(one.stage, one.sentences, punctuated, reporting)
    observed = Telling([])
    for turn, question in enumerate(trace.questions):
        own = {one.kind: one for one in stages if one.stage.turn == turn}
        if "answer" not in own:
            continue
        observation, reason = (
            own.get(kind) or ReadStage(Stage(kind, "", "", turn), kind, [], [], [])
            for kind in ("observation", "reason")
        )
        answer = own["answer"]
        examined.flags += option_flags(question, answer.stage)
        observed = Telling(observed.mentions + observation.mentions)
        reasoned, answered = Telling(reason.mentions), Telling(answer.mentions)
        _compare(examined, reason, reasoned, observed, "the observation")
        _compare(examined, answer, answered, observed, "the observation")
        _compare(examined, answer, answered, reasoned, "the reasoning", backing=observed)
        flagged = {(flag.stage, flag.start) for flag in examined.flags}
        examined.flags += [
            one
            for one in restated_side_flags(answer, observation, observed)
            if (one.stage, one.start) not in flagged
        ]
        if observation.stage.text:
            examined.flags += unobserved_flags(
                answer, observation, observed, f"{question.text}\n{reason.stage.text}"
            )
        examined.mentions += [
            (one.stage.key, mention) for one in (observation, answer) for mention in one.mentions
        ]
    return examined


def _compare(
    examined: Examined,
    stage: ReadStage,
    own: Telling,
    earlier: Telling,
    who: str,
    backing: Telling | None = None,
) -> None:
    """What `backing` bears out is not held against the stage, since `earlier` need not say everything."""
    for mention in own.mentions:
        if not (said := claimed(mention, own)):
            continue
        known = earlier.of(mention.finding)
        check = difference(said, known) if mention.finding else None
        if check == "presence" and (backing or not is_named(mention) or not is_firm(mention, stage)):
            continue
        if check and (
            excused(mention, check, earlier.mentions) or _belongs_beside(mention, check, own, earlier)
        ):
            continue
        # Whatever it is said of, a place or a size should have been observed.
        unconfirmed = not check and mention.status == PRESENT and not (known.places and known.sizes)
        if (
            unconfirmed
            and not backing
            and (mention.finding or stage.kind == "answer" or _is_measured(mention))
        ):
            check, known = _observed_nowhere(mention, said, earlier)
        if check and not (backing and supports(backing.of(mention.finding), said, check)):
            examined.flag(stage.stage.key, check, mention, differs(mention, said, known, check, who))


def claimed(mention: Mention, own: Telling) -> Account | None:
    """What a mention commits its text to. None if it is hedged, or denies only more of a finding."""
    details = mention.details
    if mention.status == ABSENT:
        if mention.partial or mention.implied or not own.of(mention.finding).denials:
            return None
        return (
            account_of([mention], mention.finding) if vocabulary().findings[mention.finding].checked else None
        )
    if mention.status == UNCERTAIN and not (details.places and not details.inferred):
        return None
    if mention.implied and not (details.places or details.sizes):
        return None
    return account_of([mention], mention.finding)


def is_firm(mention: Mention, stage: ReadStage) -> bool:
    """Reasoning argues about findings, so only its outright statements are held against the observation."""
    if stage.kind != "reason":
        return True
    details, terms = mention.details, terms_in(words_of(mention.sentence.text))
    cues = {cue for _, _, meaning in terms for cue in meaning.cues}
    if not vocabulary().findings[mention.finding].checked or not cues.isdisjoint(("generalises", "local")):
        return False
    if mention.status != ABSENT:
        if "denied" in cues:
            return False
        sided = any(side for side, _ in details.places)
        before = [one for _, last, one in terms if 0 < mention.head[0] - last < 6]
        return sided or "seen" in cues or any(not one.cues.isdisjoint(("the", "affirms")) for one in before)
    if not mention.cue or not cues.isdisjoint(("dismisses", "lacks")):
        return False
    if mention.cue is mention.head:
        return len(details.structures) == 1 and cues.isdisjoint(("aspects", "turns"))
    return "denied" in mention.cue[2].cues or words_of(mention.sentence.text)[mention.cue[0]] == "no"


def _is_measured(mention: Mention) -> bool:
    """Whether a size that is said of nothing known is a measurement, and not a limit that is being quoted."""
    terms = terms_in(words_of(mention.sentence.text))
    return bool(mention.details.sizes) and not any("limited" in meaning.cues for _, _, meaning in terms)


def _observed_nowhere(mention: Mention, said: Account, earlier: Telling) -> tuple[str | None, Account]:
    regions = region_of(mention)
    near = (
        [one for one in earlier.mentions if not regions or not region_of(one) or regions & region_of(one)]
        if said.places
        else earlier.mentions
    )
    account = everything_in(near)._replace(sizes=earlier.anywhere.sizes, loose=False)
    if mention.details.inferred or len({side for side, _ in said.places}) > 1:
        said = said._replace(places=frozenset(), pairs=frozenset())
    return difference(said._replace(present=False), account), account


def _belongs_beside(mention: Mention, check: str, own: Telling, earlier: Telling) -> bool:
    """Whether the place or the size fits another finding of its sentence, to which it may really belong."""
    if check == "presence":
        return False
    details = mention.details
    beside = [
        one
        for one in own.mentions
        if one.sentence is mention.sentence and one.finding != mention.finding and one.status != ABSENT
    ]
    said = account_of([mention], mention.finding)
    if check != "size" and len(details.places) > 1:
        # It has a right place of its own, and the rest may be those of something that has no name here.
        known = earlier.of(mention.finding)
        fits = any(not difference(Account(places=frozenset([place])), known) for place in details.places)
        crowded = beside or len({side for side, _ in details.places}) > 1
        if fits and (
            len(details.places) > 2
            or (crowded and not difference(Account(places=details.places), earlier.anywhere))
        ):
            return True
    shared = [
        one for one in beside if details.inferred or one.details.terms == details.terms or check == "size"
    ]
    return any(
        supports(earlier.of(one.finding) if one.finding else earlier.anywhere, said, check) for one in shared
    )
