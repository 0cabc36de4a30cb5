from pathlib import Path
from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import caller
from cortex_review.common.uploads import discard_upload, kept_uploads, share_upload
from cortex_review.common.views import Resource
from cortex_review.jobs.serializers import JobSerializer
from cortex_review.scoring import rubrics, serializers
from cortex_review.scoring.endpoint import endpoint_host
from cortex_review.scoring.generation import Generation, generate_traces, preview_generation
from cortex_review.scoring.imported_scores import FILE_LIMIT, import_scores
from cortex_review.scoring.judges import judge_counts, judges_of, remove_judge
from cortex_review.scoring.llm_judge import preview_scoring, with_defaults
from cortex_review.scoring.models import Judge, Rubric
from cortex_review.scoring.rule_checks import flag_counts
from cortex_review.scoring.tasks import queue_check, queue_scoring
from cortex_review.traces.selectors import find_dataset

_QUESTIONS_LIMIT = 500 << 20
_STARTED = {200: serializers.StartedSerializer, 202: serializers.StartedSerializer}


class Rubrics(Resource):
    queryset = Rubric.objects.order_by("name", "-version")
    pagination_class = None

    @extend_schema(responses=serializers.RubricSerializer(many=True), summary="Rubrics, in every version")
    def list(self, request: Request) -> Response:
        rubrics.ensure_built_in_rubric()
        return Response(serializers.RubricSerializer(self.get_queryset(), many=True).data)

    @extend_schema(
        request=serializers.NewRubricSerializer,
        responses={201: serializers.RubricSerializer},
        summary="Add a rubric or a version",
    )
    def create(self, request: Request) -> Response:
        rubric = rubrics.add_rubric(**self.body(serializers.NewRubricSerializer), by=caller(request))
        return Response(serializers.RubricSerializer(rubric).data, status=201)

    @extend_schema(
        parameters=[serializers.NamedDatasetSerializer],
        responses=serializers.RulesSerializer,
        summary="Draft a rubric from a release's scoring prompts",
    )
    @action(["get"], detail=False)
    def draft(self, request: Request) -> Response:
        return Response(rubrics.release_draft(self.query(serializers.NamedDatasetSerializer)["dataset"]))


def _started(preview: dict[str, Any], job: Any = None) -> Response:
    started = serializers.StartedSerializer({"preview": preview, "job": job})
    return Response(started.data, status=202 if job else 200)


class Judges(Resource):
    queryset = Judge.objects.all()

    @extend_schema(responses={204: None}, summary="Remove a judge that has given no score")
    def destroy(self, request: Request, pk: int) -> Response:
        remove_judge(self.get_object(), caller(request))
        return Response(status=204)


class Scoring(Resource):
    pagination_class = None

    @extend_schema(
        parameters=[serializers.NamedDatasetSerializer],
        responses=serializers.ScoringSerializer,
        summary="A dataset's flags and scores",
    )
    @action(["get"], detail=False)
    def summary(self, request: Request) -> Response:
        dataset = find_dataset(self.query(serializers.NamedDatasetSerializer)["dataset"])
        judges = [
            {"id": one.pk, "model": one.model, "rubric": one.rubric, "removable": not one.scored}
            | judge_counts(one)
            for one in judges_of(dataset)
        ]
        about = {"judges": judges, "endpoint": endpoint_host(), "model": settings.MODEL_NAME}
        about["generation_prompts"] = rubrics.release_prompts(dataset, "generation")
        return Response(serializers.ScoringSerializer(flag_counts(dataset) | about).data)

    @extend_schema(
        request=serializers.NamedDatasetSerializer,
        responses={202: JobSerializer},
        summary="Run the rule checks",
    )
    @action(["post"], detail=False)
    def check(self, request: Request) -> Response:
        dataset = find_dataset(self.body(serializers.NamedDatasetSerializer)["dataset"])
        return Response(JobSerializer(queue_check(dataset.name, caller(request))).data, status=202)

    @extend_schema(
        request=serializers.NewScoringSerializer,
        responses=_STARTED,
        summary="Have the model score traces",
    )
    @action(["post"], detail=False)
    def score(self, request: Request) -> Response:
        given = with_defaults(self.body(serializers.NewScoringSerializer))
        preview = preview_scoring(given["criteria"], given["rubric"], given["model"], given["limit"])
        if not given["token_limit"]:
            return _started(preview)
        return _started(preview, queue_scoring(caller(request), **given))

    @extend_schema(
        request=serializers.NewGenerationSerializer,
        responses=_STARTED,
        summary="Have the model write traces",
    )
    @action(["post"], detail=False, parser_classes=[MultiPartParser])
    def generate(self, request: Request) -> Response:
        given = with_defaults(self.upload(serializers.NewGenerationSerializer, _QUESTIONS_LIMIT))
        files = [given.pop(name) for name in ("file", "reports") if name in given]
        with kept_uploads(files) as (folder, paths):
            given.update(zip(("path", "reports"), paths, strict=False), name=Path(paths[0]).name)
            preview = preview_generation(Generation(**given))
            if not given["token_limit"]:
                discard_upload(upload=folder)
                return _started(preview)
            title = f"Generate {given['dataset']} with {given['model']}"
            job = generate_traces.enqueue(title, by=caller(request), upload=share_upload(folder), **given)
        return _started(preview, job)

    @extend_schema(
        request=serializers.ScoreFileSerializer,
        responses=serializers.ImportedScoresSerializer,
        summary="Import scores made elsewhere",
    )
    @action(["post"], detail=False, url_path="import", parser_classes=[MultiPartParser])
    def import_scores(self, request: Request) -> Response:
        given = self.upload(serializers.ScoreFileSerializer, FILE_LIMIT)
        dataset, rubric = find_dataset(given["dataset"]), rubrics.find_rubric(given["rubric"])
        text, name = self.text_in(given["file"], FILE_LIMIT), given["file"].name
        return Response(import_scores(text, name, dataset, rubric, given["model"], caller(request)))
