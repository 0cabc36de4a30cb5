"""The routes of findings reviews. Rows are sent as they are stored, since a serializer would be slow."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import IsAdjudicator, caller
from cortex_review.batches.models import FindingsAssignment
from cortex_review.batches.queue import next_volume
from cortex_review.batches.queue_counts import own_lists, own_progress
from cortex_review.common.views import Resource
from cortex_review.findings import review_serializers as shapes
from cortex_review.findings.answers import Answers, agreement_of
from cortex_review.findings.assignments import list_of, next_findings, own_draft, shown_rows
from cortex_review.findings.outcomes import (
    findings_disputes_for,
    reopen_findings,
    save_findings_ruling_draft,
    settle_findings,
)
from cortex_review.findings.quick_disputes import quick_disputes
from cortex_review.findings.submission import (
    FindingsSubmission,
    save_findings_draft,
    skip_examination,
    submit_findings,
)
from cortex_review.reviews import serializers
from cortex_review.reviews.adjudication import shuffled, still_to_read
from cortex_review.reviews.models import FindingsList
from cortex_review.reviews.own_findings import latest_findings_reviews
from cortex_review.reviews.servings import note_verdicts_seen
from cortex_review.reviews.views import own_batch

_SAVE = "Save work in progress"


class FindingsReviews(Resource):
    permission_classes = [IsAuthenticated]
    queryset = FindingsAssignment.objects.none()

    def get_object(self) -> FindingsAssignment:
        theirs = caller(self.request).findings_assignments.select_related("batch", "scan")
        if found := theirs.filter(pk=self.kwargs["pk"]).first():
            return found
        raise NotFound("These findings are not assigned to you, or an admin has deleted their batch.")

    @extend_schema(
        responses=shapes.SubmittedFindingsSerializer(many=True),
        summary="The findings that you have submitted",
    )
    def list(self, request: Request) -> Response:
        reviews = latest_findings_reviews().filter(assignment__reader=caller(request)).order_by("-pk")
        reviews = reviews.select_related("assignment__batch", "assignment__scan")
        return self.page(reviews, shapes.SubmittedFindingsSerializer)

    @extend_schema(
        request=serializers.NextSerializer,
        responses={200: shapes.FindingsAssignmentSerializer, 204: None},
        summary="Your next list of findings",
    )
    @action(["post"], detail=False)
    def next(self, request: Request) -> Response:
        batch = self.body(serializers.NextSerializer).get("batch") if request.stream else None
        found = next_findings(caller(request), batch)
        return self._shown(found) if found else Response(status=204)

    @extend_schema(responses=shapes.FindingsAssignmentSerializer, summary="One of your lists of findings")
    def retrieve(self, request: Request, pk: int) -> Response:
        return self._shown(self.get_object())

    @extend_schema(
        request=shapes.FindingsSubmissionSerializer, responses=serializers.ReceiptSerializer, summary="Submit"
    )
    @action(["post"], detail=True)
    def submit(self, request: Request, pk: int) -> Response:
        assignment, given = self.get_object(), self.body(shapes.FindingsSubmissionSerializer)
        base_version = given.pop("base_version", None)
        review = submit_findings(assignment, FindingsSubmission(**given), base_version)
        return Response(serializers.ReceiptSerializer(review).data)

    @extend_schema(
        request=serializers.SkipSerializer, responses={204: None}, summary="Can't judge the examination"
    )
    @action(["post"], detail=True)
    def skip(self, request: Request, pk: int) -> Response:
        assignment, given = self.get_object(), self.body(serializers.SkipSerializer)
        # The time was spent once, and not on each trace.
        kept = ("request_id", "base_revision", "skip_reason", "comment")
        skip_examination(assignment, **{name: given[name] for name in kept if name in given})
        return Response(status=204)

    @extend_schema(
        request=serializers.DraftChangeSerializer, responses=serializers.DraftVersionSerializer, summary=_SAVE
    )
    @action(["put"], detail=True)
    def draft(self, request: Request, pk: int) -> Response:
        assignment, given = self.get_object(), self.body(serializers.DraftChangeSerializer)
        return Response({"version": save_findings_draft(assignment, **given)})

    def _shown(self, assignment: FindingsAssignment) -> Response:
        reader, batch, listed = caller(self.request), assignment.batch, list_of(assignment)
        draft = own_draft(listed, reader)
        head = {
            "id": assignment.pk,
            "revision": assignment.revision,
            "scans": [assignment.scan],
            "batch": own_batch(batch, own_progress(reader, batch)),
            "lists": own_lists(reader, batch),
            "next_scan": next_volume(reader, batch, assignment.scan),
            "draft": draft if draft.pk else None,
            "review": assignment.reviews.filter(revision=assignment.revision).first(),
        }
        return Response({**shapes.FindingsAssignmentHeadSerializer(head).data, **shown_rows(listed)})


class FindingsDisputes(Resource):
    permission_classes = [IsAdjudicator]
    queryset = FindingsList.objects.none()

    def get_queryset(self) -> QuerySet[FindingsList]:
        return findings_disputes_for(caller(self.request)).select_related("batch", "scan")

    @extend_schema(
        responses=shapes.FindingsListSummarySerializer(many=True), summary="Findings that you may settle"
    )
    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset().defer("rows", "wordings"), shapes.FindingsListSummarySerializer)

    @extend_schema(responses=shapes.FindingsDisputeSerializer, summary="A list and its readers' answers")
    def retrieve(self, request: Request, pk: int) -> Response:
        listed = self.get_object()
        outcome, draft = listed.outcomes.latest("pk"), own_draft(listed, caller(request), is_ruling=True)
        reviews = shuffled(listed.reviews.filter(pk__in=outcome.review_ids))
        found = agreement_of(listed.rows, [Answers(one.answers, one.added) for one in reviews])
        note_verdicts_seen(caller(request), listed.scan)
        agreed = [one for one in found.common.answers if one["finding"] not in found.differing]
        head: dict[str, Any] = {
            "id": listed.pk,
            "basis": outcome.pk,
            "allow_missing_scans": listed.batch.allow_missing_scans,
            "guidelines": listed.batch.guidelines,
            "scan": listed.scan,
            "reviews": reviews,
            "agreed": {"answers": agreed, "added": found.common.added},
            "contested": found.contested,
            "draft": draft if draft.pk else None,
        }
        return Response({**shapes.FindingsDisputeHeadSerializer(head).data, **shown_rows(listed)})

    @extend_schema(
        request=serializers.RulingDraftChangeSerializer,
        responses=serializers.DraftVersionSerializer,
        summary=_SAVE,
    )
    @action(["put"], detail=True)
    def draft(self, request: Request, pk: int) -> Response:
        listed, given = self.get_object(), self.body(serializers.RulingDraftChangeSerializer)
        return Response({"version": save_findings_ruling_draft(listed, caller(request), **given)})

    @extend_schema(
        request=shapes.FindingsDecisionSerializer, responses=shapes.SettledSerializer, summary="Settle it"
    )
    @action(["post"], detail=True)
    def decide(self, request: Request, pk: int) -> Response:
        # A list that was never disputed is not theirs to know of. One that no longer is gets a 409.
        once_disputed = FindingsList.objects.filter(outcomes__state=FindingsList.State.DISPUTED)
        listed = get_object_or_404(FindingsList.objects.filter(pk__in=once_disputed), pk=pk)
        given = self.body(shapes.FindingsDecisionSerializer)
        answers = Answers(given.pop("answers"), given.pop("added", []))
        return Response({"state": settle_findings(listed, caller(request), answers, **given).state})


class QuickDisputes(Resource):
    permission_classes = [IsAdjudicator]

    @extend_schema(
        parameters=[shapes.QuickDisputeQuerySerializer],
        responses=shapes.QuickDisputesSerializer,
        summary="Disputes that need only a choice between the readers' versions",
    )
    @action(["get"], detail=False)
    def quick(self, request: Request) -> Response:
        found = quick_disputes(caller(request), **self.query(shapes.QuickDisputeQuerySerializer))
        return Response(shapes.QuickDisputesSerializer(found).data)


class FindingsLists(Resource):
    queryset = FindingsList.objects.select_related("batch", "scan").order_by("pk")

    @extend_schema(
        parameters=[shapes.FindingsListFilterSerializer],
        responses=shapes.FindingsListSummarySerializer(many=True),
        summary="The lists of findings that a batch's readers have opened",
    )
    def list(self, request: Request) -> Response:
        wanted = self.get_queryset().filter(**self.query(shapes.FindingsListFilterSerializer))
        return self.page(wanted.defer("rows", "wordings"), shapes.FindingsListSummarySerializer)

    @extend_schema(responses=shapes.FindingsListDetailSerializer, summary="A list and its findings reviews")
    def retrieve(self, request: Request, pk: int) -> Response:
        listed, user = self.get_object(), caller(request)
        held_back = still_to_read(user).filter(examination=listed.examination).exists()
        given = latest_findings_reviews().filter(list=listed).select_related("assignment__reader")
        reviews = [] if held_back else list(given.order_by("assignment"))
        if any(one.assignment.reader != user for one in reviews):
            note_verdicts_seen(user, listed.scan)
        vars(listed).update(
            shown_reviews=reviews,
            outcome=None if held_back else listed.outcomes.order_by("pk").last(),
            held_back=held_back,
            can_settle=findings_disputes_for(user).filter(pk=pk).exists(),
        )
        return Response({**shapes.FindingsListHeadSerializer(listed).data, **shown_rows(listed)})

    @extend_schema(request=None, responses=shapes.FindingsListDetailSerializer, summary="Undo its settlement")
    @action(["post"], detail=True)
    def reopen(self, request: Request, pk: int) -> Response:
        reopen_findings(self.get_object(), caller(request))
        return self.retrieve(request, pk)
