"""Holding a trace to the findings that its own reader submitted. Nobody else's are ever used here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment
from cortex_review.common.errors import Conflict
from cortex_review.formats.verdicts import PIN_LIMIT, REJECT, Verdict
from cortex_review.language.conflicts.comparison import Comparison, compare
from cortex_review.language.conflicts.facts import Fact, facts_of, overruled_rows
from cortex_review.language.conflicts.proposals import proposals
from cortex_review.language.trace_reading import ReadTrace, read_trace, with_edits
from cortex_review.reviews.models import FindingsReview
from cortex_review.scoring.models import Flag
from cortex_review.traces.models import Record


class OwnFindings(NamedTuple):
    # Of the FindingsAssignment.
    id: int
    review: int
    submitted_at: datetime
    # In a batch of conflicts, the rows on which the outcome differs. No trace is held to their answers there.
    overruled: frozenset[str] = frozenset()

    @property
    def facts(self) -> list[Fact]:
        own = _facts(self.review, self.submitted_at)
        return [replace(one, holds=None) if one.key in self.overruled else one for one in own]


class HeldTrace(NamedTuple):
    edits: Mapping[str, str]
    trace: ReadTrace
    compared: Comparison


def latest_findings_reviews() -> QuerySet[FindingsReview]:
    return FindingsReview.objects.filter(revision=F("assignment__revision"))


def own_findings(assignment: Assignment, reader: User) -> OwnFindings | None:
    """Raises if the batch wants them first. A batch of conflicts uses any that they gave in another."""
    batch = assignment.batch
    if not (batch.has_findings or batch.of_conflicts):
        return None
    theirs = latest_findings_reviews().filter(
        assignment__reader=reader, assignment__examination=assignment.scan.examination
    )
    if batch.has_findings:
        theirs = theirs.filter(assignment__batch=batch)
    else:
        theirs = theirs.filter(assignment__batch__dataset=batch.dataset_id, assignment__batch__practice=False)
    if found := theirs.order_by("pk").values_list("assignment", "pk", "submitted_at").last():
        return OwnFindings(*found, frozenset() if batch.has_findings else _overruled(found[1]))
    # A trace that they passed on without answering the list can still be looked at.
    if batch.has_findings and assignment.state != Assignment.State.SKIPPED:
        raise Conflict("Submit this examination's findings before you read its traces.", "findings_first")
    return None


def _overruled(review: int) -> frozenset[str]:
    outcomes = FindingsReview.objects.filter(pk=review).order_by("-list__outcomes__pk")
    own, outcome = outcomes.values_list("answers", "list__outcomes__answers")[0]
    return frozenset(overruled_rows(own, outcome or own))


@lru_cache(128)
def _facts(review: int, submitted_at: datetime) -> list[Fact]:
    """A review never changes. Its time tells it from one that had its id before a backup was restored."""
    return facts_of(*FindingsReview.objects.values_list("list__rows", "answers", "added").get(pk=review))


def hold(record: Record, edits: Mapping[str, str], facts: Sequence[Fact]) -> HeldTrace:
    trace = read_trace(with_edits(record.trace(), edits), record.task_type)
    return HeldTrace(edits, trace, compare(trace, facts))


def describe_held(held: HeldTrace, shown: set[str]) -> dict[str, Any]:
    """`shown` are the keys of the stages that the reader may see."""
    spans = {
        "sentences": [
            {"stage": stage.stage.key, "start": one.start, "end": one.end}
            for stage in held.trace.stages
            for one in stage.sentences
        ],
        "agreed": [
            {"stage": stage, "start": start, "end": end}
            for stage, sentences in held.compared.agreed.items()
            for one in sentences
            for start, end in one.spans()
        ],
        "conflicts": [one._asdict() for one in proposals(held.trace, held.compared)],
        "pins": list(_pins(held)),
    }
    visible = {name: [one for one in own if one["stage"] in shown] for name, own in spans.items()}
    return visible | {"texts": {stage: text for stage, text in held.edits.items() if stage in shown}}


def _pins(held: HeldTrace) -> Iterator[dict[str, Any]]:
    """A finding's pins go with its first mention in each stage."""
    for stage, found in held.compared.found.items():
        for fact, mention in {fact: mention for mention, fact in reversed(found)}.items():
            for pin in fact.pins:
                start, end = mention.spans()["finding"][0]
                yield {**pin, "stage": stage, "start": start, "end": end}


def with_findings_pins(verdicts: Sequence[Verdict], held: HeldTrace) -> list[Verdict]:
    pins = list(_pins(held))

    def pinned(verdict: Verdict) -> Verdict:
        taken = [(one["scan_id"], one["points"]) for one in verdict.pins]
        more = [
            one
            for one in pins
            if one["stage"] == verdict.stage and (one["scan_id"], one["points"]) not in taken
        ]
        return replace(verdict, pins=[*verdict.pins, *more][:PIN_LIMIT])

    return [one if one.verdict == REJECT else pinned(one) for one in verdicts]


def not_outranked(flags: Iterable[Flag], held: HeldTrace | None) -> Iterable[Flag]:
    """What most other traces say does not count where the reader has answered."""
    if not held:
        return flags
    answered = {(stage, one.sentence.end) for stage, own in held.compared.agreed.items() for one in own}
    answered |= {(stage, one.sentence.end) for stage, own in held.compared.found.items() for one, _ in own}
    answered |= {(one.stage, one.sentence.end) for one in held.compared.conflicts}
    return [
        flag
        for flag in flags
        if flag.rule != "omission"
        and (
            flag.rule != "other_traces"
            or not (flag.stage in held.edits or (flag.stage, flag.end) in answered)
        )
    ]
