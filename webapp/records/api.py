from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from engine.records.suggestion import FIELD_LABELS
from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.api import TableOutcomeSerializer, TableSerializer
from webapp.labels.api import SeenSerializer
from webapp.labels.changes import review
from webapp.labels.models import Origin
from webapp.records import catalogue
from webapp.records.details import import_details
from webapp.records.filters import RecordFilters
from webapp.records.labelling import RecordLabelling
from webapp.records.models import DocumentRecord
from webapp.ui.api import Router, validated
from webapp.ui.exports import ExportMixin


class RecordSerializer(serializers.ModelSerializer):
    """The current values. Several authors or keywords are parted by " | "."""

    name = serializers.CharField(source="document.name")
    path = serializers.CharField(source="document.path")
    catalogue_id = serializers.CharField(source="document.catalogue_id")
    predicted_year = serializers.IntegerField(source="document.predicted_year", allow_null=True)
    confirmed = serializers.BooleanField(source="is_confirmed")
    machine_made = serializers.SerializerMethodField(help_text="The fields that nobody checked.")

    class Meta:
        model = DocumentRecord
        fields = [
            *("document", "name", "path", "catalogue_id"),
            *("machine_made", "confirmed", "needs_review", "confidence", "model", "note"),
            "predicted_year",
        ]

    def get_fields(self) -> dict[str, serializers.Field]:
        own = list(super().get_fields().items())
        values = {
            name: serializers.CharField(source=f"entries.{name}.text") for name in FIELD_LABELS
        }
        at = self.Meta.fields.index("machine_made")
        return dict(own[:at]) | values | dict(own[at:])

    @extend_schema_field(str)
    def get_machine_made(self, record: DocumentRecord) -> str:
        entries = record.entries.values()
        return " ".join(one.name for one in entries if one.text and one.origin == Origin.PREDICTED)


class RecordDetailSerializer(RecordSerializer):
    """`suggested` has each of the model's values with its confidence, page and boxes."""

    class Meta(RecordSerializer.Meta):
        fields = [*RecordSerializer.Meta.fields, "suggested"]


class RecordCorrectionSerializer(SeenSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        values = {
            name: serializers.CharField(required=False, allow_blank=True) for name in FIELD_LABELS
        }
        return values | super().get_fields()


class Records(mixins.ListModelMixin, mixins.RetrieveModelMixin, ExportMixin, CollectionViewSet):
    """The catalogue record of each document, by the document's id."""

    queryset = DocumentRecord.objects.select_related("document")
    filterset_class = RecordFilters
    lookup_url_kwarg = "document_id"
    export_name = "records"
    roles = {"partial_update": Role.REVIEWER}

    def get_serializer_class(self) -> type[RecordSerializer]:
        return RecordDetailSerializer if self.action == "retrieve" else RecordSerializer

    @extend_schema(request=RecordCorrectionSerializer, responses=RecordSerializer)
    def partial_update(self, request: Request, document_id: int, **_: Any) -> Response:
        """Confirm or correct the given fields. An empty one says that there is no such value."""
        document = get_object_or_404(self.collection.documents, pk=document_id)
        values = validated(RecordCorrectionSerializer, request)
        seen = values.pop("seen")
        answers = {document.pk: values}
        review(self.collection, RecordLabelling(), answers, by=user_of(request), seen=seen)
        return Response(RecordSerializer(self.get_queryset().get(pk=document_id)).data)


class Details(CollectionViewSet):
    parser_classes = [MultiPartParser]

    @extend_schema(request=TableSerializer, responses=TableOutcomeSerializer)
    def details(self, request: Request, **_: Any) -> Response:
        """Set catalogue ids, years and groups from a table."""
        given = validated(TableSerializer, request)
        outcome = import_details(self.collection, by=user_of(request), **given)
        return Response(TableOutcomeSerializer(outcome).data)


router = Router()
router.register("collections/<int:collection_id>/records", Records, basename="record")
urlpatterns = [
    *router.urls,
    *catalogue.urlpatterns,
    path(
        "collections/<int:collection_id>/documents/details/",
        Details.as_view({"post": "details"}),
        name="document-details",
    ),
]
