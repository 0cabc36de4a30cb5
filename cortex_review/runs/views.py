from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.permissions import caller
from cortex_review.common.uploads import kept_uploads, share_upload
from cortex_review.common.views import Resource
from cortex_review.formats.outputs import stages_in
from cortex_review.jobs.serializers import JobSerializer
from cortex_review.runs import serializers
from cortex_review.runs.importer import FILE_LIMIT, import_run
from cortex_review.runs.measures import measures_of, results_behind
from cortex_review.runs.models import Run
from cortex_review.runs.results import paired, results_of_dataset, tallies_of
from cortex_review.runs.selectors import output_texts, runs_of
from cortex_review.runs.verdict_import import import_verdicts
from cortex_review.traces.selectors import find_dataset
from cortex_review.traces.serializers import trace_of


class Runs(Resource):
    queryset = Run.objects.complete().select_related("dataset")
    parser_classes = [MultiPartParser]

    @extend_schema(
        parameters=[serializers.RunFilterSerializer],
        responses=serializers.RunSerializer(many=True),
        summary="A dataset's runs, with their measures",
    )
    def list(self, request: Request) -> Response:
        asked = self.query(serializers.RunFilterSerializer)
        runs = runs_of(find_dataset(asked["dataset"]))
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

    @extend_schema(
        parameters=[serializers.RunFilterSerializer],
        responses=serializers.DatasetResultsSerializer,
        summary="A dataset's runs side by side, with intervals",
    )
    @action(["get"], detail=False)
    def summary(self, request: Request) -> Response:
        asked = self.query(serializers.RunFilterSerializer)
        return Response(results_of_dataset(find_dataset(asked["dataset"]), asked["basis"]))

    @extend_schema(
        parameters=[serializers.PairFilterSerializer],
        responses=serializers.PairedDifferencesSerializer,
        summary="Its measures less another run's, on the same questions",
    )
    @action(["get"], detail=True)
    def differences(self, request: Request, pk: int) -> Response:
        run, asked = self.get_object(), self.query(serializers.PairFilterSerializer)
        other = get_object_or_404(runs_of(run.dataset), pk=asked.pop("other"))
        return Response({"differences": paired(run, other, **asked)})

    @extend_schema(
        parameters=[serializers.OutputFilterSerializer],
        responses=serializers.OutputRowSerializer(many=True),
        summary="The outputs behind a figure, with those at fault first",
    )
    @action(["get"], detail=True)
    def outputs(self, request: Request, pk: int) -> Response:
        run, asked = self.get_object(), self.query(serializers.OutputFilterSerializer)

        def rows(page: Any) -> Any:
            records = run.dataset.records.defer("text", "spans").in_bulk([record for record, _ in page])
            texts = output_texts(run, [*records.values()])
            return [
                {
                    **{name: getattr(records[record], name) for name in ("id", "source_id", "question")},
                    "answer": stages_in(texts[record])[0].get("answer", "")[:300],
                    "at_fault": at_fault,
                }
                for record, at_fault in page
            ]

        behind = [row for tally in tallies_of(run) for row in tally.behind(**asked)]
        return self.page(behind, serializers.OutputRowSerializer, rows)

    @extend_schema(
        operation_id="runs_output",
        responses=serializers.OutputSerializer,
        summary="An output beside its reference",
    )
    @action(["get"], detail=True, url_path="outputs/<int:record>")
    def output(self, request: Request, pk: int, record: int) -> Response:
        run = self.get_object()
        question = get_object_or_404(run.dataset.records.select_related("scan"), pk=record)
        output = run.outputs.filter(
            record__source_id=question.source_id, record__task_type=question.task_type
        ).last()
        shown = {
            "run": run.name,
            "scan": question.scan,
            "reference": trace_of(question, question.scan),
            "text": output and output.text,
            "stages": stages_in(output.text)[0] if output else {},
            "verdicts": output.judgements.select_related("judge").order_by("judge") if output else [],
        }
        return Response(serializers.OutputSerializer(shown).data)

    @extend_schema(
        request=serializers.VerdictFileSerializer,
        responses={202: JobSerializer},
        summary="Upload a judge's verdicts on its answers",
    )
    @action(["post"], detail=True)
    def verdicts(self, request: Request, pk: int) -> Response:
        run, given = self.get_object(), self.upload(serializers.VerdictFileSerializer, FILE_LIMIT)
        about = {"dataset": run.dataset.name, "run": run.name, "model": given["model"]}
        with kept_uploads([given["file"]]) as (folder, [path]):
            title = f"Import verdicts on {run.name}"
            job = import_verdicts.enqueue(
                title, by=caller(request), path=path, upload=share_upload(folder), **about
            )
        return Response(JobSerializer(job).data, status=202)
