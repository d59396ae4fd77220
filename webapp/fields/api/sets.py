from typing import Any

from django.http import FileResponse, Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.collections.viewsets import BinMixin, CollectionViewSet
from webapp.documents.downloads import OPAQUE, original_response
from webapp.fields import actions, exports
from webapp.fields.api import serializers
from webapp.fields.filters import FragmentFilters, PatternFilters, SetDocumentFilters
from webapp.fields.forms import MiningForm
from webapp.fields.models import Fragment, FragmentSet, Pattern
from webapp.fields.summaries import DOCUMENTS_WITH_LINES, models_of
from webapp.ui.api import validated
from webapp.ui.exports import ExportMixin, export_schema

download_schema = extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})
STARTED = {202: serializers.FragmentSetSerializer}


def started(fragment_set: FragmentSet) -> Response:
    return Response(serializers.FragmentSetSerializer(fragment_set).data, status.HTTP_202_ACCEPTED)


class FragmentSets(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    BinMixin,
    CollectionViewSet,
):
    """Sets of lines, from an uploaded file or from the collection's own documents."""

    queryset = FragmentSet.objects.select_related("run").prefetch_related("field_models")
    serializer_class = serializers.FragmentSetSerializer

    @extend_schema(
        request={"multipart/form-data": serializers.FragmentUploadSerializer}, responses=STARTED
    )
    def create(self, request: Request, **_: Any) -> Response:
        """Upload lines. One run reads and mines them and, if they have labels, trains a model."""
        given = validated(serializers.FragmentUploadSerializer, request)
        return started(actions.add_file(self.collection, user_of(request), **given))

    @extend_schema(request=serializers.FromDocumentsSerializer, responses=STARTED)
    @action(detail=False, methods=["post"], url_path="from-documents")
    def from_documents(self, request: Request, **_: Any) -> Response:
        """Read and mine the first pages of the collection's PDFs and scans."""
        given = validated(serializers.FromDocumentsSerializer, request)
        if "model" in given:
            given["model"] = get_object_or_404(models_of(self.collection), pk=given["model"])
        return started(actions.add_documents(self.collection, user_of(request), **given))

    @extend_schema(request=None, responses=STARTED)
    @action(detail=True, methods=["post"], url_path="add-documents")
    def add_documents(self, request: Request, **_: Any) -> Response:
        """Read the collection's documents that the set lacks."""
        fragment_set = self.get_object()
        actions.add_new_documents(fragment_set, user_of(request))
        return started(fragment_set)

    @extend_schema(request=serializers.FieldSettingsSerializer, responses=STARTED)
    @action(detail=True, methods=["post"])
    def mine(self, request: Request, **_: Any) -> Response:
        """Mine the set's patterns again, with its present labels."""
        fragment_set = self.get_object()
        given = validated(serializers.FieldSettingsSerializer, request)
        settings = MiningForm.settings_from(given["settings"])
        actions.start_mining(fragment_set, user_of(request), settings)
        return started(fragment_set)

    @download_schema
    @action(detail=True)
    def original(self, request: Request, **_: Any) -> FileResponse:
        """The file as it was uploaded."""
        fragment_set = self.get_object()
        if fragment_set.original_id is None:
            raise Http404
        return original_response(fragment_set.original_id, fragment_set.file_name)


class SetContents(mixins.ListModelMixin, CollectionViewSet):
    fragment_set: FragmentSet
    url_lookups = {"set_id": "fragment_set"}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.fragment_set = get_object_or_404(self.collection.fragment_sets, pk=kwargs["set_id"])


class SetDocuments(SetContents):
    """A set's documents, each with the text of its fields."""

    queryset = DOCUMENTS_WITH_LINES
    serializer_class = serializers.SetDocumentSerializer
    filterset_class = SetDocumentFilters

    @export_schema
    @action(detail=False, url_path="export/<table_format:extension>")
    def export(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        """One row a document, with a column for each field."""
        documents = self.filter_queryset(self.get_queryset())
        return exports.documents_response(self.fragment_set, documents, extension)


class Fragments(ExportMixin, SetContents):
    """A set's lines in reading order. Review them with `label-changes/`."""

    queryset = Fragment.objects.select_related("document__source")
    serializer_class = serializers.FragmentSerializer
    filterset_class = FragmentFilters
    export_name = "lines"


class Patterns(ExportMixin, SetContents):
    """A set's frequent patterns: the most relevant first, or without labels the commonest."""

    queryset = Pattern.objects.all()
    serializer_class = serializers.PatternSerializer
    filterset_class = PatternFilters
    export_name = "patterns"
