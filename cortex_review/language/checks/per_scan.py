"""Every check, on the traces of one scan: each by itself, and then against the others and the report."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from cortex_review.common.text import count
from cortex_review.language.checks.comparison import Account, Telling, difference, excused, supports
from cortex_review.language.checks.flags import Flag
from cortex_review.language.checks.messages import differs
from cortex_review.language.checks.omissions import omission_flags
from cortex_review.language.checks.per_trace import Examined, check_trace, claimed
from cortex_review.language.mentions import ABSENT, PRESENT, SIDES, WEIGHED, Mention
from cortex_review.language.reader import read
from cortex_review.language.trace_reading import ReadTrace
from cortex_review.language.vocabulary import vocabulary


def check_scan(traces: Sequence[ReadTrace], report: str = "") -> list[list[Flag]]:
    every = [check_trace(one.trace, one.stages) for one in traces]
    tellings = [Telling([mention for _, mention in one.mentions]) for one in every]
    reported = Telling([one for one in read(report).mentions if one.status != WEIGHED])
    witnesses = _Witnesses(tellings, reported)
    for examined, telling in zip(every, tellings, strict=True):
        witnesses.object_to(examined, telling)
    for at, trace in enumerate(traces):
        if trace.is_report:
            every[at].flags += omission_flags(trace, [*tellings[:at], *tellings[at + 1 :]])
    return [examined.flags for examined in every]


class _Witnesses:
    """A scan's traces and its report, as evidence against any one trace."""

    def __init__(self, tellings: list[Telling], reported: Telling) -> None:
        self.tellings, self.reported = tellings, reported
        statuses = {
            (one.finding, one.status) for telling in (*tellings, reported) for one in telling.mentions
        }
        wider = vocabulary().wider
        self.contested = {
            finding
            for finding, status in statuses
            if status == PRESENT and any((name, ABSENT) in statuses for name in (finding, *wider[finding]))
        }
        self.opinions, self.outvoted = cache(self._opinions), cache(self._outvoted)

    def object_to(self, examined: Examined, telling: Telling) -> None:
        # A finding that is already flagged within its trace needs no second reason.
        flagged = {(flag.stage, flag.start) for flag in examined.flags}
        faulted = {one.finding for stage, one in examined.mentions if (stage, one.sentence.start) in flagged}
        for stage, mention in examined.mentions:
            finding, details = mention.finding, mention.details
            placed = mention.status == PRESENT and (details.places or details.sizes)
            if not finding or finding in faulted or not (placed or finding in self.contested):
                continue
            if (said := claimed(mention, telling)) and (found := self._objection(mention, said, telling)):
                examined.flag(stage, found[0], mention, found[1])
                faulted.add(finding)

    def _objection(self, mention: Mention, said: Account, own: Telling) -> tuple[str, str] | None:
        finding = mention.finding
        if mention.details.inferred or {side for side, _ in said.places} >= SIDES:
            # Another text may name only the side where it is worst.
            said = said._replace(places=frozenset(), pairs=frozenset())
        written = self.reported.of(finding)
        check = difference(said, written)
        if check and not excused(mention, check, self.reported.mentions):
            allies = sum(supports(one.of(finding), said, check) for one in self.tellings if one is not own)
            # When most of the other traces agree with this one, it is the report that was misread.
            if check == "presence" or 2 * allies < len(self.tellings) - 1 or len(self.tellings) < 4:
                return "report", differs(mention, said, written, check, "the scan's report")
        if vote := self.outvoted(said, finding, own.of(finding)):
            check, number, commonest = vote
            others = [one for telling in self.tellings if telling is not own for one in telling.mentions]
            if not excused(mention, check, others):
                who = count(number, "other trace")
                return "other_traces", differs(mention, said, commonest, check, who, number > 1)
        return None

    def _opinions(self, finding: str) -> Counter[Account]:
        accounts = (telling.of(finding) for telling in self.tellings)
        return Counter(account for account in accounts if account.mentioned or account.denials)

    def _outvoted(self, said: Account, finding: str, own: Account) -> tuple[str, int, Account] | None:
        opinions = self.opinions(finding) - Counter([own])
        against: dict[str, Counter[Account]] = {}
        for other, number in opinions.items():
            if check := difference(said, other):
                against.setdefault(check, Counter())[other] = number
        if not against:
            return None
        check = max(against, key=lambda check: against[check].total())
        number, allies = (
            against[check].total(),
            sum(n for other, n in opinions.items() if supports(other, said, check)),
        )
        if (
            number > 2 * allies
            and number >= min(2, opinions.total())
            and not supports(self.reported.of(finding), said, check)
        ):
            return check, number, against[check].most_common(1)[0][0]
        return None
