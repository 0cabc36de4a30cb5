from typing import Any

from rest_framework import serializers

from cortex_review.anatomy.links import WINDOWS
from cortex_review.formats.verdicts import TEXT_LIMIT
from cortex_review.language.vocabulary import LOBES
from cortex_review.scans.models import Mask
from cortex_review.scans.serializers import GridsSerializer, vector

_MOST_TEXTS = 100
_MOST_CHARACTERS = 200_000


class RegionSerializer(serializers.Serializer):
    """A place to look, and never evidence that a finding is there. Points are in LPS millimetres."""

    name = serializers.CharField()
    source = serializers.ChoiceField(["mask", "computed"])  # type: ignore[assignment]
    point = vector()
    centre = vector()
    box = serializers.ListField(child=vector(), help_text="Its lowest and its highest corner.")
    millilitres = serializers.FloatField()
    side = serializers.CharField()
    lobe = serializers.CharField()
    codes = serializers.ListField(child=serializers.IntegerField(), help_text="Its values in the map.")


class LocatedRegionSerializer(RegionSerializer):
    window = serializers.ChoiceField(WINDOWS)
    instead_of = serializers.CharField(allow_null=True, help_text="What was named, if that has no region.")


class LocateSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=2000)


class LocatedSerializer(serializers.Serializer):
    regions = LocatedRegionSerializer(many=True, help_text="The most specific comes first.")
    candidates = RegionSerializer(
        many=True, help_text="Automatic, for a nodule or an effusion that is named."
    )


class AnatomySerializer(serializers.Serializer):
    """The grids are those of its maps, which may be coarser than the scan."""

    version = serializers.CharField()
    content = serializers.CharField(help_text="The scan's content that they were found in.")
    regions = RegionSerializer(many=True)
    candidates = RegionSerializer(
        many=True, help_text="Empty for a reader whose batch hides automated signals."
    )
    grids = GridsSerializer()
    positions = serializers.ListField(child=vector())
    usual_step = serializers.FloatField()
    gaps = serializers.ListField(child=serializers.IntegerField())
    aligned = serializers.BooleanField()


class PlacedFindingSerializer(serializers.Serializer):
    finding = serializers.CharField(max_length=200, allow_blank=True)
    side = serializers.CharField(max_length=20, required=False, allow_blank=True, allow_null=True)
    lobes = serializers.ListField(child=serializers.ChoiceField(LOBES), required=False, max_length=3)


class LinksRequestSerializer(serializers.Serializer):
    texts = serializers.ListField(
        child=serializers.CharField(max_length=TEXT_LIMIT, allow_blank=True, trim_whitespace=False),
        max_length=_MOST_TEXTS,
        required=False,
    )
    findings = PlacedFindingSerializer(many=True, max_length=1000, required=False)  # type: ignore[call-arg]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise serializers.ValidationError("Give texts, findings or both.")
        return attrs

    def validate_texts(self, texts: list[str]) -> list[str]:
        if sum(map(len, texts)) > _MOST_CHARACTERS:
            raise serializers.ValidationError(f"They may have {_MOST_CHARACTERS:,} characters in all.")
        return texts


class _SpanSerializer(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()


class LinkSerializer(_SpanSerializer):
    regions = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="For each place that is named: its region, and then those to fall back on.",
    )
    window = serializers.ChoiceField(WINDOWS)
    candidates = serializers.CharField(allow_null=True, help_text="The kind of candidate that suits it.")
    side = serializers.CharField(help_text="Empty unless it names one side only.")
    lobes = serializers.ListField(child=serializers.ChoiceField(LOBES))


class WrittenSizeSerializer(_SpanSerializer):
    mm = serializers.ListField(child=serializers.FloatField())


class LinkedSentenceSerializer(_SpanSerializer):
    links = LinkSerializer(many=True)
    sizes = WrittenSizeSerializer(many=True)


class LinksSerializer(serializers.Serializer):
    """In the order of the request. Offsets count code points."""

    texts = serializers.ListField(child=LinkedSentenceSerializer(many=True))
    findings = serializers.ListField(child=LinkSerializer(allow_null=True))


class AddMasksSerializer(serializers.Serializer):
    path = serializers.CharField(max_length=1000, help_text="On the server.")
    scan = serializers.CharField(max_length=300, required=False, allow_blank=True)


class MaskFilterSerializer(serializers.Serializer):
    scan = serializers.CharField(required=False, source="scan_name", help_text="Its name.")


class MaskSerializer(serializers.ModelSerializer):
    class Meta:
        model = Mask
        fields = read_only_fields = ("id", "scan_name", "path", "checked", "cause")
