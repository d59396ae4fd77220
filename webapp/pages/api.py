from dataclasses import asdict
from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from engine.packing import zip_chunks
from engine.pages.findings import Kind
from webapp.accounts.models import user_of
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.api import TableOutcomeSerializer, TableSerializer
from webapp.pages import exports, importing, pictures, summaries, thresholds, volumes
from webapp.pages.filters import PageFilters, kinds_shown
from webapp.pages.forms import LOWEST_THRESHOLD
from webapp.pages.models import PageResult, results_with_pages
from webapp.ui.api import Router, validated
from webapp.ui.exports import (
    ExportMixin,
    check_zip_members,
    download_response,
    export_schema,
    table_response,
)


class RegionSerializer(serializers.Serializer):
    kind = serializers.ChoiceField([kind.value for kind in Kind])
    confidence = serializers.FloatField(allow_null=True, help_text="Null if a person drew it.")
    box = serializers.ListField(
        child=serializers.FloatField(),
        help_text="x0, y0, x1 and y1, in fractions of the upright page from its top left.",
    )


def _guess(kind: Kind) -> serializers.BooleanField:
    return serializers.BooleanField(
        source=f"guesses.{kind}", allow_null=True, help_text="Null where a label speaks."
    )


class PageFindingSerializer(serializers.ModelSerializer):
    id = serializers.IntegerField(source="pk", help_text="The page's id, the subject of a review.")
    document = serializers.IntegerField(source="page.document_id")
    name = serializers.CharField(source="page.document.name")
    path = serializers.CharField(source="page.document.path")
    sha256 = serializers.CharField(source="page.document.sha256")
    catalogue_id = serializers.CharField(source="page.document.catalogue_id")
    page = serializers.IntegerField(source="page.number")
    page_file = serializers.CharField(source="page.file_name", help_text="If it is an image.")
    confirmed = serializers.BooleanField(source="is_confirmed")
    needs_review = serializers.BooleanField()
    regions = RegionSerializer(many=True)
    predicted_footnote = _guess(Kind.FOOTNOTE)
    predicted_table = _guess(Kind.TABLE)
    predicted_illustration = _guess(Kind.ILLUSTRATION)
    labelled_kinds = serializers.ListField(
        child=serializers.CharField(), help_text="Only of these do `origin` and `confirmed` speak."
    )

    class Meta:
        model = PageResult
        fields = [
            *("id", "document", "name", "path", "sha256", "catalogue_id", "page", "page_file"),
            *("footnote", "table", "origin", "confirmed", "needs_review"),
            *("footnote_confidence", "table_confidence", "regions", "model"),
            *("predicted_footnote", "predicted_table"),
            *(
                "illustration",
                "illustration_confidence",
                "predicted_illustration",
                "labelled_kinds",
            ),
        ]


class PageFindingDetailSerializer(PageFindingSerializer):
    texts = serializers.SerializerMethodField(help_text="The PDF's text in each region.")

    class Meta(PageFindingSerializer.Meta):
        fields = [*PageFindingSerializer.Meta.fields, "texts"]

    def get_texts(self, result: PageResult) -> list[str]:
        return [text for _, text in summaries.region_texts(result)]


def _threshold() -> serializers.FloatField:
    return serializers.FloatField(
        min_value=LOWEST_THRESHOLD, max_value=1, allow_null=True, required=False
    )


class ThresholdsSerializer(serializers.Serializer):
    """Null goes back to the model's own."""

    footnote = _threshold()
    table = _threshold()
    illustration = _threshold()
    choices = serializers.DictField(read_only=True, help_text="What to expect of each threshold.")


class YearShareSerializer(serializers.Serializer):
    year = serializers.IntegerField()
    pages = serializers.IntegerField(source="page_total")
    footnote_pages = serializers.IntegerField()
    table_pages = serializers.IntegerField()
    illustration_pages = serializers.IntegerField()


class PageLabelsSerializer(TableSerializer):
    file = serializers.FileField(help_text="CSV, XLSX, PAGE-XML, or a ZIP of PAGE-XML.")


class PageResults(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """The pages that have footnotes, tables or illustrations or, with `show`, other pages."""

    queryset = results_with_pages()
    serializer_class = PageFindingSerializer
    filterset_class = PageFilters
    export_name = "pages"

    @extend_schema(responses=PageFindingDetailSerializer)
    def retrieve(self, request: Request, pk: int, **_: Any) -> Response:
        return Response(
            PageFindingDetailSerializer(get_object_or_404(self.get_queryset(), pk=pk)).data
        )

    @export_schema
    @action(detail=False, url_path="regions/export/<table_format:extension>")
    def regions(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        """One row a region, in the original image's pixels."""
        kinds = kinds_shown(request.query_params.get("show"))
        rows = exports.region_rows(self.filter_queryset(self.get_queryset()), kinds)
        return table_response("regions", extension, exports.REGION_COLUMNS, rows)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY}, filters=True)
    @action(detail=False, url_path="page-xml")
    def page_xml(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """A ZIP with a PAGE-XML 2019 file for each page."""
        results = self.filter_queryset(self.get_queryset())
        check_zip_members(results.count())
        files = exports.page_xml_files(results)
        return download_response("page-xml.zip", "application/zip", zip_chunks(files))

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY}, filters=True)
    @action(detail=False)
    def pictures(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """A ZIP with each illustration as a PNG, and illustrations.csv, which names them."""
        results = self.filter_queryset(self.get_queryset())
        check_zip_members(results.filter(illustration=True).count())
        files = pictures.picture_files(results)
        return download_response("illustrations.zip", "application/zip", zip_chunks(files))

    @extend_schema(responses=YearShareSerializer(many=True))
    @action(detail=False, pagination_class=None, filterset_class=None)
    def years(self, request: Request, **_: Any) -> Response:
        """The pages of the documents whose year is known."""
        return Response(
            YearShareSerializer(volumes.shares_by_year(self.collection), many=True).data
        )

    @extend_schema(request=ThresholdsSerializer, responses=ThresholdsSerializer)
    @action(detail=False, methods=["get", "post"])
    def thresholds(self, request: Request, **_: Any) -> Response:
        """From which confidence each kind counts as found."""
        if request.method == "POST":
            given = validated(ThresholdsSerializer, request)
            thresholds.set_thresholds(self.collection, {Kind(k): v for k, v in given.items()})
        choices = {k: list(map(asdict, thresholds.choices(self.collection, k))) for k in Kind}
        current: dict[Any, Any] = {**thresholds.thresholds_of(self.collection), "choices": choices}
        return Response(ThresholdsSerializer(current).data)

    @extend_schema(request=PageLabelsSerializer, responses=TableOutcomeSerializer)
    @action(detail=False, methods=["post"], url_path="import", parser_classes=[MultiPartParser])
    def import_labels(self, request: Request, **_: Any) -> Response:
        given = validated(PageLabelsSerializer, request)
        outcome = importing.import_file(self.collection, by=user_of(request), **given)
        return Response(TableOutcomeSerializer(outcome).data)


router = Router()
router.register("collections/<int:collection_id>/page-results", PageResults, basename="page-result")
urlpatterns = router.urls
