"""A report that leaves out a finding which most of its scan's other traces state."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cortex_review.common.text import count
from cortex_review.language.checks.comparison import Telling
from cortex_review.language.checks.flags import Flag
from cortex_review.language.mentions import ABSENT, PRESENT
from cortex_review.language.trace_reading import ReadTrace
from cortex_review.language.vocabulary import vocabulary

_FEWEST_WITNESSES = 2
_NORMAL_IN_A_FULL_REPORT = 3


def omission_flags(trace: ReadTrace, others: Sequence[Telling]) -> Iterator[Flag]:
    """An answer that is only an impression may leave out what its own observation has."""
    answer = next((one for one in trace.stages if one.kind == "answer" and one.sentences), None)
    if not answer:
        return
    whole = any(
        one.label.lower() == "findings" or one.heading.lower() == "findings" for one in answer.sentences
    )
    whole = whole or sum(one.status == ABSENT for one in answer.mentions) >= _NORMAL_IN_A_FULL_REPORT
    observed = (
        []
        if whole
        else [one for stage in trace.stages if stage.kind == "observation" for one in stage.mentions]
    )
    written, known = Telling(answer.mentions + observed), vocabulary().findings
    stating = Counter(
        finding
        for telling in others
        for finding in dict.fromkeys(
            one.finding for one in telling.mentions if one.status == PRESENT and not one.implied
        )
    )
    for finding, number in stating.items():
        if number >= _FEWEST_WITNESSES and 2 * number > len(others) and known[finding].checked:
            if not any(one.status != ABSENT or one.finding == finding for one in written.about(finding)):
                last = answer.sentences[-1]
                message = f"The report leaves out {finding}, which {count(number, 'other trace')} on this scan state."
                yield Flag(answer.stage.key, "omission", last.start, last.end, message)
