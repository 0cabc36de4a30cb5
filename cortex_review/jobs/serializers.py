from rest_framework import serializers

from cortex_review.jobs.models import Job


class JobSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    title = serializers.CharField()
    status = serializers.ChoiceField(Job.Status.values)
    progress = serializers.FloatField(help_text="From 0 to 1.")
    attempts = serializers.IntegerField()
    error = serializers.CharField()
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)


class JobResultSerializer(JobSerializer):
    result = serializers.JSONField(allow_null=True, help_text="What the matching command prints with --json.")


class JobFilterSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Job.Status.values, required=False)
    kind = serializers.CharField(required=False)
