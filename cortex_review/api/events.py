"""The audit log. No route changes or removes a line of it."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.models import Event
from cortex_review.common.views import Resource


class EventSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    actor = serializers.CharField(allow_null=True, help_text="Null for the command line, or if automatic.")
    automatic = serializers.SerializerMethodField(help_text="The system did it unasked.")
    action = serializers.CharField()
    subject = serializers.CharField()
    detail = serializers.DictField()

    def get_automatic(self, event: Event) -> bool:
        return event.action == "work_released" and "idle_days" in event.detail


class EventFilterSerializer(serializers.Serializer):
    action = serializers.CharField(required=False)
    actor = serializers.CharField(required=False, source="actor__username")
    search = serializers.CharField(required=False, source="subject__icontains", help_text="In the subject.")


class EventActionsSerializer(serializers.Serializer):
    actions = serializers.ListField(child=serializers.CharField())


class Events(Resource):
    queryset = Event.objects.select_related("actor").order_by("-pk")

    @extend_schema(
        parameters=[EventFilterSerializer], responses=EventSerializer(many=True), summary="The audit log"
    )
    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset().filter(**self.query(EventFilterSerializer)), EventSerializer)

    @extend_schema(responses=EventActionsSerializer, summary="The actions that the log holds")
    @action(["get"], detail=False, url_path="actions")
    def kinds(self, request: Request) -> Response:
        return Response(
            {"actions": Event.objects.order_by("action").values_list("action", flat=True).distinct()}
        )
