from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.models import User
from cortex_review.accounts.people import change_person, find_person, set_experience
from cortex_review.accounts.permissions import caller
from cortex_review.accounts.serializers import PersonChangeSerializer, PersonSerializer
from cortex_review.batches.id_lists import FILE_LIMIT, parse_ids
from cortex_review.batches.models import Batch
from cortex_review.batches.needed_scans import needed_scans
from cortex_review.batches.reviewers import deactivate, reassign
from cortex_review.batches.serializers import (
    IdFileSerializer,
    IdListSerializer,
    NeededFilterSerializer,
    NeededScansSerializer,
    ReassignedSerializer,
    ReassignmentSerializer,
)
from cortex_review.common.views import Resource
from cortex_review.traces.selectors import ids_in


class PersonDetail(Resource):
    queryset = User.objects.order_by("-is_active", "username").prefetch_related("authenticator_set")
    pagination_class = None

    @extend_schema(request=PersonChangeSerializer, responses=PersonSerializer, summary="Change or deactivate")
    def partial_update(self, request: Request, pk: int) -> Response:
        person, change = self.get_object(), self.body(PersonChangeSerializer)
        with transaction.atomic():
            if (active := change.pop("is_active", None)) is False:
                deactivate(person, caller(request))
            change_person(person, caller(request), change.pop("role", None), active)
            set_experience(person, caller(request), **change)
        return Response(PersonSerializer(person).data)


class IdLists(Resource):
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=IdFileSerializer,
        responses=IdListSerializer,
        summary="Read the ids in a text, CSV or JSON file",
    )
    def create(self, request: Request) -> Response:
        given = self.upload(IdFileSerializer, FILE_LIMIT)
        file, known = given["file"], ids_in(given["dataset"]) if given.get("dataset") else ()
        return Response({"ids": parse_ids(self.text_in(file, FILE_LIMIT), file.name, known)})


class BatchActions(Resource):
    queryset = Batch.objects.select_related("dataset").order_by("-pk")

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

    @extend_schema(
        parameters=[NeededFilterSerializer],
        responses=NeededScansSerializer,
        summary="The scans that it still needs",
    )
    @action(["get"], detail=True, url_path="needed-scans")
    def needed(self, request: Request, pk: int) -> Response:
        return Response(needed_scans(self.get_object(), **self.query(NeededFilterSerializer)))
