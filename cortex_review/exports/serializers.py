from typing import Any

from rest_framework import serializers

from cortex_review.exports.formats import NAMES
from cortex_review.jobs.serializers import JobSerializer


class ExportFilterSerializer(serializers.Serializer):
    batch = serializers.IntegerField(required=False, min_value=0, max_value=2**53)


def _batch_ids(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), required=False, max_length=100, **options)


class PublicationSerializer(serializers.Serializer):
    url = serializers.URLField(
        max_length=500, required=False, allow_blank=True, help_text="Where a bundle will be published."
    )
    creator = serializers.CharField(
        max_length=200, required=False, allow_blank=True, help_text="The group that made a bundle."
    )


class NewExportSerializer(PublicationSerializer):
    batch = serializers.IntegerField()
    format = serializers.ChoiceField(NAMES, default="source")
    also = _batch_ids(help_text="More batches of the same dataset, to combine with `batch`.")
    prefer = _batch_ids(help_text="Where the batches differ, the first of these with an outcome wins.")
    licence = serializers.CharField(
        max_length=100, required=False, allow_blank=True, help_text="For a dataset that states none."
    )


class ExportSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    batch = serializers.IntegerField(source="batch_id")
    format = serializers.ChoiceField(NAMES)
    also = serializers.ListField(child=serializers.IntegerField())
    records = serializers.IntegerField(help_text="How many of `unit` the file holds.")
    unit = serializers.CharField(help_text="Such as `verified trace`, `trace`, `line` or `row`.")
    on_excluded_scans = serializers.IntegerField(help_text="Traces left out because their scan is excluded.")
    file_name = serializers.CharField()
    ready = serializers.BooleanField(source="path.is_file")
    job = JobSerializer(allow_null=True)
    created_at = serializers.DateTimeField()
