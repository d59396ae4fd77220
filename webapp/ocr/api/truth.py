"""A test set's pages and the versions of their text."""

from typing import Any

from django.http import Http404, HttpResponse, StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.documents.api import image_schema, requested_size
from webapp.documents.images import image_response
from webapp.ocr import verification
from webapp.ocr.api import serializers
from webapp.ocr.api.sets import InTestSet
from webapp.ocr.conditions import set_conditions
from webapp.ocr.corrections import correct_page
from webapp.ocr.drafts import checking
from webapp.ocr.filters import TruthPageFilters
from webapp.ocr.models import TruthPage, TruthVersion
from webapp.ocr.truth_download import line_pairs_response, page_xml_response, truth_response
from webapp.ui.api import Router, validated
from webapp.ui.exports import ExportMixin


class TruthPages(mixins.ListModelMixin, mixins.RetrieveModelMixin, ExportMixin, InTestSet):
    """A test set's pages. One by itself comes with its current text."""

    queryset = TruthPage.objects.with_last_correction()
    filterset_class = TruthPageFilters
    roles = {"corrections": Role.REVIEWER}
    export_name = "ocr-truth-pages"

    def get_serializer_class(self) -> type[serializers.TruthPageSerializer]:
        if self.action == "retrieve":
            return serializers.TruthTextSerializer
        return serializers.TruthPageSerializer

    @image_schema
    @action(detail=True)
    def image(self, request: Request, **_: Any) -> HttpResponse:
        """The upright page as a JPEG."""
        page = self.get_object()
        if page.image_id is None:
            raise Http404
        return image_response(page.image_id, 0, requested_size(request))

    @extend_schema(
        request=serializers.TruthCorrectionSerializer,
        responses={201: serializers.TruthVersionSerializer},
    )
    @action(detail=True, methods=["post"])
    def corrections(self, request: Request, **_: Any) -> Response:
        """Replace the page's text in a new version; 409 if it has changed since `based_on`."""
        page = self.get_object()
        given = validated(serializers.TruthCorrectionSerializer, request)
        made = correct_page(page, by=user_of(request), **given)
        return Response(serializers.TruthVersionSerializer(made).data, status.HTTP_201_CREATED)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"], url_path="take-out")
    def take_out(self, request: Request, **_: Any) -> Response:
        """Take a page that awaits checking out of the set. Its draft is lost."""
        checking.take_out(self.get_object(), by=user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(
        request=serializers.PageConditionsSerializer, responses={204: None}, filters=True
    )
    @action(detail=False, methods=["post"])
    def conditions(self, request: Request, **_: Any) -> Response:
        """Set conditions on the given pages, or else on all that pass the filters."""
        given = validated(serializers.PageConditionsSerializer, request)
        pages = self.filter_queryset(self.get_queryset())
        if "pages" in given:
            if unknown := set(given["pages"]) - set(pages.values_list("pk", flat=True)):
                raise InputError(f"This list has no page with the id {min(unknown)}.")
            pages = pages.filter(pk__in=given["pages"])
        set_conditions(self.test_set, pages, given["conditions"])
        return Response(status=status.HTTP_204_NO_CONTENT)


class TruthVersions(mixins.ListModelMixin, InTestSet):
    """The upload, and then each correction."""

    queryset = TruthVersion.objects.select_related("made_by", "verified_by", "text", "page")
    serializer_class = serializers.TruthVersionSerializer
    lookup_field = "number"
    roles = {"verify": Role.REVIEWER, "withdraw": Role.REVIEWER}

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="verification")
    def verify(self, request: Request, **_: Any) -> Response:
        """Mark the current version as verified. The set's maker cannot."""
        version = self.get_object()
        verification.verify(version, by=user_of(request))
        return Response(self.get_serializer(version).data)

    @extend_schema(request=None, responses={204: None})
    @verify.mapping.delete
    def withdraw(self, request: Request, **_: Any) -> Response:
        """Take back your own verification."""
        verification.withdraw(self.get_object(), by=user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def download(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """A ZIP of this version's pages as plain text, with their current conditions."""
        return truth_response(self.get_object())

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True, url_path="page-xml")
    def page_xml(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """A ZIP of this version's pages as PAGE-XML, with their images and conditions."""
        return page_xml_response(self.get_object())

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True, url_path="line-pairs")
    def line_pairs(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """A ZIP with a picture and a text for each line that has a box, for training an engine."""
        return line_pairs_response(self.get_object())


router = Router()
router.register("test-sets/<int:test_set_id>/pages", TruthPages, "truth-page")
router.register("test-sets/<int:test_set_id>/versions", TruthVersions, "truth-version")
