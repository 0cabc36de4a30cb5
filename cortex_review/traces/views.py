from collections import defaultdict
from typing import Any

from django.db.models import Count, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import IsAdmin, caller
from cortex_review.common.bulk import on_every_core
from cortex_review.common.views import Resource
from cortex_review.formats import cortex
from cortex_review.jobs.serializers import JobSerializer
from cortex_review.scans.importer import exclude_scans, trust_scan
from cortex_review.scans.models import Scan
from cortex_review.scans.permissions import visible_scans
from cortex_review.scans.serializers import (
    ExclusionSerializer,
    ListedScanSerializer,
    ManagedScanSerializer,
    ScanFilterSerializer,
)
from cortex_review.traces import serializers
from cortex_review.traces.companions import stated_licence
from cortex_review.traces.models import Record
from cortex_review.traces.selectors import datasets, select_records
from cortex_review.traces.tasks import UPLOAD_LIMIT, queue_upload


def _with_traces(scans: list[Scan]) -> list[Scan]:
    counted = dict(Record.objects.current().filter(scan__in=scans).values_list("scan").annotate(n=Count("*")))
    for scan in scans:
        scan.traces = counted.get(scan.pk, 0)  # type: ignore[attr-defined]
    return scans


class Scans(Resource):
    queryset = Scan.objects.none()

    def get_permissions(self) -> list[Any]:
        return [IsAuthenticated() if self.action in ("list", "retrieve") else IsAdmin()]

    def get_queryset(self) -> QuerySet[Scan]:
        return visible_scans(caller(self.request)).filter(pictures__isnull=True).order_by("name")

    @extend_schema(
        parameters=[ScanFilterSerializer], responses=ManagedScanSerializer(many=True), summary="Scans"
    )
    def list(self, request: Request) -> Response:
        scans = self.get_queryset().filter(**self.query(ScanFilterSerializer))
        if caller(request).is_admin:
            return self.page(scans, ManagedScanSerializer, _with_traces)
        return self.page(scans, ListedScanSerializer)

    @extend_schema(responses=ManagedScanSerializer, summary="A scan")
    def retrieve(self, request: Request, pk: int) -> Response:
        if caller(request).is_admin:
            return Response(ManagedScanSerializer(_with_traces([self.get_object()])[0]).data)
        return Response(ListedScanSerializer(self.get_object()).data)

    @extend_schema(
        request=ExclusionSerializer, responses=ManagedScanSerializer, summary="Exclude or include a scan"
    )
    @action(["post"], detail=True)
    def exclude(self, request: Request, pk: int) -> Response:
        exclude_scans([self.get_object()], self.body(ExclusionSerializer)["reason"], caller(request))
        return self.retrieve(request, pk)

    @extend_schema(request=None, responses=ManagedScanSerializer, summary="Trust a scan's header")
    @action(["post"], detail=True)
    def trust(self, request: Request, pk: int) -> Response:
        trust_scan(self.get_object(), caller(request))
        return self.retrieve(request, pk)


class Datasets(Resource):
    queryset = datasets()
    pagination_class = None

    @extend_schema(responses=serializers.DatasetSerializer(many=True), summary="Datasets and their sizes")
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


class Imports(Resource):
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=serializers.UploadSerializer,
        responses={202: JobSerializer},
        summary="Upload record files, or a release as a ZIP",
    )
    def create(self, request: Request) -> Response:
        job = queue_upload(**self.upload(serializers.UploadSerializer, UPLOAD_LIMIT), by=caller(request))
        return Response(JobSerializer(job).data, status=202)


class Records(Resource):
    queryset = Record.objects.imported()

    @extend_schema(
        parameters=[serializers.RecordFilterSerializer],
        responses=serializers.RecordSerializer(many=True),
        summary="Search the records",
    )
    def list(self, request: Request) -> Response:
        criteria = self.query(serializers.RecordFilterSerializer)
        ids: Any = select_records(criteria).values_list("pk", flat=True)
        if criteria.get("search"):
            # A search reads every record's text, so it is done once, not again for the count.
            with on_every_core():
                ids = sorted(ids.order_by())
        rows = Record.objects.select_related("dataset", "scan").defer("text", "spans").order_by("pk")
        return self.page(ids, serializers.RecordSerializer, lambda page: list(rows.filter(pk__in=page)))
