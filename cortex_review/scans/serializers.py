from rest_framework import serializers

from cortex_review.common.serializers import Finite
from cortex_review.scans.models import Scan


class ScanSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    status = serializers.ChoiceField(Scan.Status.values)
    content = serializers.CharField(help_text="A digest of its voxels and geometry. Empty until prepared.")


class ListedScanSerializer(ScanSerializer):
    warnings = serializers.ListField(child=serializers.CharField())


class ManagedScanSerializer(ListedScanSerializer):
    """A reader gets the first five fields only."""

    cause = serializers.CharField()
    path = serializers.CharField()
    decisions = serializers.ListField(child=serializers.CharField())
    orientation_assumed = serializers.BooleanField()
    traces = serializers.IntegerField()


class ScanFilterSerializer(serializers.Serializer):
    name = serializers.CharField(required=False, trim_whitespace=False, help_text="Matches exactly.")
    search = serializers.CharField(required=False, source="name__icontains")
    status = serializers.ChoiceField(Scan.Status.values, required=False)


class ScanSummarySerializer(serializers.Serializer):
    statuses = serializers.DictField(child=serializers.IntegerField())
    roots = serializers.ListField(child=serializers.CharField(), help_text="The folders that `add` may read.")


class AddScansSerializer(serializers.Serializer):
    """Paths are on the server."""

    path = serializers.CharField(max_length=1000)
    metadata = serializers.CharField(max_length=1000, required=False, allow_blank=True)
    reports = serializers.CharField(max_length=1000, required=False, allow_blank=True)
    non_chest = serializers.CharField(max_length=1000, required=False, allow_blank=True)
    trust_header = serializers.BooleanField(required=False)
    replace = serializers.BooleanField(required=False)


class ExclusionSerializer(serializers.Serializer):
    reason = serializers.CharField(
        max_length=1000, allow_blank=True, help_text="An empty reason includes it again."
    )


class ScanIdsSerializer(serializers.Serializer):
    ids = serializers.ListField(child=serializers.IntegerField(min_value=0, max_value=2**53), max_length=1000)


def vector() -> serializers.ListField:
    return serializers.ListField(child=Finite(min_value=-1e6, max_value=1e6), min_length=3, max_length=3)


class GridSerializer(serializers.Serializer):
    """Pixel (x, y) of picture i lies at origin + x·right + y·down + i·step, in LPS millimetres."""

    width = serializers.IntegerField()
    height = serializers.IntegerField()
    count = serializers.IntegerField()
    origin = vector()
    right = vector()
    down = vector()
    step = vector()


class GridsSerializer(serializers.Serializer):
    axial = GridSerializer()
    coronal = GridSerializer()
    sagittal = GridSerializer()


class OpeningWindowSerializer(serializers.Serializer):
    center = serializers.FloatField()
    width = serializers.FloatField()


class VolumeSerializer(ListedScanSerializer):
    unit = serializers.CharField(help_text="HU, or empty when the values are something else.")
    scale = serializers.FloatField(help_text="A chunk holds the source's values times this. It is 1 for HU.")
    window = OpeningWindowSerializer(
        allow_null=True, help_text="Shows values that are not HU, in the units of the chunks."
    )
    orientation_assumed = serializers.BooleanField()
    facts = serializers.DictField(child=serializers.CharField())
    grids = GridsSerializer()
    positions = serializers.ListField(child=vector(), help_text="Where each axial slice really starts.")
    thickness = serializers.FloatField()
    usual_step = serializers.FloatField()
    gaps = serializers.ListField(
        child=serializers.IntegerField(), help_text="Slices after which some are missing."
    )
    aligned = serializers.BooleanField(help_text="Whether the other planes can be cut without resampling.")
    slab_slices = serializers.IntegerField()
    reconstructions = ScanSerializer(many=True, help_text="Every scan of this examination that can be shown.")


class PreparingSerializer(serializers.Serializer):
    detail = serializers.CharField()
    progress = serializers.FloatField()


class AheadSerializer(serializers.Serializer):
    ahead = serializers.BooleanField(default=False, help_text="Only fetch it if it is already prepared.")


class ChunkCheckSerializer(serializers.Serializer):
    check = serializers.BooleanField(default=False, help_text="Check the chunk, and rebuild it if damaged.")


class WindowSerializer(serializers.Serializer):
    center = Finite(required=False, min_value=-1e6, max_value=1e6, help_text="By default 40, for HU.")
    width = Finite(required=False, min_value=1, max_value=1e6, help_text="By default 400, for HU.")
