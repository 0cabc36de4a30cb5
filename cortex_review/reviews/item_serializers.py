"""An item with its readers' verdicts, for an adjudicator or an admin."""

from rest_framework import serializers

from cortex_review.batches.models import Item
from cortex_review.formats.verdicts import REASONS, SKIP_REASONS, VERDICTS
from cortex_review.reviews.serializers import (
    DraftSerializer,
    RulingSerializer,
    VerdictSerializer,
    replaced_version,
)
from cortex_review.scans.serializers import ScanSerializer
from cortex_review.scoring.serializers import SignalsSerializer
from cortex_review.traces.serializers import TraceSerializer


class DisputeSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The item's id.")
    batch = serializers.CharField(source="batch.name")
    question = serializers.CharField(source="record.question")
    scan = ScanSerializer()
    still_to_read = serializers.BooleanField(
        help_text="You have traces to read on its examination. Opening it first is recorded on those reviews."
    )


class AnonymousReviewSerializer(serializers.Serializer):
    verdicts = VerdictSerializer(many=True)


class DisputeDetailSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    basis = serializers.IntegerField(help_text="Changes when a reader amends. Send it with the decision.")
    allow_missing_scans = serializers.BooleanField()
    guidelines = serializers.CharField()
    record = TraceSerializer()
    scan = ScanSerializer()
    reviews = AnonymousReviewSerializer(many=True, help_text="In an order that says nothing of the readers.")
    unread = serializers.IntegerField(
        help_text="Readers who were not given it, since it fits their findings."
    )
    draft = DraftSerializer(allow_null=True, help_text="Your own unsent work on it.")


class DecisionSerializer(serializers.Serializer):
    """A verdict on each stage of the original. Any rejection rejects the trace."""

    basis = serializers.IntegerField()
    base_version = replaced_version()
    verdicts = RulingSerializer(many=True, max_length=1000)  # type: ignore[call-arg]
    scan_content = serializers.CharField(required=False, allow_blank=True, max_length=16)


class DecidedSerializer(serializers.Serializer):
    state = serializers.ChoiceField(Item.State.values)


class RemarkSerializer(serializers.Serializer):
    reader = serializers.CharField()
    skip_reason = serializers.ChoiceField(SKIP_REASONS, allow_null=True)
    comment = serializers.CharField()


class GivenVerdictSerializer(serializers.Serializer):
    stage = serializers.CharField()
    verdict = serializers.ChoiceField(VERDICTS)
    text = serializers.CharField(allow_null=True)
    reasons = serializers.ListField(child=serializers.ChoiceField(REASONS))
    significant = serializers.BooleanField()


class ContradictionSerializer(serializers.Serializer):
    stage = serializers.CharField()
    text = serializers.CharField(help_text="The words at fault, in the corrected stage.")
    message = serializers.CharField()


class RulingCheckSerializer(serializers.Serializer):
    verdicts = RulingSerializer(many=True, max_length=1000)  # type: ignore[call-arg]


class RulingFaultsSerializer(serializers.Serializer):
    contradictions = ContradictionSerializer(many=True)


class GivenReviewSerializer(RemarkSerializer):
    revision = serializers.IntegerField()
    current = serializers.BooleanField()
    submitted_at = serializers.DateTimeField()
    without_scan = serializers.BooleanField()
    verdicts_seen = serializers.BooleanField(
        help_text="Whether the reader had seen others' verdicts on the examination."
    )
    overruled = ContradictionSerializer(many=True, allow_null=True)
    verdicts = GivenVerdictSerializer(many=True)


class AdjudicationSerializer(serializers.Serializer):
    by = serializers.CharField()
    own_item = serializers.BooleanField()
    without_scan = serializers.BooleanField()
    verdicts = GivenVerdictSerializer(many=True)


class ItemDetailSerializer(SignalsSerializer):
    id = serializers.IntegerField()
    state = serializers.ChoiceField(Item.State.values)
    reason = serializers.CharField(help_text="Why it was excluded.")
    record = TraceSerializer()
    scan = ScanSerializer()
    reviews = GivenReviewSerializer(many=True)
    adjudication = AdjudicationSerializer(allow_null=True)
    held_back = serializers.BooleanField(
        help_text="The verdicts are hidden, since you have still to read this scan."
    )
    can_settle = serializers.BooleanField(help_text="It is among your disputes.")
    known = GivenVerdictSerializer(many=True, allow_null=True)


class RecordDetailSerializer(SignalsSerializer):
    record = TraceSerializer()
    scan = ScanSerializer()
