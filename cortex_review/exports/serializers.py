from typing import Any

from rest_framework import serializers

from cortex_review.exports.formats import NAMES
from cortex_review.jobs.serializers import JobSerializer


class ExportFilterSerializer(serializers.Serializer):
    batch = serializers.IntegerField(required=False, min_value=0, max_value=2**53)
    dataset = serializers.CharField(required=False, source="batch__dataset__name", help_text="Its name.")
    # DRF keeps `format` in a query for itself.
    kind = serializers.ChoiceField(NAMES, required=False, source="format", help_text="Its format.")


def _batch_ids(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), required=False, max_length=100, **options)


class PublicationSerializer(serializers.Serializer):
    url = serializers.URLField(
        max_length=500, required=False, allow_blank=True, help_text="Where a bundle will be published."
    )
    creator = serializers.CharField(
        max_length=200, required=False, allow_blank=True, help_text="The group that made a bundle."
    )
    version = serializers.RegexField(
        r"^[A-Za-z0-9][A-Za-z0-9.+-]*$",
        max_length=40,
        required=False,
        allow_blank=True,
        help_text="A release's version, which is 2.0.0 unless given.",
        error_messages={"invalid": "Use only letters, digits, dots and hyphens, as in 2.0.0."},
    )
    without_conflicts = serializers.BooleanField(
        required=False,
        help_text="Leave out of a release the unread traces that conflict with readers' findings.",
    )


class NewExportSerializer(PublicationSerializer):
    batch = serializers.IntegerField(required=False)
    dataset = serializers.CharField(required=False, help_text="For a release, in place of `batch`.")
    format = serializers.ChoiceField(NAMES, default="source")
    also = _batch_ids(help_text="More batches of the same dataset, to combine with `batch`.")
    prefer = _batch_ids(help_text="Where the batches differ, the first of these with an outcome wins.")
    licence = serializers.CharField(
        max_length=100, required=False, allow_blank=True, help_text="For a dataset that states none."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("batch" in attrs) == ("dataset" in attrs):
            raise serializers.ValidationError({"batch": "Give a batch or, for a release, a dataset."})
        return attrs


class ExportSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    batch = serializers.IntegerField(source="batch_id")
    format = serializers.ChoiceField(NAMES)
    also = serializers.ListField(child=serializers.IntegerField())
    records = serializers.IntegerField(help_text="How many of `unit` the file holds.")
    unit = serializers.CharField(help_text="Such as `verified trace`, `trace`, `line` or `row`.")
    on_excluded_scans = serializers.IntegerField(help_text="Traces left out because their scan is excluded.")
    version = serializers.CharField(allow_null=True, help_text="Of a release.")
    file_name = serializers.CharField()
    ready = serializers.BooleanField(source="path.is_file")
    job = JobSerializer(allow_null=True)
    created_at = serializers.DateTimeField()
