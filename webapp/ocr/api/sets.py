from typing import Any

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.collections.viewsets import CollectionViewSet, collection_id_of
from webapp.documents.downloads import OPAQUE, original_response
from webapp.ocr import filing
from webapp.ocr.api.reports import TestRunSerializer
from webapp.ocr.filters import TextFileFilters
from webapp.ocr.models import TestRun, TestSet, TextFile, TextUpload
from webapp.ocr.reports import all_test_runs
from webapp.runs.models import RunState
from webapp.ui.api import Router, validated
from webapp.ui.exports import ExportMixin

TEST_SETS = TestSet.objects.all()
VIA_TEST_SET = "test_set__collection"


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


class TextFileSerializer(serializers.ModelSerializer):
    class Meta:
        model = TextFile
        fields = ["path", "outcome", "encoding", "reason", "size_bytes"]


class CollectionTestSets(mixins.ListModelMixin, CollectionViewSet):
    """A collection's OCR test sets, newest first."""

    queryset = TEST_SETS
    serializer_class = TestSetSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=NewTestSetSerializer)
    def create(self, request: Request, **_: Any) -> Response:
        """Make a test set. A run may be filed on it at once."""
        given = validated(NewTestSetSerializer, request)
        test_set = filing.make_test_set(self.collection, by=user_of(request), **given)
        return Response(self.get_serializer(test_set).data, status.HTTP_201_CREATED)


class TestSets(
    mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, CollectionViewSet
):
    """An OCR test set."""

    queryset = TEST_SETS
    serializer_class = TestSetSerializer
    url_lookups = {}

    def collection_id(self) -> int:
        return collection_id_of(TestSet.objects.all(), self.kwargs["pk"])

    def perform_destroy(self, instance: Any) -> None:
        filing.delete_test_set(instance)


class TestSetRuns(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """A test set's runs, newest first."""

    queryset = all_test_runs()
    serializer_class = TestRunSerializer
    parser_classes = [MultiPartParser]
    url_lookups = {"test_set_id": "test_set"}
    export_name = "ocr-test-runs"

    def collection_id(self) -> int:
        return collection_id_of(TestSet.objects.all(), self.kwargs["test_set_id"])

    @extend_schema(request=NewTestRunSerializer)
    def create(self, request: Request, test_set_id: int) -> Response:
        """File an engine's output, to be scored in the background."""
        given = validated(NewTestRunSerializer, request)
        test_set = self.collection.test_sets.get(pk=test_set_id)
        filed = self.get_serializer(filing.file_test_run(test_set, by=user_of(request), **given))
        headers = {"Location": filed.data["report_url"]}
        return Response(filed.data, status.HTTP_201_CREATED, headers=headers)


class TextFiles(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """What became of each file of an uploaded ground truth or output."""

    queryset = TextFile.objects.all()
    serializer_class = TextFileSerializer
    filterset_class = TextFileFilters
    url_lookups = {"upload_id": "upload"}
    export_name = "ocr-files"

    def collection_id(self) -> int:
        return collection_id_of(TextUpload.objects.all(), self.kwargs["upload_id"], VIA_TEST_SET)

    @extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})
    @action(detail=False)
    def original(self, request: Request, upload_id: int) -> FileResponse:
        """The file or ZIP as it was uploaded."""
        upload = TextUpload.objects.get(pk=upload_id)
        return original_response(upload.original_id, upload.name)


router = Router()
router.register(
    "collections/<int:collection_id>/test-sets", CollectionTestSets, "collection-test-set"
)
router.register("test-sets", TestSets, "test-set")
router.register("test-sets/<int:test_set_id>/runs", TestSetRuns, "test-set-run")
router.register("text-uploads/<int:upload_id>/files", TextFiles, "text-file")
