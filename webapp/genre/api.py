from rest_framework import mixins, serializers

from webapp.collections.viewsets import CollectionViewSet
from webapp.genre.filters import GenreFilters
from webapp.genre.models import DocumentGenre
from webapp.ui.api import Router
from webapp.ui.exports import ExportMixin


class GenreSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="document.name")
    path = serializers.CharField(source="document.path")
    sha256 = serializers.CharField(source="document.sha256")

    class Meta:
        model = DocumentGenre
        fields = [
            "document",
            "name",
            "path",
            "sha256",
            "genre",
            "confidence",
            "needs_review",
            "note",
            "model",
        ]


class GenreDetailSerializer(GenreSerializer):
    class Meta(GenreSerializer.Meta):
        fields = [*GenreSerializer.Meta.fields, "scores", "views"]


class Genres(mixins.ListModelMixin, mixins.RetrieveModelMixin, ExportMixin, CollectionViewSet):
    """The predicted genre of each document, by the document's id."""

    queryset = DocumentGenre.objects.select_related("document")
    filterset_class = GenreFilters
    lookup_url_kwarg = "document_id"
    export_name = "genres"

    def get_serializer_class(self) -> type[GenreSerializer]:
        return GenreDetailSerializer if self.action == "retrieve" else GenreSerializer


router = Router()
router.register("collections/<int:collection_id>/genres", Genres, basename="genre")
urlpatterns = router.urls
