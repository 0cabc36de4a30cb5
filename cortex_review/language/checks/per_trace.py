"""The checks that need only the trace itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cortex_review.formats.trace import Stage, Trace
from cortex_review.language.checks.comparison import (
    Account,
    Telling,
    account_of,
    difference,
    excused,
    supports,
)
from cortex_review.language.checks.flags import DIFFERS, Flag, quoted
from cortex_review.language.checks.options import chosen_letter, letter_of, option_flags
from cortex_review.language.checks.text_faults import text_flags
from cortex_review.language.claim import ABSENT, PRESENT, UNNAMED, UNSURE, Claim
from cortex_review.language.claim_extraction import claims_in, claims_of
from cortex_review.language.sentences import sentences_of
from cortex_review.language.vocabulary import FINDINGS

_NEGATIVE = re.compile(r"\b(?:not|absent|except|least|missing|excluded|ruled out|false)\b", re.I)
_ASKS_FOR_REPORT = re.compile(r"report|impression|write.up|dictate", re.I)


@dataclass
class Examined:
    """A trace's flags so far, and its firm claims, each with the key of its stage."""

    flags: list[Flag] = field(default_factory=list)
    claims: list[tuple[str, Claim]] = field(default_factory=list)

    def flag(self, stage: str, check: str, claim: Claim, why: str) -> None:
        sentence = claim.sentence
        if not any((one.stage, one.start, one.check) == (stage, sentence.start, check) for one in self.flags):
            self.flags.append(
                Flag(stage, check, sentence.start, sentence.end, f"{quoted(sentence.text)} {why}")
            )


def check_trace(trace: Trace) -> Examined:
    examined = Examined()
    sentences = {stage.key: list(sentences_of(stage.text)) for stage in trace.stages}
    punctuated = sum(stage.text.endswith(".") for stage in trace.stages) >= len(trace.stages) / 2
    for stage in trace.stages:
        reporting = not stage.key.startswith("observation") and bool(
            _ASKS_FOR_REPORT.search(trace.questions[stage.turn].prompt)
        )
        examined.flags += text_flags(stage, sentences[stage.key], punctuated, reporting)
    observed = Telling([])
    for turn, question in enumerate(trace.questions):
        stages = {stage.key.partition("_")[0]: stage for stage in trace.stages if stage.turn == turn}
        if "answer" not in stages:
            continue
        seeing, reasoning, answering = (stages[name] for name in ("observation", "reason", "answer"))
        examined.flags += option_flags(question, answering)
        letter = letter_of(chosen_letter(answering.text)) if question.options else ""
        seen, weighed, answered = (
            claims_of(sentences[stage.key], letter, "\n" in stage.text)
            for stage in (seeing, reasoning, answering)
        )
        if question.options and _NEGATIVE.search(question.prompt):
            # The option chosen is the one that is not there.
            answered = [
                claim for claim in answered if claim.sentence.start >= len(answering.text.partition(".")[0])
            ]
        # Reasoning speaks of findings in general, too: "consolidation hides the vessels".
        reason = Telling([claim for claim in weighed if claim.definite or claim.status == ABSENT])
        observed, answer = Telling(observed.claims + seen), Telling(answered)
        _compare(examined, reasoning, reason, observed, "observation")
        _compare(examined, answering, answer, observed, "observation")
        _compare(examined, answering, answer, reason, "reasoning", observed)
        if seeing.text:
            examined.flags += _unobserved(answering, answered, observed, weighed, question.text)
        for stage, claims in ((seeing, seen), (answering, answered)):
            examined.claims += [
                (stage.key, claim) for claim in claims if claim.status != UNSURE and claim.finding != UNNAMED
            ]
    return examined


def _compare(
    examined: Examined,
    stage: Stage,
    own: Telling,
    earlier: Telling,
    name: str,
    backing: Telling | None = None,
) -> None:
    """What `backing` bears out is not held against the stage, since `earlier` need not say everything."""
    for claim in own.claims:
        finding = claim.finding
        if claim.status == UNSURE or (
            claim.sign and (claim.status == ABSENT or not (claim.places or claim.sizes))
        ):
            continue
        if claim.status == ABSENT and not claim.places and (whole := own.of(finding)) and whole.present:
            continue
        said, known = account_of([claim]), earlier.of(finding)
        check = difference(said, known, finding) if known else None
        backed = backing and backing.of(finding)
        if check == "presence" and (backed or (stage.key.startswith("reason") and not claim.plain)):
            continue
        if check and (
            excused(claim, check, earlier.claims)
            or (check in ("side", "lobe") and _misplaced(claim, earlier))
        ):
            continue
        if (
            not check
            and not backing
            and (said.sizes or (said.places and (finding or stage.key.startswith("answer"))))
        ):
            # Whatever it is said of, a place or a size should have been observed.
            check = difference(said, earlier.anywhere, UNNAMED)
        if check and not (backed and supports(backed, said, check)):
            examined.flag(
                stage.key,
                check,
                claim,
                f"differs {DIFFERS[check]} from the {name}: {earlier.witness(claim, check)}",
            )


def _misplaced(claim: Claim, earlier: Telling) -> bool:
    """Whether it has its own right place, and the rest may be those of the sentence's other findings."""
    known = earlier.of(claim.finding)
    if not known or not claim.crowded or len(claim.places) < 2:
        return False
    fits = any(
        not difference(Account(False, frozenset([place]), frozenset()), known, UNNAMED)
        for place in claim.places
    )
    return fits and not difference(account_of([claim]), earlier.anywhere, UNNAMED)


def _unobserved(
    stage: Stage, answer: list[Claim], observed: Telling, weighed: list[Claim], question: str
) -> Iterator[Flag]:
    """A finding that the question names or the reasoning arrives at is a diagnosis of what was described."""
    seen = {claim.finding for claim in observed.claims if claim.status != ABSENT}
    named = seen | {claim.finding for claim in observed.claims if not claim.sign}
    for claim in answer:
        finding, sentence = claim.finding, claim.sentence
        if (
            claim.status != PRESENT
            or claim.sign
            or finding in named
            or not seen.isdisjoint(FINDINGS[finding].get("like", ()))
        ):
            continue
        reasoned = any(
            one.finding == finding and one.status != ABSENT and not one.sign
            for one in [*weighed, *claims_in(question)]
        )
        if not reasoned or not supports(observed.anywhere, account_of([claim]), "size"):
            message = f"{quoted(sentence.text)} names {finding}, which the observation never mentions."
            yield Flag(stage.key, "unobserved", sentence.start, sentence.end, message)
            named.add(finding)
