from rest_framework import mixins, serializers

from engine.pages.model import Kind
from webapp.collections.viewsets import CollectionViewSet
from webapp.pages.filters import PageFilters
from webapp.pages.models import PageResult, results_with_pages
from webapp.ui.api import Router
from webapp.ui.exports import ExportMixin


class RegionSerializer(serializers.Serializer):
    kind = serializers.ChoiceField([kind.value for kind in Kind])
    confidence = serializers.FloatField()
    box = serializers.ListField(
        child=serializers.FloatField(),
        help_text="x0, y0, x1 and y1, in fractions of the upright page from its top left.",
    )


class PageFindingSerializer(serializers.ModelSerializer):
    document = serializers.IntegerField(source="page.document_id")
    name = serializers.CharField(source="page.document.name")
    path = serializers.CharField(source="page.document.path")
    sha256 = serializers.CharField(source="page.document.sha256")
    page = serializers.IntegerField(source="page.number")
    page_file = serializers.CharField(source="page.file_name", help_text="If it is an image.")
    regions = RegionSerializer(many=True)

    class Meta:
        model = PageResult
        fields = [
            "document",
            "name",
            "path",
            "sha256",
            "page",
            "page_file",
            "footnote",
            "footnote_confidence",
            "regions",
            "model",
        ]


class PageResults(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """The pages on which footnotes were found or, with `show`, other analysed pages."""

    queryset = results_with_pages()
    serializer_class = PageFindingSerializer
    filterset_class = PageFilters
    export_name = "footnotes"


router = Router()
router.register("collections/<int:collection_id>/page-results", PageResults, basename="page-result")
urlpatterns = router.urls
