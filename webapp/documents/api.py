from copy import deepcopy
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path, reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.sections import switches
from webapp.collections.viewsets import BinMixin, CollectionViewSet
from webapp.documents import analyses, deleting, image_service
from webapp.documents.choosing import ChoiceSerializer, chosen_in_call
from webapp.documents.downloads import OPAQUE, document_response
from webapp.documents.filters import document_filters
from webapp.documents.images import LONGEST_PX, page_response
from webapp.documents.matches import attach_matches
from webapp.documents.models import Document, Page
from webapp.documents.tiles import MEMBERS
from webapp.parts import analyses as all_analyses
from webapp.runs.api import RunSerializer, run_response
from webapp.ui.api import Router, validated
from webapp.ui.exports import ExportMixin
from webapp.ui.parsing import EncodingSerializer


class DocumentSerializer(serializers.ModelSerializer):
    predicted_year = serializers.IntegerField(
        read_only=True, allow_null=True, help_text="The `year`, if it is only suggested."
    )

    other_ids = serializers.ListField(
        source="other_id_list",
        child=serializers.CharField(),
        read_only=True,
        help_text="Those that its package gave, such as a URN.",
    )

    class Meta:
        model = Document
        read_only_fields = [
            "title",
            "path",
            "format",
            "sha256",
            "size_bytes",
            "page_count",
            "has_text",
            "warning",
            "created_at",
            "uuid",
            "year_origin",
        ]
        fields = [
            "id",
            "name",
            "catalogue_id",
            "year",
            "group",
            *read_only_fields,
            "predicted_year",
            "other_ids",
        ]

    def get_fields(self) -> dict[str, serializers.Field]:
        added = {column.name: deepcopy(column.api_field) for column in analyses.columns()}
        return super().get_fields() | added

    @transaction.atomic
    def update(self, document: Document, given: dict[str, Any]) -> Document:
        """Only the given columns are written, so that a colleague's change of another stays."""
        # A year that the model has guessed too is then no longer a guess.
        if "year" in given and (given["year"] != document.year or document.predicted_year):
            by = user_of(self.context["request"])
            set_year = next(one.set_year for one in all_analyses() if one.set_year)
            set_year(document, given["year"], by)
        given.pop("year", None)
        Document.objects.filter(pk=document.pk).update(**given)
        document.refresh_from_db()
        return document


class MatchSerializer(serializers.Serializer):
    field = serializers.CharField(
        help_text="A field of the document or its record, `text`, or a `within`."
    )
    page = serializers.IntegerField(allow_null=True)
    snippet = serializers.CharField(allow_blank=True, help_text="Plain text.")


class ListedDocumentSerializer(DocumentSerializer):
    matches = MatchSerializer(many=True, read_only=True, help_text="Where `q` was found.")

    class Meta(DocumentSerializer.Meta):
        fields = [*DocumentSerializer.Meta.fields, "matches"]


class AnalyseSerializer(serializers.Serializer):
    analysis = serializers.ChoiceField(list(dict(switches())))
    again = serializers.BooleanField(default=False, help_text="Also those that have a result.")


class TableSerializer(EncodingSerializer):
    file = serializers.FileField(help_text="CSV or XLSX.")


class TableOutcomeSerializer(serializers.Serializer):
    taken = serializers.IntegerField(help_text="The documents or pages that were changed.")
    unchanged = serializers.IntegerField(help_text="Those of which it said nothing new.")
    problems = serializers.ListField(
        source="all_problems",
        child=serializers.CharField(),
        help_text="What was left out, and why.",
    )
    unused_columns = serializers.ListField(child=serializers.CharField())


class BatchSerializer(serializers.Serializer):
    batch = serializers.CharField(source="key", help_text="By which it is restored as a whole.")
    count = serializers.IntegerField(read_only=True)
    run = serializers.IntegerField(
        source="run.pk", read_only=True, allow_null=True, help_text="It does the work, if many."
    )
    problems = serializers.ListField(child=serializers.CharField(), read_only=True)


def _batch_response(batch: deleting.Batch) -> Response:
    return Response(BatchSerializer(batch).data, 202 if batch.run else 200)


class Documents(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    BinMixin,
    ExportMixin,
    CollectionViewSet,
):
    """A collection's documents."""

    queryset = Document.objects.all()
    serializer_class = DocumentSerializer
    filterset_class = document_filters()
    export_name = "documents"
    roles = {"delete_many": Role.OWNER, "restore_many": Role.OWNER}

    def get_queryset(self) -> QuerySet[Document]:
        return analyses.with_columns(super().get_queryset())

    def get_serializer_class(self) -> type[serializers.BaseSerializer]:
        return ListedDocumentSerializer if self.action == "list" else super().get_serializer_class()

    def paginate_queryset(self, queryset: Any) -> Any:
        documents = super().paginate_queryset(queryset) or []
        asked = self.request.query_params
        attach_matches(documents, asked.get("q", ""), asked.get("within", ""))
        return documents

    @extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})
    @action(detail=True)
    def original(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """The file as it was uploaded; for a volume, a ZIP of its pages."""
        return document_response(self.get_object())

    @extend_schema(request=AnalyseSerializer, responses={202: RunSerializer})
    @action(detail=False, methods=["post"])
    def analyse(self, request: Request, **_: Any) -> Response:
        """Run an analysis on the documents whose result is missing or stale."""
        given = validated(AnalyseSerializer, request)
        run = analyses.start_analysis(
            self.collection, given["analysis"], by=user_of(request), again=given["again"]
        )
        return run_response(run)

    @extend_schema(
        request=ChoiceSerializer,
        responses={200: BatchSerializer, 202: BatchSerializer},
        filters=True,
    )
    @action(detail=False, methods=["post"], url_path="delete")
    def delete_many(self, request: Request, **_: Any) -> Response:
        """Move documents to the bin, as one batch."""
        matching = self.filter_queryset(self.get_queryset())
        ids = chosen_in_call(validated(ChoiceSerializer, request), self.collection, matching)
        return _batch_response(deleting.delete_documents(self.collection, ids, by=user_of(request)))

    @extend_schema(request=BatchSerializer, responses={200: BatchSerializer, 202: BatchSerializer})
    @action(detail=False, methods=["post"], url_path="restore")
    def restore_many(self, request: Request, **_: Any) -> Response:
        """Bring back all that the bin has of a batch."""
        key, by = validated(BatchSerializer, request)["key"], user_of(request)
        return _batch_response(deleting.restore_documents(self.collection, key, by=by))


class PageSerializer(serializers.ModelSerializer):
    class Meta:
        model = Page
        fields = ["number", "label", "file_name", "has_image", "width", "height", "text"]


class ImageSizeSerializer(serializers.Serializer):
    size = serializers.ChoiceField(list(LONGEST_PX), default="view")


image_schema = extend_schema(
    parameters=[ImageSizeSerializer], responses={(200, "image/jpeg"): OpenApiTypes.BINARY}
)


def requested_size(request: Request) -> str:
    query = ImageSizeSerializer(data=request.query_params)
    query.is_valid(raise_exception=True)
    return query.validated_data["size"]


class Pages(mixins.ListModelMixin, mixins.RetrieveModelMixin, CollectionViewSet):
    """A document's pages, numbered from 1."""

    queryset = Page.objects.all()
    serializer_class = PageSerializer
    lookup_field = "number"
    url_lookups = {"collection_id": "document__collection", "document_id": "document"}

    @image_schema
    @action(detail=True)
    def image(self, request: Request, **_: Any) -> HttpResponse:
        """The upright page as a JPEG. That of a page without `has_image` says so."""
        return page_response(self.get_object(), requested_size(request))


IIIF_PARAMETERS = ("region", "size", "rotation", "file_name")


class ImageService(CollectionViewSet):
    """A page by the IIIF Image API 3.0. One without `has_image` has no service."""

    queryset = Page.objects.select_related("document")
    lookup_field, url_lookups = Pages.lookup_field, Pages.url_lookups

    def _page(self) -> Page:
        return image_service.pictured(self.get_object())

    def _base_url(self) -> str:
        return self.request.build_absolute_uri(reverse("api:page-iiif", kwargs=self.kwargs))

    @extend_schema(operation_id="pages_iiif_base", responses={303: None})
    def base(self, request: Request, **_: Any) -> HttpResponse:
        """The base URI of the page's IIIF image service, which leads to its `info.json`."""
        self._page()
        return image_service.base_response(self._base_url())

    @extend_schema(
        operation_id="pages_iiif_info",
        responses={
            (200, image_service.JSON_LD): OpenApiTypes.OBJECT,
            (200, "application/json"): OpenApiTypes.OBJECT,
        },
    )
    def info(self, request: Request, **_: Any) -> HttpResponse:
        """The page's size in pixels, and its tiles."""
        return image_service.info_response(request, self._page(), self._base_url())

    @extend_schema(
        operation_id="pages_iiif_cutout",
        parameters=[OpenApiParameter(name, str, OpenApiParameter.PATH) for name in IIIF_PARAMETERS],
        responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
    )
    def cutout(self, request: Request, **given: Any) -> HttpResponse:
        """A part of the page, such as `0,0,1024,1024/512,/0/default.jpg`."""
        asked = {name: given[name] for name in IIIF_PARAMETERS}
        return image_service.cutout_response(request, self._page(), MEMBERS, **asked)


IN_COLLECTION = "collections/<int:collection_id>"
router = Router()
router.register(f"{IN_COLLECTION}/documents", Documents, basename="document")
router.register(f"{IN_COLLECTION}/documents/<int:document_id>/pages", Pages, basename="page")
SERVICE = f"{IN_COLLECTION}/documents/<int:document_id>/pages/<int:number>/iiif"
urlpatterns = [
    *router.urls,
    path(SERVICE, ImageService.as_view({"get": "base"}), name="page-iiif"),
    path(f"{SERVICE}/info.json", ImageService.as_view({"get": "info"}), name="page-iiif-info"),
    path(
        f"{SERVICE}/<region>/<size>/<rotation>/<file_name>",
        ImageService.as_view({"get": "cutout"}),
        name="page-iiif-cutout",
    ),
]
