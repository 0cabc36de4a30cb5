"""The list of scans, and what an admin does to them. Their pictures are in pictures.py."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import Count, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.api.access import IsAdmin, caller, visible_scans
from cortex_review.api.jobs import JobSerializer
from cortex_review.common.errors import UserError
from cortex_review.common.views import Resource
from cortex_review.scans.discovery import is_allowed
from cortex_review.scans.models import Scan
from cortex_review.scans.preparation import request_preview
from cortex_review.scans.registration import add_scans, exclude_scans, trust_scan
from cortex_review.traces.models import Record


class ScanSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    status = serializers.ChoiceField(Scan.Status.values)
    content = serializers.CharField(
        help_text="Names its voxels and geometry. Empty until it is first prepared."
    )


class ListedScanSerializer(ScanSerializer):
    warnings = serializers.ListField(child=serializers.CharField())


class ManagedScanSerializer(ListedScanSerializer):
    """A reader gets the first five fields only."""

    cause = serializers.CharField()
    path = serializers.CharField()
    decisions = serializers.ListField(child=serializers.CharField())
    orientation_assumed = serializers.BooleanField()
    traces = serializers.IntegerField()


class ScanFilterSerializer(serializers.Serializer):
    name = serializers.CharField(required=False, trim_whitespace=False, help_text="Matches exactly.")
    search = serializers.CharField(required=False, source="name__icontains")
    status = serializers.ChoiceField(Scan.Status.values, required=False)


class ScanSummarySerializer(serializers.Serializer):
    statuses = serializers.DictField(child=serializers.IntegerField())
    roots = serializers.ListField(child=serializers.CharField(), help_text="The folders that `add` may read.")


class AddScansSerializer(serializers.Serializer):
    """Paths are on the server."""

    path = serializers.CharField(max_length=1000)
    metadata = serializers.CharField(max_length=1000, required=False, allow_blank=True)
    reports = serializers.CharField(max_length=1000, required=False, allow_blank=True)
    non_chest = serializers.CharField(max_length=1000, required=False, allow_blank=True)
    trust_header = serializers.BooleanField(required=False)
    replace = serializers.BooleanField(required=False)


class ExclusionSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=1000, allow_blank=True, help_text="Empty includes it again.")


class ScanIdsSerializer(serializers.Serializer):
    ids = serializers.ListField(child=serializers.IntegerField(min_value=0, max_value=2**53), max_length=1000)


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

    @extend_schema(responses=ScanSummarySerializer, summary="How many scans have each status")
    @action(["get"], detail=False)
    def summary(self, request: Request) -> Response:
        statuses = dict(self.get_queryset().order_by().values_list("status").annotate(n=Count("*")))
        return Response({"statuses": statuses, "roots": settings.SCAN_ROOTS})

    @extend_schema(
        request=AddScansSerializer, responses={202: JobSerializer}, summary="Add a folder of scans"
    )
    @action(["post"], detail=False)
    def add(self, request: Request) -> Response:
        given = self.body(AddScansSerializer)
        for path in (value for value in given.values() if value and isinstance(value, str)):
            if not Path(path).is_absolute():
                raise UserError(f"{path} is not a full path. Give one that starts with /.")
            if not is_allowed(Path(path)):
                raise UserError(
                    f"{path} is outside the folders that the web UI may read. Add it to "
                    "CORTEX_REVIEW_SCAN_ROOTS, or run add_scans on the server."
                )
        # A worker started apart has not been told when every folder is allowed.
        given["confined"] = "/" not in settings.SCAN_ROOTS
        job = add_scans.enqueue(f"Add scans from {given['path']}", by=caller(request), **given)
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(
        request=ScanIdsSerializer, responses={202: None}, summary="Prepare scans, and so their previews"
    )
    @action(["post"], detail=False)
    def prepare(self, request: Request) -> Response:
        for scan in self.get_queryset().filter(pk__in=self.body(ScanIdsSerializer)["ids"]):
            request_preview(scan)
        return Response(status=202)

    @extend_schema(
        request=ExclusionSerializer, responses=ManagedScanSerializer, summary="Exclude or include it"
    )
    @action(["post"], detail=True)
    def exclude(self, request: Request, pk: int) -> Response:
        exclude_scans([self.get_object()], self.body(ExclusionSerializer)["reason"], caller(request))
        return self.retrieve(request, pk)

    @extend_schema(request=None, responses=ManagedScanSerializer, summary="Vouch for its header")
    @action(["post"], detail=True)
    def trust(self, request: Request, pk: int) -> Response:
        trust_scan(self.get_object(), caller(request))
        return self.retrieve(request, pk)
