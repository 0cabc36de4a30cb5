"""Where a trace still contradicts itself after a reader has corrected it."""

from collections.abc import Iterator, Mapping

from cortex_review.formats.trace import Trace
from cortex_review.language.checks.comparison import Telling, is_named
from cortex_review.language.checks.flags import Flag
from cortex_review.language.checks.per_trace import check_trace
from cortex_review.language.mentions import PRESENT
from cortex_review.language.trace_reading import ReadStage, read_trace, with_edits

_CONTRADICTIONS = frozenset(("option", "side", "lobe", "size", "presence", "unobserved"))


def contradictions(original: Trace, edits: Mapping[str, str]) -> list[Flag]:
    """One for each sentence, in reading order. Its span is in the stage's corrected text."""
    corrected = with_edits(original, edits)
    after = read_trace(corrected).stages
    flags = [flag for flag in check_trace(corrected, after).flags if flag.check in _CONTRADICTIONS]
    order = [stage.key for stage in original.stages]
    found = {
        (order.index(flag.stage), flag.start): flag
        for flag in (*flags, *_left_behind(read_trace(original).stages, after))
    }
    return [found[place] for place in sorted(found)]


def _left_behind(before: list[ReadStage], after: list[ReadStage]) -> Iterator[Flag]:
    """The rule checks let reasoning name what was not observed, but this the reader has taken out."""
    was, now = (
        Telling([mention for one in stages if one.kind == "observation" for mention in one.mentions])
        for stages in (before, after)
    )
    for one in after:
        for mention in one.mentions if one.kind != "observation" else ():
            finding, sentence = mention.finding, mention.sentence
            stated = finding and mention.status == PRESENT and not mention.implied and is_named(mention)
            if stated and was.of(finding).present and not now.of(finding).mentioned:
                message = f"Reports {finding}, which the observation no longer does."
                yield Flag(one.stage.key, "presence", sentence.start, sentence.end, message)
