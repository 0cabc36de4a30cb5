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
from cortex_review.scoring import imported_scores
from cortex_review.scoring.endpoint import endpoint_host, model_name
from cortex_review.scoring.generation import generate_traces, preview_generation
from cortex_review.scoring.judges import judge_counts, remove_judge
from cortex_review.scoring.llm_judge import judges_of, preview_scoring, queue_scoring
from cortex_review.scoring.models import Judge, Rubric
from cortex_review.scoring.rubrics import (
    add_rubric,
    ensure_own_rubric,
    find_rubric,
    release_draft,
    release_prompts,
)
from cortex_review.scoring.rule_checks import flag_counts, queue_check
from cortex_review.scoring.serializers import (
    DraftSourceSerializer,
    ImportedScoresSerializer,
    NamedDatasetSerializer,
    NewGenerationSerializer,
    NewRubricSerializer,
    NewScoringSerializer,
    RubricSerializer,
    RulesSerializer,
    ScoreFileSerializer,
    ScoringSerializer,
    StartedSerializer,
)
from cortex_review.traces.selectors import find_dataset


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


_QUESTIONS_LIMIT = 500 << 20


def _started(preview: dict[str, Any], job: Any = None) -> Response:
    return Response(StartedSerializer({"preview": preview, "job": job}).data, status=202 if job else 200)


class Judges(Resource):
    queryset = Judge.objects.all()

    @extend_schema(responses={204: None}, summary="Remove an attempt at scoring that gave no score")
    def destroy(self, request: Request, pk: int) -> Response:
        remove_judge(self.get_object(), caller(request))
        return Response(status=204)


class Scoring(Resource):
    pagination_class = None

    @extend_schema(
        parameters=[NamedDatasetSerializer],
        responses=ScoringSerializer,
        summary="A dataset's flags and scores",
    )
    @action(["get"], detail=False)
    def summary(self, request: Request) -> Response:
        dataset = find_dataset(self.query(NamedDatasetSerializer)["dataset"])
        judges = [
            {"id": one.pk, "model": one.model, "rubric": one.rubric, "removable": not one.scored}
            | judge_counts(one)
            for one in judges_of(dataset)
        ]
        about = {"judges": judges, "endpoint": endpoint_host(), "model": settings.MODEL_NAME}
        about["generation_prompts"] = release_prompts(dataset, "generation")
        return Response(ScoringSerializer(flag_counts(dataset) | about).data)

    @extend_schema(
        request=NamedDatasetSerializer, responses={202: JobSerializer}, summary="Run the rule checks"
    )
    @action(["post"], detail=False)
    def check(self, request: Request) -> Response:
        dataset = find_dataset(self.body(NamedDatasetSerializer)["dataset"])
        return Response(JobSerializer(queue_check(dataset.name, caller(request))).data, status=202)

    @extend_schema(
        request=NewScoringSerializer,
        responses={200: StartedSerializer, 202: StartedSerializer},
        summary="Have the model score traces",
    )
    @action(["post"], detail=False)
    def score(self, request: Request) -> Response:
        given = self.body(NewScoringSerializer)
        given.update(model=model_name(given["model"]), rubric=str(find_rubric(given["rubric"])))
        preview = preview_scoring(given["criteria"], given["rubric"], given["model"], given["limit"])
        if not given["token_limit"]:
            return _started(preview)
        return _started(preview, queue_scoring(caller(request), **given))

    @extend_schema(
        request=NewGenerationSerializer,
        responses={200: StartedSerializer, 202: StartedSerializer},
        summary="Have the model write traces",
    )
    @action(["post"], detail=False, parser_classes=[MultiPartParser])
    def generate(self, request: Request) -> Response:
        given = self.upload(NewGenerationSerializer, _QUESTIONS_LIMIT)
        given.update(model=model_name(given["model"]), rubric=str(find_rubric(given["rubric"])))
        spending = {name: given.pop(name) for name in ("token_limit", "concurrency")}
        with kept_uploads([given.pop(name) for name in ("file", "reports") if name in given]) as (
            folder,
            paths,
        ):
            given.update(zip(("path", "reports"), paths, strict=False), name=Path(paths[0]).name)
            preview = preview_generation(**given)
            if not spending["token_limit"]:
                discard_upload(upload=folder)
                return _started(preview)
            title = f"Generate {given['dataset']} with {given['model']}"
            job = generate_traces.enqueue(
                title, by=caller(request), upload=share_upload(folder), **given, **spending
            )
        return _started(preview, job)

    @extend_schema(
        request=ScoreFileSerializer,
        responses=ImportedScoresSerializer,
        summary="Import scores made elsewhere",
    )
    @action(["post"], detail=False, url_path="import", parser_classes=[MultiPartParser])
    def import_scores(self, request: Request) -> Response:
        given = self.upload(ScoreFileSerializer, imported_scores.FILE_LIMIT)
        dataset, rubric = find_dataset(given["dataset"]), find_rubric(given["rubric"])
        text = self.text_in(given["file"], imported_scores.FILE_LIMIT)
        return Response(
            imported_scores.import_scores(
                text, given["file"].name, dataset, rubric, given["model"], caller(request)
            )
        )
