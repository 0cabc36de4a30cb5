from rest_framework import serializers

from cortex_review.common.serializers import ModelOutput
from cortex_review.jobs.models import Job


class JobSerializer(ModelOutput):
    class Meta:
        model = Job
        fields = [
            "id",
            "kind",
            "title",
            "status",
            "progress",
            "attempts",
            "error",
            "created_at",
            "finished_at",
        ]
        extra_kwargs = {"progress": {"help_text": "From 0 to 1."}}


class JobResultSerializer(JobSerializer):
    result = serializers.JSONField(allow_null=True, help_text="What the matching command prints with --json.")

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "result"]


class JobFilterSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Job.Status.values, required=False)
    kind = serializers.CharField(required=False)
