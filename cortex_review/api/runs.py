"""Models' runs on MedRCube and DDx-TRACE, and their measures."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.api.access import caller
from cortex_review.api.jobs import JobSerializer
from cortex_review.common.uploads import kept_uploads, share_upload
from cortex_review.common.views import Resource
from cortex_review.runs.measures import AUTHORS, BASES, measures_of, results_behind
from cortex_review.runs.models import Run
from cortex_review.runs.tasks import FILE_LIMIT, import_run
from cortex_review.traces.selectors import find_dataset


class _BasisSerializer(serializers.Serializer):
    basis = serializers.ChoiceField(
        BASES,
        default=AUTHORS,
        help_text=(
            "The authors' scoring; our reading of MedRCube's replies; or only what readers have checked."
        ),
    )


class RunFilterSerializer(_BasisSerializer):
    dataset = serializers.CharField()


class ResultFilterSerializer(_BasisSerializer):
    task = serializers.CharField(required=False)
    modality = serializers.CharField(required=False)
    parts = serializers.CharField(required=False)
    dataset = serializers.CharField(required=False, help_text="One of MedRCube's own.")
    group = serializers.ChoiceField(
        list("ABCD"), required=False, help_text="In a pair of this credibility group."
    )
    misread = serializers.BooleanField(required=False, help_text="The authors' verdict is not ours.")


class NewRunSerializer(serializers.Serializer):
    dataset = serializers.CharField(max_length=100)
    name = serializers.CharField(max_length=100)
    file = serializers.FileField(allow_empty_file=True)


class AccuracySerializer(serializers.Serializer):
    n = serializers.IntegerField()
    correct = serializers.IntegerField()
    accuracy = serializers.FloatField(allow_null=True)


class NamedAccuracySerializer(AccuracySerializer):
    name = serializers.CharField()


class VoxelSerializer(AccuracySerializer):
    task = serializers.CharField()
    modality = serializers.CharField()
    parts = serializers.CharField()


class CubeSerializer(serializers.Serializer):
    overall = AccuracySerializer()
    axes = serializers.DictField(child=NamedAccuracySerializer(many=True))
    voxels = VoxelSerializer(many=True)
    groups = serializers.DictField(child=serializers.IntegerField())
    group_items = serializers.DictField(
        child=serializers.IntegerField(), help_text="The items in those pairs."
    )
    luck_rate = serializers.FloatField(allow_null=True)
    shortcut_probability = serializers.FloatField(allow_null=True)
    misread = serializers.IntegerField()


def _metrics(about: str) -> Any:
    return serializers.DictField(child=serializers.FloatField(allow_null=True), help_text=about)


class _MetricsSerializer(serializers.Serializer):
    metrics = _metrics("Null where one is undefined.")
    judged = _metrics("The same cases, by the run's own judge.")


class CaseSerializer(_MetricsSerializer):
    record = serializers.IntegerField()
    id = serializers.CharField()


class RoutesSerializer(_MetricsSerializer):
    turns = serializers.CharField(help_text="The dataset that holds its turns, to make a batch of.")
    cases = CaseSerializer(many=True)


class RunSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    format = serializers.CharField()
    medrcube = CubeSerializer(allow_null=True)
    ddx = RoutesSerializer(allow_null=True)


class ResultSerializer(serializers.Serializer):
    record = serializers.IntegerField()
    id = serializers.CharField()
    question = serializers.CharField()
    answer = serializers.CharField()
    reply = serializers.CharField()
    choice = serializers.CharField(allow_null=True, help_text="As we read the reply.")
    authors_correct = serializers.BooleanField()
    correct = serializers.BooleanField()
    misread = serializers.BooleanField()


class Runs(Resource):
    queryset = Run.objects.all()
    parser_classes = [MultiPartParser]

    @extend_schema(
        parameters=[RunFilterSerializer],
        responses=RunSerializer(many=True),
        summary="A dataset's runs, measured",
    )
    def list(self, request: Request) -> Response:
        asked = self.query(RunFilterSerializer)
        runs = find_dataset(asked["dataset"]).runs.order_by("pk")
        return self.page(runs, RunSerializer, lambda page: [measures_of(run, asked["basis"]) for run in page])

    @extend_schema(request=NewRunSerializer, responses={202: JobSerializer}, summary="Upload a run")
    def create(self, request: Request) -> Response:
        given = self.upload(NewRunSerializer, FILE_LIMIT)
        title = f"Import the run {given['name']}"
        with kept_uploads([given.pop("file")]) as (folder, [path]):
            job = import_run.enqueue(
                title, by=caller(request), path=path, upload=share_upload(folder), **given
            )
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(
        parameters=[ResultFilterSerializer],
        responses=ResultSerializer(many=True),
        summary="The replies behind a MedRCube figure",
    )
    @action(["get"], detail=True)
    def results(self, request: Request, pk: int) -> Response:
        return self.page(
            results_behind(self.get_object(), **self.query(ResultFilterSerializer)), ResultSerializer
        )
