"""A correction for each conflicting sentence. One is proposed only if the stage then reads as it should."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from cortex_review.formats.trace import Trace
from cortex_review.language.checks.options import chosen_letter, letter_of
from cortex_review.language.conflicts.comparison import OMITTED, Comparison, Conflict
from cortex_review.language.conflicts.judgement import DENIED, FALSE, Judge, Judgement
from cortex_review.language.conflicts.rewrites import rewrites, statement_of
from cortex_review.language.conflicts.short_answers import YES_OR_NO
from cortex_review.language.descriptions import descriptions_in
from cortex_review.language.mentions import ABSENT, Mention
from cortex_review.language.reader import read
from cortex_review.language.sentences import Sentence
from cortex_review.language.trace_reading import ReadStage, ReadTrace, read_stage
from cortex_review.language.wording import where

# A sentence with more faults than this is better written again.
_MOST_CHANGES = 3
# A text that never ends must not be read again for each of its sentences.
_MOST_PROPOSALS = 20
_ANSWERS = re.compile(r"\W*(?:yes\b|no[,.:;]|[a-h][).])", re.I)


class Proposal(NamedTuple):
    """All of a sentence's conflicts. With no `replacement` it is only marked, and an empty one strikes it."""

    stage: str
    start: int
    end: int
    reasons: list[str]
    message: str
    replacement: str | None


def proposals(trace: ReadTrace, compared: Comparison) -> list[Proposal]:
    groups: dict[tuple[str, int], list[Conflict]] = {}
    for one in compared.conflicts:
        groups.setdefault((one.stage, one.sentence.end), []).append(one)
    stages = {one.stage.key: one for one in trace.stages}
    found: list[Proposal] = []
    for (key, end), own in groups.items():
        sentence = own[0].sentence
        start, text = sentence.start, None
        if len(found) < _MOST_PROPOSALS:
            said = " ".join(one.replacement or "" for one in found if one.stage == key)
            text = _corrected(_Draft(trace.trace, compared.judge, stages[key], start, end), own, said)
        reasons = list(dict.fromkeys(one.reason for one in own))
        found.append(
            Proposal(key, start, end, reasons, " ".join(dict.fromkeys(one.message for one in own)), text)
        )
    return found


@dataclass
class _Draft:
    """A stage in which the characters from `start` to `end` are being corrected."""

    trace: Trace
    judge: Judge
    stage: ReadStage
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.stage.stage.text[self.start : self.end]

    @cached_property
    def judged(self) -> list[tuple[Mention, Judgement]]:
        mentions = self.stage.mentions
        return [(one, self.judge.of(one, mentions)) for one in mentions if one.finding]

    def faults(self) -> list[tuple[Mention, Judgement]]:
        return [
            pair
            for pair in self.judged
            if pair[1].conflicts and self.start < pair[0].sentence.end <= self.end
        ]

    def sound_claims(self) -> set[tuple[object, ...]]:
        """A correction must leave these as they are."""
        return {
            (one.finding, one.status, one.details.sizes, None if one.details.inferred else one.details.places)
            for one, judgement in self.judged
            if not (one.implied or judgement.conflicts)
        }

    def changed(self, sentence: Sentence, text: str) -> "_Draft":
        old = self.stage.stage
        new = replace(old, text=old.text[: sentence.start] + text + old.text[sentence.end :])
        end = self.end + len(new.text) - len(old.text)
        return _Draft(self.trace, self.judge, read_stage(self.trace, new), self.start, end)


def _corrected(draft: _Draft, conflicts: list[Conflict], said: str) -> str | None:
    """`said` is what the corrections before it have put into the stage."""
    original = draft.text
    if reply := next((one for one in conflicts if one.of_reply), None):
        return _other_reply(draft, reply)
    if any(one.mention for one in conflicts):
        for _ in range(_MOST_CHANGES):
            if draft.faults():
                draft = next(_improvements(draft, said), draft)
        if draft.faults():
            return None
    text = draft.text
    if added := [statement_of(one.fact) for one in conflicts if one.kind == OMITTED]:
        text = " ".join([text if text.endswith((".", "**")) or not text else f"{text}.", *added]).strip()
    return None if text == original else text


def _other_reply(draft: _Draft, conflict: Conflict) -> str | None:
    """Turns a yes into a no, or a no into a yes, if the sentence speaks of nothing else."""
    reply, fact = YES_OR_NO.match(draft.text), conflict.fact
    own = [one for one in draft.stage.mentions if one.sentence.end == draft.end]
    options = draft.trace.questions[draft.stage.stage.turn].options
    if options or not reply or fact.denial or any(one.finding != fact.finding.name for one in own):
        return None
    bare = not draft.text[reply.end() :].strip(".* ")
    if conflict.kind == FALSE and reply[1] and (denial := _denial(Judgement(FALSE, fact), draft, "")):
        return "No." if bare else f"No, there is no {denial}."
    if conflict.kind == DENIED and not reply[1]:
        return "Yes." if bare else f"Yes. {statement_of(fact)}"
    return None


def _improvements(draft: _Draft, said: str) -> Iterator[_Draft]:
    wrong, judgement = draft.faults()[0]
    sentence, stage = wrong.sentence, draft.stage
    beside = [one for one in stage.mentions if one.sentence.end == sentence.end]
    # An argument cannot be mended by taking a finding out of it, though an answer can lose an aside.
    argues = stage.kind != "observation" and bool(
        descriptions_in(sentence, beside) or _ANSWERS.match(sentence.text)
    )
    if judgement.kind in (FALSE, DENIED) and argues and stage.kind == "reason":
        return
    others = [one for one, its in draft.judged if one in beside and its != judgement and not one.implied]
    if judgement.kind in (FALSE, DENIED) and any(one.head is wrong.head for one in others):
        return
    for text in rewrites(wrong, judgement, not (others or argues), _denial(judgement, draft, said)):
        after = draft.changed(sentence, text)
        was, now = (Counter(its.kind for _, its in one.judged if its.conflicts) for one in (draft, after))
        # A wrong size shows only once the place has been put right.
        fewer = now[judgement.kind] < was[judgement.kind] and now.total() <= was.total()
        # "Yes, there is an effusion" must not become "Yes".
        emptied = YES_OR_NO.fullmatch(text.rstrip(".")) and judgement.kind in (FALSE, DENIED)
        if (
            fewer
            and not emptied
            and draft.sound_claims() <= after.sound_claims()
            and _keeps_option(wrong, draft, after)
        ):
            yield after


def _keeps_option(wrong: Mention, before: _Draft, after: _Draft) -> bool:
    """The words of an option cannot be changed without changing its letter."""
    was, now = (one.stage.stage.text for one in (before, after))
    options = before.trace.questions[before.stage.stage.turn].options
    if before.stage.kind != "answer" or not options:
        return True
    letter = letter_of(chosen_letter(was))
    option = next((one["text"].lower() for one in options if one["letter"].lower() == letter), None)
    if option is None or letter_of(chosen_letter(now)) != letter:
        return False
    if option in was.lower():
        return option in now.lower()
    said = read(option).mentions
    return not any(one.finding == wrong.finding or one.details.places or one.details.sizes for one in said)


def _denial(judgement: Judgement, draft: _Draft, said: str) -> str:
    """What the stage may say is absent in place of a false finding, unless it says so already."""
    fact = judgement.fact
    if not fact or fact.finding.whole_organ:
        return ""
    name = fact.finding.name
    denied = any(one.finding == name and one.status == ABSENT for one in draft.stage.mentions)
    if denied or f"no {name}".lower() in said.lower():
        return ""
    if not any(one.finding is fact.finding and not (one.denial or one.is_gone) for one in draft.judge.facts):
        return name
    return f"{name} {where(fact.places)}" if fact.places else ""
