from rest_framework import serializers

from cortex_review.language.mentions import ABSENT, PRESENT, UNCERTAIN
from cortex_review.language.rows import BOTH
from cortex_review.language.vocabulary import LOBES
from cortex_review.language.vocabulary_files import EXTENTS


def _texts(about: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=about)


class FindingNameSerializer(serializers.Serializer):
    name = serializers.CharField()
    organ = serializers.CharField()
    extent = serializers.ChoiceField(EXTENTS, help_text="A `single` finding has no side.")
    in_lung = serializers.BooleanField(help_text="It can have a lobe.")


class TraceSentenceSerializer(serializers.Serializer):
    id = serializers.CharField(help_text="The trace's id in the source file.")
    record = serializers.IntegerField()
    stage = serializers.CharField()
    text = serializers.CharField(help_text="The sentence.")


class MentionSerializer(TraceSentenceSerializer):
    question = serializers.CharField()
    heading = serializers.CharField(help_text="The heading that the sentence stands under, or empty.")
    start = serializers.IntegerField(help_text="Of the sentence, in code points of the stage's text.")
    end = serializers.IntegerField()
    spans = serializers.DictField(
        child=serializers.ListField(child=serializers.ListField(child=serializers.IntegerField())),
        help_text="The [start, end] of the words that give the finding, status, organ, side, lobe, segment, "
        "size, number and degree, in code points of the stage's text.",
    )


class StatedSizeSerializer(serializers.Serializer):
    mm = serializers.FloatField(help_text="The longest dimension.")
    dimensions = serializers.ListField(child=serializers.FloatField())
    traces = serializers.IntegerField()
    disputed = serializers.BooleanField(
        help_text="It contradicts the first, and is not a second measurement."
    )


class FindingDisagreementSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(["presence", "side", "lobe", "size"])
    traces = serializers.IntegerField(help_text="How many traces say otherwise.")
    row = serializers.CharField(allow_null=True, help_text="The key of their row, if it is another.")
    message = serializers.CharField()


class FindingRowSerializer(serializers.Serializer):
    key = serializers.CharField(help_text="Unique within the list.")
    scan = serializers.CharField()
    finding = serializers.CharField()
    organ = serializers.CharField()
    status = serializers.ChoiceField([PRESENT, ABSENT, UNCERTAIN])
    title = serializers.CharField()
    side = serializers.ChoiceField(["right", "left", BOTH], allow_null=True)
    lobes = serializers.ListField(child=serializers.ChoiceField(LOBES))
    segments = _texts("Of the lung.")
    sites = _texts("Such as the hilum, for lymph nodes.")
    descriptions = _texts("Other words that several traces use for it.")
    place = serializers.CharField(help_text="In words, or empty.")
    size_mm = serializers.FloatField(allow_null=True, help_text="The size that most traces give.")
    sizes = StatedSizeSerializer(many=True)
    number = serializers.CharField(allow_null=True)
    degree = serializers.CharField(allow_null=True)
    partial = serializers.BooleanField(  # type: ignore[assignment]
        help_text="It denies only some, as “no other nodule” does."
    )
    labels = _texts("CT-RATE's names for it.")
    traces = serializers.IntegerField()
    left_out_of_report = serializers.BooleanField(help_text="No trace of the type `report` states it.")
    disagreements = FindingDisagreementSerializer(many=True)
    mentions = MentionSerializer(many=True)


class FindingListQuerySerializer(serializers.Serializer):
    dataset = serializers.CharField(
        required=False, max_length=100, help_text="By default, the latest with traces of the examination."
    )


class FindingListSerializer(serializers.Serializer):
    dataset = serializers.CharField(allow_null=True, help_text="Null if no dataset has traces of it.")
    datasets = _texts("Those with CORTEX traces of the examination, latest first.")
    examination = serializers.CharField()
    scans = _texts("Every scan of the examination.")
    traces = serializers.IntegerField()
    sentences = serializers.IntegerField(help_text="In the traces' observations.")
    findings = FindingRowSerializer(many=True)
    not_understood = TraceSentenceSerializer(many=True)


class FindingTotalSerializer(serializers.Serializer):
    finding = serializers.CharField()
    organ = serializers.CharField()
    traces = serializers.IntegerField(help_text="Those that state it as present.")
    examinations = serializers.IntegerField(help_text="Those with such a trace.")
    disagreeing = serializers.IntegerField(help_text="Examinations whose traces disagree about it.")


class CommonSentenceSerializer(serializers.Serializer):
    text = serializers.CharField()
    traces = serializers.IntegerField()
    record = serializers.IntegerField(help_text="One of those traces.")


class DatasetFindingsSerializer(serializers.Serializer):
    examinations = serializers.IntegerField(help_text="Those whose rule checks are up to date.")
    traces = serializers.IntegerField(help_text="Of those examinations.")
    pending = serializers.BooleanField(help_text="Others are left out until the rule checks have been run.")
    sentences = serializers.IntegerField(help_text="In the traces' observations.")
    not_understood = serializers.IntegerField()
    findings = FindingTotalSerializer(many=True, help_text="The commonest first.")
    commonest_not_understood = CommonSentenceSerializer(many=True)
