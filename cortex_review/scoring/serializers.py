from typing import Any

from rest_framework import serializers

from cortex_review.common.serializers import Finite, TextMap
from cortex_review.formats.rubrics import CRITERIA_LIMIT
from cortex_review.formats.stages import STAGE_NAMES
from cortex_review.jobs.serializers import JobSerializer
from cortex_review.language.checks.flags import CHECKS
from cortex_review.scoring.generation import CANDIDATE_LIMIT
from cortex_review.scoring.rubrics import BUILT_IN
from cortex_review.traces.models import Record
from cortex_review.traces.serializers import RecordFilterSerializer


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
    returned_model = serializers.CharField(help_text="The model's name in the reply, or empty.")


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


class CriterionSerializer(serializers.Serializer):
    key = serializers.CharField(max_length=40)
    stage = serializers.ChoiceField(STAGE_NAMES)
    text = serializers.CharField(max_length=1000)
    threshold = Finite()


class ScaleSerializer(serializers.Serializer):
    """What a reader is shown of a rubric."""

    low = serializers.IntegerField()
    high = serializers.IntegerField()
    levels = serializers.CharField(
        required=False, allow_blank=True, max_length=2000, help_text="What each score means."
    )
    criteria = CriterionSerializer(many=True, max_length=CRITERIA_LIMIT)  # type: ignore[call-arg]


class RulesSerializer(ScaleSerializer):
    prompts = TextMap(help_text="By task type, or `default`.")
    placeholders = TextMap(help_text="The field that each stands for, or `keep` to leave it as text.")


class NewRubricSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    content = RulesSerializer()


class RubricSerializer(NewRubricSerializer):
    id = serializers.IntegerField()
    version = serializers.IntegerField()
    created_at = serializers.DateTimeField()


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
    by_check = serializers.DictField(child=serializers.IntegerField(), help_text="Flagged traces, by check.")
    judges = JudgeSerializer(many=True)
    endpoint = serializers.CharField(allow_null=True, help_text="The endpoint's host. Null until it is set.")
    model = serializers.CharField(help_text="The operator's default model.")
    generation_prompts = serializers.DictField(child=serializers.CharField(), help_text="From the release.")


def _optional_count(most: int, about: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=most, help_text=about
    )


class _ModelWorkSerializer(serializers.Serializer):
    rubric = serializers.CharField(default=BUILT_IN, max_length=120, help_text="NAME, or NAME@VERSION.")
    model = serializers.CharField(default="", allow_blank=True, max_length=200)
    limit = _optional_count(10**9, "Do only this many.")
    concurrency = _optional_count(1000, "Send fewer prompts at once than the operator allows.")
    token_limit = _optional_count(
        10**13, "The most tokens to spend. Without it, the answer is only a preview."
    )


class ScoringFilterSerializer(RecordFilterSerializer):
    dataset = serializers.CharField()


class NewScoringSerializer(_ModelWorkSerializer):
    filter = ScoringFilterSerializer(source="criteria")


class GenerationSerializer(_ModelWorkSerializer, NamedDatasetSerializer):
    candidates = serializers.IntegerField(default=1, min_value=1, max_value=CANDIDATE_LIMIT)
    prompts = TextMap(
        required=False, help_text="By task type, or `default`. A built-in prompt is used if none is given."
    )
    placeholders = TextMap(required=False)


class NewGenerationSerializer(GenerationSerializer):
    file = serializers.FileField(help_text="CT-RATE's questions and answers.")
    reports = serializers.FileField(required=False, help_text="Unless they were added with the scans.")


class SpendSerializer(serializers.Serializer):
    endpoint = serializers.CharField()
    model = serializers.CharField()
    prompts = serializers.IntegerField()
    tokens = serializers.IntegerField(help_text="An estimate for the prompts and the replies.")
    token_limit = serializers.IntegerField(help_text="A limit that should be enough.")
    example = serializers.CharField(help_text="One prompt, just as it would be sent.")
    notes = serializers.ListField(child=serializers.CharField())


class StartedSerializer(serializers.Serializer):
    preview = SpendSerializer()
    job = JobSerializer(allow_null=True, help_text="Null for a preview.")


class ScoreFileSerializer(NamedDatasetSerializer):
    file = serializers.FileField(allow_empty_file=True)
    rubric = serializers.CharField(default=BUILT_IN, max_length=120)
    model = serializers.CharField(max_length=100, help_text="The model that gave the scores.")


class UnusedRowSerializer(serializers.Serializer):
    id = serializers.CharField()
    place = serializers.CharField()
    cause = serializers.CharField()


class ImportedScoresSerializer(serializers.Serializer):
    imported = serializers.IntegerField()
    set_aside = UnusedRowSerializer(many=True)
