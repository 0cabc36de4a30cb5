from typing import Any

from rest_framework import serializers

from cortex_review.runs.measures import AUTHORS, BASES, BASIS_HELP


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
