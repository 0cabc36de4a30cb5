from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.audit import log_event
from cortex_review.accounts.models import User
from cortex_review.accounts.permissions import caller
from cortex_review.anatomy import serializers
from cortex_review.anatomy.links import link_of_finding, locate, sentence_links
from cortex_review.anatomy.preparation import MAPS, prepared_anatomy, stored_file
from cortex_review.anatomy.tasks import add_masks
from cortex_review.batches.models import Batch
from cortex_review.common.views import Resource
from cortex_review.jobs.serializers import JobSerializer
from cortex_review.scans.discovery import require_allowed
from cortex_review.scans.models import Mask, Scan
from cortex_review.scans.permissions import visible_scans
from cortex_review.scans.serializers import PreparingSerializer
from cortex_review.scans.views import PreparedScanViewSet, accepted


def may_see_candidates(user: User, scan: Scan) -> bool:
    """Not while any batch in which they read this examination hides automated signals."""
    theirs = user.batches.filter(items__scan__examination=scan.examination).exclude(state=Batch.State.CLOSED)
    shown = set(theirs.values_list("show_flags", flat=True))
    return all(shown) and (bool(shown) or user.is_admin)


class AnatomyViewSet(PreparedScanViewSet):
    permission_classes = [IsAuthenticated]
    queryset = Scan.objects.none()

    def get_queryset(self) -> QuerySet[Scan]:
        return visible_scans(caller(self.request)).filter(pictures__isnull=True)

    @extend_schema(
        responses={200: serializers.AnatomySerializer, 202: PreparingSerializer},
        summary="A scan's regions, and the grid of their map",
    )
    def regions(self, request: Request, pk: int) -> Response:
        found = self._anatomy()
        return Response(found) if found else accepted(0)

    @extend_schema(
        parameters=[serializers.LocateSerializer],
        responses={200: serializers.LocatedSerializer, 202: PreparingSerializer},
        summary="The regions that a text names",
    )
    def locate(self, request: Request, pk: int) -> Response:
        text = self.query(serializers.LocateSerializer)["text"]
        if not (found := self._anatomy()):
            return accepted(0)
        kinds = {link.candidates for sentence in sentence_links(text) for link in sentence["links"]}
        candidates = [one for one in found["candidates"] if one["name"] in kinds]
        return Response({"regions": locate(text, found["regions"]), "candidates": candidates})

    @extend_schema(
        responses={(200, "application/gzip"): OpenApiTypes.BINARY},
        summary="The map of regions or of candidates, as a byte for each voxel",
    )
    def map(self, request: Request, pk: int, version: str, part: str) -> HttpResponse:
        scan = self.get_object()
        if part not in MAPS or (part == "candidates" and not may_see_candidates(caller(request), scan)):
            raise Http404
        try:
            return HttpResponse(
                stored_file(scan, version, part).read_bytes(), content_type="application/gzip"
            )
        except FileNotFoundError:
            raise Http404 from None

    def _anatomy(self) -> dict[str, Any] | None:
        scan = self.current_scan()
        if self.waiting_for(scan) or not (found := prepared_anatomy(scan)):
            return None
        hidden = found["candidates"] and not may_see_candidates(caller(self.request), scan)
        return found | {"candidates": []} if hidden else found


class LinkViewSet(Resource):
    permission_classes = [IsAuthenticated]

    @extend_schema(
        request=serializers.LinksRequestSerializer,
        responses=serializers.LinksSerializer,
        summary="The anatomy that some texts and findings name",
    )
    def create(self, request: Request) -> Response:
        given = self.body(serializers.LinksRequestSerializer)
        found = {
            "texts": [sentence_links(text) for text in given.get("texts", ())],
            "findings": [link_of_finding(one) for one in given.get("findings", ())],
        }
        return Response(serializers.LinksSerializer(found).data)


class MaskViewSet(Resource):
    queryset = Mask.objects.order_by("pk")

    @extend_schema(
        parameters=[serializers.MaskFilterSerializer],
        responses=serializers.MaskSerializer(many=True),
        summary="Masks",
    )
    def list(self, request: Request) -> Response:
        masks = self.get_queryset().filter(**self.query(serializers.MaskFilterSerializer))
        return self.page(masks, serializers.MaskSerializer)

    @extend_schema(
        request=serializers.AddMasksSerializer, responses={202: JobSerializer}, summary="Add masks"
    )
    @action(["post"], detail=False)
    def add(self, request: Request) -> Response:
        given = self.body(serializers.AddMasksSerializer)
        require_allowed(given["path"], "add_masks")
        confined = "/" not in settings.SCAN_ROOTS
        job = add_masks.enqueue(
            f"Add masks from {given['path']}", by=caller(request), confined=confined, **given
        )
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(responses={204: None}, summary="Stop using a mask. Its file stays")
    def destroy(self, request: Request, pk: int) -> Response:
        mask = self.get_object()
        log_event(caller(request), "mask_removed", mask.scan_name, path=mask.path)
        mask.delete()
        return Response(status=204)
