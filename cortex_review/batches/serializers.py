from typing import Any

from rest_framework import serializers

from cortex_review.batches.id_lists import ID_LIMIT
from cortex_review.batches.models import Batch, BatchOptions, Item
from cortex_review.common.serializers import Finite, ModelOutput
from cortex_review.stats.sampling import ALLOCATIONS
from cortex_review.traces.serializers import RecordFilterSerializer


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
    conflicts = serializers.BooleanField(
        required=False,
        help_text="Only traces that conflict with readers' findings, and are not yet verified or rejected.",
    )


OPTIONS = [field.name for field in BatchOptions._meta.get_fields()]


class OptionsSerializer(serializers.ModelSerializer):
    class Meta:
        model = Batch
        fields = serializers.ALL_FIELDS

    def get_default_field_names(self, declared_fields: Any, model_info: Any) -> list[str]:
        return [*OPTIONS, *declared_fields]

    def build_standard_field(self, field_name: str, model_field: Any) -> tuple[Any, dict[str, Any]]:
        kind, options = super().build_standard_field(field_name, model_field)
        if model_field.has_default():
            default = model_field.default
            default = ("off", "on")[default] if isinstance(default, bool) else default
            options["help_text"] += f" The default is {default}."
        return kind, options


class BatchChangeSerializer(OptionsSerializer):
    name = serializers.CharField(required=False, max_length=100)
    reviewers = user_names(
        required=False, min_length=1, help_text="Work left by anyone taken off goes to the others."
    )
    state = serializers.ChoiceField(Batch.State.values, required=False)


class SamplingSerializer(serializers.Serializer):
    sample = _optional_count("How many traces, or scans, to draw at random.")
    unit = serializers.ChoiceField(
        Batch.Unit.values, required=False, help_text="What the sample counts. By default, traces."
    )
    per_scan = _optional_count("Draw scans, and take this many traces from each.")
    stratify = serializers.ListField(
        child=serializers.CharField(max_length=100),
        required=False,
        max_length=5,
        help_text="Stratify by task_type, sex, age, kernel or any field of the records.",
    )
    allocation = serializers.ChoiceField(
        ALLOCATIONS,
        required=False,
        help_text="How the sample is shared among strata. By default, in proportion.",
    )
    order = serializers.ChoiceField(
        Batch.Order.values, required=False, help_text="The reading order. A sample is read in random order."
    )
    top = _optional_count("Take only this many traces: the riskiest, by their flags and scores.")
    seed = serializers.IntegerField(required=False, allow_null=True, help_text="Makes the draw repeatable.")


class ReadersSerializer(serializers.Serializer):
    reviewers = user_names(min_length=1, help_text="The user names of its readers.")
    readers = serializers.IntegerField(
        required=False, min_value=1, help_text="How many read each trace. By default, one."
    )
    double_share = Finite(
        required=False, allow_null=True, help_text="The share that gets a second reader, such as 0.2."
    )
    rubric = serializers.CharField(
        required=False, max_length=120, help_text="Ask readers to score each trace by this rubric too."
    )
    pool = serializers.BooleanField(required=False, help_text="Let readers draw scans from a shared pool.")
    read = serializers.ChoiceField(
        Batch.Read.values,
        required=False,
        help_text="Whether readers check an examination's findings before its traces, and whether they then "
        "get only the traces that conflict. By default, they read traces alone.",
    )


class AnswerKeySerializer(serializers.Serializer):
    answer_key = serializers.CharField(
        required=False, max_length=100, help_text="A batch that has been read, whose verdicts are the key."
    )
    calibration = _optional_count("Mix in this many of the key's traces, unmarked.")
    practice = serializers.BooleanField(
        required=False, help_text="Take only the key's traces, and show its verdicts afterwards."
    )


class ComparedRunsSerializer(serializers.Serializer):
    runs = serializers.ListField(
        child=serializers.CharField(max_length=100),
        required=False,
        allow_null=True,
        max_length=8,
        help_text="Compare these runs' outputs blind. The dataset's own traces are called reference.",
    )


class PlanSerializer(
    OptionsSerializer, SamplingSerializer, ReadersSerializer, AnswerKeySerializer, ComparedRunsSerializer
):
    filter = BatchFilterSerializer()


class NewBatchSerializer(PlanSerializer):
    name = serializers.CharField(max_length=100)


class StratumSerializer(serializers.Serializer):
    name = serializers.CharField()
    population = serializers.IntegerField()
    sample = serializers.IntegerField()


class IdFileSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    dataset = serializers.CharField(
        required=False, help_text="This dataset's ids decide whether a line such as 17,3 is one id or two."
    )


class IdListSerializer(serializers.Serializer):
    ids = serializers.ListField(child=serializers.CharField())


class StatesSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {state: serializers.IntegerField() for state in Item.State.values}


class ProgressSerializer(serializers.Serializer):
    total = serializers.IntegerField()
    states = StatesSerializer()
    waiting_for_scan = serializers.IntegerField()
    on_excluded_scans = serializers.IntegerField(
        help_text="Verified, rejected or disputed items whose scan is excluded. They count in `states`."
    )
    skipped = serializers.IntegerField(help_text="Pending items that some reader could not judge.")


class BatchSerializer(ModelOutput):
    dataset = serializers.CharField(source="dataset.name")
    reviewers = user_names(source="reviewers.all")
    progress = ProgressSerializer()
    runs = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="Those that it compares blind."
    )

    class Meta:
        model = Batch
        fields = serializers.ALL_FIELDS

    def get_default_field_names(self, declared_fields: Any, model_info: Any) -> list[str]:
        design = ["readers", "pool", "population", "sample", "seed", "practice", "read"]
        return ["id", "name", "state", "created_at", *design, *OPTIONS, *declared_fields]


class ReaderProgressSerializer(serializers.Serializer):
    username = serializers.CharField(allow_null=True, help_text="Null for slots that nobody has claimed.")
    open = serializers.IntegerField()
    submitted = serializers.IntegerField()
    skipped = serializers.IntegerField()
    unread = serializers.IntegerField(help_text="Traces that their findings made it needless to read.")
    active_seconds = serializers.FloatField()
    seconds_a_trace = serializers.FloatField(allow_null=True)
    a_day = serializers.FloatField(help_text="Traces read per calendar day, over the last 14 days.")
    last_submitted_at = serializers.DateTimeField(allow_null=True)
    expected_finish = serializers.DateField(allow_null=True, help_text="Null if done, or not reading lately.")


class PaceSerializer(serializers.Serializer):
    """It counts reads: a trace with two readers is two."""

    done = serializers.IntegerField()
    left = serializers.IntegerField()
    active_seconds = serializers.FloatField()
    seconds_a_trace = serializers.FloatField(allow_null=True)
    stranded = serializers.IntegerField(help_text="Traces that need a reader whom the batch does not have.")
    hours_left = serializers.FloatField(allow_null=True)
    expected_finish = serializers.DateField(allow_null=True)


class DaySerializer(serializers.Serializer):
    day = serializers.CharField(help_text="A UTC date.")
    reads = serializers.IntegerField()


class BatchDetailSerializer(BatchSerializer):
    design = serializers.ListField(child=serializers.CharField(), help_text="How it was drawn, in sentences.")
    strata = StratumSerializer(many=True)
    by_reader = ReaderProgressSerializer(many=True)
    by_day = DaySerializer(many=True)
    pace = PaceSerializer()
    stamp = serializers.CharField(help_text="Changes whenever its figures may have.")


class ReassignmentSerializer(serializers.Serializer):
    reader = serializers.CharField(max_length=64)
    to = serializers.CharField(
        max_length=64, required=False, allow_null=True, help_text="By default, whoever claims it."
    )


class ReassignedSerializer(serializers.Serializer):
    moved = serializers.IntegerField()
    released = serializers.IntegerField()


class NeededFilterSerializer(serializers.Serializer):
    masks = serializers.BooleanField(default=False, help_text="List the scans' anatomy masks too.")


class NeededScansSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.CharField(), help_text="Paths in CT-RATE's repository.")
    others = serializers.ListField(child=serializers.CharField(), help_text="Scans that are not CT-RATE's.")
