from typing import Any

from django.http import HttpResponse
from django.urls import register_converter
from django.urls.converters import StringConverter
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.ocr.comparison import Comparison
from engine.ocr.confusions import Confusion
from engine.ocr.levels import Verdict
from engine.ocr.rendering import MEDIA_TYPES, comparison_record, render, report_record
from engine.ocr.report import Report
from engine.ocr.rules import Rules
from webapp.collections.viewsets import BinMixin, CollectionViewSet, collection_id_of
from webapp.ocr.evidence import Places, compared_texts
from webapp.ocr.filing import rename_run
from webapp.ocr.filters import ReportPageFilters
from webapp.ocr.full_reports import compare_runs, full_report
from webapp.ocr.models import COUNT_COLUMNS, PageResult, TestRun
from webapp.ocr.reports import all_test_runs, report_of, run_in
from webapp.runs.models import RunState
from webapp.ui.api import Router
from webapp.ui.exports import ExportMixin

VIA_TEST_SET = "test_set__collection"
MAX_NAME_LENGTH = 100


def _figure(field: type[serializers.Field], name: str) -> Any:
    return field(source=f"report.counts.{name}", read_only=True, allow_null=True)


class TestRunSerializer(serializers.ModelSerializer):
    """A test run and its report's figures, which are null until the scoring has ended."""

    report_url = serializers.SerializerMethodField()
    state = serializers.ChoiceField(RunState.choices, source="run.state", read_only=True)
    error = serializers.CharField(source="run.error", read_only=True)
    truth_version = serializers.IntegerField(source="truth.number", read_only=True)
    has_earlier_readers = serializers.BooleanField(
        read_only=True, help_text="Whether rescoring may change its figures for that reason."
    )
    output_upload = serializers.IntegerField(source="output_id", read_only=True)
    notes = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        help_text="On its package and tables of names.",
    )
    verdict = serializers.ChoiceField(
        [each.value for each in Verdict], source="report.verdict", read_only=True, allow_null=True
    )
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
        read_only_fields = ["rules", "levels", "test_set", "run", "created_at"]
        fields = [
            *("id", "engine", "version", "options", "report_url", "state", "error"),
            *COUNT_COLUMNS,
            *("verdict", "is_complete", "scored_pages", "unscored_pages", "problems"),
            *(
                "truth_version",
                "has_earlier_readers",
                "output_upload",
                "notes",
                *read_only_fields,
            ),
        ]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.report = report_of(instance)
        return super().to_representation(instance)

    def get_report_url(self, test_run: TestRun) -> str:
        return self.context["request"].build_absolute_uri(test_run.get_absolute_url())


class TestPageSerializer(serializers.ModelSerializer):
    conditions = serializers.DictField(child=serializers.CharField())

    class Meta:
        model = PageResult
        fields = ["id", "name", *COUNT_COLUMNS, "seconds", "conditions", "problem", "reason"]


class PageComparisonSerializer(TestPageSerializer):
    """The texts are as they were compared, after any foldings."""

    truth_text = serializers.CharField(source="compared.truth", allow_null=True)
    output_text = serializers.CharField(source="compared.output", allow_null=True)
    differences = serializers.ListField(
        source="compared.differences",
        child=serializers.ListField(child=serializers.IntegerField()),
        allow_null=True,
        help_text="Start and end in the truth, then in the output, counted in code points.",
    )
    counts = serializers.DictField(source="measures.counts", allow_null=True)

    class Meta(TestPageSerializer.Meta):
        fields = [
            *TestPageSerializer.Meta.fields,
            *("counts", "truth_text", "output_text", "differences"),
        ]

    def to_representation(self, instance: Any) -> dict[str, Any]:
        if instance.is_scored:
            instance.compared = compared_texts(instance, Rules.from_record(instance.test_run.rules))
        return super().to_representation(instance)


class TestRuns(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, BinMixin, CollectionViewSet):
    """A test run, with the figures of its report."""

    queryset = all_test_runs()
    serializer_class = TestRunSerializer
    url_lookups = {}

    def collection_id(self) -> int:
        return collection_id_of(TestRun.objects.all(), self.kwargs["pk"], VIA_TEST_SET)

    def perform_update(self, serializer: Any) -> None:
        rename_run(serializer.instance, **serializer.validated_data)


class PageResults(mixins.ListModelMixin, mixins.RetrieveModelMixin, ExportMixin, CollectionViewSet):
    """A report's pages. One by itself comes with its texts and their differences."""

    queryset = PageResult.objects.select_related("page").defer("measures")
    filterset_class = ReportPageFilters
    url_lookups = {"test_run_id": "test_run"}
    export_name = "ocr-pages"

    def collection_id(self) -> int:
        return collection_id_of(TestRun.objects.all(), self.kwargs["test_run_id"], VIA_TEST_SET)

    def get_serializer_class(self) -> type[TestPageSerializer]:
        if self.action == "retrieve":
            return PageComparisonSerializer
        return TestPageSerializer


WITH_EXTENSION = OpenApiParameter("extension", str, "path", enum=list(MEDIA_TYPES))
BASELINE = OpenApiParameter("baseline", int, required=True, description="The other run's id.")
AS_FILE = {(200, media_type): OpenApiTypes.BINARY for media_type in MEDIA_TYPES.values()}


class ReportFormatConverter(StringConverter):
    regex = "|".join(MEDIA_TYPES)


register_converter(ReportFormatConverter, "report_format")


class BaselineSerializer(serializers.Serializer):
    baseline = serializers.IntegerField()


class ConfusionSerializer(serializers.Serializer):
    truth = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    output = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)


class PlaceSerializer(serializers.Serializer):
    """Each side is the text before, at and after the confusion."""

    page = serializers.IntegerField(source="page.pk")
    name = serializers.CharField(source="page.name")
    truth = serializers.ListField(child=serializers.CharField())
    output = serializers.ListField(child=serializers.CharField())


class FullReports(CollectionViewSet):
    """A test run's whole report, and its comparison with another run of the collection."""

    queryset = all_test_runs()
    url_lookups = {}

    def collection_id(self) -> int:
        return collection_id_of(TestRun.objects.all(), self.kwargs["pk"], VIA_TEST_SET)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def report(self, request: Request, pk: int) -> Response:
        """The record that `pressmark ocr score --json` prints."""
        return Response(report_record(full_report(self.get_object())))

    @extend_schema(parameters=[WITH_EXTENSION], responses=AS_FILE)
    @action(detail=True, url_path="report/export/<report_format:extension>")
    def report_export(self, request: Request, pk: int, extension: str) -> HttpResponse:
        report = full_report(self.get_object(), with_worst_texts=extension == "html")
        return _download(report, f"ocr-report-{pk} {report.title}", extension)

    @extend_schema(parameters=[BASELINE], responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def comparison(self, request: Request, pk: int) -> Response:
        """The record that `pressmark ocr compare --json` prints. The baseline is `first`."""
        return Response(comparison_record(compare_runs(self._baseline(), self.get_object())))

    @extend_schema(parameters=[WITH_EXTENSION, BASELINE], responses=AS_FILE)
    @action(detail=True, url_path="comparison/export/<report_format:extension>")
    def comparison_export(self, request: Request, pk: int, extension: str) -> HttpResponse:
        baseline = self._baseline()
        comparison = compare_runs(baseline, self.get_object())
        name = f"ocr-comparison-{baseline.pk}-{pk} {comparison.second.title} against {baseline}"
        return _download(comparison, name, extension)

    @extend_schema(parameters=[ConfusionSerializer], responses=PlaceSerializer(many=True))
    @action(detail=True)
    def places(self, request: Request, pk: int) -> Response:
        """Where this run read `truth` as `output`."""
        given = ConfusionSerializer(data=request.query_params)
        given.is_valid(raise_exception=True)
        found: Any = Places(self.get_object(), Confusion(**given.validated_data))
        places = [
            {"page": page, **vars(place)} for page, place in self.paginate_queryset(found) or ()
        ]
        return self.get_paginated_response(PlaceSerializer(places, many=True).data)

    def _baseline(self) -> TestRun:
        given = BaselineSerializer(data=self.request.query_params)
        given.is_valid(raise_exception=True)
        return run_in(self.collection, given.validated_data["baseline"])


def _download(subject: Report | Comparison, name: str, extension: str) -> HttpResponse:
    stem = slugify(name.replace(".", "-"))[:MAX_NAME_LENGTH]
    disposition = content_disposition_header(True, f"{stem}.{extension}") or ""
    return HttpResponse(
        render(subject, extension),
        content_type=MEDIA_TYPES[extension],
        headers={"Content-Disposition": disposition},
    )


router = Router()
router.register("test-runs", TestRuns, "test-run")
router.register("test-runs", FullReports, "full")
router.register("test-runs/<int:test_run_id>/pages", PageResults, "test-page")
