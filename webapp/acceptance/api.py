from typing import Any

from django.db.models import BigIntegerField, QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django_filters import BooleanFilter, FilterSet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.audit.counting import Rule
from webapp.acceptance import checking
from webapp.acceptance.drawing import start_check
from webapp.acceptance.forms import parse_level
from webapp.acceptance.models import RULES, AcceptanceCheck, Answer, DrawnLine, FramedVolume
from webapp.acceptance.report import Report, for_listing, for_showing, report_file
from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.images import page_response
from webapp.transcribing.editor import LineSerializer
from webapp.transcribing.pictures import line_response
from webapp.ui.api import Router, validated
from webapp.ui.exports import download_response


def _id_field(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=1, max_value=BigIntegerField.MAX_BIGINT, required=False, help_text=help_text
    )


class NewAcceptanceCheckSerializer(serializers.Serializer):
    required = serializers.CharField(  # type: ignore[assignment]
        max_length=20, help_text="The character accuracy, as 0.98 or 98%."
    )
    rule = serializers.ChoiceField(RULES, default=Rule.READING.value)
    upload = _id_field("The delivery to check. Without this or `document`, the whole collection.")
    document = _id_field("The one volume to check.")

    def validate_required(self, value: str) -> float:
        return parse_level(value)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "upload" in attrs and "document" in attrs:
            raise serializers.ValidationError("Give an upload or a document, not both.")
        return attrs


class AcceptanceCheckSerializer(serializers.ModelSerializer):
    subject = serializers.CharField()
    started_by = serializers.CharField(allow_null=True)
    ended_by = serializers.CharField(allow_null=True, help_text="The editor who gave it up.")
    reservations = serializers.SerializerMethodField(help_text="To be quoted with the verdict.")
    is_current = serializers.SerializerMethodField(
        help_text="False once the pages or text in its scope have changed."
    )

    class Meta:
        model = AcceptanceCheck
        fields = [
            *("id", "scope", "upload", "document", "subject", "required", "rule", "seed", "state"),
            *("accuracy", "low", "high", "lines_counted", "draws_counted", "is_pass_withheld"),
            *("is_current", "reservations", "pages", "sources", "pages_unsearched"),
            *("pages_without_picture", "pages_without_text", "pages_born_digital"),
            *("run", "started_by", "started_at", "drawn_at", "ended_by", "ended_at"),
        ]
        extra_kwargs = {"accuracy": {"help_text": "Measured. Its 95% interval is `low` to `high`."}}

    def to_representation(self, instance: AcceptanceCheck) -> dict[str, Any]:
        self._report = Report(instance)
        return super().to_representation(instance)

    def get_reservations(self, _: AcceptanceCheck) -> list[str]:
        return self._report.reservations

    def get_is_current(self, _: AcceptanceCheck) -> bool:
        return not any(self._report.drift)


class VolumeToRedoSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="document.name")
    estimated_accuracy = serializers.FloatField(source="accuracy")
    estimated_low = serializers.FloatField(source="least")
    estimated_high = serializers.FloatField(source="most")

    class Meta:
        model = FramedVolume
        fields = [
            "document",
            "name",
            "pages",
            "estimated_accuracy",
            "estimated_low",
            "estimated_high",
        ]


class LineAnswerSerializer(serializers.ModelSerializer):
    by = serializers.CharField(allow_null=True)

    class Meta:
        model = Answer
        fields = ["id", "outcome", "text", "characters", "errors", "by", "at", "is_superseded"]


class NewLineAnswerSerializer(LineSerializer):
    supersedes = _id_field("To correct a line, the id of its present answer.")


class DrawnLineSerializer(serializers.ModelSerializer):
    document = serializers.IntegerField(source="own_page.document_id", allow_null=True)
    page = serializers.IntegerField(source="own_page.number", allow_null=True)
    box = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    is_lost = serializers.BooleanField(
        help_text="Whether it is print that the OCR has no text for."
    )
    answers = LineAnswerSerializer(many=True)

    class Meta:
        model = DrawnLine
        fields = [
            *("id", "number", "document", "page", "text", "doubts", "box", "is_lost"),
            *("probability", "forecast_characters", "forecast_errors", "answers"),
        ]

    def to_representation(self, instance: DrawnLine) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if not instance.own_page:
            for part in (shown, *shown["answers"]):
                part["text"] = ""
        return shown


class DealtSerializer(serializers.Serializer):
    line = DrawnLineSerializer(allow_null=True, help_text="Null if the check needs no more.")


class AcceptanceChecks(mixins.ListModelMixin, mixins.RetrieveModelMixin, CollectionViewSet):
    """Random samples of lines, by which people prove whether OCR meets a required accuracy."""

    queryset = for_listing(AcceptanceCheck.objects.all())
    serializer_class = AcceptanceCheckSerializer
    roles = {"deal": Role.REVIEWER}

    @extend_schema(request=NewAcceptanceCheckSerializer, responses={202: AcceptanceCheckSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Start a check. Its `state` is `drawing` until its lines are ready."""
        given, collection = validated(NewAcceptanceCheckSerializer, request), self.collection
        subject: Any = None
        if "upload" in given:
            subject = get_object_or_404(collection.uploads, pk=given["upload"])
        elif "document" in given:
            subject = get_object_or_404(collection.documents, pk=given["document"])
        rule, by = Rule(given["rule"]), user_of(request)
        check = start_check(collection, subject, given["required"], rule, by=by)
        return Response(self.get_serializer(check).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None, responses=DealtSerializer)
    @action(detail=True, methods=["post"])
    def deal(self, request: Request, **_: Any) -> Response:
        """The next line for you to check, which is kept for you for two minutes."""
        hand = checking.deal(self.get_object(), user_of(request))
        return Response(DealtSerializer({"line": hand[0] if hand else None}).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def end(self, request: Request, **_: Any) -> Response:
        """Leave it undecided. It stays on record."""
        checking.end_check(self.get_object(), user_of(request))
        return Response(self.get_serializer(self.get_object()).data)

    @extend_schema(responses=VolumeToRedoSerializer(many=True))
    @action(detail=True, url_path="volumes-to-redo", url_name="volumes")
    def volumes(self, request: Request, **_: Any) -> Response:
        """Those whose estimate was below the level, the worst first. They were not measured."""
        page = self.paginate_queryset(Report(self.get_object()).volumes_to_redo)
        return self.get_paginated_response(VolumeToRedoSerializer(page, many=True).data)

    @extend_schema(responses={(200, "text/html"): OpenApiTypes.BINARY})
    @action(detail=True)
    def report(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """The acceptance report, as one HTML file that needs no other."""
        check = self.get_object()
        name, page = f"acceptance-report-{check.pk}.html", report_file(check)
        return download_response(name, "text/html; charset=utf-8", [page.encode()])


class DrawnLineFilters(FilterSet):
    checked = BooleanFilter(method="by_answer")

    def by_answer(self, lines: QuerySet[DrawnLine], _: str, wanted: bool) -> QuerySet[DrawnLine]:
        return lines.filter(answers__is_superseded=False) if wanted else lines.filter(answers=None)


class DrawnLines(mixins.ListModelMixin, mixins.RetrieveModelMixin, CollectionViewSet):
    """A check's lines, in the order in which they were first drawn."""

    queryset = for_showing(DrawnLine.objects.prefetch_related("acceptance"))
    serializer_class = DrawnLineSerializer
    filterset_class = DrawnLineFilters
    url_lookups = {"collection_id": "acceptance__collection", "check_id": "acceptance"}
    roles = {"answer": Role.REVIEWER}

    @extend_schema(request=NewLineAnswerSerializer, responses=LineAnswerSerializer)
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, **_: Any) -> Response:
        """Say what the line says, or correct that. The check's result follows at once."""
        line, given = self.get_object(), validated(NewLineAnswerSerializer, request)
        answer = checking.give_answer(line, by=user_of(request), **given)
        return Response(LineAnswerSerializer(answer).data)

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    @action(detail=True)
    def image(self, request: Request, **_: Any) -> HttpResponse:
        """The line as a JPEG, or its whole page if it has no `box`."""
        line = self.get_object()
        if not (page := line.own_page):
            raise Http404
        if not line.box:
            return page_response(page, "view")
        return line_response(page.original_id, page.index, line.box, line.turn)


CHECKS = "collections/<int:collection_id>/acceptance-checks"
router = Router()
router.register(CHECKS, AcceptanceChecks, basename="acceptance-check")
router.register(f"{CHECKS}/<int:check_id>/drawn-lines", DrawnLines, basename="drawn-line")
urlpatterns = router.urls
