from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import Case, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, register_converter
from django.urls.converters import StringConverter
from django_filters.utils import translate_validation
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from engine.text.layer import Source
from webapp.accounts.models import user_of
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.filters import document_filters
from webapp.documents.matches import matches_as_corrected, pages_as_corrected, text_scopes
from webapp.documents.models import Document, Page
from webapp.runs.api import RunSerializer, run_response
from webapp.search.finding import ids_of
from webapp.search.models import PAGE_KEYS
from webapp.search.query import Query
from webapp.search.ranking import best_first, ranked_pages
from webapp.text import downloads, layers, summaries, tasks
from webapp.text.hits import hits_at, hits_in_scope
from webapp.text.models import TextLayer
from webapp.ui.api import validated
from webapp.ui.api_defaults import Pagination

SOURCES = [one.value for one in Source]


class FormatConverter(StringConverter):
    regex = "|".join(downloads.FORMATS)


register_converter(FormatConverter, "text_format")


class PageTextSerializer(serializers.Serializer):
    page = serializers.IntegerField(source="number")

    # `source` is also an attribute of every field.
    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {
            "source": serializers.ChoiceField(
                SOURCES,
                source="text_source",
                allow_blank=True,
                help_text="Empty if it has no layer.",
            ),
            "language": serializers.CharField(
                allow_blank=True, help_text="What our OCR read it as."
            ),
            "text": serializers.CharField(allow_blank=True),
        }


class Texts(mixins.ListModelMixin, CollectionViewSet):
    """The text in use of each of a document's pages."""

    queryset = Page.objects.all()
    serializer_class = PageTextSerializer
    url_lookups = {"collection_id": "document__collection", "document_id": "document"}

    def get_queryset(self) -> QuerySet[Page]:
        if not getattr(self, "swagger_fake_view", False):
            get_object_or_404(self.collection.documents, pk=self.kwargs["document_id"])
        in_use = TextLayer.objects.filter(page=OuterRef("pk"), is_in_use=True)
        # Until an upgraded site has stored its layers, any text is a PDF's.
        without_layer = Case(When(text="", then=Value("")), default=Value(Source.PDF.value))
        return (
            super()
            .get_queryset()
            .annotate(
                text_source=Coalesce(Subquery(in_use.values("source")[:1]), without_layer),
                language=Coalesce(Subquery(in_use.values("language")[:1]), Value("")),
            )
        )


def download_schema(*media_types: str, filters: bool) -> Any:
    return extend_schema(
        parameters=[OpenApiParameter("text_format", str, "path", enum=list(downloads.FORMATS))],
        responses={(200, one): OpenApiTypes.BINARY for one in media_types},
        filters=filters,
        operation_id=f"collections_documents_text_{'download_list' if filters else 'download'}",
    )


class Downloads(CollectionViewSet):
    queryset = Document.objects.all()
    filterset_class = document_filters()
    pagination_class = None

    @download_schema("text/plain", "application/zip", filters=False)
    def one(
        self, request: Request, document_id: int, text_format: str, **_: Any
    ) -> StreamingHttpResponse:
        """Plain text in which each page ends with a form feed, or a ZIP of an ALTO file a page."""
        document = get_object_or_404(self.get_queryset(), pk=document_id)
        return downloads.document_response(document, text_format)

    @download_schema("application/zip", filters=True)
    def all(self, request: Request, text_format: str, **_: Any) -> StreamingHttpResponse:
        """The same for each document in the filtered list, as one ZIP."""
        return downloads.list_response(self.filter_queryset(self.get_queryset()), text_format)


class LayerSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "id": serializers.IntegerField(source="row.pk"),
            "source": serializers.ChoiceField(SOURCES, source="row.source"),
            "producer": serializers.CharField(source="layer.producer", allow_blank=True),
            "language": serializers.CharField(source="row.language", allow_blank=True),
            "file_name": serializers.CharField(source="row.file_name", allow_blank=True),
            "confidence": serializers.FloatField(source="layer.confidence", allow_null=True),
            "is_in_use": serializers.BooleanField(source="row.is_in_use"),
            "is_chosen": serializers.BooleanField(source="row.is_chosen"),
            "compared_with": serializers.IntegerField(
                source="row.compared_with_id",
                allow_null=True,
                help_text="For new OCR of delivered text, that text's layer.",
            ),
            "is_better": serializers.BooleanField(
                source="row.is_better", help_text="Whether it was estimated to be better than that."
            ),
            "text": serializers.CharField(source="layer.text", allow_blank=True),
        }


class LayerChoiceSerializer(serializers.Serializer):
    layer = serializers.IntegerField(
        allow_null=True, help_text="Null leaves it to Pressmark again."
    )
    all_pages = serializers.BooleanField(
        default=False, help_text="Also its like on the other pages."
    )


class Layers(CollectionViewSet):
    queryset = Page.objects.select_related("document")
    serializer_class = LayerSerializer
    pagination_class = None
    lookup_field = "number"
    url_lookups = Texts.url_lookups

    def list(self, request: Request, **_: Any) -> Response:
        """All the texts that a page has, in the order in which they came."""
        return Response(
            LayerSerializer(summaries.offered_for(self.get_object())[1], many=True).data
        )

    @extend_schema(request=LayerChoiceSerializer, responses=LayerSerializer(many=True))
    def choose(self, request: Request, **_: Any) -> Response:
        """Say which of them is to be used."""
        page, given = self.get_object(), validated(LayerChoiceSerializer, request)
        layers.choose_layer(page, given["layer"], for_all_pages=given["all_pages"])
        return self.list(request)


class HitQuerySerializer(serializers.Serializer):
    q = serializers.CharField(max_length=summaries.LONGEST_QUERY, default="", allow_blank=True)
    document = serializers.IntegerField(required=False, help_text="Only this one's pages.")
    within = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="`footnotes`, `tables` or `captions`. The boxes are then of the whole note, "
        "cell or caption.",
    )


class HitSerializer(serializers.Serializer):
    document = serializers.IntegerField()
    page = serializers.IntegerField()
    snippet = serializers.CharField(allow_blank=True, help_text="Plain text.")
    boxes = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="x0, y0, x1 and y1 of each word found, in fractions of the page.",
    )


class HitPagination(Pagination):
    # Each row unpacks a layer, for its boxes.
    page_size = 20


class Hits(CollectionViewSet):
    queryset = Document.objects.all()
    serializer_class = HitSerializer
    pagination_class = HitPagination

    @extend_schema(parameters=[HitQuerySerializer])
    def list(self, request: Request, **_: Any) -> Response:
        """The pages that have every word and phrase, best first. Documents' filters apply."""
        given = HitQuerySerializer(data=request.query_params)
        given.is_valid(raise_exception=True)
        others = request.query_params.copy()
        for name in ("q", "within", "sort"):
            others.pop(name, None)
        filters = document_filters()(others, self.get_queryset(), request=request)
        if not filters.is_valid():
            raise translate_validation(filters.errors)
        documents = filters.qs.order_by()
        if "document" in given.validated_data:
            documents = documents.filter(pk=given.validated_data["document"])
        typed, ids = given.validated_data["q"], ids_of(documents)
        query = Query.of(typed)
        if scope := text_scopes().get(given.validated_data["within"]):
            found = scope.pages(self.collection.pk, query)
            keys = self._page_of(best_first(found[np.isin(found // PAGE_KEYS, ids)], query))
            hits = hits_in_scope(keys, scope.matches(self.collection.pk, keys, typed))
        else:
            corrected = pages_as_corrected(self.collection.pk, query, ids)
            keys = self._page_of(np.append(ranked_pages(query, ids), np.array(corrected, np.int64)))
            last = sorted({*keys}.intersection(corrected))
            hits = hits_at(keys[: len(keys) - len(last)], query)
            hits += hits_in_scope(last, matches_as_corrected(self.collection.pk, last, typed))
        return self.get_paginated_response(HitSerializer(hits, many=True).data)

    def _page_of(self, ranked: Any) -> Sequence[int]:
        return [int(key) for key in self.paginate_queryset(ranked) or []]


class MissingLanguageSerializer(serializers.Serializer):
    language = serializers.CharField()
    pages = serializers.IntegerField()
    remedy = serializers.CharField()


class TextStateSerializer(serializers.Serializer):
    unread = serializers.IntegerField(help_text="Pages that OCR has not tried yet.")
    missing = MissingLanguageSerializer(many=True, help_text="Pages that wait for a language.")
    obstacle = serializers.CharField(allow_blank=True)
    run = serializers.IntegerField(
        source="run.pk", allow_null=True, help_text="The one that reads them."
    )


class Unread(CollectionViewSet):
    queryset = Document.objects.none()
    serializer_class = TextStateSerializer
    pagination_class = None

    def retrieve(self, request: Request, **_: Any) -> Response:
        """What of the collection still awaits OCR."""
        return Response(TextStateSerializer(summaries.state_of(self.collection)).data)

    @extend_schema(request=None, responses={202: RunSerializer, 204: None})
    def read(self, request: Request, **_: Any) -> Response:
        """Read it in the background, also what an earlier run left."""
        run = tasks.read_the_rest(self.collection, user_of(request))
        return run_response(run) if run else Response(status=204)


DOCUMENT = "documents/<int:document_id>"
ROUTES: list[tuple[str, type[CollectionViewSet], Any, str]] = [
    (f"{DOCUMENT}/text/", Texts, {"get": "list"}, "document-text"),
    (
        f"{DOCUMENT}/text/<text_format:text_format>/",
        Downloads,
        {"get": "one"},
        "document-text-file",
    ),
    ("documents/text/<text_format:text_format>/", Downloads, {"get": "all"}, "document-text-files"),
    (
        f"{DOCUMENT}/pages/<int:number>/layers/",
        Layers,
        {"get": "list", "post": "choose"},
        "page-layers",
    ),
    ("hits/", Hits, {"get": "list"}, "hit-list"),
    ("unread/", Unread, {"get": "retrieve", "post": "read"}, "unread"),
]
urlpatterns = [
    path(f"collections/<int:collection_id>/{route}", view.as_view(actions), name=name)
    for route, view, actions, name in ROUTES
]
