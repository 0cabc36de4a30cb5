from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import caller
from cortex_review.common.uploads import kept_uploads, share_upload
from cortex_review.common.views import Resource
from cortex_review.jobs.serializers import JobSerializer
from cortex_review.runs import serializers
from cortex_review.runs.importer import FILE_LIMIT, import_run
from cortex_review.runs.measures import measures_of, results_behind
from cortex_review.runs.models import Run
from cortex_review.traces.selectors import find_dataset


class Runs(Resource):
    queryset = Run.objects.all()
    parser_classes = [MultiPartParser]

    @extend_schema(
        parameters=[serializers.RunFilterSerializer],
        responses=serializers.RunSerializer(many=True),
        summary="A dataset's runs, with their measures",
    )
    def list(self, request: Request) -> Response:
        asked = self.query(serializers.RunFilterSerializer)
        runs = find_dataset(asked["dataset"]).runs.order_by("pk")
        return self.page(
            runs, serializers.RunSerializer, lambda page: [measures_of(run, asked["basis"]) for run in page]
        )

    @extend_schema(
        request=serializers.NewRunSerializer, responses={202: JobSerializer}, summary="Upload a run"
    )
    def create(self, request: Request) -> Response:
        given = self.upload(serializers.NewRunSerializer, FILE_LIMIT)
        title = f"Import the run {given['name']}"
        with kept_uploads([given.pop("file")]) as (folder, [path]):
            job = import_run.enqueue(
                title, by=caller(request), path=path, upload=share_upload(folder), **given
            )
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(
        parameters=[serializers.ResultFilterSerializer],
        responses=serializers.ResultSerializer(many=True),
        summary="The replies behind a MedRCube figure",
    )
    @action(["get"], detail=True)
    def results(self, request: Request, pk: int) -> Response:
        results = results_behind(self.get_object(), **self.query(serializers.ResultFilterSerializer))
        return self.page(results, serializers.ResultSerializer)
