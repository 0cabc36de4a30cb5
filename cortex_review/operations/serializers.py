from rest_framework import serializers


class DeletionSerializer(serializers.Serializer):
    removes = serializers.ListField(child=serializers.CharField(), help_text="What would go, in words.")
    drafts = serializers.IntegerField(help_text="Readers' unsent drafts that would be lost.")
    warning = serializers.CharField(allow_null=True, help_text="Says whose drafts those are.")
    refusal = serializers.CharField(allow_null=True, help_text="Why it cannot be deleted.")


class DiscardSerializer(serializers.Serializer):
    discard_drafts = serializers.BooleanField(required=False, help_text="Also delete readers' unsent work.")


class DatasetNameSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
