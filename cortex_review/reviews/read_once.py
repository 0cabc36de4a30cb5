"""What a reader has already settled on a scan, so that they need not read it twice.

It draws on their own work in one batch only, and changes nothing: the reader takes an offer or leaves it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from cortex_review.accounts.models import User
from cortex_review.batches.models import Assignment, Item
from cortex_review.core.formats import cortex
from cortex_review.core.language.statements import Statement, corrections_in, statements_in
from cortex_review.core.verdicts import EDIT, REJECT, Verdict
from cortex_review.reviews.models import StageVerdict
from cortex_review.reviews.own_work import same_scan
from cortex_review.reviews.resolving import latest_reviews
from cortex_review.scans.models import SHOWABLE
from cortex_review.store.compiled import compiled
from cortex_review.traces.models import Record

# A correction made for one of these is about its own trace, not about the scan.
_LOCAL_REASONS = {"does_not_follow", "misread_question"}


def _statements(stage: str, text: str) -> Iterable[Statement]:
    return (one for one in statements_in(text, stage.startswith("observation")) if one.key)


@lru_cache(2048)
def _keys(stage: str, text: str) -> frozenset[object]:
    return frozenset(one.key for one in _statements(stage, text))


@dataclass
class Memory:
    accepted: set[object] = field(default_factory=set)
    # By statement: its correction, or None where there is none to offer.
    corrected: dict[object, dict[str, Any] | None] = field(default_factory=dict)

    def learn(self, original: str, verdict: Verdict) -> None:
        if verdict.verdict == REJECT:
            # Which of its sentences was at fault is unknown, so none stays marked as settled.
            if set(verdict.reasons) - _LOCAL_REASONS:
                self.accepted -= _keys(verdict.stage, original)
            return
        self.accepted |= _keys(verdict.stage, verdict.text or original)
        if verdict.verdict != EDIT:
            return
        reasons = [reason for reason in verdict.reasons if reason not in _LOCAL_REASONS]
        changed = list(corrections_in(original, verdict.text or "", verdict.stage.startswith("observation")))
        # Which reason went with which of several changes is unknown, so it is asked again.
        alone = len(changed) == 1
        why = {"reasons": reasons if alone else [], "significant": alone and verdict.significant}
        for old, new in changed:
            if old.key and reasons:
                offer = {"replacement": new, **why}
                self.corrected[old.key] = None if new is None else offer

    def recall(self, originals: Mapping[str, str]) -> dict[str, list[dict[str, Any]]]:
        marks, offers = [], []
        for stage, text in originals.items():
            for one in _statements(stage, text):
                span = {"stage": stage, "start": one.start, "end": one.end}
                if offer := self.corrected.get(one.key):
                    offers.append(span | offer)
                elif one.key in self.accepted and one.key not in self.corrected:
                    marks.append(span)
        return {"accepted": marks, "offers": offers}

    def can_mend(self, original: str, verdict: Verdict) -> bool:
        if verdict.verdict == REJECT or not self.corrected:
            return False
        held = _keys(verdict.stage, original) & _keys(verdict.stage, verdict.text or original)
        return any(self.corrected.get(key) for key in held)


@compiled
def _given(scan: int, batch: int, reader: int, *, without_scan: bool) -> QuerySet[StageVerdict, Any]:
    assignments = same_scan(scan, batch, reader).exclude(item__state=Item.State.EXCLUDED)
    reviews = latest_reviews().filter(assignment__in=assignments, reader=reader, without_scan=without_scan)
    columns = ("stage", "verdict", "text", "reasons", "significant")
    return StageVerdict.objects.filter(review__in=reviews).values_list(
        "review__assignment", "review__assignment__item__record", *columns
    )


@compiled
def _stored(records: list[int]) -> QuerySet[Record, Any]:
    return Record.objects.filter(pk__in=records).values_list("pk", "text", "spans")


def read_once(assignment: Assignment, reader: User, originals: Mapping[str, str]) -> dict[str, Any] | None:
    # Elsewhere the same words may answer different questions.
    if not assignment.batch.read_once or assignment.item.record.format != cortex.NAME:
        return None
    given: dict[tuple[int, int], list[Verdict]] = defaultdict(list)
    without_scan = assignment.scan.status not in SHOWABLE
    for pk, record, *verdict in _given(
        assignment.scan_id, assignment.batch_id, reader.pk, without_scan=without_scan
    ):
        given[pk, record].append(Verdict(*verdict))
    stages = {pk: cortex.stage_texts(*stored) for pk, *stored in _stored([record for _, record in given])}
    work = [(pk, stages[record], verdicts) for (pk, record), verdicts in given.items()]
    others, everything = Memory(), Memory()
    for pk, texts, verdicts in work:
        for verdict in verdicts:
            if pk != assignment.pk:
                others.learn(texts[verdict.stage], verdict)
            if verdict.verdict == EDIT:
                everything.learn(texts[verdict.stage], verdict)
    mendable = [
        pk
        for pk, texts, verdicts in work
        if any(everything.can_mend(texts[one.stage], one) for one in verdicts)
    ]
    return others.recall(originals) | {"to_amend": sorted(mendable)}
