"""The shape of a verdict, as a reader sends it and gets their own back."""

from rest_framework import serializers

from cortex_review.api.drafts import replaced_version
from cortex_review.api.pictures import Finite, vector
from cortex_review.formats.verdicts import ASSISTS, REASONS, SKIP_REASONS, TEXT_LIMIT, VERDICTS
from cortex_review.reviews.models import Pin
from cortex_review.reviews.pins import FIGURE
from cortex_review.scans.geometry import PLANES

COMMENT_LIMIT = 10_000
PIN_LIMIT = 50


class PlaceSerializer(serializers.Serializer):
    """A point, the two ends of a length, or a region's centre and a point on its edge, in LPS millimetres."""

    scan = serializers.IntegerField(source="scan_id", min_value=0, max_value=2**53)
    content = serializers.CharField(max_length=16)
    kind = serializers.ChoiceField(Pin.Kind.values)
    points = serializers.ListField(child=vector(), min_length=1, max_length=2)
    plane = serializers.ChoiceField(
        [*PLANES, FIGURE], help_text="On a figure, a point is x, y and its `number`."
    )
    center = Finite(min_value=-1e6, max_value=1e6)
    width = Finite(min_value=1, max_value=1e6)


class PinSerializer(PlaceSerializer):
    start = serializers.IntegerField(min_value=0, help_text="In code points of the stage's final text.")
    end = serializers.IntegerField(min_value=0)


class EarlierPinSerializer(PlaceSerializer):
    phrase = serializers.CharField()


class RulingSerializer(serializers.Serializer):
    stage = serializers.CharField(max_length=64)
    verdict = serializers.ChoiceField(VERDICTS)
    text = serializers.CharField(
        required=False, allow_null=True, allow_blank=True, trim_whitespace=False, max_length=TEXT_LIMIT
    )
    reasons = serializers.ListField(child=serializers.ChoiceField(REASONS), required=False, max_length=50)
    significant = serializers.BooleanField(required=False)


class VerdictSerializer(RulingSerializer):
    accepted_with_rest = serializers.BooleanField(required=False)
    assisted = serializers.ChoiceField(
        ASSISTS, required=False, allow_blank=True, help_text="How reading once helped, if it did."
    )
    pins = PinSerializer(many=True, required=False, max_length=PIN_LIMIT)  # type: ignore[call-arg]


class _SentSerializer(serializers.Serializer):
    request_id = serializers.UUIDField(help_text="Sending the same request again gives the same answer.")
    base_revision = serializers.IntegerField(min_value=0)
    base_version = replaced_version()
    comment = serializers.CharField(required=False, allow_blank=True, max_length=COMMENT_LIMIT)
    active_seconds = Finite(required=False, allow_null=True, min_value=0, max_value=1e7)
    scan_content = serializers.CharField(required=False, allow_blank=True, max_length=16)
    without_scan = serializers.BooleanField(required=False)
    slices_seen = serializers.IntegerField(required=False, allow_null=True, min_value=0, max_value=10**6)


class SubmissionSerializer(_SentSerializer):
    scores = serializers.DictField(
        child=Finite(), required=False, help_text="By criterion, if the batch has a rubric."
    )
    verdicts = VerdictSerializer(many=True, max_length=1000)  # type: ignore[call-arg]


class SkipSerializer(_SentSerializer):
    reason = serializers.ChoiceField(SKIP_REASONS, source="skip_reason")


class ReceiptSerializer(serializers.Serializer):
    """It does not give the item's outcome, which would tell of other readers' verdicts."""

    id = serializers.IntegerField(source="assignment_id")
    revision = serializers.IntegerField()
    submitted_at = serializers.DateTimeField()


class OwnReviewSerializer(serializers.Serializer):
    verdicts = VerdictSerializer(many=True)
    scores = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    skip_reason = serializers.CharField()
    comment = serializers.CharField()
    submitted_at = serializers.DateTimeField()
