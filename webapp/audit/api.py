from typing import Any

from django.db.models import BigIntegerField
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from engine.audit import rendering
from engine.audit.report import Audit
from webapp.audit import reports, summaries
from webapp.audit.fields import RateField
from webapp.audit.filters import PageFilters, VolumeFilters
from webapp.audit.models import VolumeQuality
from webapp.audit.rereading import api as rereading
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.models import Page
from webapp.ui.api import Router
from webapp.ui.exports import ExportMixin, download_response


class RatesSerializer(serializers.Serializer):
    estimated_cer = RateField(source="cer", help_text="Null if it cannot be judged.")
    estimated_low = RateField(source="low", help_text="With the next, the 90% range.")
    estimated_high = RateField(source="high")


class TotalSerializer(RatesSerializer):
    pages = serializers.IntegerField(help_text="Those whose text is OCR and has been looked at.")
    judged_pages = serializers.IntegerField(source="judged")
    estimated_poor_pages = serializers.IntegerField(source="poor", help_text="Above 5%.")
    characters = serializers.IntegerField(help_text="Of the judged pages.")


class PageQualitySerializer(RatesSerializer):
    document = serializers.IntegerField(source="document_id")
    name = serializers.CharField(source="document.name")
    catalogue_id = serializers.CharField(source="document.catalogue_id")
    page = serializers.IntegerField(source="number")
    reason = serializers.CharField(allow_blank=True, help_text="Why it cannot be judged.")
    language = serializers.CharField(allow_blank=True)
    engine = serializers.CharField(allow_blank=True)
    characters = serializers.IntegerField()
    picture_read = serializers.BooleanField(source="is_picture_read")
    lost_lines = serializers.IntegerField(source="lost_count")

    def get_fields(self) -> dict[str, serializers.Field]:
        """What a row is comes first in a spreadsheet."""
        fields = super().get_fields()
        return {
            name: fields[name] for name in ("document", "name", "catalogue_id", "page")
        } | fields


class VolumeQualitySerializer(serializers.Serializer):
    document = serializers.IntegerField(source="pk")
    name = serializers.CharField(source="document.name")
    catalogue_id = serializers.CharField(source="document.catalogue_id")
    year = serializers.IntegerField(source="document.year", allow_null=True)
    delivery = serializers.IntegerField(source="delivery_id", allow_null=True)
    estimated_cer = RateField(source="total.cer", help_text="Null if no page can be judged.")
    estimated_low = RateField(source="total.low", help_text="With the next, the 90% range.")
    estimated_high = RateField(source="total.high")
    redo = serializers.BooleanField(source="total.is_poor", help_text="By the estimate.")
    pages = serializers.IntegerField(source="document.page_count")
    judged_pages = serializers.IntegerField(source="judged")
    estimated_poor_pages = serializers.IntegerField(source="poor")
    unjudged_pages = serializers.IntegerField(source="total.unjudged")
    waiting_pages = serializers.IntegerField(source="waiting")
    pages_with_lost_lines = serializers.IntegerField()
    characters = serializers.IntegerField()
    reread_pages = serializers.IntegerField(source="document.gain.pages", allow_null=True)
    reread_estimated_before = RateField(source="document.gain.before")
    reread_estimated_after = RateField(source="document.gain.after")


class QualityGroupSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    total = TotalSerializer()


class QualityRegionSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    estimated_cer = RateField(source="cer")
    characters = serializers.IntegerField()


class LeftOutSerializer(serializers.Serializer):
    reason = serializers.CharField()
    pages = serializers.IntegerField()


class AuditSerializer(serializers.Serializer):
    total = TotalSerializer()
    volumes = serializers.IntegerField(source="volume_count")
    volumes_to_redo = serializers.IntegerField(source="redo_count")
    by = serializers.DictField(
        source="breakdowns",
        child=QualityGroupSerializer(many=True),
        help_text="By `delivery`, `year`, `language`, `genre` and `engine`.",
    )
    regions = QualityRegionSerializer(many=True)
    without_estimate = LeftOutSerializer(source="left_out", many=True)


class ScopeSerializer(serializers.Serializer):
    delivery = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=BigIntegerField.MAX_BIGINT,
        help_text="The id of an upload. Only the volumes that it was the last to bring.",
    )


class PageEstimateSerializer(RatesSerializer):
    reason = serializers.CharField(allow_blank=True, help_text="Why there is no rate.")
    language = serializers.CharField(allow_blank=True)
    doubted = serializers.ListField(child=serializers.CharField(), help_text="The words, in order.")
    lost_lines = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="x0, y0, x1 and y1 of each, in fractions of the page.",
    )


class PageQualities(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """The estimate for each page whose text is OCR, the worst first."""

    queryset = reports.pages_with_documents()
    serializer_class = PageQualitySerializer
    filterset_class = PageFilters
    export_name = "estimated-page-quality"


class VolumeQualities(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """The estimate for each document that has OCR, the worst first."""

    queryset = reports.volumes_with_documents()
    serializer_class = VolumeQualitySerializer
    filterset_class = VolumeFilters
    export_name = "estimated-volume-quality"


class Audits(CollectionViewSet):
    queryset = VolumeQuality.objects.none()
    serializer_class = AuditSerializer
    pagination_class = None

    @extend_schema(parameters=[ScopeSerializer])
    def retrieve(self, request: Request, **_: Any) -> Response:
        """The estimated quality of the collection's OCR, in all and by groups."""
        return Response(AuditSerializer(self._audit(is_file=False)).data)

    @extend_schema(
        parameters=[ScopeSerializer], responses={(200, "text/html"): OpenApiTypes.BINARY}
    )
    def report(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """The audit report, as one HTML file that needs no other."""
        page = rendering.document(self._audit(is_file=True))
        return download_response("ocr-audit.html", "text/html; charset=utf-8", [page.encode()])

    def _audit(self, *, is_file: bool) -> Audit:
        given = ScopeSerializer(data=self.request.query_params)
        given.is_valid(raise_exception=True)
        pk = given.validated_data.get("delivery")
        delivery = get_object_or_404(self.collection.uploads, pk=pk) if pk else None
        return reports.Scope(self.collection, delivery, is_file).audit()


class PageEstimates(CollectionViewSet):
    queryset = Page.objects.all()
    serializer_class = PageEstimateSerializer
    lookup_field = "number"
    url_lookups = {"collection_id": "document__collection", "document_id": "document"}

    def retrieve(self, request: Request, **_: Any) -> Response:
        """The estimate for the text that a page has in use, with the words that it doubts."""
        page = self.get_object()
        estimate = summaries.estimate_of(page)
        found = vars(estimate) | {
            "doubted": summaries.doubted_words(page),
            "lost_lines": [line.box for line in estimate.lost],
        }
        return Response(PageEstimateSerializer(found).data)


COLLECTION = "collections/<int:collection_id>"
router = Router()
router.register(f"{COLLECTION}/quality/pages", PageQualities, basename="page-quality")
router.register(f"{COLLECTION}/quality/volumes", VolumeQualities, basename="volume-quality")
urlpatterns = [
    path(f"{COLLECTION}/quality/", Audits.as_view({"get": "retrieve"}), name="quality"),
    path(f"{COLLECTION}/quality/report/", Audits.as_view({"get": "report"}), name="quality-report"),
    path(
        f"{COLLECTION}/documents/<int:document_id>/pages/<int:number>/quality/",
        PageEstimates.as_view({"get": "retrieve"}),
        name="page-estimate",
    ),
    *router.urls,
    *rereading.urlpatterns,
]
