from rest_framework import serializers

from engine.fields.settings import MAX_NEIGHBOURS, MAX_PATTERN_TOKENS
from webapp.fields.forms import MAX_SUPPORT, SELECTIONS
from webapp.fields.models import NAME_LENGTH, Feature, FieldModel, Fragment, FragmentSet, Outcome
from webapp.runs.models import RunState


class FieldsRunSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=NAME_LENGTH, allow_blank=True, required=False)
    group_separator = serializers.CharField(
        max_length=10,
        allow_blank=True,
        required=False,
        help_text="Documents whose names agree up to the last of these stay in one fold.",
    )


class FragmentUploadSerializer(FieldsRunSerializer):
    file = serializers.FileField(help_text="CSV, TSV or XLSX: document, text and label.")


class FieldTrainingSerializer(FieldsRunSerializer):
    fragment_set = serializers.IntegerField()
    min_support = serializers.IntegerField(min_value=1, max_value=MAX_SUPPORT, required=False)
    max_tokens = serializers.IntegerField(min_value=1, max_value=MAX_PATTERN_TOKENS, required=False)
    neighbours = serializers.IntegerField(min_value=0, max_value=MAX_NEIGHBOURS, required=False)
    selection = serializers.ChoiceField(SELECTIONS, required=False)


class FragmentSetSerializer(serializers.ModelSerializer):
    outcome = serializers.ChoiceField(Outcome.choices, read_only=True)
    reason = serializers.CharField(read_only=True)

    class Meta:
        model = FragmentSet
        read_only_fields = [
            "file_name",
            "encoding",
            "document_count",
            "fragment_count",
            "field_models",
            "run",
            "created_at",
        ]
        fields = ["id", "name", "outcome", "reason", *read_only_fields]


class FragmentSerializer(serializers.ModelSerializer):
    class Meta:
        model = Fragment
        fields = ["document", "text", "label", "group", "x0", "y0", "x1", "y1"]


class FieldModelSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(RunState.choices, source="run.state", read_only=True)
    error = serializers.CharField(source="run.error", read_only=True)

    class Meta:
        model = FieldModel
        read_only_fields = [
            "fragment_set",
            "min_support",
            "max_tokens",
            "neighbours",
            "selection",
            "group_separator",
            "pattern_count",
            "feature_count",
            "scores",
            "note",
            "run",
            "created_at",
        ]
        fields = ["id", "name", "state", "error", *read_only_fields]


class FeatureSerializer(serializers.ModelSerializer):
    class Meta:
        model = Feature
        exclude = ["id", "model"]
