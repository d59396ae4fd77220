from rest_framework import serializers

from webapp.fields.models import (
    NAME_LENGTH,
    Feature,
    FieldModel,
    Fragment,
    FragmentSet,
    Outcome,
    Pattern,
    SetDocument,
)
from webapp.fields.tasks.reading import MAX_FIRST_PAGES
from webapp.runs.models import RunState
from webapp.ui.parsing import EncodingSerializer


class FieldsNameSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=NAME_LENGTH, allow_blank=True, required=False)


class FieldsRunSerializer(FieldsNameSerializer):
    group_separator = serializers.CharField(
        max_length=10,
        allow_blank=True,
        required=False,
        help_text="Documents whose names agree up to the last of these stay in one fold.",
    )


class FragmentUploadSerializer(EncodingSerializer, FieldsRunSerializer):
    file = serializers.FileField(
        help_text="CSV, TSV, XLSX, JSON Lines, PAGE-XML, ALTO or hOCR, or a ZIP of them."
    )


class FromDocumentsSerializer(FieldsNameSerializer):
    first_pages = serializers.IntegerField(min_value=1, max_value=MAX_FIRST_PAGES, default=1)
    model = serializers.IntegerField(required=False, help_text="A model to label them with.")


class FieldSettingsSerializer(serializers.Serializer):
    settings = serializers.DictField(default=dict, help_text="Those that are not the default.")


class FieldApplicationSerializer(serializers.Serializer):
    fragment_set = serializers.IntegerField()


class FieldTrainingSerializer(
    FieldsRunSerializer, FieldSettingsSerializer, FieldApplicationSerializer
):
    pass


class FieldTrialSerializer(serializers.Serializer):
    text = serializers.CharField(required=False, help_text="The lines of one document.")
    line = serializers.IntegerField(required=False, help_text="Or the id of a set's line.")


class FieldAnswersSerializer(serializers.Serializer):
    lines = serializers.ListField(
        child=serializers.DictField(), help_text="Each with text, label, confidence and reasons."
    )


class FragmentSetSerializer(serializers.ModelSerializer):
    outcome = serializers.ChoiceField(Outcome.choices, read_only=True)
    reason = serializers.CharField(read_only=True)

    class Meta:
        model = FragmentSet
        read_only_fields = [
            "file_name",
            "first_pages",
            "encoding",
            "unused_columns",
            "document_count",
            "fragment_count",
            "pattern_count",
            "field_models",
            "run",
            "created_at",
        ]
        fields = ["id", "name", "outcome", "reason", *read_only_fields]


class SetDocumentSerializer(serializers.ModelSerializer):
    values = serializers.DictField(child=serializers.CharField())
    origin = serializers.CharField()

    class Meta:
        model = SetDocument
        exclude = ["fragment_set"]


class FragmentSerializer(serializers.ModelSerializer):
    """`label` is never a suggestion, so an export can be uploaded and trained on."""

    document = serializers.CharField(source="document.name")
    group = serializers.CharField(source="document.group")
    catalogue_id = serializers.CharField(source="document.catalogue_id")
    origin = serializers.CharField()

    class Meta:
        model = Fragment
        fields = [
            *["document", "text", "label", "group", "page", "x0", "y0", "x1", "y1"],
            *["origin", "suggested", "confidence", "catalogue_id", "id"],
        ]


class FieldModelSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(RunState.choices, source="run.state", read_only=True)
    error = serializers.CharField(source="run.error", read_only=True)
    settings = serializers.DictField(source="options", read_only=True)

    class Meta:
        model = FieldModel
        read_only_fields = [
            "fragment_set",
            "group_separator",
            "label_count",
            "pattern_count",
            "feature_count",
            "scores",
            "note",
            "run",
            "created_at",
        ]
        fields = ["id", "name", "state", "error", "settings", *read_only_fields]


class PatternSerializer(serializers.ModelSerializer):
    class Meta:
        model = Pattern
        exclude = ["id", "fragment_set"]


class FeatureSerializer(serializers.ModelSerializer):
    class Meta:
        model = Feature
        exclude = ["id", "model"]
