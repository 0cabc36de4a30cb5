"""A report that leaves out a finding which most of its scan's other traces state."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cortex_review.common.text import count
from cortex_review.language.checks.comparison import Telling
from cortex_review.language.checks.flags import Flag
from cortex_review.language.mentions import ABSENT, PRESENT
from cortex_review.language.trace_reading import ReadStage, ReadTrace
from cortex_review.language.vocabulary import vocabulary

_FEWEST_WITNESSES = 2
_DENIALS_IN_A_FULL_REPORT = 3


def reported_in(trace: ReadTrace) -> tuple[ReadStage, Telling] | None:
    """A report's answer, and all that it counts as having reported."""
    answer = next((one for one in trace.stages if one.kind == "answer" and one.sentences), None)
    if not answer:
        return None
    # An answer that is only an impression may leave out what its own observation has.
    stages = [answer, *(one for one in trace.stages if one.kind == "observation" and not _is_full(answer))]
    return answer, Telling([mention for stage in stages for mention in stage.mentions])


def omission_flags(trace: ReadTrace, others: Sequence[Telling]) -> Iterator[Flag]:
    if not (reported := reported_in(trace)):
        return
    answer, written = reported
    stating = Counter(finding for telling in others for finding in _stated(telling))
    for finding, number in stating.items():
        by_most = number >= _FEWEST_WITNESSES and 2 * number > len(others)
        # If the report denies it, another check says so.
        spoken_of = any(one.status != ABSENT or one.finding == finding for one in written.about(finding))
        if by_most and not spoken_of and vocabulary().findings[finding].checked:
            last, who = answer.sentences[-1], count(number, "other trace")
            message = f"The report leaves out {finding}, which {who} state."
            yield Flag(answer.stage.key, "omission", last.start, last.end, message)


def _is_full(answer: ReadStage) -> bool:
    titled = any("findings" in (one.label.lower(), one.heading.lower()) for one in answer.sentences)
    return titled or sum(one.status == ABSENT for one in answer.mentions) >= _DENIALS_IN_A_FULL_REPORT


def _stated(telling: Telling) -> list[str]:
    named = (one.finding for one in telling.mentions if one.status == PRESENT and not one.implied)
    return list(dict.fromkeys(named))
