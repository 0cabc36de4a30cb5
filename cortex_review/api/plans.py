"""What an admin sends to make or change a batch, and the preview that comes back."""

from dataclasses import fields
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from cortex_review.accounts.people import find_person
from cortex_review.api.pictures import Finite
from cortex_review.api.records import RecordFilterSerializer
from cortex_review.batches.changes import find_batch
from cortex_review.batches.id_lists import FILE_LIMIT, ID_LIMIT, parse_ids
from cortex_review.batches.models import Batch
from cortex_review.batches.plan import Plan
from cortex_review.common.views import Resource
from cortex_review.reviews.answer_key import answer_key
from cortex_review.scoring.rubrics import find_rubric
from cortex_review.stats.sampling import ALLOCATIONS
from cortex_review.traces.selectors import ids_in


def user_names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=64), max_length=1000, **options)


def _optional_count(about: str, most: int = 10**9) -> serializers.IntegerField:
    return serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=most, help_text=about
    )


class BatchFilterSerializer(RecordFilterSerializer):
    dataset = serializers.CharField()
    ids = serializers.ListField(
        child=serializers.CharField(max_length=255), required=False, min_length=1, max_length=ID_LIMIT
    )


class _SettingsSerializer(serializers.Serializer):
    guidelines = serializers.CharField(required=False, allow_blank=True, max_length=20_000)
    report = serializers.ChoiceField(Batch.Report.values, required=False)
    allow_missing_scans = serializers.BooleanField(required=False)
    self_adjudication = serializers.BooleanField(
        required=False, help_text="A reader may settle their own dispute."
    )
    read_once = serializers.BooleanField(
        required=False, help_text="Mark what a reader has settled on a scan. On by default."
    )
    show_flags = serializers.BooleanField(
        required=False, help_text="Show readers flags and scores. Off by default."
    )
    step_by_step = serializers.BooleanField(
        required=False, help_text="Readers are sent one stage at a time. Off by default."
    )
    due = serializers.DateField(required=False, allow_null=True)
    release_after_days = _optional_count(
        "The work of a reader idle for so long goes to whoever claims it.", 365
    )


class BatchChangeSerializer(_SettingsSerializer):
    name = serializers.CharField(required=False, max_length=100)
    reviewers = user_names(
        required=False, min_length=1, help_text="Work left by anyone taken off goes to the others."
    )
    state = serializers.ChoiceField(Batch.State.values, required=False)


class PlanSerializer(_SettingsSerializer):
    filter = BatchFilterSerializer()
    reviewers = user_names(min_length=1)
    readers = serializers.IntegerField(required=False, min_value=1, help_text="How many read each trace.")
    double_share = Finite(
        required=False, allow_null=True, help_text="From 0 to 1: the share given a second reader."
    )
    pool = serializers.BooleanField(required=False, help_text="Readers claim scans as they go.")
    sample = _optional_count("How many units to draw.")
    unit = serializers.ChoiceField(Batch.Unit.values, required=False)
    per_scan = _optional_count("How many traces to take from each drawn scan. By default, all.")
    stratify = serializers.ListField(
        child=serializers.CharField(max_length=100),
        required=False,
        max_length=5,
        help_text="task_type, sex, age, kernel or any field of the records.",
    )
    allocation = serializers.ChoiceField(ALLOCATIONS, required=False)
    order = serializers.ChoiceField(Batch.Order.values, required=False, help_text="Random for a sample.")
    top = _optional_count("In order of risk, how many of the riskiest to take. By default, all.")
    rubric = serializers.CharField(
        required=False, max_length=120, help_text="Readers are asked for its scores too."
    )
    seed = serializers.IntegerField(required=False, allow_null=True)
    answer_key = serializers.CharField(
        required=False, max_length=100, help_text="The name of a batch that has been read."
    )
    calibration = _optional_count("How many of the key's traces to mix in.")
    practice = serializers.BooleanField(
        required=False, help_text="Only the key's traces, with its verdicts shown afterwards."
    )


class NewBatchSerializer(PlanSerializer):
    name = serializers.CharField(max_length=100)


def plan_of(given: dict[str, Any]) -> Plan:
    reviewers = [find_person(name) for name in given.pop("reviewers")]
    key = answer_key(find_batch(given.pop("answer_key"))) if "answer_key" in given else None
    if "rubric" in given:
        given["rubric"] = find_rubric(given["rubric"])
    own: dict[str, Any] = {field.name: given.pop(field.name) for field in fields(Plan) if field.name in given}
    own.setdefault("name", "")
    return Plan(**own, criteria=given.pop("filter"), reviewers=reviewers, key=key, options=given)


class StratumSerializer(serializers.Serializer):
    name = serializers.CharField()
    population = serializers.IntegerField()
    sample = serializers.IntegerField()


class UsualPaceSerializer(serializers.Serializer):
    seconds_a_scan = serializers.FloatField()
    seconds_a_trace = serializers.FloatField()
    measured = serializers.BooleanField(
        help_text="False until enough has been read here, when it is a guess."
    )


class LoadSerializer(serializers.Serializer):
    username = serializers.CharField()
    reads = serializers.IntegerField()
    scans = serializers.IntegerField()
    hours = serializers.FloatField()


class PreviewSerializer(serializers.Serializer):
    population = serializers.IntegerField()
    seed = serializers.IntegerField(allow_null=True, help_text="Send it back to get this very batch.")
    items = serializers.IntegerField()
    known = serializers.IntegerField()
    read_twice = serializers.IntegerField()
    suspect = serializers.IntegerField(help_text="In order of risk, the traces that are served first.")
    practised = serializers.IntegerField(
        help_text="On examinations whose verdicts a reviewer sees in practice."
    )
    scans = serializers.IntegerField()
    patients = serializers.IntegerField()
    waiting_for_scan = serializers.IntegerField()
    reads = serializers.IntegerField()
    hours = serializers.FloatField()
    pace = UsualPaceSerializer()
    strata = StratumSerializer(many=True)
    by_reader = LoadSerializer(many=True)


class IdFileSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    dataset = serializers.CharField(
        required=False, help_text="Its ids settle whether a line such as 17,3 is one id or two."
    )


class IdListSerializer(serializers.Serializer):
    ids = serializers.ListField(child=serializers.CharField())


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
