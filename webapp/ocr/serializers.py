from typing import Any

from rest_framework import serializers

from webapp.ocr.models import PageResult, TestRun, TestSet, TextFile
from webapp.ocr.reports import report_of
from webapp.runs.models import RunState

COUNT_FIELDS = [
    "truth_chars",
    "char_errors",
    "char_accuracy",
    "truth_words",
    "word_errors",
    "correct_words",
    "word_accuracy",
]


class TestSetSerializer(serializers.ModelSerializer):
    """`state` and `error` are those of the run that reads the ground truth."""

    truth_version = serializers.IntegerField(source="truth.number", read_only=True)
    truth_upload = serializers.IntegerField(source="truth.upload_id", read_only=True)
    state = serializers.ChoiceField(RunState.choices, source="truth.run.state", read_only=True)
    error = serializers.CharField(source="truth.run.error", read_only=True)

    class Meta:
        model = TestSet
        read_only_fields = ["collection", "created_at"]
        fields = [
            "id",
            "name",
            *read_only_fields,
            "truth_version",
            "truth_upload",
            "state",
            "error",
        ]


class NewTestSetSerializer(serializers.ModelSerializer):
    truth = serializers.FileField(allow_empty_file=True, help_text="A ZIP of texts, or one text.")

    class Meta:
        model = TestSet
        fields = ["name", "truth"]


class NewTestRunSerializer(serializers.ModelSerializer):
    output = serializers.FileField(allow_empty_file=True, help_text="A ZIP of texts, or one text.")
    timings = serializers.FileField(required=False, help_text="Kept with the run; not yet read.")

    class Meta:
        model = TestRun
        fields = ["engine", "version", "output", "timings"]


def _figure(field: type[serializers.Field], name: str) -> Any:
    return field(source=f"report.counts.{name}", read_only=True, allow_null=True)


class TestRunSerializer(serializers.ModelSerializer):
    """A test run and its report's figures, which are null until the scoring has ended."""

    report_url = serializers.SerializerMethodField()
    state = serializers.ChoiceField(RunState.choices, source="run.state", read_only=True)
    error = serializers.CharField(source="run.error", read_only=True)
    truth_version = serializers.IntegerField(source="truth.number", read_only=True)
    output_upload = serializers.IntegerField(source="output_id", read_only=True)
    is_complete = serializers.BooleanField(source="report.is_complete", read_only=True)
    scored_pages = serializers.IntegerField(source="report.scored_pages", read_only=True)
    unscored_pages = serializers.IntegerField(source="report.unscored_pages", read_only=True)
    problems = serializers.DictField(
        child=serializers.IntegerField(), source="report.problems", read_only=True
    )
    truth_chars = _figure(serializers.IntegerField, "truth_chars")
    char_errors = _figure(serializers.IntegerField, "char_errors")
    char_accuracy = _figure(serializers.FloatField, "char_accuracy")
    truth_words = _figure(serializers.IntegerField, "truth_words")
    word_errors = _figure(serializers.IntegerField, "word_errors")
    correct_words = _figure(serializers.IntegerField, "correct_words")
    word_accuracy = _figure(serializers.FloatField, "word_accuracy")

    class Meta:
        model = TestRun
        read_only_fields = ["test_set", "run", "created_at"]
        fields = [
            *("id", "engine", "version", "report_url", "state", "error"),
            *COUNT_FIELDS,
            *("is_complete", "scored_pages", "unscored_pages", "problems"),
            *("truth_version", "output_upload", *read_only_fields),
        ]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.report = report_of(instance)
        return super().to_representation(instance)

    def get_report_url(self, test_run: TestRun) -> str:
        return self.context["request"].build_absolute_uri(test_run.get_absolute_url())


class TestPageSerializer(serializers.ModelSerializer):
    class Meta:
        model = PageResult
        fields = ["id", "name", *COUNT_FIELDS, "problem", "reason"]


class PageComparisonSerializer(TestPageSerializer):
    truth_text = serializers.CharField()
    output_text = serializers.CharField()
    differences = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Start and end in the truth, then in the output, counted in code points.",
    )

    class Meta(TestPageSerializer.Meta):
        fields = [*TestPageSerializer.Meta.fields, "truth_text", "output_text", "differences"]


class TextFileSerializer(serializers.ModelSerializer):
    class Meta:
        model = TextFile
        fields = ["path", "outcome", "encoding", "reason", "size_bytes"]
