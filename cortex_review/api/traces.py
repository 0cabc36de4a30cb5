"""A record as a reader sees it."""

from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from cortex_review.formats.partial_trace import discreet, first_stages
from cortex_review.formats.trace import Figure, Trace
from cortex_review.scans.models import Scan
from cortex_review.traces.models import Record


class OptionSerializer(serializers.Serializer):
    letter = serializers.CharField()
    text = serializers.CharField()


class QuestionSerializer(serializers.Serializer):
    history = serializers.CharField()
    prompt = serializers.CharField()
    options = OptionSerializer(many=True)


class ChoiceSerializer(serializers.Serializer):
    prefix = serializers.CharField(help_text="The start of the line that it sets. Empty for the whole stage.")
    values = serializers.ListField(child=serializers.CharField())


class FigureSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="Names it in a pin.")
    title = serializers.CharField()
    caption = serializers.CharField()
    stages = serializers.ListField(
        child=serializers.CharField(), help_text="The keys of those it is evidence for."
    )
    file = serializers.CharField(allow_null=True, help_text="Get it from /scans/{id}/figures/{file}.")
    width = serializers.IntegerField(allow_null=True)
    height = serializers.IntegerField(allow_null=True)
    cause = serializers.CharField(allow_null=True, help_text="Why there is no file.")
    credit = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Pairs of a column and its value.",
    )


class StageSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField(source="label")
    text = serializers.CharField()
    turn = serializers.IntegerField(help_text="Which of `questions` it answers.")
    before = serializers.CharField(
        help_text="Text outside the tags. It is shown and exported, but not judged."
    )
    after = serializers.CharField()
    note = serializers.CharField(help_text="What to know in order to judge it.")
    choices = ChoiceSerializer(many=True)
    differential = serializers.DictField(child=serializers.FloatField())


class TraceSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="The id in the source file.")
    task_type = serializers.CharField()
    question = serializers.CharField(help_text="The first question whole, without model tokens.")
    questions = QuestionSerializer(many=True)
    stages = StageSerializer(many=True)
    closing = serializers.CharField(help_text="Messages after the model's last.")
    figures = FigureSerializer(many=True, allow_null=True, help_text="Null if its scan is a volume.")
    held_back = serializers.IntegerField(help_text="How many stages are still to be revealed.")


def trace_of(
    record: Record, scan: Scan, trace: Trace | None = None, shown: int | None = None
) -> dict[str, Any]:
    """`shown` is how many of its stages may be sent."""
    whole = trace or record.trace()
    trace = first_stages(whole, shown or len(whole.stages))
    held_back = len(whole.stages) - len(trace.stages)
    return {
        "id": record.source_id,
        "task_type": record.task_type,
        "question": trace.questions[0].text,
        **asdict(trace),
        "figures": trace.figures
        and [_figure(one, scan, trace.spoilers if held_back else []) for one in trace.figures],
        "held_back": held_back,
    }


def _figure(figure: Figure, scan: Scan, spoilers: list[str]) -> dict[str, Any]:
    number, picture = next(
        ((at, one) for at, one in enumerate(scan.pictures or []) if one["path"] == figure.path),
        (-1, {"cause": "It has not been imported."}),
    )
    return {
        **asdict(figure),
        **{name: picture.get(name) for name in ("file", "width", "height", "cause")},
        "number": number,
        "credit": discreet(picture.get("credit", []), spoilers),
    }
