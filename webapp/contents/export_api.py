"""The routes of the exports. Each list's take that list's own filters."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, register_converter
from django.urls.converters import StringConverter
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from engine.export import TABLE_FORMATS
from engine.pages.writers.documents import DOCUMENT_FORMATS
from engine.pages.writers.spreadsheets import TABLE_FILES
from webapp.collections.viewsets import CollectionViewSet
from webapp.contents import exports, filters
from webapp.contents.models import Passage
from webapp.documents.filters import document_filters
from webapp.documents.models import Document
from webapp.genre.filters import GenreFilters
from webapp.genre.models import DocumentGenre
from webapp.pages.filters import PageFilters, VolumeFilters
from webapp.pages.models import PageResult
from webapp.pages.volumes import volumes_of
from webapp.ui.exports import export_schema


class DocumentFormatConverter(StringConverter):
    regex = "|".join(DOCUMENT_FORMATS)


register_converter(DocumentFormatConverter, "document_format")


class ListExports(CollectionViewSet):
    pagination_class = None

    def among(self, passages: QuerySet[Passage], listed: QuerySet) -> QuerySet[Passage]:
        """Those of the passages that belong to what is listed. By default they are what is."""
        return listed

    @export_schema
    def notes(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        """One row a note, joined over its pages."""
        return exports.notes_response(self._chosen(filters.NOTES), extension)

    @extend_schema(
        parameters=[OpenApiParameter("extension", str, "path", enum=list(TABLE_FORMATS))],
        responses={(200, one.media_type): OpenApiTypes.BINARY for one in TABLE_FILES.values()},
        filters=True,
    )
    def tables(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        """A workbook with a sheet a table, a ZIP with a CSV file a table, or JSON."""
        return exports.tables_response(self._chosen(filters.TABLES), extension)

    def _chosen(self, passages: QuerySet[Passage]) -> QuerySet[Passage]:
        listed = self.filter_queryset(self.get_queryset())
        return self.among(passages.filter(collection=self.collection), listed)


class NoteExports(ListExports):
    queryset = filters.NOTES
    filterset_class = filters.NoteFilters


class TableExports(ListExports):
    queryset = filters.TABLES
    filterset_class = filters.TableFilters


class CaptionExports(ListExports):
    queryset = filters.CAPTIONS
    filterset_class = filters.CaptionFilters

    @export_schema
    def captions(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        """One row a caption, of a table or an illustration."""
        return exports.captions_response(self._chosen(filters.CAPTIONS), extension)


class PageExports(ListExports):
    queryset = PageResult.objects.all()
    filterset_class = PageFilters

    def among(self, passages: QuerySet[Passage], listed: QuerySet) -> QuerySet[Passage]:
        """Whole, even if only a part stands on a listed page."""
        span = OuterRef("number"), OuterRef("last_number")
        return passages.filter(
            Exists(listed.filter(document=OuterRef("document"), number__range=span))
        )


class ExportsByDocument(ListExports):
    """For a list whose rows have their documents' keys."""

    def among(self, passages: QuerySet[Passage], listed: QuerySet) -> QuerySet[Passage]:
        return passages.filter(document__in=listed.order_by().values("pk"))


class GenreExports(ExportsByDocument):
    queryset = DocumentGenre.objects.all()
    filterset_class = GenreFilters


class VolumeExports(ExportsByDocument):
    queryset = Document.objects.none()
    filterset_class = VolumeFilters

    def get_queryset(self) -> QuerySet[Document]:
        is_for_schema = getattr(self, "swagger_fake_view", False)
        return self.queryset if is_for_schema else volumes_of(self.collection)


class DocumentExports(ExportsByDocument):
    queryset = Document.objects.all()
    filterset_class = document_filters()

    @extend_schema(
        parameters=[OpenApiParameter("document_format", str, "path", enum=list(DOCUMENT_FORMATS))],
        responses={(200, one.media_type): OpenApiTypes.BINARY for one in DOCUMENT_FORMATS.values()},
        filters=False,
    )
    def whole(
        self, request: Request, document_id: int, document_format: str, **_: Any
    ) -> StreamingHttpResponse:
        """The document's text, with its notes at their anchors and its tables in place."""
        document = get_object_or_404(self.get_queryset(), pk=document_id)
        return exports.document_response(document, document_format)


LISTS = {
    "document": DocumentExports,
    "genre": GenreExports,
    "page-result": PageExports,
    "volume": VolumeExports,
}
EXPORT = "export/<table_format:extension>"
ROUTES: list[tuple[str, type[ListExports], str, str]] = [
    (f"notes/{EXPORT}", NoteExports, "notes", "note-export"),
    (f"tables/{EXPORT}", TableExports, "tables", "table-export"),
    (f"captions/{EXPORT}", CaptionExports, "captions", "caption-export"),
    *(
        (f"{name}s/{subject}/{EXPORT}", view, subject, f"{name}-{subject}")
        for name, view in LISTS.items()
        for subject in ("notes", "tables")
    ),
    (
        "documents/<int:document_id>/as/<document_format:document_format>",
        DocumentExports,
        "whole",
        "document-as",
    ),
]
urlpatterns = [
    path(f"collections/<int:collection_id>/{route}/", view.as_view({"get": action}), name=name)
    for route, view, action, name in ROUTES
]
