from typing import Any

from rest_framework import serializers

from cortex_review.runs.measures import AUTHORS, BASES, BASIS_HELP
from cortex_review.scans.serializers import ScanSerializer
from cortex_review.traces.serializers import TraceSerializer


class _BasisSerializer(serializers.Serializer):
    basis = serializers.ChoiceField(BASES, default=AUTHORS, help_text=BASIS_HELP)


class RunFilterSerializer(_BasisSerializer):
    dataset = serializers.CharField()


class ResultFilterSerializer(_BasisSerializer):
    task = serializers.CharField(required=False)
    modality = serializers.CharField(required=False)
    parts = serializers.CharField(required=False)
    dataset = serializers.CharField(required=False, help_text="One of MedRCube's source datasets.")
    group = serializers.ChoiceField(
        list("ABCD"), required=False, help_text="In a pair of this credibility group."
    )
    misread = serializers.BooleanField(required=False, help_text="The authors' scorer and this app disagree.")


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
    group_items = serializers.DictField(child=serializers.IntegerField(), help_text="Items in each group.")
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
    turns = serializers.CharField(help_text="The dataset that holds the run's turns.")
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
    choice = serializers.CharField(allow_null=True, help_text="The option that the reply means.")
    authors_correct = serializers.BooleanField()
    correct = serializers.BooleanField()
    misread = serializers.BooleanField()


class VerdictFileSerializer(serializers.Serializer):
    model = serializers.CharField(max_length=100, help_text="The judge.")
    file = serializers.FileField(allow_empty_file=True)


class MeasureSerializer(serializers.Serializer):
    key = serializers.CharField()
    group = serializers.CharField()
    title = serializers.CharField()
    lower_is_better = serializers.BooleanField()


class MeasuredSerializer(serializers.Serializer):
    """A share, with its 95% interval clustered by patient."""

    value = serializers.FloatField()
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    questions = serializers.IntegerField()


class PairedDifferenceSerializer(MeasuredSerializer):
    within_noise = serializers.BooleanField()


class FindingOutcomesSerializer(serializers.Serializer):
    finding = serializers.CharField()
    found = serializers.IntegerField()
    false = serializers.IntegerField()
    missed = serializers.IntegerField()


class RaterAgreementSerializer(serializers.Serializer):
    raters = serializers.ListField(child=serializers.CharField())
    answers = serializers.IntegerField()
    agreed = serializers.IntegerField()


class RunResultsSerializer(serializers.Serializer):
    id = serializers.IntegerField(allow_null=True, help_text="Null for the reference, in a blind comparison.")
    name = serializers.CharField()
    scoring = serializers.BooleanField(help_text="A worker is scoring it, and its figures may be behind.")
    questions = serializers.IntegerField()
    measures = serializers.DictField(
        child=serializers.DictField(child=MeasuredSerializer()),
        help_text="By task type, where the empty name is for all, and then by measure.",
    )
    by_finding = FindingOutcomesSerializer(many=True)
    agreement = RaterAgreementSerializer(many=True)


class DatasetResultsSerializer(serializers.Serializer):
    measures = MeasureSerializer(many=True)
    runs = RunResultsSerializer(many=True)


class PairFilterSerializer(_BasisSerializer):
    other = serializers.IntegerField(min_value=1, max_value=2**53, help_text="The run to subtract.")
    task_type = serializers.CharField(default="", allow_blank=True)


class PairedDifferencesSerializer(serializers.Serializer):
    differences = serializers.DictField(child=PairedDifferenceSerializer(), help_text="By measure.")


class OutputFilterSerializer(serializers.Serializer):
    measure = serializers.CharField(default="output.well_formed")
    task_type = serializers.CharField(default="", allow_blank=True)
    finding = serializers.CharField(default="", allow_blank=True, help_text="In place of a measure.")


class OutputRowSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The question's record.")
    source_id = serializers.CharField()
    question = serializers.CharField()
    answer = serializers.CharField(help_text="The start of the output's answer.")
    at_fault = serializers.BooleanField(help_text="By the measure that was asked for.")


class OutputVerdictSerializer(serializers.Serializer):
    judge = serializers.CharField(source="judge.name")
    right = serializers.DictField(child=serializers.BooleanField(), help_text="By stage.")


class OutputSerializer(serializers.Serializer):
    run = serializers.CharField()
    scan = ScanSerializer()
    reference = TraceSerializer()
    text = serializers.CharField(allow_null=True, help_text="As it was in the file. Null if it is missing.")
    stages = serializers.DictField(child=serializers.CharField())
    verdicts = OutputVerdictSerializer(many=True)
