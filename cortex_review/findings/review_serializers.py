"""A findings review on its way in and out, for its reader, an adjudicator and an admin."""

from typing import Any

from rest_framework import serializers

from cortex_review.common.serializers import Finite
from cortex_review.findings.answers import PROBLEMS
from cortex_review.findings.quick_disputes import KINDS
from cortex_review.findings.serializers import FindingRowSerializer, TraceSentenceSerializer
from cortex_review.language.conflicts.facts import ANSWERS, DEGREES, NUMBERS
from cortex_review.language.rows import BOTH
from cortex_review.language.vocabulary import LOBES
from cortex_review.reviews.models import FindingsList
from cortex_review.reviews.serializers import (
    DraftSerializer,
    OwnBatchSerializer,
    OwnListsSerializer,
    PlaceSerializer,
    RulingSerializer,
    SentSerializer,
    replaced_version,
)
from cortex_review.scans.serializers import ScanSerializer

ROW_LIMIT, ADDED_LIMIT, FINDING_PIN_LIMIT = 2000, 100, 10


def _choice(choices: Any, about: str = "") -> serializers.ChoiceField:
    return serializers.ChoiceField(
        choices, required=False, allow_null=True, allow_blank=True, help_text=about or None
    )


class _DetailsSerializer(serializers.Serializer):
    side = _choice(["right", "left", BOTH])
    lobes = serializers.ListField(child=serializers.ChoiceField(LOBES), required=False, max_length=3)
    size_mm = Finite(required=False, allow_null=True, min_value=0.1, max_value=1000)
    number = _choice(NUMBERS)
    degree = _choice(DEGREES)
    pins = PlaceSerializer(many=True, required=False, max_length=FINDING_PIN_LIMIT)  # type: ignore[call-arg]


class FindingAnswerSerializer(_DetailsSerializer):
    """With `correct`, each detail that is given replaces the row's. `not_there` denies a normal row too."""

    finding = serializers.CharField(max_length=400, help_text="The row's key.")
    answer = serializers.ChoiceField(ANSWERS)
    together = serializers.BooleanField(
        required=False, help_text="It was confirmed with the other normal rows."
    )
    problem = _choice(PROBLEMS, "For the admin: the row was misread, or joins two lesions.")


class AddedFindingSerializer(_DetailsSerializer):
    finding = serializers.CharField(
        required=False, allow_blank=True, max_length=200, help_text="A known name."
    )
    text = serializers.CharField(required=False, allow_blank=True, max_length=1000, help_text="Or free text.")


class AnswersSerializer(serializers.Serializer):
    answers = FindingAnswerSerializer(many=True, max_length=ROW_LIMIT)  # type: ignore[call-arg]
    added = AddedFindingSerializer(many=True, required=False, max_length=ADDED_LIMIT)  # type: ignore[call-arg]


class FindingsSubmissionSerializer(SentSerializer, AnswersSerializer):
    pass


class OwnFindingsReviewSerializer(AnswersSerializer):
    comment = serializers.CharField()
    submitted_at = serializers.DateTimeField()


class ShownListSerializer(serializers.Serializer):
    examination = serializers.CharField()
    traces = serializers.IntegerField()
    findings = FindingRowSerializer(many=True)
    not_understood = TraceSentenceSerializer(many=True)


class FindingsAssignmentHeadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    revision = serializers.IntegerField()
    scans = ScanSerializer(many=True)
    batch = OwnBatchSerializer()
    lists = OwnListsSerializer(help_text="Their examinations in the batch.")
    next_scan = ScanSerializer(allow_null=True)
    draft = DraftSerializer(allow_null=True)
    review = OwnFindingsReviewSerializer(allow_null=True)


class FindingsAssignmentSerializer(FindingsAssignmentHeadSerializer, ShownListSerializer):
    pass


class SubmittedFindingsSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="assignment_id")
    batch = serializers.CharField(source="assignment.batch.name")
    scan = serializers.CharField(source="assignment.scan.name")
    submitted_at = serializers.DateTimeField()


class FindingsListSummarySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    batch = serializers.CharField(source="batch.name")
    examination = serializers.CharField()
    scan = ScanSerializer()
    state = serializers.ChoiceField(FindingsList.State.values)


class FindingsDisputeHeadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    basis = serializers.IntegerField(help_text="Changes when a reader amends. Send it with the decision.")
    allow_missing_scans = serializers.BooleanField()
    guidelines = serializers.CharField()
    scan = ScanSerializer()
    reviews = AnswersSerializer(many=True, help_text="In an order that says nothing of the readers.")
    agreed = AnswersSerializer(help_text="What every reader said.")
    contested = AddedFindingSerializer(many=True, help_text="The findings that only some readers added.")
    draft = DraftSerializer(allow_null=True)


class FindingsDisputeSerializer(FindingsDisputeHeadSerializer, ShownListSerializer):
    pass


class FindingsDecisionSerializer(AnswersSerializer):
    basis = serializers.IntegerField()
    base_version = replaced_version()
    scan_content = serializers.CharField(required=False, allow_blank=True, max_length=16)


class SettledSerializer(serializers.Serializer):
    state = serializers.ChoiceField(FindingsList.State.values)


class FindingsListFilterSerializer(serializers.Serializer):
    batch = serializers.IntegerField(min_value=0, max_value=2**53)
    state = serializers.ChoiceField(FindingsList.State.values, required=False)


class GivenFindingsReviewSerializer(OwnFindingsReviewSerializer):
    reader = serializers.CharField(source="assignment.reader.username")
    revision = serializers.IntegerField()
    without_scan = serializers.BooleanField()


class FindingsOutcomeSerializer(AnswersSerializer):
    decided_by = serializers.CharField(allow_null=True)


class FindingsListHeadSerializer(FindingsListSummarySerializer):
    batch_id = serializers.IntegerField()
    reviews = GivenFindingsReviewSerializer(
        many=True, source="shown_reviews", help_text="Each reader's latest."
    )
    outcome = FindingsOutcomeSerializer(allow_null=True)
    held_back = serializers.BooleanField(help_text="The answers are hidden, since you have still to read it.")
    can_settle = serializers.BooleanField()


class FindingsListDetailSerializer(FindingsListHeadSerializer, ShownListSerializer):
    pass


class QuickDisputeQuerySerializer(serializers.Serializer):
    after = serializers.IntegerField(required=False, min_value=0, max_value=2**53)
    examination = serializers.CharField(required=False, max_length=300)


class DisputedStageSerializer(serializers.Serializer):
    key = serializers.CharField()
    text = serializers.CharField(help_text="The original.")


class VersionSerializer(serializers.Serializer):
    verdicts = RulingSerializer(many=True)
    unread = serializers.BooleanField(help_text="It is the original, which fitted this reader's findings.")


class QuickDisputeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    basis = serializers.IntegerField()
    kind = serializers.ChoiceField(
        KINDS, help_text="The versions state the same findings, or they differ on one that has been settled."
    )
    batch = serializers.CharField()
    scan = ScanSerializer()
    question = serializers.CharField()
    stages = DisputedStageSerializer(many=True, help_text="Those that differ.")
    versions = VersionSerializer(many=True)
    fitting = serializers.IntegerField(
        allow_null=True, help_text="The version that fits the settled findings."
    )


class QuickDisputesSerializer(serializers.Serializer):
    results = QuickDisputeSerializer(many=True)
    next_after = serializers.IntegerField(allow_null=True, help_text="Send it as `after` to look at more.")
