from typing import Any

from rest_framework import mixins, serializers

from webapp.collections.viewsets import CollectionViewSet, collection_id_of
from webapp.ocr import filing
from webapp.ocr.filters import PageFilters
from webapp.ocr.models import PageResult, TestRun
from webapp.ocr.reports import all_test_runs, report_of
from webapp.runs.models import RunState
from webapp.ui.api import Router
from webapp.ui.exports import ExportMixin

VIA_TEST_SET = "test_set__collection"
COUNT_FIELDS = [
    "truth_chars",
    "char_errors",
    "char_accuracy",
    "truth_words",
    "word_errors",
    "correct_words",
    "word_accuracy",
]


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


class TestRuns(
    mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, CollectionViewSet
):
    """A test run, with the figures of its report."""

    queryset = all_test_runs()
    serializer_class = TestRunSerializer
    url_lookups = {}

    def collection_id(self) -> int:
        return collection_id_of(TestRun.objects.all(), self.kwargs["pk"], VIA_TEST_SET)

    def perform_destroy(self, instance: Any) -> None:
        filing.delete_test_run(instance)


class PageResults(mixins.ListModelMixin, mixins.RetrieveModelMixin, ExportMixin, CollectionViewSet):
    """A report's pages. One by itself comes with its texts and their differences."""

    queryset = PageResult.objects.defer("measures")
    filterset_class = PageFilters
    url_lookups = {"test_run_id": "test_run"}
    export_name = "ocr-pages"

    def collection_id(self) -> int:
        return collection_id_of(TestRun.objects.all(), self.kwargs["test_run_id"], VIA_TEST_SET)

    def get_serializer_class(self) -> type[TestPageSerializer]:
        if self.action == "retrieve":
            return PageComparisonSerializer
        return TestPageSerializer


router = Router()
router.register("test-runs", TestRuns, "test-run")
router.register("test-runs/<int:test_run_id>/pages", PageResults, "test-page")
