"""What a reader sends and is sent. None of it may hold another reader's work."""

import json
from typing import Any

from rest_framework import serializers

from cortex_review.anatomy.links import WINDOWS
from cortex_review.batches.models import Assignment, Batch
from cortex_review.batches.queue_counts import IDLE_REASONS
from cortex_review.common.serializers import Finite, ModelOutput
from cortex_review.formats.verdicts import ASSISTS, PIN_LIMIT, REASONS, SKIP_REASONS, TEXT_LIMIT, VERDICTS
from cortex_review.reviews import selectors
from cortex_review.reviews.contradictions import ASK, OVERRULE
from cortex_review.reviews.models import BaseDraft, Pin
from cortex_review.reviews.pins import FIGURE
from cortex_review.scans.geometry import PLANES
from cortex_review.scans.readers.source import SIDE_LIMIT
from cortex_review.scans.serializers import ScanSerializer, vector
from cortex_review.scoring.serializers import (
    FlagSerializer,
    ScaleSerializer,
    ScoreSerializer,
)
from cortex_review.traces.serializers import TraceSerializer

_NULL = "Null when nothing differs from the submitted review."


def replaced_version() -> serializers.IntegerField:
    return serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=10**9,
        help_text="If given, the request is refused when your draft has another version.",
    )


class DraftSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    content = serializers.JSONField(allow_null=True, help_text=_NULL)

    def to_representation(self, instance: BaseDraft) -> dict[str, Any]:
        return {"version": instance.version, "content": json.loads(instance.content)}


class RulingDraftChangeSerializer(serializers.Serializer):
    base_version = serializers.IntegerField(min_value=0, max_value=10**9)
    writer = serializers.CharField(
        required=False,
        max_length=64,
        help_text="A name that only this client uses. It may then save over its own last save.",
    )
    content = serializers.JSONField(allow_null=True, help_text=_NULL)

    def validate_content(self, content: Any) -> str:
        return json.dumps(content, sort_keys=True)


class DraftChangeSerializer(RulingDraftChangeSerializer):
    base_revision = serializers.IntegerField(min_value=0)


class DraftVersionSerializer(serializers.Serializer):
    version = serializers.IntegerField()


COMMENT_LIMIT = 10_000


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
        ASSISTS, required=False, allow_blank=True, help_text="How reading once or their findings helped."
    )
    pins = PinSerializer(many=True, required=False, max_length=PIN_LIMIT)  # type: ignore[call-arg]


class ShownSlicesSerializer(serializers.Serializer):
    scan = serializers.CharField(max_length=300, help_text="The name of the reconstruction.")
    plane = serializers.ChoiceField(PLANES)
    window = serializers.ChoiceField([*WINDOWS, "other"])
    of = serializers.IntegerField(min_value=1, max_value=SIDE_LIMIT, help_text="The pictures in that plane.")
    slices = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField(min_value=1), min_length=2, max_length=2),
        max_length=SIDE_LIMIT // 2,
        help_text="The first and last of each run, in order, numbered from 1 as on screen.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        edges = [edge for first, last in attrs["slices"] for edge in (first, last + 1)]
        if any(first > last for first, last in attrs["slices"]) or [*edges, attrs["of"] + 1] != sorted(
            [*edges, attrs["of"] + 1]
        ):
            raise serializers.ValidationError(
                "The runs of slices must be in order, apart, and within the scan."
            )
        return attrs


class SentSerializer(serializers.Serializer):
    request_id = serializers.UUIDField(help_text="Sending the same request again gives the same answer.")
    base_revision = serializers.IntegerField(min_value=0)
    base_version = replaced_version()
    comment = serializers.CharField(required=False, allow_blank=True, max_length=COMMENT_LIMIT)
    active_seconds = Finite(required=False, allow_null=True, min_value=0, max_value=1e7)
    scan_content = serializers.CharField(required=False, allow_blank=True, max_length=16)
    without_scan = serializers.BooleanField(required=False)
    slices_seen = serializers.IntegerField(required=False, allow_null=True, min_value=0, max_value=10**6)
    coverage = ShownSlicesSerializer(  # type: ignore[call-arg]
        many=True,
        required=False,
        max_length=120,
        help_text="The pictures that have been in the large pane since the scan was opened.",
    )


class SubmissionSerializer(SentSerializer):
    scores = serializers.DictField(
        child=Finite(), required=False, help_text="By criterion, if the batch has a rubric."
    )
    if_contradictory = serializers.ChoiceField(
        [ASK, OVERRULE],
        required=False,
        help_text="If the trace contradicts itself or the reader's findings, `ask` answers 409 with its "
        "`contradictions`, and `overrule` records them with the review. By default it is not checked.",
    )
    verdicts = VerdictSerializer(many=True, max_length=1000)  # type: ignore[call-arg]


class SkipSerializer(SentSerializer):
    reason = serializers.ChoiceField(SKIP_REASONS, source="skip_reason")


class ReceiptSerializer(serializers.Serializer):
    """It leaves out the item's outcome, which would reveal other readers' verdicts."""

    id = serializers.IntegerField(source="assignment_id")
    revision = serializers.IntegerField()
    submitted_at = serializers.DateTimeField()


class OwnReviewSerializer(serializers.Serializer):
    verdicts = VerdictSerializer(many=True)
    scores = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    skip_reason = serializers.CharField()
    comment = serializers.CharField()
    submitted_at = serializers.DateTimeField()


class OwnBatchSerializer(ModelOutput):
    done = serializers.IntegerField()
    total = serializers.IntegerField(help_text="Their own work, and unclaimed work that they could take.")

    class Meta:
        model = Batch
        of_batch = ["id", "name", "guidelines", "allow_missing_scans", "state", "due", "practice", "read"]
        fields = [*of_batch, "done", "total"]


class OwnListsSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    total = serializers.IntegerField()


class QueuedBatchSerializer(OwnBatchSerializer):
    findings = OwnListsSerializer(
        allow_null=True, help_text="Their examinations, if it has lists of findings."
    )
    ready = serializers.IntegerField(help_text="The traces left to read whose scan can be shown.")
    idle = serializers.ChoiceField(IDLE_REASONS, allow_null=True, help_text="Why it has no next trace.")

    class Meta(OwnBatchSerializer.Meta):
        fields = [*OwnBatchSerializer.Meta.fields, "ready", "idle", "findings"]


class MarkSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    mark = serializers.ChoiceField(selectors.MARKS)


class FinishedSerializer(MarkSerializer):
    batch = serializers.CharField()
    scan = serializers.CharField()
    question = serializers.CharField()
    submitted_at = serializers.DateTimeField()
    can_amend = serializers.BooleanField(
        help_text="You are one of its batch's readers, and it is not closed."
    )


class SectionSerializer(serializers.Serializer):
    title = serializers.CharField()
    text = serializers.CharField()


class SpanSerializer(serializers.Serializer):
    stage = serializers.CharField()
    start = serializers.IntegerField(help_text="In code points of the stage's original text.")
    end = serializers.IntegerField()


class OfferSerializer(SpanSerializer):
    replacement = serializers.CharField()
    reasons = serializers.ListField(child=serializers.ChoiceField(REASONS))
    significant = serializers.BooleanField()


class ReadOnceSerializer(serializers.Serializer):
    """From the reader's own work on this scan."""

    accepted = SpanSerializer(many=True, help_text="Sentences that they have accepted already.")
    offers = OfferSerializer(many=True, help_text="Sentences that they have corrected already.")
    to_amend = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="Submitted assignments that still hold a corrected sentence.",
    )


class ProposalSerializer(SpanSerializer):
    message = serializers.CharField()
    reasons = serializers.ListField(child=serializers.ChoiceField(REASONS))
    replacement = serializers.CharField(
        allow_null=True, help_text="Empty to strike the sentence, and null if no correction is safe."
    )


class FindingPinSerializer(SpanSerializer, PlaceSerializer):
    pass


class HeldTraceSerializer(serializers.Serializer):
    """The trace against the reader's own findings. Spans in a stage that has `texts` are of that text."""

    id = serializers.IntegerField(help_text="Of their findings review.")
    texts = serializers.DictField(
        child=serializers.CharField(), help_text="The edits that they have submitted."
    )
    sentences = SpanSerializer(many=True)
    agreed = SpanSerializer(many=True, help_text="Words that say only what they have confirmed.")
    conflicts = ProposalSerializer(many=True)
    pins = FindingPinSerializer(
        many=True, help_text="Their findings' pins, which submitting adds to the review."
    )


class ComparedStageSerializer(serializers.Serializer):
    title = serializers.CharField()
    text = serializers.CharField()


class RankSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The assignment.")
    rank = serializers.IntegerField(
        min_value=1, max_value=26, help_text="1 is the best. Equal ranks are a tie."
    )


class RankingSerializer(serializers.Serializer):
    ranks = RankSerializer(many=True, max_length=26)  # type: ignore[call-arg]


class ComparedOutputSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The assignment.")
    label = serializers.CharField()  # type: ignore[assignment]
    rank = serializers.IntegerField(allow_null=True)
    stages = ComparedStageSerializer(many=True)


class ComparisonSerializer(serializers.Serializer):
    outputs = ComparedOutputSerializer(many=True, help_text="The reader's outputs for this question.")


class AssignmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    revision = serializers.IntegerField()
    state = serializers.ChoiceField(Assignment.State.values)
    record = TraceSerializer()
    scans = ScanSerializer(many=True)
    batch = OwnBatchSerializer()
    same_scan = MarkSerializer(many=True, help_text="Their traces on this scan, this one among them.")
    next_scan = ScanSerializer(allow_null=True)
    draft = DraftSerializer(allow_null=True)
    review = OwnReviewSerializer(allow_null=True)
    earlier_pins = EarlierPinSerializer(many=True)
    expected = RulingSerializer(
        many=True, allow_null=True, help_text="The key's verdicts, after submitting in a practice batch."
    )
    read_once = ReadOnceSerializer(allow_null=True)
    findings = HeldTraceSerializer(allow_null=True)
    flags = FlagSerializer(many=True, help_text="Empty unless the batch shows them.")
    scores = ScoreSerializer(many=True)
    rubric = ScaleSerializer(allow_null=True, help_text="If the record or the batch asks for scores.")
    comparison = ComparisonSerializer(allow_null=True, help_text="In a blind comparison.")
    has_report = serializers.BooleanField()
    report = SectionSerializer(many=True, allow_null=True)


class NextSerializer(serializers.Serializer):
    batch = serializers.IntegerField(required=False, help_text="By default, any of their batches.")


class AheadSerializer(serializers.Serializer):
    ahead = serializers.BooleanField(
        required=False, help_text="Fetch it in advance, without counting it as opened."
    )


class RevealSerializer(serializers.Serializer):
    stages = serializers.IntegerField(min_value=1, max_value=1000, help_text="One more than you have seen.")
