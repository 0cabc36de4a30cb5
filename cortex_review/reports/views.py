from collections import defaultdict
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import caller
from cortex_review.batches.creation import create_batch
from cortex_review.batches.models import Assignment, Batch, Item
from cortex_review.batches.serializers import (
    BatchDetailSerializer,
    BatchSerializer,
    NewBatchSerializer,
    PlanSerializer,
)
from cortex_review.common.views import Resource
from cortex_review.findings.standings import dataset_standings
from cortex_review.reports.automated_agreement import compare_with_readers
from cortex_review.reports.coverage import coverage_by_reader
from cortex_review.reports.drilldown import items_behind
from cortex_review.reports.estimate import estimate_soundness
from cortex_review.reports.findings_statistics import findings_statistics, reported_rows
from cortex_review.reports.overview import batch_detail, with_progress
from cortex_review.reports.planner import plan_study
from cortex_review.reports.preview import plan_of, preview
from cortex_review.reports.serializers import (
    CoverageSerializer,
    EstimatedSerializer,
    FiguresSerializer,
    FindingsFiguresSerializer,
    ItemFilterSerializer,
    ItemSerializer,
    MachinesSerializer,
    MarginSerializer,
    PlannedSerializer,
    PreviewSerializer,
)
from cortex_review.reports.statistics import batch_statistics
from cortex_review.reviews.outcomes import latest_reviews

_COMPARED_A_REQUEST = 20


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


class ItemList(Resource):
    queryset = Item.objects.order_by("pk")

    @extend_schema(
        parameters=[ItemFilterSerializer], responses=ItemSerializer(many=True), summary="List a batch's items"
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


class Batches(Resource):
    queryset = Batch.objects.select_related("dataset").order_by("-pk")

    @extend_schema(responses=BatchSerializer(many=True), summary="Batches and their progress")
    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset().prefetch_related("reviewers"), BatchSerializer, with_progress)

    @extend_schema(
        request=NewBatchSerializer, responses={201: BatchDetailSerializer}, summary="Make and assign"
    )
    def create(self, request: Request) -> Response:
        batch = create_batch(plan_of(self.body(NewBatchSerializer)), caller(request))
        return Response(batch_detail(batch), status=201)

    @extend_schema(request=PlanSerializer, responses=PreviewSerializer, summary="What a batch would come to")
    @action(["post"], detail=False)
    def preview(self, request: Request) -> Response:
        return Response(preview(plan_of(self.body(PlanSerializer))))

    @extend_schema(responses=FiguresSerializer, summary="What a batch's readers found, and their agreement")
    @action(["get"], detail=True, url_path="figures")
    def statistics(self, request: Request, pk: int) -> Response:
        return Response(batch_statistics(self.get_object()))

    @extend_schema(responses=FindingsFiguresSerializer, summary="What its readers made of the findings")
    @action(["get"], detail=True)
    def findings(self, request: Request, pk: int) -> Response:
        batch = self.get_object()
        standings = dataset_standings(batch.dataset, _COMPARED_A_REQUEST)
        reported = reported_rows(batch, caller(request))
        return Response(findings_statistics(batch) | {"standings": standings, "reported": reported})

    @extend_schema(responses=EstimatedSerializer, summary="Estimate the share of sound traces")
    @action(["get"], detail=True)
    def estimate(self, request: Request, pk: int) -> Response:
        return Response(estimate_soundness(self.get_object()))

    @extend_schema(responses=MachinesSerializer, summary="Agreement between automated scores and readers")
    @action(["get"], detail=True)
    def machines(self, request: Request, pk: int) -> Response:
        return Response(compare_with_readers(self.get_object()))

    @extend_schema(
        parameters=[MarginSerializer],
        responses=PlannedSerializer,
        summary="Plan the reading for a margin of error",
    )
    @action(["get"], detail=False)
    def plan(self, request: Request) -> Response:
        return Response(plan_study(**self.query(MarginSerializer)))

    @extend_schema(responses=CoverageSerializer, summary="How much of each scan its readers had on screen")
    @action(["get"], detail=True)
    def coverage(self, request: Request, pk: int) -> Response:
        return Response({"readers": coverage_by_reader(self.get_object())})
