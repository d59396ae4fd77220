"""Test data that Pressmark makes."""

from typing import Any

from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.utils.cache import patch_cache_control
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from engine.errors import InputError
from engine.ocr.conditions import MAX_CELL_LENGTH
from engine.ocr.synthesis.presets import PRESETS
from engine.ocr.synthesis.recipe import RANGES
from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import CollectionViewSet, collection_id_of
from webapp.documents.downloads import OPAQUE, original_response
from webapp.documents.images import BROWSER_CACHE_S
from webapp.ocr.models import ScanBatch, Synthesis, SynthesisFile, SyntheticPage
from webapp.ocr.synthesis import drafting, ordering
from webapp.ocr.synthesis.archives import archive_response
from webapp.ocr.synthesis.forms import LANGUAGE_CHOICES, MAX_NAME_LENGTH
from webapp.ui.api import Router, validated
from webapp.ui.parsing import JSONField, JSONParser

ORDER_FIELDS = ["id", "name", "engine", "state", "error", "run", "test_set", "test_run"]


class OrderSerializer(serializers.ModelSerializer):
    state = serializers.CharField(
        source="run.state", default="draft", help_text="“draft”, or else the state of `run`."
    )
    error = serializers.CharField(source="run.error", default="")


class SynthesisFileSerializer(serializers.ModelSerializer):
    class Meta:
        model = SynthesisFile
        fields = ["id", "name", "is_font"]


class SynthesisSerializer(OrderSerializer):
    recipe = serializers.SerializerMethodField()
    notes = serializers.ListField(child=serializers.CharField())
    page_count = serializers.IntegerField(source="pages.count")
    files = SynthesisFileSerializer(many=True)

    class Meta:
        model = Synthesis
        fields = [*ORDER_FIELDS, "page_count", "sheet_count", "notes", "recipe", "files"]

    def get_recipe(self, synthesis: Synthesis) -> dict[str, Any]:
        return {name: part for name, part in synthesis.recipe_record.items() if name != "own_text"}


class ScanBatchSerializer(OrderSerializer):
    class Meta:
        model = ScanBatch
        fields = [*ORDER_FIELDS, "file_name", "conditions"]


class SyntheticPageSerializer(serializers.ModelSerializer):
    class Meta:
        model = SyntheticPage
        fields = ["number", "name", "sheet", "conditions"]


class NewOrderSerializer(serializers.Serializer):
    name = serializers.CharField(required=False, allow_blank=True, max_length=MAX_NAME_LENGTH)
    engine = serializers.CharField(
        required=False, allow_blank=True, help_text="The key of an engine to run on the set."
    )


class NewSynthesisSerializer(NewOrderSerializer):
    language = serializers.ChoiceField(
        LANGUAGE_CHOICES, required=False, help_text="For several, use `languages` in the recipe."
    )
    preset = serializers.ChoiceField(list(PRESETS), required=False)
    recipe = JSONField(
        default=dict, help_text="Changes to the preset, with the keys of the answer's `recipe`."
    )
    text = serializers.FileField(required=False, help_text="Plain text to draw paragraphs from.")
    font_files = serializers.ListField(child=serializers.FileField(), required=False)
    kept_files = serializers.ListField(
        child=serializers.IntegerField(), default=list, help_text="Ids from an earlier `files`."
    )
    start = serializers.BooleanField(default=False, help_text="Start without a preview.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(attrs["recipe"], dict):
            raise serializers.ValidationError({"recipe": "Give a JSON object."})
        if ("language" in attrs) == ("languages" in attrs["recipe"]):
            raise serializers.ValidationError(
                {"language": "Give either this, or `languages` in the recipe."}
            )
        if "language" in attrs:
            attrs["recipe"]["languages"] = [attrs.pop("language")]
        return attrs


class NewScanBatchSerializer(NewOrderSerializer):
    scans = serializers.FileField(help_text="A ZIP of images, an image, a TIFF or a PDF.")
    device = serializers.CharField(required=False, allow_blank=True, max_length=MAX_CELL_LENGTH)
    resolution = serializers.IntegerField(
        required=False, min_value=int(RANGES["dpis"].least), max_value=int(RANGES["dpis"].most)
    )


class CollectionSyntheses(mixins.ListModelMixin, CollectionViewSet):
    """A collection's generated test data and its drafts, newest first."""

    queryset = Synthesis.objects.select_related("run")
    serializer_class = SynthesisSerializer
    parser_classes = [MultiPartParser, JSONParser]

    @extend_schema(request=NewSynthesisSerializer)
    def create(self, request: Request, **_: Any) -> Response:
        """Plan the pages. Nothing is made until it is started."""
        given = validated(NewSynthesisSerializer, request)
        starts, kept = given.pop("start"), self._files(given.pop("kept_files"))
        synthesis = drafting.draft(self.collection, kept_files=kept, **given)
        if starts:
            synthesis = ordering.start(synthesis, by=user_of(request))
        return Response(self.get_serializer(synthesis).data, status.HTTP_201_CREATED)

    def _files(self, ids: list[int]) -> list[SynthesisFile]:
        own = SynthesisFile.objects.filter(synthesis__collection=self.collection).in_bulk()
        if unknown := set(ids) - own.keys():
            raise InputError(f"This collection has no font or text with the id {min(unknown)}.")
        return [own[pk] for pk in ids]

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def fonts(self, request: Request, **_: Any) -> Response:
        """The names of the built-in and installed fonts, by script."""
        return Response(drafting.known_fonts())


class Syntheses(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, CollectionViewSet):
    """Generated test data. It can be deleted until it has become a test set."""

    queryset = Synthesis.objects.all()
    serializer_class = SynthesisSerializer
    url_lookups = {}
    roles = {"destroy": Role.EDITOR}

    def collection_id(self) -> int:
        return collection_id_of(Synthesis.objects.all(), self.kwargs["pk"])

    def perform_destroy(self, instance: Any) -> None:
        ordering.discard(instance)

    @extend_schema(request=None, responses={202: SynthesisSerializer})
    @action(detail=True, methods=["post"])
    def start(self, request: Request, **_: Any) -> Response:
        """Make the pages and their test set in the background, and then run the engine."""
        synthesis = ordering.start(self.get_object(), by=user_of(request))
        return Response(self.get_serializer(synthesis).data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(detail=True)
    def zip(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """The images, the truth as text and PAGE-XML, and the conditions, as generated."""
        ordering.require_made(synthesis := self.get_object())
        return archive_response(synthesis)

    @extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})
    @action(detail=True)
    def pdf(self, request: Request, **_: Any) -> FileResponse:
        """The numbered sheets, to print and scan."""
        ordering.require_made(synthesis := self.get_object())
        return original_response(synthesis.pdf_id, f"ocr-test-sheets-{synthesis.pk}.pdf")


class InSynthesis(CollectionViewSet):
    url_lookups = {"synthesis_id": "synthesis"}

    def collection_id(self) -> int:
        return collection_id_of(Synthesis.objects.all(), self.kwargs["synthesis_id"])


class SyntheticPages(mixins.ListModelMixin, InSynthesis):
    """The planned pages."""

    queryset = SyntheticPage.objects.defer("plan", "text", "page_xml")
    serializer_class = SyntheticPageSerializer
    lookup_field = "number"

    @extend_schema(responses={(200, "image/png"): OpenApiTypes.BINARY})
    @action(detail=True)
    def preview(self, request: Request, **_: Any) -> HttpResponse:
        """The page as it will be made, reduced to suit a screen."""
        response = HttpResponse(drafting.preview_png(self.get_object()), content_type="image/png")
        patch_cache_control(response, private=True, max_age=BROWSER_CACHE_S)
        return response


class ScanBatches(mixins.ListModelMixin, InSynthesis):
    """Scans of the printed sheets, newest first."""

    queryset = ScanBatch.objects.filter(run__collection__is_hidden=False).select_related("run")
    serializer_class = ScanBatchSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=NewScanBatchSerializer, responses={202: ScanBatchSerializer})
    def create(self, request: Request, synthesis_id: int) -> Response:
        """Make a test set of the scans in the background, with the truth of their sheets."""
        given = validated(NewScanBatchSerializer, request)
        synthesis = self.collection.syntheses.get(pk=synthesis_id)
        batch = ordering.file_scans(synthesis, by=user_of(request), **given)
        return Response(self.get_serializer(batch).data, status.HTTP_202_ACCEPTED)


router = Router()
router.register(
    "collections/<int:collection_id>/test-data", CollectionSyntheses, "collection-synthesis"
)
router.register("test-data", Syntheses, "synthesis")
router.register("test-data/<int:synthesis_id>/pages", SyntheticPages, "synthesis-page")
router.register("test-data/<int:synthesis_id>/scans", ScanBatches, "synthesis-scan")
