from dataclasses import asdict

from django.conf import settings
from django.db.models import Count, QuerySet
from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import caller
from cortex_review.common.errors import Conflict
from cortex_review.common.views import Resource
from cortex_review.jobs.serializers import JobSerializer
from cortex_review.scans import cache, serializers
from cortex_review.scans.chunks import DAMAGE, chunk_path, read_chunk
from cortex_review.scans.discovery import require_allowed
from cortex_review.scans.geometry import PLANES, Geometry
from cortex_review.scans.image_sets import picture_path
from cortex_review.scans.models import SHOWABLE, Scan
from cortex_review.scans.permissions import visible_scans
from cortex_review.scans.png import slice_png
from cortex_review.scans.preparation import mark_lost, notice_change, require_showable
from cortex_review.scans.tasks import add_scans, expect_scan, request_preview


class ScanImportViewSet(Resource):
    queryset = Scan.objects.none()

    def get_queryset(self) -> QuerySet[Scan]:
        return visible_scans(caller(self.request)).filter(pictures__isnull=True).order_by("name")

    @extend_schema(responses=serializers.ScanSummarySerializer, summary="How many scans have each status")
    @action(["get"], detail=False)
    def summary(self, request: Request) -> Response:
        statuses = dict(self.get_queryset().order_by().values_list("status").annotate(n=Count("*")))
        return Response({"statuses": statuses, "roots": settings.SCAN_ROOTS})

    @extend_schema(
        request=serializers.AddScansSerializer,
        responses={202: JobSerializer},
        summary="Add a folder of scans",
    )
    @action(["post"], detail=False)
    def add(self, request: Request) -> Response:
        given = self.body(serializers.AddScansSerializer)
        for path in (value for value in given.values() if value and isinstance(value, str)):
            require_allowed(path, "add_scans")
        # A separately started worker may have other settings, so it is told if every folder is allowed.
        given["confined"] = "/" not in settings.SCAN_ROOTS
        job = add_scans.enqueue(f"Add scans from {given['path']}", by=caller(request), **given)
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(
        request=serializers.ScanIdsSerializer,
        responses={202: None},
        summary="Prepare scans and their previews",
    )
    @action(["post"], detail=False)
    def prepare(self, request: Request) -> Response:
        for scan in self.get_queryset().filter(pk__in=self.body(serializers.ScanIdsSerializer)["ids"]):
            request_preview(scan)
        return Response(status=202)


_SOFT_TISSUE = {"center": 40, "width": 400}
_PNG = {(200, "image/png"): OpenApiTypes.BINARY}


class PreparedScanViewSet(Resource):
    def current_scan(self) -> Scan:
        scan: Scan = self.get_object()
        notice_change(scan)
        require_showable(scan)
        return scan

    def waiting_for(self, scan: Scan, start: bool = True) -> Response | None:
        job = expect_scan(scan, wanted_now=True) if start else None
        return None if scan.status == Scan.Status.READY else accepted(job.progress if job else 0)


class ScanImageViewSet(PreparedScanViewSet):
    permission_classes = [IsAuthenticated]
    queryset = Scan.objects.none()

    def get_queryset(self) -> QuerySet[Scan]:
        return visible_scans(caller(self.request)).filter(pictures__isnull=self.action != "picture")

    @extend_schema(
        responses={**_PNG, (200, "image/jpeg"): OpenApiTypes.BINARY},
        summary="A picture, by the file name that its trace gives",
    )
    def picture(self, request: Request, pk: int, file: str) -> HttpResponse:
        if not any(picture.get("file") == file for picture in self.get_object().pictures):
            raise Http404
        try:
            kind = "image/png" if file.endswith(".png") else "image/jpeg"
            return HttpResponse(picture_path(file).read_bytes(), content_type=kind)
        except FileNotFoundError:
            raise Conflict(
                "This picture's file is missing. Import the dataset again to restore it."
            ) from None

    @extend_schema(
        parameters=[serializers.AheadSerializer],
        responses={200: serializers.VolumeSerializer, 202: serializers.PreparingSerializer},
        summary="A scan's geometry and units, which the viewer needs before its chunks",
    )
    def volume(self, request: Request, pk: int) -> Response:
        scan = self.current_scan()
        if waiting := self.waiting_for(scan, start=not self.query(serializers.AheadSerializer)["ahead"]):
            return waiting
        geometry = _geometry(scan)
        own = ("id", "name", "status", "content", "warnings", "orientation_assumed", "facts")
        measured = ("positions", "thickness", "usual_step", "gaps", "aligned", "slab_slices")
        related = Scan.objects.filter(examination=scan.examination, status__in=SHOWABLE).order_by("name")
        return Response(
            {
                **{name: getattr(scan, name) for name in (*own, "unit", "scale", "window")},
                **{name: getattr(geometry, name) for name in measured},
                "grids": {plane: asdict(geometry.grid(plane)) for plane in PLANES},
                "reconstructions": serializers.ScanSerializer(related, many=True).data,
            }
        )

    @extend_schema(
        parameters=[serializers.ChunkCheckSerializer],
        responses={
            (200, "application/octet-stream"): OpenApiTypes.BINARY,
            202: serializers.PreparingSerializer,
        },
        summary="A few 16-bit slices, in the viewer's own format",
    )
    def chunk(self, request: Request, pk: int, content: str, index: int) -> HttpResponse:
        scan = self.get_object()
        require_showable(scan)
        if content != scan.content:
            raise Conflict(f"{scan.name} has changed. Open it again.", "changed")
        if scan.status == Scan.Status.READY:
            try:
                if self.query(serializers.ChunkCheckSerializer)["check"]:
                    read_chunk(cache.folder_of(scan), index, _geometry(scan))
                data = chunk_path(cache.folder_of(scan), index).read_bytes()
                return HttpResponse(data, content_type="application/octet-stream")
            except DAMAGE:
                if index >= _geometry(scan).chunk_count:
                    raise Http404 from None
                mark_lost(scan)
        return self.waiting_for(scan) or accepted(1)

    @extend_schema(
        parameters=[serializers.WindowSerializer],
        responses={**_PNG, 202: serializers.PreparingSerializer},
        summary="One picture. Index 0 is the most superior, anterior or right",
    )
    def slice(self, request: Request, pk: int, plane: str, index: int) -> HttpResponse:
        scan, given = self.current_scan(), self.query(serializers.WindowSerializer)
        if plane not in PLANES:
            raise Http404
        if waiting := self.waiting_for(scan):
            return waiting
        geometry = _geometry(scan)
        if index >= geometry.grid(plane).count:
            raise Http404
        scales = {"center": scan.scale, "width": abs(scan.scale)}
        window = (scan.window or _SOFT_TISSUE) | {name: value * scales[name] for name, value in given.items()}
        try:
            picture = slice_png(cache.folder_of(scan), geometry, plane, index, **window)
        except DAMAGE:
            mark_lost(scan)
            return self.waiting_for(scan) or accepted(1)
        return HttpResponse(picture, content_type="image/png")

    @extend_schema(responses=_PNG, summary="Small axial and coronal pictures, once it has been prepared")
    def preview(self, request: Request, pk: int) -> HttpResponse:
        try:
            return HttpResponse(cache.preview_of(self.get_object()).read_bytes(), content_type="image/png")
        except FileNotFoundError:
            raise Http404 from None


def _geometry(scan: Scan) -> Geometry:
    return scan.renditions.get(content=scan.content).geometry


def accepted(progress: float) -> Response:
    body = {"detail": "A worker is preparing this scan.", "progress": progress}
    return Response(body, status=202, headers={"Retry-After": "1"})
