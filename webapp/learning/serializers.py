from rest_framework import serializers

from webapp.learning.models import OwnModel


class OwnModelSerializer(serializers.ModelSerializer):
    state = serializers.CharField(source="run.state", read_only=True)
    error = serializers.CharField(source="run.error", read_only=True)
    in_use = serializers.BooleanField(read_only=True)
    is_outdated = serializers.BooleanField(read_only=True)

    class Meta:
        model = OwnModel
        read_only_fields = [
            "analysis",
            "created_at",
            "run",
            "state",
            "error",
            "in_use",
            "is_outdated",
            "training",
            "compared_with",
            "comparison",
        ]
        fields = ["id", "name", *read_only_fields]


class RetrainingSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False)


class ModelSwitchSerializer(serializers.Serializer):
    model = serializers.IntegerField(allow_null=True, help_text="null is the shipped model.")
    run = serializers.IntegerField(read_only=True, help_text="The run that analyses anew.")


class ModelFactSerializer(serializers.Serializer):
    name = serializers.CharField()
    text = serializers.CharField()


class ModelCardSerializer(serializers.Serializer):
    record = ModelFactSerializer(many=True)
    scores = ModelFactSerializer(many=True)


class ModelStandingSerializer(serializers.Serializer):
    in_use = OwnModelSerializer(allow_null=True, help_text="null is the shipped model.")
    labels = serializers.IntegerField()
    min_labels = serializers.IntegerField()
    shipped = ModelCardSerializer()
