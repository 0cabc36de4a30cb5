from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from cortex_review.common.serializers import TextMap
from cortex_review.formats.partial_trace import first_stages, without_spoilers
from cortex_review.formats.trace import Figure, Trace
from cortex_review.scans.models import Scan
from cortex_review.scans.serializers import ScanSerializer
from cortex_review.traces.models import Record
from cortex_review.traces.selectors import FLAG_FILTERS
from cortex_review.traces.stated_findings import find_finding


class OptionSerializer(serializers.Serializer):
    letter = serializers.CharField()
    text = serializers.CharField()


class QuestionSerializer(serializers.Serializer):
    history = serializers.CharField()
    prompt = serializers.CharField()
    options = OptionSerializer(many=True)


class ChoiceSerializer(serializers.Serializer):
    prefix = serializers.CharField(help_text="The start of the line to set. Empty for the whole stage.")
    values = serializers.ListField(child=serializers.CharField())


class FigureSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="Identifies the picture in a pin.")
    title = serializers.CharField()
    caption = serializers.CharField()
    stages = serializers.ListField(child=serializers.CharField(), help_text="Keys of the stages it supports.")
    file = serializers.CharField(allow_null=True, help_text="Get it from /scans/{id}/figures/{file}.")
    width = serializers.IntegerField(allow_null=True)
    height = serializers.IntegerField(allow_null=True)
    cause = serializers.CharField(allow_null=True, help_text="Why there is no file.")
    credit = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()), help_text="[column, value] pairs."
    )


class StageSerializer(serializers.Serializer):
    key = serializers.CharField()
    title = serializers.CharField(source="label")
    text = serializers.CharField()
    turn = serializers.IntegerField(help_text="Which of `questions` it answers.")
    before = serializers.CharField(help_text="Text outside the tags. It is exported, but not judged.")
    after = serializers.CharField()
    note = serializers.CharField(help_text="What a reader needs to know to judge the stage.")
    choices = ChoiceSerializer(many=True)
    differential = serializers.DictField(child=serializers.FloatField())


class TraceSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="The id in the source file.")
    task_type = serializers.CharField()
    question = serializers.CharField(help_text="The whole first question, without model tokens.")
    questions = QuestionSerializer(many=True)
    stages = StageSerializer(many=True)
    closing = serializers.CharField(help_text="Any messages after the model's last one.")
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
        "credit": without_spoilers(picture.get("credit", []), spoilers),
    }


class RecordSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    source_id = serializers.CharField()
    dataset = serializers.CharField(source="dataset.name")
    task_type = serializers.CharField()
    question = serializers.CharField()
    scan = ScanSerializer()


class RecordFilterSerializer(serializers.Serializer):
    dataset = serializers.CharField(required=False)
    task_type = serializers.CharField(required=False, allow_blank=True)
    scan = serializers.CharField(required=False, allow_blank=True, help_text="A scan's exact name.")
    has_scan = serializers.BooleanField(required=False, help_text="Whether its scan can be shown.")
    finding = serializers.CharField(
        required=False, allow_blank=True, max_length=200, help_text="A finding that it states as present."
    )
    flag = serializers.ChoiceField(
        FLAG_FILTERS, required=False, help_text="A check that flagged it, or a scoring outcome."
    )
    judge = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31 - 1, help_text="Apply `flag` to this judge only."
    )
    search = serializers.CharField(required=False, allow_blank=True, max_length=200)

    def validate_finding(self, name: str) -> str:
        return name and find_finding(name)


class DatasetSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    records = serializers.IntegerField()
    task_types = serializers.DictField(child=serializers.IntegerField())
    formats = serializers.ListField(child=serializers.CharField(), help_text="The formats of its records.")
    licence = serializers.CharField(help_text="As its dataset card states it. Empty without a card.")


class UploadSerializer(serializers.Serializer):
    dataset = serializers.CharField(max_length=100)
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    companions = TextMap(required=False, help_text="A release's README.md, LICENSE and prompts/, by path.")
