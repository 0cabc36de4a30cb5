"""Batches, as an admin sees them."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.people import find_person
from cortex_review.api.access import caller
from cortex_review.api.estimates import (
    EstimatedSerializer,
    MachinesSerializer,
    MarginSerializer,
    PlannedSerializer,
)
from cortex_review.api.figures import FiguresSerializer
from cortex_review.api.housekeeping import Deletable
from cortex_review.api.plans import (
    BatchChangeSerializer,
    NewBatchSerializer,
    PlanSerializer,
    PreviewSerializer,
    StratumSerializer,
    plan_of,
    user_names,
)
from cortex_review.batches.changes import change_batch
from cortex_review.batches.creation import create_batch
from cortex_review.batches.models import Batch, Item
from cortex_review.batches.needed_scans import needed_scans
from cortex_review.batches.reviewers import reassign
from cortex_review.batches.summary import describe_design
from cortex_review.operations.rename import rename_batch
from cortex_review.reports.automated_agreement import machines_against_readers
from cortex_review.reports.estimate import estimate_soundness
from cortex_review.reports.pace import batch_pace, reads_by_day
from cortex_review.reports.planner import plan_study
from cortex_review.reports.preview import preview
from cortex_review.reports.progress import batch_progress, change_stamp, reader_progress, stranded
from cortex_review.reports.statistics import batch_figures


class StatesSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {state: serializers.IntegerField() for state in Item.State.values}


class ProgressSerializer(serializers.Serializer):
    total = serializers.IntegerField()
    states = StatesSerializer()
    waiting_for_scan = serializers.IntegerField()
    on_excluded_scans = serializers.IntegerField(
        help_text="Verified, rejected or disputed items whose scan is excluded. They count in `states`."
    )
    skipped = serializers.IntegerField(help_text="Pending items that some reader could not judge.")


class BatchSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    dataset = serializers.CharField(source="dataset.name")
    reviewers = user_names(source="reviewers.all")
    readers = serializers.IntegerField()
    guidelines = serializers.CharField()
    report = serializers.ChoiceField(Batch.Report.values)
    allow_missing_scans = serializers.BooleanField()
    self_adjudication = serializers.BooleanField()
    pool = serializers.BooleanField()
    population = serializers.IntegerField()
    sample = serializers.IntegerField(allow_null=True)
    seed = serializers.IntegerField(allow_null=True)
    state = serializers.ChoiceField(Batch.State.values)
    due = serializers.DateField(allow_null=True)
    release_after_days = serializers.IntegerField(allow_null=True)
    practice = serializers.BooleanField()
    read_once = serializers.BooleanField()
    show_flags = serializers.BooleanField()
    step_by_step = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    progress = ProgressSerializer()


class ReaderProgressSerializer(serializers.Serializer):
    username = serializers.CharField(allow_null=True, help_text="Null for slots that nobody has claimed.")
    open = serializers.IntegerField()
    submitted = serializers.IntegerField()
    skipped = serializers.IntegerField()
    active_seconds = serializers.FloatField()
    seconds_a_trace = serializers.FloatField(allow_null=True)
    a_day = serializers.FloatField(help_text="Traces a calendar day, over the last fortnight.")
    last_submitted_at = serializers.DateTimeField(allow_null=True)
    expected_finish = serializers.DateField(allow_null=True, help_text="Null if done, or not reading lately.")


class PaceSerializer(serializers.Serializer):
    """It counts reads: a trace with two readers is two."""

    done = serializers.IntegerField()
    left = serializers.IntegerField()
    active_seconds = serializers.FloatField()
    seconds_a_trace = serializers.FloatField(allow_null=True)
    stranded = serializers.IntegerField(help_text="Traces that need a reader whom the batch does not have.")
    hours_left = serializers.FloatField(allow_null=True)
    expected_finish = serializers.DateField(allow_null=True)


class DaySerializer(serializers.Serializer):
    day = serializers.CharField(help_text="A UTC date.")
    reads = serializers.IntegerField()


class BatchDetailSerializer(BatchSerializer):
    design = serializers.ListField(child=serializers.CharField(), help_text="In sentences.")
    strata = StratumSerializer(many=True)
    by_reader = ReaderProgressSerializer(many=True)
    by_day = DaySerializer(many=True)
    pace = PaceSerializer()
    stamp = serializers.CharField(help_text="Changes whenever its figures may have.")


class ReassignmentSerializer(serializers.Serializer):
    reader = serializers.CharField(max_length=64)
    to = serializers.CharField(
        max_length=64, required=False, allow_null=True, help_text="By default, whoever claims it."
    )


class ReassignedSerializer(serializers.Serializer):
    moved = serializers.IntegerField()
    released = serializers.IntegerField()


class NeededScansSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.CharField(), help_text="Paths in CT-RATE's repository.")
    others = serializers.ListField(child=serializers.CharField(), help_text="Scans that are not CT-RATE's.")


def with_progress(batches: Sequence[Batch]) -> Sequence[Batch]:
    progress = batch_progress(batches)
    for batch in batches:
        batch.progress = progress[batch.pk]  # type: ignore[attr-defined]
    return batches


def batch_detail(batch: Batch) -> dict[str, Any]:
    readers = reader_progress(batch)
    vars(batch).update(
        design=describe_design(batch),
        by_reader=readers,
        stamp=change_stamp(readers),
        by_day=reads_by_day(batch),
        pace=batch_pace(readers, stranded(batch).count()),
    )
    return dict(BatchDetailSerializer(with_progress([batch])[0]).data)


class Batches(Deletable):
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

    @extend_schema(responses=BatchDetailSerializer, summary="A batch and its readers' progress")
    def retrieve(self, request: Request, pk: int) -> Response:
        return Response(batch_detail(self.get_object()))

    @extend_schema(request=BatchChangeSerializer, responses=BatchDetailSerializer, summary="Change a batch")
    def partial_update(self, request: Request, pk: int) -> Response:
        batch, changes = self.get_object(), self.body(BatchChangeSerializer)
        with transaction.atomic():
            if "name" in changes:
                rename_batch(batch, changes.pop("name"), caller(request))
            change_batch(batch, changes, caller(request))
        return Response(batch_detail(batch))

    @extend_schema(
        request=ReassignmentSerializer,
        responses=ReassignedSerializer,
        summary="Move or release a reader's unfinished work",
    )
    @action(["post"], detail=True)
    def reassign(self, request: Request, pk: int) -> Response:
        batch, given = self.get_object(), self.body(ReassignmentSerializer)
        to = find_person(given["to"]) if given.get("to") else None
        return Response(reassign(batch, find_person(given["reader"]), to, caller(request)))

    @extend_schema(responses=NeededScansSerializer, summary="The scans that it still needs")
    @action(["get"], detail=True, url_path="needed-scans")
    def needed(self, request: Request, pk: int) -> Response:
        return Response(needed_scans(self.get_object()))

    @extend_schema(responses=FiguresSerializer, summary="What its readers found, and how well they agree")
    @action(["get"], detail=True)
    def figures(self, request: Request, pk: int) -> Response:
        return Response(batch_figures(self.get_object()))

    @extend_schema(responses=EstimatedSerializer, summary="How much of what it was drawn from is sound")
    @action(["get"], detail=True)
    def estimate(self, request: Request, pk: int) -> Response:
        return Response(estimate_soundness(self.get_object()))

    @extend_schema(
        responses=MachinesSerializer, summary="How flags and a model's scores compare with its readers"
    )
    @action(["get"], detail=True)
    def machines(self, request: Request, pk: int) -> Response:
        return Response(machines_against_readers(self.get_object()))

    @extend_schema(
        parameters=[MarginSerializer], responses=PlannedSerializer, summary="The reading that a margin needs"
    )
    @action(["get"], detail=False)
    def plan(self, request: Request) -> Response:
        return Response(plan_study(**self.query(MarginSerializer)))
