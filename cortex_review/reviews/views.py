from collections.abc import Callable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import IsAdjudicator, caller
from cortex_review.batches.assistance import dispensable
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.batches.queue import next_assignment, next_volume
from cortex_review.batches.queue_counts import own_batches, own_progress
from cortex_review.common.validation import kept
from cortex_review.common.views import Resource
from cortex_review.formats.verdicts import Verdict, edits_in
from cortex_review.reviews import selectors
from cortex_review.reviews.adjudication import (
    adjudicate,
    disputes_for,
    latest_resolution,
    reopen_dispute,
    shuffled_reviews,
    still_to_read,
)
from cortex_review.reviews.answer_key import expected_verdicts
from cortex_review.reviews.comparison import comparison_for, save_ranking
from cortex_review.reviews.contradictions import contradictions_in
from cortex_review.reviews.drafts import own_draft, own_ruling_draft, save_draft, save_ruling_draft
from cortex_review.reviews.history import reviews_by_item
from cortex_review.reviews.item_serializers import (
    DecidedSerializer,
    DecisionSerializer,
    DisputeDetailSerializer,
    DisputeSerializer,
    ItemDetailSerializer,
    RecordDetailSerializer,
    RulingCheckSerializer,
    RulingFaultsSerializer,
)
from cortex_review.reviews.models import Resolution
from cortex_review.reviews.original_report import has_report, open_report, reveal_report
from cortex_review.reviews.outcomes import exclude_item, latest_reviews
from cortex_review.reviews.own_findings import describe_held, hold, not_outranked, own_findings
from cortex_review.reviews.read_once import read_once
from cortex_review.reviews.serializers import (
    AheadSerializer,
    AssignmentSerializer,
    DraftChangeSerializer,
    DraftVersionSerializer,
    FinishedSerializer,
    NextSerializer,
    OwnBatchSerializer,
    QueuedBatchSerializer,
    RankingSerializer,
    ReceiptSerializer,
    RevealSerializer,
    RulingDraftChangeSerializer,
    SectionSerializer,
    SkipSerializer,
    SubmissionSerializer,
)
from cortex_review.reviews.servings import note_served, note_verdicts_seen, require_in_hand
from cortex_review.reviews.settled_findings import against_settled
from cortex_review.reviews.shown_flags import shown_flags, shown_scores
from cortex_review.reviews.stage_reveal import reveal_stages, rubric_for, stages_shown
from cortex_review.reviews.submission import Submission, submit_review
from cortex_review.scans.serializers import ExclusionSerializer
from cortex_review.scoring.serializers import signals_on
from cortex_review.traces.models import Record
from cortex_review.traces.serializers import trace_of


def own_batch(batch: Batch, counts: dict[str, Any]) -> dict[str, Any]:
    return {name: getattr(batch, name) for name in OwnBatchSerializer.Meta.of_batch} | counts


_UNASSISTED: dict[str, Any] = {
    "next_scan": None,
    "earlier_pins": [],
    "read_once": None,
    "findings": None,
    "flags": [],
    "scores": [],
}


class Queue(Resource):
    permission_classes = [IsAuthenticated]
    pagination_class = None

    @extend_schema(responses=QueuedBatchSerializer(many=True), summary="Your batches")
    def list(self, request: Request) -> Response:
        return Response([own_batch(*row) for row in own_batches(caller(request))])


class Assignments(Resource):
    permission_classes = [IsAuthenticated]
    queryset = Assignment.objects.none()

    def get_object(self) -> Assignment:
        to_submit = self.action in ("submit", "skip", "draft")
        if found := selectors.own_assignment(self.kwargs["pk"], caller(self.request), to_submit=to_submit):
            return found
        raise NotFound("This trace is not assigned to you, or an admin has deleted its batch.")

    def _readable(self) -> Assignment:
        require_in_hand(assignment := self.get_object(), caller(self.request))
        return assignment

    @extend_schema(responses=FinishedSerializer(many=True), summary="What you have submitted, latest first")
    def list(self, request: Request) -> Response:
        def rows(page: Any) -> Any:
            marks = selectors.OwnWork(caller(request), pk__in=[row[0] for row in page]).marks()
            names = ("id", "batch", "scan", "question", "submitted_at")
            theirs = set(
                caller(request).batches.exclude(state=Batch.State.CLOSED).values_list("name", flat=True)
            )
            return [
                dict(zip(names, row, strict=True), mark=marks[row[0]], can_amend=row[1] in theirs)
                for row in page
            ]

        about = ("assignment__batch__name", "assignment__scan__name", "assignment__item__record__question")
        reviews = latest_reviews().filter(reader=caller(request)).order_by("-pk")
        return self.page(reviews.values_list("assignment", *about, "submitted_at"), FinishedSerializer, rows)

    @extend_schema(
        request=NextSerializer, responses={200: AssignmentSerializer, 204: None}, summary="Your next trace"
    )
    @action(["post"], detail=False)
    def next(self, request: Request) -> Response:
        # An empty body is fine, whatever its content type says.
        batch = self.body(NextSerializer).get("batch") if request.stream else None
        found = next_assignment(caller(request), batch)
        return self._shown(found) if found else Response(status=204)

    @extend_schema(parameters=[AheadSerializer], responses=AssignmentSerializer, summary="One of your traces")
    def retrieve(self, request: Request, pk: int) -> Response:
        return self._shown(self._readable(), ahead=self.query(AheadSerializer).get("ahead", False))

    @extend_schema(request=SubmissionSerializer, responses=ReceiptSerializer, summary="Submit")
    @action(["post"], detail=True)
    def submit(self, request: Request, pk: int) -> Response:
        assignment, given = self.get_object(), self.body(SubmissionSerializer)
        given["verdicts"] = [Verdict(**verdict) for verdict in given["verdicts"]]
        return self._submitted(assignment, given)

    @extend_schema(request=SkipSerializer, responses=ReceiptSerializer, summary="Can't judge")
    @action(["post"], detail=True)
    def skip(self, request: Request, pk: int) -> Response:
        return self._submitted(self.get_object(), self.body(SkipSerializer))

    @extend_schema(
        request=DraftChangeSerializer, responses=DraftVersionSerializer, summary="Save work in progress"
    )
    @action(["put"], detail=True)
    def draft(self, request: Request, pk: int) -> Response:
        version = save_draft(self.get_object(), caller(request), **self.body(DraftChangeSerializer))
        return Response({"version": version})

    @extend_schema(
        request=None,
        responses=SectionSerializer(many=True),
        summary="See the original report, which is recorded",
    )
    @action(["post"], detail=True, pagination_class=None)
    def report(self, request: Request, pk: int) -> Response:
        return Response(reveal_report(self._readable(), caller(request)))

    @extend_schema(request=RevealSerializer, responses=AssignmentSerializer, summary="See one more stage")
    @action(["post"], detail=True)
    def reveal(self, request: Request, pk: int) -> Response:
        assignment = self._readable()
        reveal_stages(assignment, caller(request), self.body(RevealSerializer)["stages"])
        return self._shown(assignment)

    @extend_schema(request=RankingSerializer, responses={204: None}, summary="Rank a question's outputs")
    @action(["put"], detail=True)
    def ranking(self, request: Request, pk: int) -> Response:
        assignment, given = self.get_object(), self.body(RankingSerializer)
        save_ranking(assignment, caller(request), {one["id"]: one["rank"] for one in given["ranks"]})
        return Response(status=204)

    def _submitted(self, assignment: Assignment, given: dict[str, Any]) -> Response:
        base_version = given.pop("base_version", None)
        review = submit_review(assignment, caller(self.request), Submission(**given), base_version)
        return Response(kept(ReceiptSerializer).to_representation(review))

    def _shown(self, assignment: Assignment, ahead: bool = False) -> Response:
        reader = caller(self.request)
        findings = own_findings(assignment, reader)
        work = selectors.OwnWork.on_the_same_scan(assignment, reader)
        record = assignment.item.record
        whole = record.trace()
        trace = trace_of(record, assignment.scan, whole, stages_shown(assignment, reader, len(whole.stages)))
        wanted, with_flags = assignment.batch.show_flags and not trace["held_back"], False
        # If it cannot be recorded that they were sent flags, they are sent none.
        with dispensable("a record of it", assignment.pk):
            note_served(assignment, reader, opened=not ahead, with_flags=wanted)
            with_flags = wanted
        shown = {
            "id": assignment.pk,
            "revision": assignment.revision,
            "state": assignment.state,
            "record": trace,
            "scans": [assignment.scan],
            "batch": own_batch(assignment.batch, own_progress(reader, assignment.batch)),
            "same_scan": [{"id": pk, "mark": mark} for pk, mark in work.marks().items()],
            "draft": own_draft(assignment, reader) if work.has_draft(assignment) else None,
            "review": (review := selectors.own_review(assignment, reader)),
            "expected": expected_verdicts(assignment),
            "rubric": None if trace["held_back"] else rubric_for(assignment, whole),
            "comparison": comparison_for(assignment, reader),
            "has_report": has_report(assignment),
            "report": open_report(assignment, reader),
        }
        stages = {stage["key"] for stage in trace["stages"]}
        held = None
        with dispensable("their findings", assignment.pk):
            held = hold(record, selectors.edits_of(review), findings.facts) if findings else None
        assistance: dict[str, Callable[[], Any]] = {
            "next_scan": lambda: next_volume(reader, assignment.batch, assignment.scan),
            "earlier_pins": work.earlier_pins,
            "read_once": lambda: read_once(assignment, work, whole, stages),
            "findings": lambda: findings and held and describe_held(held, stages) | {"id": findings.id},
            "flags": lambda: not_outranked(shown_flags(assignment, reader), held) if with_flags else [],
            "scores": lambda: shown_scores(assignment) if with_flags else [],
        }
        serializer = kept(AssignmentSerializer)
        body = serializer.to_representation(shown | _UNASSISTED)
        for name, fetch in assistance.items():
            with dispensable(name, assignment.pk):
                if found := fetch():
                    body[name] = serializer.fields[name].to_representation(found)
        return Response(body)


class Disputes(Resource):
    permission_classes = [IsAdjudicator]
    queryset = Item.objects.none()

    def get_queryset(self) -> QuerySet[Item]:
        return disputes_for(caller(self.request))

    @extend_schema(responses=DisputeSerializer(many=True), summary="Disputes that you may settle")
    def list(self, request: Request) -> Response:
        to_read = still_to_read(caller(request)).filter(examination=OuterRef("scan__examination"))
        disputes = self.get_queryset().annotate(still_to_read=Exists(to_read))
        return self.page(disputes.prefetch_related("batch", "record", "scan"), DisputeSerializer)

    @extend_schema(responses=DisputeDetailSerializer, summary="A dispute and its readers' verdicts")
    def retrieve(self, request: Request, pk: int) -> Response:
        item = self.get_object()
        resolution = latest_resolution(item)
        note_verdicts_seen(caller(request), item.scan)
        shown: dict[str, Any] = {
            "id": item.pk,
            "basis": resolution.pk,
            "allow_missing_scans": item.batch.allow_missing_scans,
            "guidelines": item.batch.guidelines,
            "record": trace_of(item.record, item.scan),
            "scan": item.scan,
            "reviews": shuffled_reviews(resolution),
            "unread": item.assignments.filter(state=Assignment.State.UNREAD).count(),
            "draft": own_ruling_draft(item, caller(request)),
        }
        return Response(DisputeDetailSerializer(shown).data)

    @extend_schema(
        request=RulingDraftChangeSerializer, responses=DraftVersionSerializer, summary="Save work in progress"
    )
    @action(["put"], detail=True)
    def draft(self, request: Request, pk: int) -> Response:
        item, given = self.get_object(), self.body(RulingDraftChangeSerializer)
        return Response({"version": save_ruling_draft(item.pk, caller(request), **given)})

    @extend_schema(
        request=RulingCheckSerializer,
        responses=RulingFaultsSerializer,
        summary="Where a decision would contradict itself or the settled findings",
    )
    @action(["post"], detail=True)
    def check(self, request: Request, pk: int) -> Response:
        item = self.get_object()
        verdicts = [Verdict(**one) for one in self.body(RulingCheckSerializer)["verdicts"]]
        item.record.check_verdicts(verdicts)
        found = contradictions_in(item, verdicts, against_settled(item, edits_in(verdicts)))
        return Response({"contradictions": found})

    @extend_schema(request=DecisionSerializer, responses=DecidedSerializer, summary="Verify or reject it")
    @action(["post"], detail=True)
    def decide(self, request: Request, pk: int) -> Response:
        # An item that was never disputed is not theirs to know of. One that no longer is gets a 409.
        disputed = Resolution.objects.filter(item=pk, state=Item.State.DISPUTED)
        item = get_object_or_404(Item, Q(pk__in=disputed.values("item")))
        given = self.body(DecisionSerializer)
        given["verdicts"] = [Verdict(**verdict) for verdict in given["verdicts"]]
        return Response({"state": adjudicate(item.pk, caller(request), **given).state})


class Items(Resource):
    queryset = Item.objects.order_by("pk")

    @extend_schema(responses=ItemDetailSerializer, summary="An item and its reviews")
    def retrieve(self, request: Request, pk: int) -> Response:
        item = self.get_object()
        latest = item.resolutions.order_by("pk").last() or Resolution()
        detail: dict[str, Any] = {
            "id": item.pk,
            "state": item.state,
            "known": item.known,
            "can_settle": disputes_for(caller(request)).filter(pk=item.pk).exists(),
            **signals_on(item.record),
            "reason": latest.reason,
            "adjudication": latest.adjudication and {"by": latest.decided_by, **latest.adjudication},
            "record": trace_of(item.record, item.scan),
            "scan": item.scan,
            "reviews": reviews_by_item({item.pk: item.record.originals()}, reader="username")[item.pk],
        }
        if held_back := still_to_read(caller(request)).filter(examination=item.scan.examination).exists():
            detail.update(reviews=[], adjudication=None, known=None, flags=[], scores=[])
        elif item.known or any(one["reader"] != caller(request).username for one in detail["reviews"]):
            note_verdicts_seen(caller(request), item.scan)
        return Response(ItemDetailSerializer(detail | {"held_back": held_back}).data)

    @extend_schema(
        request=ExclusionSerializer, responses=ItemDetailSerializer, summary="Exclude or include it"
    )
    @action(["post"], detail=True)
    def exclude(self, request: Request, pk: int) -> Response:
        exclude_item(self.get_object().pk, self.body(ExclusionSerializer)["reason"], caller(request))
        return self.retrieve(request, pk)

    @extend_schema(request=None, responses=ItemDetailSerializer, summary="Undo its adjudication")
    @action(["post"], detail=True)
    def reopen(self, request: Request, pk: int) -> Response:
        reopen_dispute(self.get_object().pk, caller(request))
        return self.retrieve(request, pk)


class RecordDetail(Resource):
    queryset = Record.objects.imported()

    @extend_schema(responses=RecordDetailSerializer, summary="A record as a reader would see it")
    def retrieve(self, request: Request, pk: int) -> Response:
        record = self.get_object()
        # They would steer an admin who has still to read it.
        to_read = still_to_read(caller(request)).filter(examination=record.scan.examination).exists()
        signals = {"flags": [], "scores": []} if to_read else signals_on(record)
        shown = {"record": trace_of(record, record.scan), "scan": record.scan, **signals}
        return Response(RecordDetailSerializer(shown).data)
