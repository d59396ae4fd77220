"""Test sets, and what is filed on them."""

from typing import Any

from django.http import FileResponse, Http404, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from engine.ocr.levels import Levels
from webapp.accounts.models import user_of
from webapp.collections.viewsets import BinMixin, CollectionViewSet, collection_id_of
from webapp.documents.downloads import OPAQUE, original_response
from webapp.ocr import filing, rescoring
from webapp.ocr.api import serializers
from webapp.ocr.api.reports import TestRunSerializer
from webapp.ocr.corrections import CorrectedMeanwhileError
from webapp.ocr.drafts.own_ocr import score_own_ocr
from webapp.ocr.filters import TextFileFilters
from webapp.ocr.models import TestSet, TextFile, TextUpload
from webapp.ocr.pages_in_bin import original_of
from webapp.ocr.reports import all_test_runs
from webapp.ocr.standings import boards_of
from webapp.runs.api import RunSerializer, run_response
from webapp.ui.api import Router, validated
from webapp.ui.exports import ExportMixin, export_schema, table_response


class InTestSet(CollectionViewSet):
    """Routes under `test-sets/{id}/`."""

    url_lookups = {"test_set_id": "test_set"}

    def collection_id(self) -> int:
        return collection_id_of(TestSet.objects.all(), self.kwargs["test_set_id"])

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, CorrectedMeanwhileError):
            return Response({"detail": str(exc)}, status.HTTP_409_CONFLICT)
        return super().handle_exception(exc)

    @property
    def test_set(self) -> TestSet:
        return self.collection.test_sets.get(pk=self.kwargs["test_set_id"])


class CollectionTestSets(mixins.ListModelMixin, CollectionViewSet):
    """A collection's OCR test sets, newest first."""

    queryset = TestSet.objects.all()
    serializer_class = serializers.TestSetSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=serializers.NewTestSetSerializer)
    def create(self, request: Request, **_: Any) -> Response:
        """Make a test set. A run may be filed on it at once."""
        given = validated(serializers.NewTestSetSerializer, request)
        test_set = filing.make_test_set(self.collection, by=user_of(request), **given)
        return Response(self.get_serializer(test_set).data, status.HTTP_201_CREATED)


class TestSets(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, BinMixin, CollectionViewSet):
    """An OCR test set."""

    queryset = TestSet.objects.all()
    serializer_class = serializers.TestSetSerializer
    url_lookups = {}

    def collection_id(self) -> int:
        return collection_id_of(TestSet.objects.all(), self.kwargs["pk"])

    def perform_update(self, serializer: Any) -> None:
        levels = serializer.validated_data.pop("levels", {})
        again = serializer.validated_data.pop("judge_again", False)
        if upload := serializer.validated_data.pop("truth_upload", None):
            filing.name_truth_group(serializer.instance, upload["group"], by=user_of(self.request))
        test_set = serializer.save()
        if levels or again:
            filing.require_levels(test_set, Levels(**test_set.levels | levels), judge_again=again)

    @extend_schema(
        request=serializers.RescoringSerializer, responses={202: TestRunSerializer(many=True)}
    )
    @action(detail=True, methods=["post"], pagination_class=None)
    def rescore(self, request: Request, **_: Any) -> Response:
        """Score against the current truth every output that has not been. Old reports stay."""
        test_set, given = self.get_object(), validated(serializers.RescoringSerializer, request)
        started = rescoring.rescore(test_set, by=user_of(request), **given)
        runs = TestRunSerializer(started, many=True, context=self.get_serializer_context())
        return Response(runs.data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None, responses={202: TestRunSerializer})
    @action(detail=True, methods=["post"], url_path="score-own-ocr")
    def score_own(self, request: Request, **_: Any) -> Response:
        """Score the collection's own OCR on the checked pages that were drawn from it."""
        test_run = score_own_ocr(self.get_object(), by=user_of(request))
        run = TestRunSerializer(test_run, context=self.get_serializer_context())
        return Response(run.data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses=serializers.LeaderboardSerializer(many=True))
    @action(detail=True)
    def leaderboards(self, request: Request, **_: Any) -> Response:
        """One for each version of the truth and choice of foldings that has runs."""
        boards = self.paginate_queryset(boards_of(self.get_object()))
        return self.get_paginated_response(
            serializers.LeaderboardSerializer(boards, many=True).data
        )

    @extend_schema(parameters=[serializers.BoardChoiceSerializer])
    @export_schema
    @action(detail=True, url_path="leaderboards/export/<table_format:extension>")
    def leaderboard_export(
        self, request: Request, extension: str, **_: Any
    ) -> StreamingHttpResponse:
        """One leaderboard as a table, best run first."""
        given = serializers.BoardChoiceSerializer(data=request.query_params)
        given.is_valid(raise_exception=True)
        boards = boards_of(self.get_object())
        if wanted := given.validated_data.get("board"):
            boards = [each for each in boards if any(run.pk == wanted for run in each.test_runs)]
            if not boards:
                raise Http404
        shared = ["truth_version", "foldings", "has_earlier_readers"]
        own = serializers.StandingSerializer()
        rows = [
            [*own.to_representation(standing).values(), *(getattr(board, n) for n in shared)]
            for board in boards[:1]
            for standing in board.standings()
        ]
        return table_response("ocr-leaderboard", extension, [*own.fields, *shared], rows)


class TestSetRuns(mixins.ListModelMixin, ExportMixin, InTestSet):
    """A test set's runs, newest first."""

    queryset = all_test_runs()
    serializer_class = TestRunSerializer
    parser_classes = [MultiPartParser]
    export_name = "ocr-test-runs"

    @extend_schema(request=serializers.NewTestRunSerializer)
    def create(self, request: Request, **_: Any) -> Response:
        """File an engine's output, to be scored in the background."""
        given = validated(serializers.NewTestRunSerializer, request)
        test_run = filing.file_test_run(self.test_set, by=user_of(request), **given)
        filed = self.get_serializer(test_run).data
        return Response(filed, status.HTTP_201_CREATED, headers={"Location": filed["report_url"]})


class TestSetUploads(mixins.ListModelMixin, InTestSet):
    """Everything that has been uploaded to a test set, oldest first."""

    queryset = TextUpload.objects.defer("timings")
    serializer_class = serializers.TextUploadSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=serializers.TestSetExtrasSerializer, responses={202: RunSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Add page images, a table of conditions or more ground truth."""
        given = validated(serializers.TestSetExtrasSerializer, request)
        return run_response(filing.add_to_test_set(self.test_set, by=user_of(request), **given))


class TextFiles(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """What became of each file of an upload."""

    queryset = TextFile.objects.all()
    serializer_class = serializers.TextFileSerializer
    filterset_class = TextFileFilters
    url_lookups = {"upload_id": "upload"}
    export_name = "ocr-files"

    def collection_id(self) -> int:
        uploads = TextUpload.objects.all()
        return collection_id_of(uploads, self.kwargs["upload_id"], "test_set__collection")

    @extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})
    @action(detail=False)
    def original(self, request: Request, upload_id: int) -> FileResponse:
        """The file or ZIP as it was uploaded."""
        upload = TextUpload.objects.get(pk=upload_id)
        return original_response(original_of(upload), upload.name)


router = Router()
router.register(
    "collections/<int:collection_id>/test-sets", CollectionTestSets, "collection-test-set"
)
router.register("test-sets", TestSets, "test-set")
router.register("test-sets/<int:test_set_id>/runs", TestSetRuns, "test-set-run")
router.register("test-sets/<int:test_set_id>/uploads", TestSetUploads, "test-set-upload")
router.register("text-uploads/<int:upload_id>/files", TextFiles, "text-file")
