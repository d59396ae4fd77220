"""Catalogue exports. Each list that names documents has a route that takes that list's filters."""

from typing import Any

from django.db.models import BigIntegerField, QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import path, register_converter
from django.urls.converters import StringConverter
from django_filters import FilterSet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from engine.catalogue.standards import STANDARDS
from webapp.collections.access import require_role
from webapp.collections.models import Role
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.filters import document_filters
from webapp.documents.models import Document
from webapp.genre.filters import GenreFilters
from webapp.genre.models import DocumentGenre
from webapp.links.addresses import holder_for_catalogue, with_address
from webapp.pages.filters import PageFilters, VolumeFilters
from webapp.pages.models import PageResult
from webapp.pages.volumes import volumes_of
from webapp.records.descriptions import count_doubts, describe
from webapp.records.filters import RecordFilters
from webapp.records.models import DocumentRecord
from webapp.ui.exports import EXPORT_BATCH, download_response


class StandardConverter(StringConverter):
    regex = "|".join(STANDARDS)


register_converter(StandardConverter, "catalogue_standard")


class OneDocumentSerializer(serializers.Serializer):
    document = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=BigIntegerField.MAX_BIGINT,
        help_text="Only this one of the list's documents.",
    )


class DoubtfulOptionSerializer(OneDocumentSerializer):
    doubtful = serializers.ChoiceField(
        ["omit", "include"], default="omit", help_text="What to do with values that need review."
    )


class ExportOptionsSerializer(DoubtfulOptionSerializer):
    link = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=BigIntegerField.MAX_BIGINT,
        help_text="For owners: the id of a link, under which each record gets its address.",
    )


class DoubtsSerializer(serializers.Serializer):
    record_values = serializers.IntegerField(help_text="Titles, years and so on.")
    genres = serializers.IntegerField()
    pages = serializers.IntegerField(
        help_text="Those with a doubtful footnote, table or illustration."
    )


class Catalogue(CollectionViewSet):
    pagination_class = None
    filterset_class: type[FilterSet]

    def documents(self, rows: QuerySet) -> QuerySet:
        """One row for each document in the list, whose key is the document's id."""
        return rows

    def listed(self) -> QuerySet:
        listed = self.documents(self.filter_queryset(self.get_queryset()))
        document_id = self.asked(OneDocumentSerializer).get("document")
        return listed.filter(pk=document_id) if document_id else listed

    def asked(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        given = serializer(data=self.request.query_params)
        given.is_valid(raise_exception=True)
        return given.validated_data

    @extend_schema(
        parameters=[
            OpenApiParameter("standard", str, "path", enum=list(STANDARDS)),
            ExportOptionsSerializer,
        ],
        responses={(200, one.media_type): OpenApiTypes.BINARY for one in STANDARDS.values()},
        filters=True,
    )
    def export(self, request: Request, standard: str, **_: Any) -> StreamingHttpResponse:
        """A catalogue record for each document in the filtered list."""
        options, listed = self.asked(ExportOptionsSerializer), self.listed()
        with_doubtful = options["doubtful"] == "include"
        ids = listed.values_list("pk", flat=True).iterator(EXPORT_BATCH)
        descriptions = describe(self.collection, ids, with_doubtful=with_doubtful)
        if link_id := options.get("link"):
            require_role(self.collection, Role.OWNER)
            holder = holder_for_catalogue(self.collection, link_id, listed)
            descriptions = (with_address(one, holder) for one in descriptions)
        chosen = STANDARDS[standard]
        chunks = chosen.chunks(descriptions)
        return download_response(f"catalogue-{standard}.xml", chosen.media_type, chunks)

    @extend_schema(parameters=[OneDocumentSerializer], responses=DoubtsSerializer, filters=True)
    def doubts(self, request: Request, **_: Any) -> HttpResponse:
        """How many values need review, and so are left out of the filtered list's records."""
        doubts = count_doubts(self.collection, self.listed())
        if "HX-Request" in request.headers:
            return render(
                request._request, "records/catalogue_doubts.html", {"doubts": str(doubts)}
            )
        return Response(DoubtsSerializer(doubts).data)


class DocumentCatalogue(Catalogue):
    queryset = Document.objects.all()
    filterset_class = document_filters()


class RecordCatalogue(Catalogue):
    queryset = DocumentRecord.objects.all()
    filterset_class = RecordFilters


class GenreCatalogue(Catalogue):
    queryset = DocumentGenre.objects.all()
    filterset_class = GenreFilters


class PageCatalogue(Catalogue):
    queryset = PageResult.objects.all()
    filterset_class = PageFilters

    def documents(self, rows: QuerySet) -> QuerySet:
        return self.collection.documents.filter(pk__in=rows.values("document"))


class VolumeCatalogue(Catalogue):
    queryset = Document.objects.none()
    filterset_class = VolumeFilters

    def get_queryset(self) -> QuerySet[Document]:
        is_for_schema = getattr(self, "swagger_fake_view", False)
        return self.queryset if is_for_schema else volumes_of(self.collection)


LISTS = {
    "document": DocumentCatalogue,
    "record": RecordCatalogue,
    "genre": GenreCatalogue,
    "page-result": PageCatalogue,
    "volume": VolumeCatalogue,
}
urlpatterns = [
    path(
        f"collections/<int:collection_id>/{name}s/catalogue/{ending}/",
        view.as_view({"get": action}),
        name=f"{name}-{route}",
    )
    for name, view in LISTS.items()
    for route, ending, action in [
        ("catalogue", "<catalogue_standard:standard>", "export"),
        ("catalogue-doubts", "doubts", "doubts"),
    ]
]
