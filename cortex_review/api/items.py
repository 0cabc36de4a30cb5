"""A batch's items with every reader's verdicts, so for admins only."""

from collections import defaultdict
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.api.access import caller
from cortex_review.api.scans import ExclusionSerializer, ScanSerializer
from cortex_review.api.signals import SignalsSerializer, signals_on
from cortex_review.api.traces import TraceSerializer, trace_of
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.common.views import Resource
from cortex_review.formats.verdicts import REASONS, SKIP_REASONS, VERDICTS
from cortex_review.reports.drilldown import items_behind
from cortex_review.reviews.adjudication import disputes_for, reopen_dispute, still_to_read
from cortex_review.reviews.history import reviews_by_item
from cortex_review.reviews.models import Resolution
from cortex_review.reviews.outcomes import exclude_item, latest_reviews
from cortex_review.reviews.servings import note_verdicts_seen


class ItemFilterSerializer(serializers.Serializer):
    batch = serializers.IntegerField(min_value=0, max_value=2**53)
    state = serializers.ChoiceField(Item.State.values, required=False)
    skipped = serializers.BooleanField(
        required=False, help_text="Only pending items that someone could not judge."
    )
    behind = serializers.CharField(
        required=False,
        help_text="Instead, those behind a figure, by a tag that the manual lists under Figures.",
    )


class RemarkSerializer(serializers.Serializer):
    reader = serializers.CharField()
    skip_reason = serializers.ChoiceField(SKIP_REASONS, allow_null=True)
    comment = serializers.CharField()


class ItemSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    source_id = serializers.CharField(source="record.source_id")
    question = serializers.CharField(source="record.question")
    scan = ScanSerializer()
    state = serializers.ChoiceField(Item.State.values)
    remarks = RemarkSerializer(many=True)


class GivenVerdictSerializer(serializers.Serializer):
    stage = serializers.CharField()
    verdict = serializers.ChoiceField(VERDICTS)
    text = serializers.CharField(allow_null=True)
    reasons = serializers.ListField(child=serializers.ChoiceField(REASONS))
    significant = serializers.BooleanField()


class GivenReviewSerializer(RemarkSerializer):
    revision = serializers.IntegerField()
    current = serializers.BooleanField()
    submitted_at = serializers.DateTimeField()
    without_scan = serializers.BooleanField()
    verdicts_seen = serializers.BooleanField(help_text="Other readers' verdicts on the examination.")
    verdicts = GivenVerdictSerializer(many=True)


class AdjudicationSerializer(serializers.Serializer):
    by = serializers.CharField()
    own_item = serializers.BooleanField()
    without_scan = serializers.BooleanField()
    verdicts = GivenVerdictSerializer(many=True)


class ItemDetailSerializer(SignalsSerializer):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(Item.State.values)
    reason = serializers.CharField(help_text="Why it was excluded.")
    record = TraceSerializer()
    scan = ScanSerializer()
    reviews = GivenReviewSerializer(many=True)
    adjudication = AdjudicationSerializer(allow_null=True)
    held_back = serializers.BooleanField(help_text="The verdicts, from an admin who has still to read it.")
    can_settle = serializers.BooleanField(help_text="It is among your disputes.")
    known = GivenVerdictSerializer(many=True, allow_null=True)


def _with_remarks(items: list[Item]) -> list[Item]:
    remarks: dict[int, list[dict[str, Any]]] = defaultdict(list)
    reviews = latest_reviews().filter(assignment__item__in=items).exclude(skip_reason="", comment="")
    for item, reader, reason, comment in reviews.values_list(
        "assignment__item", "reader__username", "skip_reason", "comment"
    ):
        remarks[item].append({"reader": reader, "skip_reason": reason or None, "comment": comment})
    for one in items:
        one.remarks = remarks[one.pk]  # type: ignore[attr-defined]
    return items


class Items(Resource):
    queryset = Item.objects.order_by("pk")

    @extend_schema(
        parameters=[ItemFilterSerializer], responses=ItemSerializer(many=True), summary="A batch's items"
    )
    def list(self, request: Request) -> Response:
        wanted = self.query(ItemFilterSerializer)
        rows = self.get_queryset().prefetch_related("record", "scan")
        if "behind" in wanted:
            ids = items_behind(get_object_or_404(Batch, pk=wanted["batch"]), wanted["behind"])
            return self.page(ids, ItemSerializer, lambda page: _with_remarks(list(rows.filter(pk__in=page))))
        if wanted.pop("skipped", False):
            skipped = Assignment.objects.filter(batch=wanted["batch"], state=Assignment.State.SKIPPED)
            wanted.update(pk__in=skipped.values("item"), state=Item.State.PENDING)
        return self.page(rows.filter(**wanted), ItemSerializer, _with_remarks)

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
