from rest_framework import serializers

from cortex_review.batches.models import Batch, Item
from cortex_review.batches.serializers import StratumSerializer
from cortex_review.common.serializers import Finite
from cortex_review.findings.answers import PROBLEMS
from cortex_review.reviews.item_serializers import RemarkSerializer
from cortex_review.scans.serializers import ScanSerializer


class ItemFilterSerializer(serializers.Serializer):
    batch = serializers.IntegerField(min_value=0, max_value=2**53)
    state = serializers.ChoiceField(Item.State.values, required=False)
    skipped = serializers.BooleanField(
        required=False, help_text="Only pending items that someone could not judge."
    )
    behind = serializers.CharField(
        required=False,
        help_text="Instead, the items behind a statistic. The manual lists the tags under Statistics.",
    )


class ItemSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    source_id = serializers.CharField(source="record.source_id")
    question = serializers.CharField(source="record.question")
    run = serializers.CharField(source="entrant", allow_null=True, help_text="In a blind comparison.")
    scan = ScanSerializer()
    state = serializers.ChoiceField(Item.State.values)
    remarks = RemarkSerializer(many=True)


class UsualPaceSerializer(serializers.Serializer):
    seconds_a_scan = serializers.FloatField()
    seconds_a_trace = serializers.FloatField()
    measured = serializers.BooleanField(help_text="False while the pace is a guess, for lack of reviews.")
    share_read = serializers.FloatField(
        help_text="Of the traces. It is under 1 when only conflicts are read."
    )


class LoadSerializer(serializers.Serializer):
    username = serializers.CharField()
    reads = serializers.IntegerField()
    scans = serializers.IntegerField()
    hours = serializers.FloatField()


class PreviewSerializer(serializers.Serializer):
    population = serializers.IntegerField()
    seed = serializers.IntegerField(allow_null=True, help_text="Send it back to draw the same sample.")
    items = serializers.IntegerField()
    known = serializers.IntegerField()
    read_twice = serializers.IntegerField()
    suspect = serializers.IntegerField(help_text="In order of risk, the traces that are served first.")
    practised = serializers.IntegerField(
        help_text="Traces on examinations whose verdicts a reviewer sees in a practice batch."
    )
    scans = serializers.IntegerField()
    patients = serializers.IntegerField()
    waiting_for_scan = serializers.IntegerField()
    reads = serializers.IntegerField()
    hours = serializers.FloatField()
    pace = UsualPaceSerializer()
    strata = StratumSerializer(many=True)
    by_reader = LoadSerializer(many=True)


class EstimateSerializer(serializers.Serializer):
    """Null means that it cannot be calculated. The interval is 95%, and allows for clustering by patient."""

    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class ShareSerializer(EstimateSerializer):
    name = serializers.CharField()
    count = serializers.IntegerField(help_text="Reviews, so a trace that was read twice may count twice.")
    of = serializers.IntegerField()
    traces = serializers.IntegerField(help_text="How many traces those reviews cover.")


class TallySerializer(serializers.Serializer):
    """Counts of verdicts. A review has one verdict for each stage."""

    name = serializers.CharField()
    accept = serializers.IntegerField()
    edit = serializers.IntegerField()
    reject = serializers.IntegerField()
    faulty = serializers.IntegerField(help_text="Rejections, and edits for a reason other than wording.")
    of = serializers.IntegerField()
    substantive = EstimateSerializer(help_text="`faulty` as a share of `of`.")


class AgreementSerializer(serializers.Serializer):
    stage = serializers.CharField()
    items = serializers.IntegerField()
    differ = serializers.IntegerField(help_text="The items whose readers gave different verdicts.")
    patients = serializers.IntegerField()
    raw = EstimateSerializer()
    ac1 = EstimateSerializer()
    kappa = EstimateSerializer()
    kappa_kind = serializers.ChoiceField(["cohen", "fleiss"])
    alpha = EstimateSerializer()


class CalibrationSerializer(serializers.Serializer):
    """A reader's results on the traces whose verdicts are known."""

    username = serializers.CharField()
    faulty = serializers.IntegerField()
    faulty_found = serializers.IntegerField()
    sound = serializers.IntegerField()
    sound_passed = serializers.IntegerField()


class FiguresSerializer(serializers.Serializer):
    reviews = serializers.IntegerField()
    shares = ShareSerializer(many=True)
    by_stage = TallySerializer(many=True)
    by_task_type = TallySerializer(many=True)
    reasons = serializers.DictField(child=serializers.IntegerField())
    agreement = AgreementSerializer(many=True)
    calibration = CalibrationSerializer(many=True)
    assisted = serializers.IntegerField(help_text="First verdicts given with marks or proposed corrections.")
    agreement_unassisted = AgreementSerializer(many=True)


class _BasisSerializer(serializers.Serializer):
    traces = serializers.IntegerField(help_text="How many of the traces read it is based on.")
    faulty = serializers.IntegerField(help_text="How many of those have an error by a current verdict.")
    plain = EstimateSerializer(help_text="The sound share from the verdicts alone, without flags or scores.")
    gain = serializers.FloatField(
        help_text="How many times as much reading the same precision would take without flags and scores."
    )


class DomainSerializer(EstimateSerializer, _BasisSerializer):
    name = serializers.CharField()


class AccountingSerializer(serializers.Serializer):
    """What became of the traces. The estimate counts `settled`, `disputed` and `partly_read`."""

    settled = serializers.IntegerField()
    disputed = serializers.IntegerField()
    partly_read = serializers.IntegerField()
    skipped = serializers.IntegerField()
    without_scan = serializers.IntegerField()
    unfinished = serializers.IntegerField()
    excluded = serializers.IntegerField()


class SoundnessSerializer(_BasisSerializer):
    population = serializers.CharField()
    census = serializers.BooleanField(help_text="Every trace was read, so both limits equal the value.")
    sound = EstimateSerializer(
        help_text="Before correction. It uses flags and scores where `gain` is above 1."
    )
    by_stage = DomainSerializer(many=True)
    by_task_type = DomainSerializer(many=True)
    patients = serializers.IntegerField()
    judge = serializers.CharField(allow_null=True)
    accounting = AccountingSerializer()
    extremes = serializers.ListField(
        child=serializers.FloatField(),
        help_text="The estimate if every skip and disagreement went one way, and the other.",
    )
    warnings = serializers.ListField(child=serializers.CharField())


class EstimatedSerializer(serializers.Serializer):
    unavailable = serializers.CharField(allow_null=True, help_text="Why there is no estimate.")
    estimate = SoundnessSerializer(allow_null=True)


class GateSerializer(serializers.Serializer):
    """How many sound and faulty traces, as the readers found them, an automated filter would pass."""

    name = serializers.CharField()
    sound_passed = serializers.IntegerField()
    sound_stopped = serializers.IntegerField()
    faulty_passed = serializers.IntegerField()
    faulty_stopped = serializers.IntegerField()
    dataset_share = serializers.FloatField(
        allow_null=True, help_text="Of the scored traces that the batch was drawn from, the share it passes."
    )


class CriterionAgreementSerializer(serializers.Serializer):
    name = serializers.CharField()
    pairs = serializers.IntegerField()
    exact = EstimateSerializer()
    kappa = EstimateSerializer(help_text="With quadratic weights.")
    bias = EstimateSerializer(help_text="The judge's score minus the radiologist's.")


class MachinesSerializer(serializers.Serializer):
    judge = serializers.CharField(allow_null=True)
    gates = GateSerializer(many=True)
    criteria = CriterionAgreementSerializer(many=True)


class MarginSerializer(serializers.Serializer):
    dataset = serializers.CharField(max_length=100)
    margin = Finite(
        min_value=0.001, max_value=0.5, help_text="Half the interval's width: 0.02 is two points."
    )
    error_rate = Finite(
        required=False, min_value=0.001, max_value=0.999, help_text="The expected one. 0.05 by default."
    )
    correlation = Finite(
        required=False, min_value=0, max_value=1, help_text="Within a patient. 0.1 by default."
    )
    per_scan = serializers.IntegerField(
        required=False, min_value=1, max_value=10**6, help_text="8 by default."
    )
    gain = Finite(
        required=False, min_value=1, max_value=100, help_text="As an earlier estimate found. 1 by default."
    )


class WaySerializer(serializers.Serializer):
    read = serializers.ChoiceField(Batch.Read.values)
    hours = serializers.FloatField(allow_null=True, help_text="For the sample. Null if it gives no estimate.")
    hours_for_all = serializers.FloatField(help_text="For the whole dataset, read once.")
    pace = UsualPaceSerializer()


class PlannedSerializer(serializers.Serializer):
    reachable = serializers.BooleanField(help_text="False if even every scan is not enough.")
    margin = serializers.FloatField()
    scans = serializers.IntegerField()
    per_scan = serializers.IntegerField()
    traces = serializers.IntegerField()
    patients = serializers.IntegerField()
    hours = serializers.FloatField()
    pace = UsualPaceSerializer()
    ways = WaySerializer(many=True)


class FindingErrorsSerializer(serializers.Serializer):
    """Counts of examinations."""

    finding = serializers.CharField()
    stated = serializers.IntegerField(help_text="Some trace states it, and the readers were sure either way.")
    false = serializers.IntegerField()
    misplaced = serializers.IntegerField()
    wrong_size = serializers.IntegerField(help_text="Or the wrong degree or number.")
    missed = serializers.IntegerField(help_text="It is there, and no trace states it.")


class StandingsSerializer(serializers.Serializer):
    """The dataset's traces, by every batch but those for practice."""

    traces = serializers.IntegerField()
    verified = serializers.IntegerField()
    rejected = serializers.IntegerField()
    consistent = serializers.IntegerField(help_text="They agree with the findings. Nobody has verified them.")
    conflicting = serializers.IntegerField()
    unchecked = serializers.IntegerField()
    examinations_behind = serializers.IntegerField(
        help_text="Their traces count as unchecked until they have been compared. Each request compares more."
    )


class ReportedRowSerializer(serializers.Serializer):
    list = serializers.IntegerField()
    examination = serializers.CharField()
    reader = serializers.CharField()
    row = serializers.CharField(allow_null=True)
    problem = serializers.ChoiceField(PROBLEMS, allow_null=True)
    comment = serializers.CharField()


class FindingsFiguresSerializer(serializers.Serializer):
    examinations = serializers.IntegerField()
    states = serializers.DictField(child=serializers.IntegerField(), help_text="The examinations in each.")
    reviews = serializers.IntegerField()
    answers = serializers.DictField(child=serializers.IntegerField())
    confirmed_together = serializers.IntegerField()
    checked = serializers.IntegerField(help_text="The examinations that `by_finding` counts.")
    agreement = AgreementSerializer(many=True, help_text="Each `item` is a row that was answered twice.")
    by_finding = FindingErrorsSerializer(many=True)
    standings = StandingsSerializer()
    reported = ReportedRowSerializer(many=True)


class WindowCoverageSerializer(serializers.Serializer):
    median = serializers.FloatField(help_text="The share of an examination's pictures shown in this window.")
    never = serializers.IntegerField(help_text="The examinations that were never shown in it.")


class ReaderCoverageSerializer(serializers.Serializer):
    reader = serializers.CharField()
    examinations = serializers.IntegerField()
    lung = WindowCoverageSerializer()
    soft = WindowCoverageSerializer()
    bone = WindowCoverageSerializer()


class CoverageSerializer(serializers.Serializer):
    readers = ReaderCoverageSerializer(many=True)
