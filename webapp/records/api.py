from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from engine.catalogue.names import KINDS
from engine.records.suggestion import FIELD_LABELS, SEPARATOR
from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.api import TableOutcomeSerializer, TableSerializer
from webapp.labels.api import SeenSerializer
from webapp.labels.changes import review
from webapp.labels.models import Origin
from webapp.records import catalogue
from webapp.records.filters import RecordFilters
from webapp.records.importing import import_records
from webapp.records.labelling import RecordLabelling
from webapp.records.models import DocumentRecord
from webapp.records.tables import fingerprint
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
    confirmed_fields = serializers.SerializerMethodField(help_text="Those that a person checked.")
    headings = serializers.SerializerMethodField(help_text="The authors as a catalogue files them.")
    disputed = serializers.CharField(help_text="The imported fields that the document contradicts.")
    guesses = serializers.SerializerMethodField(
        help_text="By these an import tells which machine-made values were edited."
    )

    class Meta:
        model = DocumentRecord
        fields = [
            *("document", "name", "path", "catalogue_id"),
            *("machine_made", "confirmed", "needs_review", "confidence", "model", "note"),
            *("predicted_year", "headings", "confirmed_fields", "disputed", "guesses"),
        ]

    def get_fields(self) -> dict[str, serializers.Field]:
        own = list(super().get_fields().items())
        values = {
            name: serializers.CharField(source=f"entries.{name}.text") for name in FIELD_LABELS
        }
        at = self.Meta.fields.index("machine_made")
        return dict(own[:at]) | values | dict(own[at:])

    def get_machine_made(self, record: DocumentRecord) -> str:
        return " ".join(name for name, one in record.entries.items() if one.is_machine_made)

    def get_confirmed_fields(self, record: DocumentRecord) -> str:
        entries = record.entries.values()
        return " ".join(one.name for one in entries if one.origin == Origin.REVIEWED)

    def get_headings(self, record: DocumentRecord) -> str:
        return SEPARATOR.join(str(one.name) for one in record.names)

    def get_guesses(self, record: DocumentRecord) -> str:
        entries = record.entries.values()
        return " ".join(
            f"{one.name}:{fingerprint(one.text)}" for one in entries if one.is_machine_made
        )


class NameSerializer(serializers.Serializer):
    printed = serializers.CharField(source="name.printed", help_text="As `authors` has it.")
    kind = serializers.ChoiceField(KINDS, source="name.kind", required=False)
    family = serializers.CharField(source="name.family", required=False, allow_blank=True)
    given = serializers.CharField(source="name.given", required=False, allow_blank=True)
    origin = serializers.CharField(read_only=True, help_text="Who divided it.")


class RecordDetailSerializer(RecordSerializer):
    """`suggested` has each of the model's values with its confidence, page and boxes."""

    names = NameSerializer(many=True)

    class Meta(RecordSerializer.Meta):
        fields = [*RecordSerializer.Meta.fields, "names", "suggested"]


class RecordCorrectionSerializer(SeenSerializer):
    names = NameSerializer(many=True, required=False, help_text="Just those to correct.")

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

    @extend_schema(request=RecordCorrectionSerializer, responses=RecordDetailSerializer)
    def partial_update(self, request: Request, document_id: int, **_: Any) -> Response:
        """Confirm or correct the given fields. An empty one says that there is no such value."""
        document = get_object_or_404(self.collection.documents, pk=document_id)
        values = validated(RecordCorrectionSerializer, request)
        seen = values.pop("seen")
        if "names" in values:
            values["names"] = [one.get("name", {}) for one in values["names"]]
        answers = {document.pk: values}
        review(self.collection, RecordLabelling(), answers, by=user_of(request), seen=seen)
        return Response(RecordDetailSerializer(self.get_queryset().get(pk=document_id)).data)


class RecordFileSerializer(TableSerializer):
    file = serializers.FileField(help_text="CSV, XLSX, MARC, MARCXML, MODS or Dublin Core.")


class Imports(CollectionViewSet):
    parser_classes = [MultiPartParser]

    @extend_schema(request=TableSerializer, responses=TableOutcomeSerializer)
    def details(self, request: Request, **_: Any) -> Response:
        """Set catalogue ids, years and groups from a table."""
        given = validated(TableSerializer, request)
        outcome = import_records(self.collection, by=user_of(request), only_details=True, **given)
        return Response(TableOutcomeSerializer(outcome).data)

    @extend_schema(request=RecordFileSerializer, responses=TableOutcomeSerializer)
    def records(self, request: Request, **_: Any) -> Response:
        """Import the library's own records, each for the document that it describes."""
        given = validated(RecordFileSerializer, request)
        outcome = import_records(self.collection, by=user_of(request), **given)
        return Response(TableOutcomeSerializer(outcome).data)


router = Router()
router.register("collections/<int:collection_id>/records", Records, basename="record")
urlpatterns = [
    *router.urls,
    *catalogue.urlpatterns,
    path(
        "collections/<int:collection_id>/documents/details/",
        Imports.as_view({"post": "details"}),
        name="document-details",
    ),
    path(
        "collections/<int:collection_id>/records/import/",
        Imports.as_view({"post": "records"}),
        name="record-import",
    ),
]
