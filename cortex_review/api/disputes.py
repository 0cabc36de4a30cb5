"""What an adjudicator sees and decides. Readers are never named here."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.api.access import IsAdjudicator, caller
from cortex_review.api.drafts import (
    DraftSerializer,
    DraftVersionSerializer,
    RulingDraftChangeSerializer,
    replaced_version,
)
from cortex_review.api.scans import ScanSerializer
from cortex_review.api.traces import TraceSerializer, trace_of
from cortex_review.api.verdicts import RulingSerializer, VerdictSerializer
from cortex_review.batches.models import Item
from cortex_review.common.views import Resource
from cortex_review.formats.verdicts import Verdict
from cortex_review.reviews.adjudication import (
    adjudicate,
    disputes_for,
    latest_resolution,
    shuffled_reviews,
    still_to_read,
)
from cortex_review.reviews.drafts import own_ruling_draft, save_ruling_draft
from cortex_review.reviews.models import Resolution
from cortex_review.reviews.servings import note_verdicts_seen


class DisputeSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The item's id.")
    batch = serializers.CharField(source="batch.name")
    question = serializers.CharField(source="record.question")
    scan = ScanSerializer()
    still_to_read = serializers.BooleanField(
        help_text="You have reading to do on its examination. If you open it first, those reviews say so."
    )


class AnonymousReviewSerializer(serializers.Serializer):
    verdicts = VerdictSerializer(many=True)


class DisputeDetailSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    basis = serializers.IntegerField(help_text="Changes when a reader amends. Send it with the decision.")
    allow_missing_scans = serializers.BooleanField()
    guidelines = serializers.CharField()
    record = TraceSerializer()
    scan = ScanSerializer()
    reviews = AnonymousReviewSerializer(many=True, help_text="Shuffled.")
    draft = DraftSerializer(allow_null=True, help_text="Your own unsent work on it.")


class DecisionSerializer(serializers.Serializer):
    """A verdict on each stage of the original. Any rejection rejects the trace."""

    basis = serializers.IntegerField()
    base_version = replaced_version()
    verdicts = RulingSerializer(many=True, max_length=1000)  # type: ignore[call-arg]
    scan_content = serializers.CharField(required=False, allow_blank=True, max_length=16)


class DecidedSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Item.State.values)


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

    @extend_schema(request=DecisionSerializer, responses=DecidedSerializer, summary="Verify or reject it")
    @action(["post"], detail=True)
    def decide(self, request: Request, pk: int) -> Response:
        # An item that was never disputed is not theirs to know of. One that no longer is gets a 409.
        disputed = Resolution.objects.filter(item=pk, state=Item.State.DISPUTED)
        item = get_object_or_404(Item, Q(pk__in=disputed.values("item")))
        given = self.body(DecisionSerializer)
        given["verdicts"] = [Verdict(**verdict) for verdict in given["verdicts"]]
        return Response({"state": adjudicate(item.pk, caller(request), **given).state})
