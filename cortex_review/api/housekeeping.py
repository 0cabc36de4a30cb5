"""What datasets and batches share: being deleted, and saying first what that would remove."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.api.access import caller
from cortex_review.common.views import Resource
from cortex_review.operations.deletion import Deletion


class DeletionSerializer(serializers.Serializer):
    removes = serializers.ListField(child=serializers.CharField(), help_text="In words.")
    drafts = serializers.IntegerField(help_text="Readers' unsent drafts that would be lost.")
    warning = serializers.CharField(allow_null=True, help_text="Whose those are.")
    refusal = serializers.CharField(allow_null=True, help_text="Why it cannot be deleted.")


class DiscardSerializer(serializers.Serializer):
    discard_drafts = serializers.BooleanField(required=False, help_text="Even if readers have unsent work.")


class Deletable(Resource):
    @extend_schema(responses=DeletionSerializer, summary="What deleting it would remove")
    @action(["get"], detail=True)
    def deletion(self, request: Request, pk: int) -> Response:
        return Response(Deletion.of(self.get_object()).preview())

    @extend_schema(
        parameters=[DiscardSerializer], responses={204: None}, summary="Delete it, if it has no reviews"
    )
    def destroy(self, request: Request, pk: int) -> Response:
        Deletion.of(self.get_object()).carry_out(caller(request), **self.query(DiscardSerializer))
        return Response(status=204)
