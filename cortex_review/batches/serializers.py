from typing import Any

from rest_framework import serializers

from cortex_review.batches.id_lists import ID_LIMIT
from cortex_review.batches.models import Batch, Item
from cortex_review.common.serializers import Finite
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


class StratumSerializer(serializers.Serializer):
    name = serializers.CharField()
    population = serializers.IntegerField()
    sample = serializers.IntegerField()


class IdFileSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    dataset = serializers.CharField(
        required=False, help_text="Its ids settle whether a line such as 17,3 is one id or two."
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


class BatchSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    dataset = serializers.CharField(source="dataset.name")
    reviewers = user_names(source="reviewers.all")
    readers = serializers.IntegerField()
    guidelines = serializers.CharField()
    report = serializers.ChoiceField(Batch.Report.values)
    allow_missing_scans = serializers.BooleanField()
    self_adjudication = serializers.BooleanField()
    pool = serializers.BooleanField()
    population = serializers.IntegerField()
    sample = serializers.IntegerField(allow_null=True)
    seed = serializers.IntegerField(allow_null=True)
    state = serializers.ChoiceField(Batch.State.values)
    due = serializers.DateField(allow_null=True)
    release_after_days = serializers.IntegerField(allow_null=True)
    practice = serializers.BooleanField()
    read_once = serializers.BooleanField()
    show_flags = serializers.BooleanField()
    step_by_step = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    progress = ProgressSerializer()


class ReaderProgressSerializer(serializers.Serializer):
    username = serializers.CharField(allow_null=True, help_text="Null for slots that nobody has claimed.")
    open = serializers.IntegerField()
    submitted = serializers.IntegerField()
    skipped = serializers.IntegerField()
    active_seconds = serializers.FloatField()
    seconds_a_trace = serializers.FloatField(allow_null=True)
    a_day = serializers.FloatField(help_text="Traces a calendar day, over the last fortnight.")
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
    design = serializers.ListField(child=serializers.CharField(), help_text="In sentences.")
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


class NeededScansSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.CharField(), help_text="Paths in CT-RATE's repository.")
    others = serializers.ListField(child=serializers.CharField(), help_text="Scans that are not CT-RATE's.")
