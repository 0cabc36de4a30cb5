"""A record's flags and scores, as an admin gets them, and as a reader does if their batch says so."""

from typing import Any

from rest_framework import serializers

from cortex_review.language.checks.flags import CHECKS
from cortex_review.traces.models import Record


class FlagSerializer(serializers.Serializer):
    stage = serializers.CharField()
    check = serializers.ChoiceField(list(CHECKS), source="rule")
    start = serializers.IntegerField(help_text="In code points of the stage's text.")
    end = serializers.IntegerField()
    message = serializers.CharField()


class ScoreSerializer(serializers.Serializer):
    judge = serializers.CharField()
    values = serializers.DictField(
        child=serializers.FloatField(), allow_null=True, help_text="Null after an error."
    )
    passes = serializers.BooleanField(allow_null=True)
    high = serializers.IntegerField(source="judge.rubric.rules.high")


class ReplySerializer(serializers.Serializer):
    prompt_version = serializers.CharField()
    text = serializers.CharField()
    error = serializers.CharField()
    warning = serializers.CharField()
    returned_model = serializers.CharField(help_text="As the endpoint named it. Empty if it did not.")


class ExplainedScoreSerializer(ScoreSerializer):
    reply = ReplySerializer(allow_null=True, help_text="Null if the score was imported.")


class SignalsSerializer(serializers.Serializer):
    flags = FlagSerializer(many=True)
    scores = ExplainedScoreSerializer(many=True)


def signals_on(record: Record) -> dict[str, Any]:
    return {
        "flags": record.flags.all(),
        "scores": record.scores.select_related("judge__rubric", "reply").order_by("pk"),
    }
