from typing import Any

from django.db.models import BigIntegerField
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.export import TABLE_FORMATS
from webapp.accounts.models import user_of
from webapp.collections.viewsets import CollectionViewSet
from webapp.findings import accepting
from webapp.findings.filters import FindingFilters
from webapp.findings.groups import for_showing
from webapp.findings.models import Finding
from webapp.findings.spreadsheet import workbook_of
from webapp.findings.titles import given_title
from webapp.ui.api import Router, validated
from webapp.ui.exports import ExportMixin, download_response, export_schema


class FindingSerializer(serializers.ModelSerializer):
    document_name = serializers.CharField(source="document.name", default="")
    title = serializers.CharField(source="given_title", help_text="Empty if it is only a guess.")
    catalogue_id = serializers.CharField(source="document.catalogue_id", default="")
    page = serializers.IntegerField(
        source="own_page.number", allow_null=True, help_text="Its place in the document, from 1."
    )
    page_label = serializers.CharField(source="own_page.label", default="")
    accepted_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Finding
        fields = [
            "id",
            "document_name",
            "title",
            "page",
            "page_label",
            "kind",
            "path",
            "message",
            "state",
            "note",
            "accepted_by",
            "settled_at",
            "document",
            "catalogue_id",
            "upload",
        ]
        extra_kwargs = {
            "settled_at": {"help_text": "When it was accepted or mended."},
            "upload": {"help_text": "The one in which it was first seen."},
        }


class NamedFindingsSerializer(serializers.Serializer):
    findings = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=BigIntegerField.MAX_BIGINT),
        min_length=1,
        max_length=accepting.MOST_AT_ONCE,
    )


class AcceptanceSerializer(NamedFindingsSerializer):
    note = serializers.CharField(max_length=accepting.NOTE_LENGTH)


class SettledSerializer(serializers.Serializer):
    changed = serializers.ListField(child=serializers.IntegerField())
    already = serializers.ListField(
        child=serializers.IntegerField(), help_text="Those that were in that state, and stay so."
    )
    mended = serializers.ListField(child=serializers.IntegerField())


class Findings(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """What is wrong with what was uploaded. Mended ones are left out unless `state` asks."""

    queryset = for_showing(Finding.objects.all()).annotate(
        given_title=given_title("document__record")
    )
    serializer_class = FindingSerializer
    filterset_class = FindingFilters
    export_name = "findings"

    @export_schema
    @action(detail=False, url_path="export/<table_format:extension>")
    def export(self, request: Request, extension: str, **_: Any) -> StreamingHttpResponse:
        """CSV and JSON have the list's keys. XLSX is laid out for a vendor to read."""
        if extension != "xlsx":
            return super().export(request, extension)
        chunks = workbook_of(self.filter_queryset(self.get_queryset()))
        return download_response("findings.xlsx", TABLE_FORMATS[extension].media_type, chunks)

    @extend_schema(request=AcceptanceSerializer, responses=SettledSerializer)
    @action(detail=False, methods=["post"])
    def accept(self, request: Request, **_: Any) -> Response:
        """Accept those of these findings that are open."""
        given, by = validated(AcceptanceSerializer, request), user_of(request)
        settled = accepting.accept(self.collection, given["findings"], given["note"], by)
        return Response(SettledSerializer(settled).data)

    @extend_schema(request=NamedFindingsSerializer, responses=SettledSerializer)
    @action(detail=False, methods=["post"])
    def reopen(self, request: Request, **_: Any) -> Response:
        """Take back the acceptance of these findings."""
        ids = validated(NamedFindingsSerializer, request)["findings"]
        return Response(SettledSerializer(accepting.reopen(self.collection, ids)).data)


router = Router()
router.register("collections/<int:collection_id>/findings", Findings, basename="finding")
urlpatterns = router.urls
