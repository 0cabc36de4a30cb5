"""A finding in the answer that the observation never mentions."""

from collections.abc import Iterator

from cortex_review.language.checks.comparison import Telling, account_of, difference, is_named, supports
from cortex_review.language.checks.flags import Flag
from cortex_review.language.mentions import ABSENT, PRESENT, Mention
from cortex_review.language.reader import read
from cortex_review.language.terms import terms_in, words_of
from cortex_review.language.trace_reading import ReadStage
from cortex_review.language.vocabulary import vocabulary

_STEM = 6


def unobserved_flags(
    answer: ReadStage, observation: ReadStage, observed: Telling, argued: str
) -> Iterator[Flag]:
    """A finding that the question or the reasoning (`argued`) names is a diagnosis of what was seen."""
    known, passed = vocabulary().findings, set()
    for mention in answer.mentions:
        finding = mention.finding
        if mention.status != PRESENT or mention.implied or finding in passed or not known[finding].checked:
            continue
        passed.add(finding)
        # If it was denied, another check says so.
        if observed.of(finding).mentioned or difference(account_of([mention], finding), observed.of(finding)):
            continue
        if (
            not is_named(mention)
            or _names_what_was_seen(mention, answer, observed)
            or _may_be_described(mention, observation)
        ):
            continue
        named = any(one.finding == finding and one.status != ABSENT for one in read(argued).mentions)
        if not (named and supports(observed.anywhere, account_of([mention], finding), "size")):
            message = f"Reports {finding}, which the observation never mentions."
            yield Flag(answer.stage.key, "unobserved", mention.sentence.start, mention.sentence.end, message)


def _names_what_was_seen(mention: Mention, answer: ReadStage, observed: Telling) -> bool:
    """As in "consolidation-atelectasis", which gives two names to one thing."""
    return any(
        one.sentence is mention.sentence
        and abs(one.head[0] - mention.head[0]) < 4
        and one.details.terms == mention.details.terms
        and one.finding
        and observed.of(one.finding).mentioned
        for one in answer.mentions
    )


def _may_be_described(mention: Mention, observation: ReadStage) -> bool:
    """Whether the observation has its word, or speaks of its organ, in a way that was not understood."""
    known, (first, last, meaning) = vocabulary(), mention.head
    about = known.findings[mention.finding]
    stem = max(words_of(mention.sentence.text)[first : last + 1], key=len)[:_STEM]
    organs = {_organ(name) for name in (about.organ, *mention.details.structures)} - {"lung"}
    denying = {one.sentence.end for one in observation.mentions if one.status == ABSENT}
    denying -= {one.sentence.end for one in observation.mentions if one.status != ABSENT}
    for sentence in observation.sentences:
        if sentence.end in denying:
            continue
        words = words_of(f"{sentence.label} {sentence.text}")
        has_word = any(word.startswith(stem) for word in words)
        has_organ = any(one.structure and _organ(one.structure) in organs for _, _, one in terms_in(words))
        unread = sentence in observation.not_understood
        if has_word and (meaning.findings or has_organ or (unread and about.in_lung)):
            return True
        if has_organ and not about.in_lung and (unread or not meaning.findings):
            return True
    return False


def _organ(structure: str) -> str:
    """The lung is too large to count as one organ here, so its airways and interstitium stand apart."""
    lineage = vocabulary().structures[structure].lineage
    return lineage[-2] if lineage[-1] == "lung" and len(lineage) > 1 else lineage[-1]
