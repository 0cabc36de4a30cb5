"""A reader's own work. Nothing here is about any other reader."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.models import User
from cortex_review.api import verdicts
from cortex_review.api.access import caller
from cortex_review.api.drafts import DraftChangeSerializer, DraftSerializer, DraftVersionSerializer
from cortex_review.api.rubrics import ScaleSerializer
from cortex_review.api.scans import ScanSerializer
from cortex_review.api.signals import FlagSerializer, ScoreSerializer
from cortex_review.api.traces import TraceSerializer, trace_of
from cortex_review.batches.assistance import dispensable
from cortex_review.batches.models import Assignment, Batch
from cortex_review.batches.queue import next_assignment, upcoming_scans
from cortex_review.common.validation import kept
from cortex_review.common.views import Resource
from cortex_review.formats.verdicts import REASONS, Verdict
from cortex_review.reports.progress import IDLE_REASONS, own_batches, own_progress
from cortex_review.reviews import selectors
from cortex_review.reviews.answer_key import expected_verdicts
from cortex_review.reviews.drafts import own_draft, save_draft
from cortex_review.reviews.original_report import has_report, open_report, reveal_report
from cortex_review.reviews.outcomes import latest_reviews
from cortex_review.reviews.read_once import read_once
from cortex_review.reviews.servings import note_served, require_in_hand
from cortex_review.reviews.shown_flags import shown_flags, shown_scores
from cortex_review.reviews.stage_reveal import reveal_stages, rubric_for, stages_shown
from cortex_review.reviews.submission import Submission, submit_review
from cortex_review.scans.models import Scan


class OwnBatchSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    guidelines = serializers.CharField()
    allow_missing_scans = serializers.BooleanField()
    state = serializers.ChoiceField(Batch.State.values)
    due = serializers.DateField(allow_null=True)
    practice = serializers.BooleanField()
    done = serializers.IntegerField()
    total = serializers.IntegerField(help_text="Their own work, and unclaimed work that they could take.")


class QueuedBatchSerializer(OwnBatchSerializer):
    ready = serializers.IntegerField(help_text="What is left, less what waits for its scan.")
    idle = serializers.ChoiceField(IDLE_REASONS, allow_null=True, help_text="Why `next` has nothing from it.")


class MarkSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    mark = serializers.ChoiceField(selectors.MARKS)


class FinishedSerializer(MarkSerializer):
    batch = serializers.CharField()
    scan = serializers.CharField()
    question = serializers.CharField()
    submitted_at = serializers.DateTimeField()
    can_amend = serializers.BooleanField(
        help_text="You are one of its batch's readers, and it is not closed."
    )


class SectionSerializer(serializers.Serializer):
    title = serializers.CharField()
    text = serializers.CharField()


class SpanSerializer(serializers.Serializer):
    stage = serializers.CharField()
    start = serializers.IntegerField(help_text="In code points of the stage's original text.")
    end = serializers.IntegerField()


class OfferSerializer(SpanSerializer):
    replacement = serializers.CharField()
    reasons = serializers.ListField(child=serializers.ChoiceField(REASONS))
    significant = serializers.BooleanField()


class ReadOnceSerializer(serializers.Serializer):
    """From the reader's own work on this scan."""

    accepted = SpanSerializer(many=True, help_text="Sentences that they have accepted already.")
    offers = OfferSerializer(many=True, help_text="Sentences that they have corrected already.")
    to_amend = serializers.ListField(
        child=serializers.IntegerField(), help_text="Submitted work that still holds one."
    )


class AssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    revision = serializers.IntegerField()
    state = serializers.ChoiceField(Assignment.State.values)
    record = TraceSerializer()
    scans = ScanSerializer(many=True)
    batch = OwnBatchSerializer()
    same_scan = MarkSerializer(many=True, help_text="Their traces on this scan, this one among them.")
    next_scan = ScanSerializer(allow_null=True)
    draft = DraftSerializer(allow_null=True)
    review = verdicts.OwnReviewSerializer(allow_null=True)
    earlier_pins = verdicts.EarlierPinSerializer(many=True)
    expected = verdicts.RulingSerializer(many=True, allow_null=True, help_text="In practice, once submitted.")
    read_once = ReadOnceSerializer(allow_null=True)
    flags = FlagSerializer(many=True, help_text="Empty unless the batch shows them.")
    scores = ScoreSerializer(many=True)
    rubric = ScaleSerializer(allow_null=True, help_text="If the record or the batch asks for scores.")
    has_report = serializers.BooleanField()
    report = SectionSerializer(many=True, allow_null=True)


class NextSerializer(serializers.Serializer):
    batch = serializers.IntegerField(required=False, help_text="By default, any of their batches.")


class AheadSerializer(serializers.Serializer):
    ahead = serializers.BooleanField(
        required=False, help_text="It is fetched before it is wanted, and does not count as opened."
    )


class RevealSerializer(serializers.Serializer):
    stages = serializers.IntegerField(min_value=1, max_value=1000, help_text="One more than you have.")


def _own_batch(batch: Batch, counts: dict[str, Any]) -> dict[str, Any]:
    return {
        name: getattr(batch, name)
        for name in ("id", "name", "guidelines", "allow_missing_scans", "state", "due", "practice")
    } | counts


_UNASSISTED: dict[str, Any] = {
    "next_scan": None,
    "earlier_pins": [],
    "read_once": None,
    "flags": [],
    "scores": [],
}


def _next_volume(assignment: Assignment, reader: User) -> Scan | None:
    upcoming = upcoming_scans(reader, assignment.batch, assignment.scan, 1)
    return upcoming[0] if upcoming and upcoming[0].pictures is None else None


class Queue(Resource):
    permission_classes = [IsAuthenticated]
    pagination_class = None

    @extend_schema(responses=QueuedBatchSerializer(many=True), summary="Your batches")
    def list(self, request: Request) -> Response:
        return Response([_own_batch(*row) for row in own_batches(caller(request))])


class Assignments(Resource):
    permission_classes = [IsAuthenticated]
    queryset = Assignment.objects.none()

    def get_object(self) -> Assignment:
        if found := selectors.own_assignment(self.kwargs["pk"], caller(self.request)):
            return found
        raise NotFound("This trace is not assigned to you, or an admin has deleted its batch.")

    def _readable(self) -> Assignment:
        require_in_hand(assignment := self.get_object(), caller(self.request))
        return assignment

    @extend_schema(responses=FinishedSerializer(many=True), summary="What you have submitted, latest first")
    def list(self, request: Request) -> Response:
        def rows(page: Any) -> Any:
            marks = selectors.marks([row[0] for row in page], caller(request))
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

    @extend_schema(
        request=verdicts.SubmissionSerializer, responses=verdicts.ReceiptSerializer, summary="Submit"
    )
    @action(["post"], detail=True)
    def submit(self, request: Request, pk: int) -> Response:
        assignment, given = self.get_object(), self.body(verdicts.SubmissionSerializer)
        given["verdicts"] = [Verdict(**verdict) for verdict in given["verdicts"]]
        return self._submitted(assignment, given)

    @extend_schema(
        request=verdicts.SkipSerializer, responses=verdicts.ReceiptSerializer, summary="Can't judge"
    )
    @action(["post"], detail=True)
    def skip(self, request: Request, pk: int) -> Response:
        return self._submitted(self.get_object(), self.body(verdicts.SkipSerializer))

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

    def _submitted(self, assignment: Assignment, given: dict[str, Any]) -> Response:
        base_version = given.pop("base_version", None)
        review = submit_review(assignment, caller(self.request), Submission(**given), base_version)
        return Response(kept(verdicts.ReceiptSerializer).to_representation(review))

    def _shown(self, assignment: Assignment, ahead: bool = False) -> Response:
        reader = caller(self.request)
        same_scan = selectors.on_the_same_scan(assignment, reader)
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
            "batch": _own_batch(assignment.batch, own_progress(reader, assignment.batch)),
            "same_scan": [
                {"id": pk, "mark": mark} for pk, mark in selectors.marks(same_scan, reader).items()
            ],
            "draft": own_draft(assignment, reader),
            "review": selectors.own_review(assignment, reader),
            "expected": expected_verdicts(assignment),
            "rubric": None if trace["held_back"] else rubric_for(assignment, whole),
            "has_report": has_report(assignment),
            "report": open_report(assignment, reader),
        }
        stages = {stage["key"] for stage in trace["stages"]}
        assistance: dict[str, Callable[[], Any]] = {
            "next_scan": lambda: _next_volume(assignment, reader),
            "earlier_pins": lambda: selectors.earlier_pins(same_scan, reader),
            "read_once": lambda: read_once(assignment, reader, whole, stages),
            "flags": lambda: shown_flags(assignment, reader) if with_flags else [],
            "scores": lambda: shown_scores(assignment) if with_flags else [],
        }
        serializer = kept(AssignmentSerializer)
        body = serializer.to_representation(shown | _UNASSISTED)
        for name, fetch in assistance.items():
            with dispensable(name, assignment.pk):
                if found := fetch():
                    body[name] = serializer.fields[name].to_representation(found)
        return Response(body)
