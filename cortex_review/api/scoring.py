"""Rule checks, rubrics and what a model may be asked to do. All of it is for admins."""

from pathlib import Path
from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.api.access import caller
from cortex_review.api.jobs import JobSerializer
from cortex_review.api.records import RecordFilterSerializer
from cortex_review.common.uploads import discard_upload, kept_uploads, share_upload
from cortex_review.common.views import Resource, TextMap
from cortex_review.scoring import imported_scores
from cortex_review.scoring.endpoint import endpoint_host, model_name
from cortex_review.scoring.generation import CANDIDATE_LIMIT, generate_traces, preview_generation
from cortex_review.scoring.judges import judge_counts, remove_judge
from cortex_review.scoring.llm_judge import judges_of, preview_scoring, queue_scoring
from cortex_review.scoring.models import Judge
from cortex_review.scoring.rubrics import OWN, find_rubric, release_prompts
from cortex_review.scoring.rule_checks import flag_counts, queue_check
from cortex_review.traces.selectors import find_dataset

_QUESTIONS_LIMIT = 500 << 20


class NamedDatasetSerializer(serializers.Serializer):
    dataset = serializers.CharField(max_length=100)


class JudgeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    model = serializers.CharField()
    rubric = serializers.CharField()
    scored = serializers.IntegerField()
    passed = serializers.IntegerField()
    failed = serializers.IntegerField(help_text="Traces for which no readable reply came.")
    removable = serializers.BooleanField(help_text="It has never given a score.")


class ScoringSerializer(serializers.Serializer):
    checkable = serializers.IntegerField(help_text="The traces that the rules apply to, which are CORTEX's.")
    checked = serializers.IntegerField()
    flagged = serializers.IntegerField()
    by_check = serializers.DictField(
        child=serializers.IntegerField(), help_text="Traces that each has flagged."
    )
    judges = JudgeSerializer(many=True)
    endpoint = serializers.CharField(allow_null=True, help_text="Its host. Null until the operator sets one.")
    model = serializers.CharField(help_text="The operator's default.")
    generation_prompts = serializers.DictField(child=serializers.CharField(), help_text="From its release.")


class _ModelWorkSerializer(serializers.Serializer):
    rubric = serializers.CharField(default=OWN, max_length=120, help_text="NAME, or NAME@VERSION.")
    model = serializers.CharField(default="", allow_blank=True, max_length=200)
    limit = serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=10**9, help_text="Only this many."
    )
    concurrency = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=1000)
    token_limit = serializers.IntegerField(
        default=None,
        allow_null=True,
        min_value=1,
        max_value=10**13,
        help_text="The most it may spend. Without it nothing is sent, and the answer is a preview.",
    )


class ScoringFilterSerializer(RecordFilterSerializer):
    dataset = serializers.CharField()


class NewScoringSerializer(_ModelWorkSerializer):
    filter = ScoringFilterSerializer(source="criteria")


class GenerationSerializer(_ModelWorkSerializer, NamedDatasetSerializer):
    candidates = serializers.IntegerField(default=1, min_value=1, max_value=CANDIDATE_LIMIT)
    prompts = TextMap(required=False, help_text="By task type, or `default`. Ours if none is given.")
    placeholders = TextMap(required=False)


class NewGenerationSerializer(GenerationSerializer):
    file = serializers.FileField(help_text="CT-RATE's questions and answers.")
    reports = serializers.FileField(required=False, help_text="Unless they were added with the scans.")


class SpendSerializer(serializers.Serializer):
    endpoint = serializers.CharField()
    model = serializers.CharField()
    prompts = serializers.IntegerField()
    tokens = serializers.IntegerField(help_text="An estimate, of prompts and replies.")
    token_limit = serializers.IntegerField(help_text="One that should be enough.")
    example = serializers.CharField(help_text="One prompt, just as it would be sent.")
    notes = serializers.ListField(child=serializers.CharField())


class StartedSerializer(serializers.Serializer):
    preview = SpendSerializer()
    job = JobSerializer(allow_null=True, help_text="Null for a preview.")


class ScoreFileSerializer(NamedDatasetSerializer):
    file = serializers.FileField(allow_empty_file=True)
    rubric = serializers.CharField(default=OWN, max_length=120)
    model = serializers.CharField(max_length=100, help_text="What made the scores.")


class UnusedRowSerializer(serializers.Serializer):
    id = serializers.CharField()
    place = serializers.CharField()
    cause = serializers.CharField()


class ImportedScoresSerializer(serializers.Serializer):
    imported = serializers.IntegerField()
    set_aside = UnusedRowSerializer(many=True)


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
