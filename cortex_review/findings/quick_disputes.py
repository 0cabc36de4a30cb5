"""Disputes that need only a choice between the readers' versions. The adjudicator still makes it."""

from collections.abc import Iterator, Sequence
from typing import Any

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Item
from cortex_review.common.text import comparable
from cortex_review.formats import cortex
from cortex_review.formats.verdicts import ACCEPT, REJECT, Verdict, edits_in, is_faulty
from cortex_review.language.checks.options import chosen_letter, letter_of
from cortex_review.language.conflicts.comparison import REASON_OF
from cortex_review.language.conflicts.facts import Fact
from cortex_review.language.conflicts.short_answers import YES_OR_NO
from cortex_review.language.descriptions import descriptions_in, stem_of
from cortex_review.language.mentions import ABSENT
from cortex_review.language.trace_reading import ReadStage, read_trace, with_edits
from cortex_review.reviews.adjudication import (
    disputes_for,
    latest_resolution,
    shuffled_reviews,
    still_to_read,
)
from cortex_review.reviews.models import FindingsList
from cortex_review.reviews.own_findings import hold
from cortex_review.reviews.servings import note_verdicts_seen
from cortex_review.reviews.settled_findings import against_settled, settled_facts
from cortex_review.traces.models import Record

WORDING, FINDINGS = KINDS = ("wording", "findings")
# Each dispute is read to be sorted, so one answer looks at no more than this many.
LOOKED_AT = 100
Version = list[Verdict]


def quick_disputes(user: User, after: int = 0, examination: str = "") -> dict[str, Any]:
    """Those on an examination whose findings are still disputed wait until that is settled."""
    waiting = FindingsList.objects.filter(state=FindingsList.State.DISPUTED, batch__practice=False)
    disputes = (
        disputes_for(user)
        .filter(pk__gt=after, record__format=cortex.NAME)
        .exclude(scan__examination__in=still_to_read(user).values("examination"))
        .exclude(scan__examination__in=waiting.values("examination"))
        .exclude(ruling_drafts__adjudicator=user)
    )
    disputes = disputes.filter(scan__examination=examination) if examination else disputes
    items = list(disputes.select_related("record", "scan", "batch")[: LOOKED_AT + 1])
    found = [one for item in items[:LOOKED_AT] for one in _if_quick(item)]
    for scan in {one["scan"].examination: one["scan"] for one in found}.values():
        note_verdicts_seen(user, scan)
    return {"results": found, "next_after": items[LOOKED_AT - 1].pk if len(items) > LOOKED_AT else None}


def _if_quick(item: Item) -> Iterator[dict[str, Any]]:
    resolution, record = latest_resolution(item), item.record
    originals = record.originals()
    versions = [
        [
            Verdict(one.stage, one.verdict, one.text or None, one.reasons, one.significant)
            for one in review.verdicts.all()
        ]
        for review in shuffled_reviews(resolution)
    ]
    read = len(versions)
    if item.assignments.filter(state=Assignment.State.UNREAD).exists():
        versions.append([Verdict(stage, ACCEPT) for stage in originals])
    differing = [
        stage
        for at, stage in enumerate(originals)
        if len({(one[at].verdict, comparable(one[at].text or "")) for one in versions}) > 1
    ]
    facts = settled_facts(item)
    fitting = _fitting_version(record, versions, differing, facts) if facts else None
    sound = differing and read == len(versions) and not against_settled(item, edits_in(versions[0]))
    if fitting is not None or (sound and _differ_in_wording(record, versions, differing)):
        yield {
            "id": item.pk,
            "basis": resolution.pk,
            "kind": WORDING if fitting is None else FINDINGS,
            "batch": item.batch.name,
            "scan": item.scan,
            "question": record.question,
            "stages": [{"key": stage, "text": originals[stage]} for stage in differing],
            "versions": [{"verdicts": one, "unread": at >= read} for at, one in enumerate(versions)],
            "fitting": fitting,
        }


def _fitting_version(
    record: Record, versions: Sequence[Version], differing: list[str], facts: list[Fact]
) -> int | None:
    """The one version that agrees with the settled findings, if those explain all that the others changed."""
    faults = [
        {one.stage for one in hold(record, edits_in(own), facts).compared.conflicts} for own in versions
    ]
    is_wrong = bool(hold(record, {}, facts).compared.conflicts)
    rejects = [any(one.verdict == REJECT for one in own) for own in versions]
    fitting = [at for at in range(len(versions)) if (is_wrong if rejects[at] else not faults[at])]
    if len({tuple(map(comparable, edits_in(versions[at]).values())) or rejects[at] for at in fitting}) != 1:
        return None
    explained = all(
        one.verdict == ACCEPT
        or one.stage not in differing
        or one.stage in faults[at]
        or _is_of_the_image(one)
        for at, own in enumerate(versions)
        if at not in fitting
        for one in own
    )
    return fitting[0] if explained and len(fitting) < len(versions) else None


def _is_of_the_image(verdict: Verdict) -> bool:
    return set(verdict.reasons) <= set(REASON_OF.values())


def _differ_in_wording(record: Record, versions: Sequence[Version], differing: list[str]) -> bool:
    """Whether each reader found the same stages at fault, and their texts state the same findings."""
    faulty = {tuple(is_faulty(one.verdict, one.reasons) for one in own) for own in versions}
    if len(faulty) > 1 or any(one.verdict == REJECT for own in versions for one in own):
        return False
    trace = record.trace()
    stated = {
        one.finding for stage in read_trace(trace).stages for one in stage.mentions if one.status != ABSENT
    }
    readings = [read_trace(with_edits(trace, edits_in(own))).stages for own in versions]
    return all(
        len({_claims(stage, stated) for stage in stages}) == 1
        for stages in zip(*readings, strict=True)
        if stages[0].stage.key in differing
    )


def _claims(stage: ReadStage, stated: set[str]) -> frozenset[object]:
    """Striking a finding that the trace `stated` says as much as denying it does."""
    answer = stage.stage.text if stage.kind == "answer" else ""
    reply = YES_OR_NO.match(answer)
    described = (
        stem_of(one.text)
        for sentence in stage.sentences
        for one in descriptions_in(
            sentence, [its for its in stage.mentions if its.sentence.end == sentence.end]
        )
    )
    return frozenset(
        [
            (letter_of(chosen_letter(answer)), reply and bool(reply[1])),
            *described,
            *(
                (one.finding, one.status, its.places, its.sizes, its.segments, its.number, its.degree)
                for one in stage.mentions
                for its in [one.details]
                if not (one.status == ABSENT and one.finding in stated)
            ),
        ]
    )
