from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.api.access import caller
from cortex_review.api.pictures import Finite
from cortex_review.common.errors import UserError
from cortex_review.common.views import Resource, TextMap
from cortex_review.formats.rubrics import CRITERIA_LIMIT
from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.scoring.models import Rubric
from cortex_review.scoring.rubrics import add_rubric, draft_rubric, ensure_own_rubric, release_prompts
from cortex_review.traces.selectors import find_dataset


class CriterionSerializer(serializers.Serializer):
    key = serializers.CharField(max_length=40)
    stage = serializers.ChoiceField(STAGE_NAMES)
    text = serializers.CharField(max_length=1000)
    threshold = Finite()


class ScaleSerializer(serializers.Serializer):
    """What a reader is shown of a rubric."""

    low = serializers.IntegerField()
    high = serializers.IntegerField()
    levels = serializers.CharField(
        required=False, allow_blank=True, max_length=2000, help_text="What each score means."
    )
    criteria = CriterionSerializer(many=True, max_length=CRITERIA_LIMIT)  # type: ignore[call-arg]


class RulesSerializer(ScaleSerializer):
    prompts = TextMap(help_text="By task type, or `default`.")
    placeholders = TextMap(help_text="The field that each stands for, or `keep` to leave it as text.")


class NewRubricSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    content = RulesSerializer()


class RubricSerializer(NewRubricSerializer):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class DraftSourceSerializer(serializers.Serializer):
    dataset = serializers.CharField(max_length=100)


def release_draft(dataset: str) -> dict[str, Any]:
    if not (prompts := release_prompts(find_dataset(dataset), "scoring")):
        raise UserError(f"No prompts/scoring files came with {dataset}. Import its whole release folder.")
    return draft_rubric(prompts)


class Rubrics(Resource):
    queryset = Rubric.objects.order_by("name", "-version")
    pagination_class = None

    @extend_schema(responses=RubricSerializer(many=True), summary="Rubrics, in every version")
    def list(self, request: Request) -> Response:
        ensure_own_rubric()
        return Response(RubricSerializer(self.get_queryset(), many=True).data)

    @extend_schema(
        request=NewRubricSerializer, responses={201: RubricSerializer}, summary="Add a rubric or a version"
    )
    def create(self, request: Request) -> Response:
        ensure_own_rubric()
        rubric = add_rubric(**self.body(NewRubricSerializer), by=caller(request))
        return Response(RubricSerializer(rubric).data, status=201)

    @extend_schema(
        parameters=[DraftSourceSerializer],
        responses=RulesSerializer,
        summary="A rubric around a release's scoring prompts, to correct and add",
    )
    @action(["get"], detail=False)
    def draft(self, request: Request) -> Response:
        return Response(release_draft(self.query(DraftSourceSerializer)["dataset"]))
