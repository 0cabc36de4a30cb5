import json

from django.db.models import Case, When
from django.db.models.fields.json import KT
from django.http import FileResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import caller
from cortex_review.batches.models import Batch
from cortex_review.common.storage import size_of
from cortex_review.common.views import Resource
from cortex_review.exports.creation import batch_of_release, create_export, log_fetch
from cortex_review.exports.formats import audit
from cortex_review.exports.models import Export
from cortex_review.exports.serializers import ExportFilterSerializer, ExportSerializer, NewExportSerializer
from cortex_review.exports.tasks import queue_export


@extend_schema_view(retrieve=extend_schema(summary="Get an export"))
class Exports(RetrieveModelMixin, Resource):
    serializer_class = ExportSerializer
    queryset = (
        Export.objects.select_related("batch__dataset", "job")
        .defer("resolution_ids", "review_ids", "facts")
        .annotate(version=Case(When(format="release", then=KT("facts__version"))))  # type: ignore[no-redef]
        .order_by("-pk")
    )

    @extend_schema(
        parameters=[ExportFilterSerializer], responses=ExportSerializer(many=True), summary="List exports"
    )
    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset().filter(**self.query(ExportFilterSerializer)), ExportSerializer)

    @extend_schema(
        request=NewExportSerializer, responses={202: ExportSerializer}, summary="Export a batch or a dataset"
    )
    def create(self, request: Request) -> Response:
        given = self.body(NewExportSerializer)
        for name in ("also", "prefer"):
            given[name] = [get_object_or_404(Batch, pk=pk) for pk in given.get(name, ())]
        batch = (
            batch_of_release(given.pop("dataset"), given["format"])
            if "dataset" in given
            else get_object_or_404(Batch, pk=given.pop("batch"))
        )
        export = create_export(batch, by=caller(request), **given)
        queue_export(export, caller(request))
        return Response(ExportSerializer(export).data, status=202)

    @extend_schema(responses=OpenApiTypes.OBJECT, summary="The JSON Schema of the audit format")
    @action(["get"], detail=False, url_path="audit-schema", permission_classes=[IsAuthenticated])
    def audit_schema(self, request: Request) -> Response:
        return Response(json.loads(audit.SCHEMA.read_bytes()))

    @extend_schema(
        responses={(200, "application/json"): OpenApiTypes.BINARY, 202: ExportSerializer},
        summary="Download an export. If its file is missing, a job makes it again",
    )
    @action(["get"], detail=True)
    def file(self, request: Request, pk: int) -> HttpResponseBase:
        export = self.get_object()
        if export.path.is_file():
            log_fetch(export, caller(request))
            download = FileResponse(export.path.open("rb"), as_attachment=True, filename=export.file_name)
            # The length lets a browser tell a download that was cut off from the whole file.
            download["Content-Length"], download.block_size = size_of(export.path), 1 << 20
            return download
        queue_export(export, caller(request))
        return Response(ExportSerializer(export).data, status=202, headers={"Retry-After": "1"})
