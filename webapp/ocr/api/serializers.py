"""What the routes of test sets and their pages take and give."""

from typing import Any

from rest_framework import serializers

from engine.ocr.conditions import MAX_CELL_LENGTH
from engine.ocr.file_groups import Use
from webapp.ocr.forms import FOLDING_CHOICES, MAX_MARKER_LENGTH
from webapp.ocr.models import (
    AWAITING,
    TestRun,
    TestSet,
    TextFile,
    TextUpload,
    TruthPage,
    TruthVersion,
)
from webapp.runs.models import RunState
from webapp.ui.parsing import EncodingSerializer

TEXTS = "A ZIP of texts or of a package with its METS, or one text."


class RequiredLevelsSerializer(serializers.Serializer):
    """Fractions; null requires nothing."""

    char_accuracy = serializers.FloatField(min_value=0, max_value=1, allow_null=True)
    word_accuracy = serializers.FloatField(min_value=0, max_value=1, allow_null=True)


class FileGroupSerializer(serializers.Serializer):
    """What became of a METS file group. An output has the names of its run."""

    name = serializers.CharField()
    use = serializers.ChoiceField([each.value for each in Use])
    format = serializers.CharField()
    engine = serializers.CharField()
    version = serializers.CharField()
    options = serializers.CharField()


class TestSetSerializer(serializers.ModelSerializer):
    """`state` and `error` are those of the run that makes its first pages."""

    levels = RequiredLevelsSerializer()
    judge_again = serializers.BooleanField(
        write_only=True,
        required=False,
        help_text="Apply the levels also to runs on the current truth that have passed or failed.",
    )
    truth_version = serializers.IntegerField(source="truth.number", read_only=True)
    truth_upload = serializers.IntegerField(
        source="truth_upload.pk", read_only=True, allow_null=True
    )
    state = serializers.ChoiceField(RunState.choices, source="first_run.state", read_only=True)
    error = serializers.CharField(source="first_run.error", read_only=True)
    truth_group = serializers.CharField(
        source="truth_upload.group",
        required=False,
        help_text="The METS file group of the ground truth. It can be set while none is read.",
    )
    file_groups = FileGroupSerializer(source="truth_upload.groups", many=True, read_only=True)
    notes = serializers.ListField(
        child=serializers.CharField(), source="truth_upload.notes", read_only=True
    )
    awaiting_checking = serializers.SerializerMethodField(help_text="So many pages.")

    class Meta:
        model = TestSet
        read_only_fields = ["collection", "created_at"]
        fields = [
            *("id", "name", "levels", "judge_again", *read_only_fields),
            *("truth_version", "truth_upload", "state", "error"),
            *("truth_group", "file_groups", "notes", "awaiting_checking"),
        ]

    def get_awaiting_checking(self, test_set: TestSet) -> int:
        return test_set.pages.filter(AWAITING).count()

    def to_representation(self, instance: TestSet) -> dict[str, Any]:
        # A set that began with drafts has no upload to take these from.
        blanks = {"truth_group": "", "file_groups": [], "notes": []}
        shown = super().to_representation(instance)
        return shown | {name: blank for name, blank in blanks.items() if name not in shown}


class TestSetExtrasSerializer(EncodingSerializer):
    images = serializers.FileField(required=False, help_text="A ZIP of page images, or one.")
    conditions = serializers.FileField(required=False, help_text="CSV or XLSX, a row a page.")
    new_pages = serializers.BooleanField(
        required=False, help_text="Images that fit no page become pages, to be checked."
    )
    truth = serializers.FileField(required=False, allow_empty_file=True, help_text=TEXTS)
    truth_group = serializers.CharField(
        required=False, allow_blank=True, help_text="The METS file group of the ground truth."
    )


class NewTestSetSerializer(TestSetExtrasSerializer, serializers.ModelSerializer):
    class Meta:
        model = TestSet
        fields = ["name", "truth", "truth_group", "images", "new_pages", "conditions", "encoding"]


class NewTestRunSerializer(EncodingSerializer, serializers.ModelSerializer):
    output = serializers.FileField(allow_empty_file=True, help_text=TEXTS)
    output_group = serializers.CharField(
        required=False, allow_blank=True, help_text="To score just this METS file group."
    )
    names = serializers.FileField(required=False, help_text="CSV or XLSX: truth, output.")
    timings = serializers.FileField(required=False, help_text="CSV or XLSX: page, seconds.")
    foldings = serializers.ListField(child=serializers.ChoiceField(FOLDING_CHOICES), required=False)
    folding_table = serializers.FileField(required=False, help_text="CSV or XLSX: from, to.")
    reject_marker = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_MARKER_LENGTH
    )

    class Meta:
        model = TestRun
        fields = [
            *("engine", "version", "options", "output", "output_group", "names", "timings"),
            *("foldings", "folding_table", "reject_marker", "encoding"),
        ]


class RescoringSerializer(serializers.Serializer):
    foldings = serializers.ListField(
        child=serializers.ChoiceField(FOLDING_CHOICES),
        required=False,
        help_text="In place of those that each output was filed with.",
    )


class StandingSerializer(serializers.Serializer):
    rank = serializers.IntegerField(allow_null=True)
    test_run = serializers.IntegerField(source="test_run.pk")
    engine = serializers.CharField(source="test_run.engine")
    version = serializers.CharField(source="test_run.version")
    options = serializers.CharField(source="test_run.options")
    char_accuracy = serializers.FloatField()
    word_accuracy = serializers.FloatField(allow_null=True)
    verdict = serializers.CharField(source="summary.verdict")


class LeaderboardSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="That of its first run.")
    has_earlier_readers = serializers.BooleanField()
    truth_version = serializers.IntegerField()
    foldings = serializers.CharField()
    standings = StandingSerializer(many=True)


class BoardChoiceSerializer(serializers.Serializer):
    board = serializers.IntegerField(
        required=False, help_text="The id of any run on it. By default, the first leaderboard."
    )


class TextUploadSerializer(serializers.ModelSerializer):
    class Meta:
        model = TextUpload
        fields = ["id", "kind", "name", "run", "group", "notes"]


class TextFileSerializer(serializers.ModelSerializer):
    class Meta:
        model = TextFile
        fields = ["path", "outcome", "format", "encoding", "reason", "size_bytes"]


class TruthPageSerializer(serializers.ModelSerializer):
    conditions = serializers.DictField(child=serializers.CharField())
    has_image = serializers.BooleanField()
    corrected_in = serializers.IntegerField(allow_null=True, help_text="Its last correction.")
    problem = serializers.CharField(help_text="Why it has no text, if it has none.")

    class Meta:
        model = TruthPage
        fields = ["id", "name", "has_image", "corrected_in", "problem", "conditions"]


class TruthTextSerializer(TruthPageSerializer):
    # Read before the text, so that it is never the newer of the two.
    truth_version = serializers.IntegerField(source="test_set.truth.number")
    text = serializers.CharField(source="text.text", allow_null=True)

    awaits_checking = serializers.BooleanField()
    document = serializers.IntegerField(source="shown_source.document_id", allow_null=True)
    number = serializers.IntegerField(source="shown_source.number", allow_null=True)

    class Meta(TruthPageSerializer.Meta):
        fields = [
            *(*TruthPageSerializer.Meta.fields, "truth_version", "text"),
            *("awaits_checking", "document", "number"),
        ]


class TruthCorrectionSerializer(serializers.Serializer):
    text = serializers.CharField(allow_blank=True)
    based_on = serializers.IntegerField(min_value=1, help_text="The page's `truth_version`.")


class TruthVersionSerializer(serializers.ModelSerializer):
    made_by = serializers.CharField(allow_null=True)
    verified_by = serializers.CharField(allow_null=True)
    page = serializers.IntegerField(source="shown_page.pk", allow_null=True)
    text = serializers.CharField(source="shown_text.text", allow_null=True)

    class Meta:
        model = TruthVersion
        fields = [
            *("number", "change", "page", "text"),
            *("made_by", "made_at", "verified_by", "verified_at"),
        ]


class PageConditionsSerializer(serializers.Serializer):
    conditions = serializers.DictField(
        child=serializers.CharField(allow_blank=True, max_length=MAX_CELL_LENGTH),
        allow_empty=False,
        help_text="Values by name. An empty one removes its condition.",
    )
    pages = serializers.ListField(child=serializers.IntegerField(), required=False)
