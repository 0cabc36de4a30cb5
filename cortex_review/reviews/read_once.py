"""What a reader has already settled on a scan, so that they need not read it twice.

It draws on their own work in one batch only, and changes nothing: the reader takes an offer or leaves it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from typing import Any

from cortex_review.batches.models import Assignment, Item
from cortex_review.formats import cortex
from cortex_review.formats.trace import Span, Trace
from cortex_review.formats.verdicts import REJECT, Verdict, edits_in
from cortex_review.language.corrections import corrections_in
from cortex_review.language.statements import Statement, frames_of, statements_in
from cortex_review.reviews.models import StageVerdict
from cortex_review.reviews.selectors import OwnWork
from cortex_review.scans.models import SHOWABLE

# A correction made for one of these is about its own trace, not about the scan.
_LOCAL_REASONS = {"does_not_follow", "misread_question"}
_RECORD = "review__assignment__item__record"
_GIVEN = StageVerdict.objects.order_by("review", "pk").values_list(
    "review", f"{_RECORD}__text", f"{_RECORD}__spans", "stage", "verdict", "text", "reasons", "significant"
)
# By statement: its correction, or None where there is none to offer.
Corrections = dict[bytes, dict[str, Any] | None]


def _statements(trace: Trace, edits: Mapping[str, str]) -> dict[str, list[Statement]]:
    texts = tuple((stage.key, edits.get(stage.key, stage.text)) for stage in trace.stages)
    return _read("\n".join(question.text for question in trace.questions), texts)


@lru_cache(64)
def _read(questions: str, texts: tuple[tuple[str, str], ...]) -> dict[str, list[Statement]]:
    """A trace is read when it is served, and wanted again for the next trace after it is submitted."""
    frames = frames_of(questions, dict(texts))
    return {key: statements_in(text, key.startswith("observation"), frames[key]) for key, text in texts}


def _keys(statements: list[Statement]) -> set[bytes]:
    return {one.key for one in statements if one.key}


@dataclass
class Lesson:
    """What one review says of the statements in its trace."""

    accepted: set[bytes] = field(default_factory=set)
    doubted: set[bytes] = field(default_factory=set)
    corrected: Corrections = field(default_factory=dict)
    # The trace's own statements that the review left standing.
    held: set[bytes] = field(default_factory=set)


def lesson_of(trace: Trace, verdicts: list[Verdict]) -> Lesson:
    edits = edits_in(verdicts)
    originals = _statements(trace, {})
    finals = _statements(trace, edits) if edits else originals
    lesson = Lesson()
    for verdict in verdicts:
        before, after = originals[verdict.stage], finals[verdict.stage]
        reasons = [reason for reason in verdict.reasons if reason not in _LOCAL_REASONS]
        if verdict.verdict == REJECT:
            # Which of its sentences was at fault is unknown, so none stays marked as settled.
            lesson.doubted |= _keys(before) if reasons else set()
            continue
        changed = list(corrections_in(before, after, edits[verdict.stage])) if verdict.stage in edits else []
        lesson.accepted |= _keys(after)
        lesson.held |= _keys(before) - _keys([old for old, _ in changed])
        # Which reason went with which of several changes is unknown, so it is asked again.
        alone = len(changed) == 1
        why = {"reasons": reasons if alone else [], "significant": alone and verdict.significant}
        for old, new in changed:
            if old.key and reasons:
                offer = None if new is None else {"replacement": new, **why}
                # A statement made twice may have been corrected in two ways.
                earlier = lesson.corrected.get(old.key, offer)
                lesson.corrected[old.key] = offer if earlier and earlier["replacement"] == new else None
    return lesson


def recall(trace: Trace, lessons: Iterable[Lesson]) -> dict[str, list[dict[str, Any]]]:
    """Later lessons outweigh earlier ones."""
    statements = _statements(trace, {})
    accepted: set[bytes] = set()
    corrected: Corrections = {}
    for lesson in lessons:
        accepted |= lesson.accepted
        accepted -= lesson.doubted
        corrected |= lesson.corrected
    marks, offers = [], []
    for stage, own in statements.items():
        for one in own:
            span = {"stage": stage, "start": one.start, "end": one.end}
            if one.key and (offer := corrected.get(one.key)):
                offers.append(span | offer)
            elif one.key in accepted and one.key not in corrected:
                marks.append(span)
    return {"accepted": marks, "offers": offers}


@lru_cache(256)
def _learnt(scan: int, reader: int) -> dict[tuple[int, datetime], Lesson]:
    """By review, which never changes. A scan's are kept together, so none can crowd out another."""
    return {}


def _lessons(assignment: Assignment, work: OwnWork) -> dict[int, Lesson]:
    """By assignment, in the order in which they were submitted."""
    without_scan = assignment.scan.status not in SHOWABLE
    excluded = assignment.item.state == Item.State.EXCLUDED
    reviews = {
        (row.review__id, row.review__submitted_at): row.id
        for row in work.rows
        if row.review__verdicts__verdict
        and row.review__without_scan == without_scan
        and not (excluded and row.id == assignment.pk)
    }
    learnt = _learnt(assignment.scan_id, work.reader.pk)
    if new := {pk: (pk, at) for pk, at in reviews if (pk, at) not in learnt}:
        for (pk, text, spans), given in groupby(_GIVEN.filter(review__in=new), key=lambda row: row[:3]):
            trace = cortex.read(text, [Span(*span) for span in spans])
            learnt[new[pk]] = lesson_of(trace, [Verdict(*row[3:]) for row in given])
    return {pk: learnt[review] for review, pk in sorted(reviews.items())}


def read_once(assignment: Assignment, work: OwnWork, trace: Trace, shown: set[str]) -> dict[str, Any] | None:
    """`shown` are the keys of the stages that the reader may see."""
    # Elsewhere the same words may answer different questions.
    if not assignment.batch.read_once or assignment.item.record.format != cortex.NAME:
        return None
    lessons = _lessons(assignment, work)
    corrected = {key: offer for lesson in lessons.values() for key, offer in lesson.corrected.items()}
    offered = {key for key, offer in corrected.items() if offer}
    mendable = [pk for pk, lesson in lessons.items() if not lesson.held.isdisjoint(offered)]
    recalled = recall(trace, (lesson for pk, lesson in lessons.items() if pk != assignment.pk))
    visible = {kind: [span for span in spans if span["stage"] in shown] for kind, spans in recalled.items()}
    return visible | {"to_amend": sorted(mendable)}
