"""Datasets, importing into them, and their records."""

from collections import defaultdict
from typing import Any

from django.db.models import Count
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.api.access import caller
from cortex_review.api.housekeeping import Deletable
from cortex_review.api.jobs import JobSerializer
from cortex_review.api.scans import ScanSerializer
from cortex_review.api.signals import SignalsSerializer, signals_on
from cortex_review.api.traces import TraceSerializer, trace_of
from cortex_review.common.bulk import on_every_core
from cortex_review.common.views import Resource, TextMap
from cortex_review.formats import cortex
from cortex_review.operations.rename import rename_dataset
from cortex_review.reviews.adjudication import still_to_read
from cortex_review.traces.companions import stated_licence
from cortex_review.traces.models import Record
from cortex_review.traces.selectors import FLAG_FILTERS, datasets, select_records
from cortex_review.traces.uploads import UPLOAD_LIMIT, queue_upload


class RecordSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    source_id = serializers.CharField()
    dataset = serializers.CharField(source="dataset.name")
    task_type = serializers.CharField()
    question = serializers.CharField()
    scan = ScanSerializer()


class RecordDetailSerializer(SignalsSerializer):
    record = TraceSerializer()
    scan = ScanSerializer()


class RecordFilterSerializer(serializers.Serializer):
    dataset = serializers.CharField(required=False)
    task_type = serializers.CharField(required=False, allow_blank=True)
    scan = serializers.CharField(required=False, allow_blank=True, help_text="A scan's exact name.")
    has_scan = serializers.BooleanField(required=False, help_text="Whether its scan can be shown.")
    flag = serializers.ChoiceField(
        FLAG_FILTERS, required=False, help_text="A check that flagged it, or what came of scoring it."
    )
    judge = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=2**31 - 1,
        help_text="Whose scores `flag` is about. Anyone's, without it.",
    )
    search = serializers.CharField(required=False, allow_blank=True, max_length=200)


class DatasetNameSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)


class DatasetSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    records = serializers.IntegerField()
    task_types = serializers.DictField(child=serializers.IntegerField())
    formats = serializers.ListField(child=serializers.CharField(), help_text="Of its records.")
    licence = serializers.CharField(help_text="As its card states it. Empty if none came with it.")


class UploadSerializer(serializers.Serializer):
    dataset = serializers.CharField(max_length=100)
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    companions = TextMap(required=False, help_text="A release's README.md, LICENSE and prompts/, by path.")


class Datasets(Deletable):
    queryset = datasets()
    pagination_class = None

    @extend_schema(responses=DatasetSerializer(many=True), summary="Datasets and their sizes")
    def list(self, request: Request) -> Response:
        types: dict[int, dict[str, int]] = defaultdict(dict)
        counted = Record.objects.current().values_list("dataset", "task_type").annotate(n=Count("*"))
        for dataset, task_type, number in counted.order_by("task_type"):
            types[dataset][task_type] = number
        return Response(
            [
                {
                    "id": d.pk,
                    "name": d.name,
                    "records": sum(types[d.pk].values()),
                    "task_types": types[d.pk],
                    "formats": d.formats or [cortex.NAME],
                    "licence": stated_licence({one.path: one.text for one in d.companions.all()}),
                }
                for d in datasets().prefetch_related("companions")
            ]
        )

    @extend_schema(request=DatasetNameSerializer, responses=DatasetNameSerializer, summary="Rename a dataset")
    def partial_update(self, request: Request, pk: int) -> Response:
        dataset = self.get_object()
        rename_dataset(dataset, self.body(DatasetNameSerializer)["name"], caller(request))
        return Response({"name": dataset.name})


class Imports(Resource):
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=UploadSerializer,
        responses={202: JobSerializer},
        summary="Upload record files, or a release as a ZIP",
    )
    def create(self, request: Request) -> Response:
        job = queue_upload(**self.upload(UploadSerializer, UPLOAD_LIMIT), by=caller(request))
        return Response(JobSerializer(job).data, status=202)


class Records(Resource):
    queryset = Record.objects.imported()

    @extend_schema(
        parameters=[RecordFilterSerializer], responses=RecordSerializer(many=True), summary="Search"
    )
    def list(self, request: Request) -> Response:
        criteria = self.query(RecordFilterSerializer)
        found = select_records(criteria).values_list("pk", flat=True)
        ids: Any = found
        if criteria.get("search"):
            # A search reads every record's text, so it is done once, not again for the count.
            with on_every_core():
                ids = sorted(found.order_by())
        rows = Record.objects.select_related("dataset", "scan").defer("text", "spans").order_by("pk")
        return self.page(ids, RecordSerializer, lambda page: list(rows.filter(pk__in=page)))

    @extend_schema(responses=RecordDetailSerializer, summary="A record as a reader would see it")
    def retrieve(self, request: Request, pk: int) -> Response:
        record = self.get_object()
        # They would steer an admin who has still to read it.
        to_read = still_to_read(caller(request)).filter(examination=record.scan.examination).exists()
        signals = {"flags": [], "scores": []} if to_read else signals_on(record)
        shown = {"record": trace_of(record, record.scan), "scan": record.scan, **signals}
        return Response(RecordDetailSerializer(shown).data)
