"""Every check, on the traces of one scan: each by itself, and then against the others and the report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from cortex_review.common.text import count
from cortex_review.formats.trace import Trace
from cortex_review.language.checks.comparison import (
    Account,
    Telling,
    account_of,
    difference,
    excused,
    supports,
)
from cortex_review.language.checks.flags import DIFFERS, Flag
from cortex_review.language.checks.per_trace import Examined, check_trace
from cortex_review.language.claim import ABSENT, PRESENT, Claim
from cortex_review.language.claim_extraction import claims_in
from cortex_review.language.places_and_sizes import SIDES
from cortex_review.language.vocabulary import FINDINGS


def check_scan(traces: Sequence[Trace], report: str = "") -> list[list[Flag]]:
    every = [check_trace(trace) for trace in traces]
    tellings, reported = (
        [Telling([claim for _, claim in one.claims]) for one in every],
        Telling(claims_in(report)),
    )
    stances = defaultdict(set)
    for claim in (claim for telling in (*tellings, reported) for claim in telling.claims if not claim.sign):
        stances[claim.finding].add(claim.status)

    @cache
    def opinions(finding: str) -> Counter[Account]:
        return Counter(account for telling in tellings if (account := telling.of(finding)))

    @cache
    def outvoted(said: Account, finding: str, own: Account) -> tuple[str, int] | None:
        return _outvoted(said, finding, opinions(finding), own, reported.of(finding))

    def objection(examined: Examined, claim: Claim, own: Account) -> tuple[str, str] | None:
        finding, said = claim.finding, account_of([claim])
        if {side for side, _ in said.places} >= SIDES:
            # Another text may name only the side where it is worst.
            said = said._replace(places=frozenset(), pairs=frozenset())
        written = reported.of(finding)
        if (
            written
            and (check := difference(said, written, finding))
            and not excused(claim, check, reported.claims)
        ):
            return "report", f"differs {DIFFERS[check]} from the report: {reported.witness(claim, check)}"
        if vote := outvoted(said, finding, own):
            others = [one for other in every if other is not examined for _, one in other.claims]
            if not excused(claim, vote[0], others):
                return (
                    "other_traces",
                    f"differs {DIFFERS[vote[0]]} from {count(vote[1], 'other trace')} of this scan.",
                )
        return None

    for examined, telling in zip(every, tellings, strict=True):
        # A finding that is already flagged within its trace needs no second reason.
        flagged = {(flag.stage, flag.start) for flag in examined.flags}
        faulted = {
            claim.finding for stage, claim in examined.claims if (stage, claim.sentence.start) in flagged
        }
        for stage, claim in examined.claims:
            finding = claim.finding
            open_to_doubt = (claim.status == PRESENT and (claim.places or claim.sizes)) or (
                not claim.sign and stances[finding] >= {PRESENT, ABSENT}
            )
            if not open_to_doubt or finding in faulted or FINDINGS[finding].get("vague"):
                continue
            own = telling.of(finding)
            if (
                own
                and not (claim.status == ABSENT and own.present)
                and (found := objection(examined, claim, own))
            ):
                examined.flag(stage, found[0], claim, found[1])
                faulted.add(finding)
    return [examined.flags for examined in every]


def _outvoted(
    said: Account, finding: str, opinions: Counter[Account], own: Account, written: Account | None
) -> tuple[str, int] | None:
    against: Counter[str] = Counter()
    for other, number in opinions.items():
        if check := difference(said, other, finding):
            against[check] += number - (other == own)
    for check, number in against.most_common(1):
        allies = sum(n - (other == own) for other, n in opinions.items() if supports(other, said, check))
        if (
            number > 2 * allies
            and number >= min(2, opinions.total() - 1)
            and not (written and supports(written, said, check))
        ):
            return check, number
    return None
