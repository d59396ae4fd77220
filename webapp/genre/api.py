from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.api import TableOutcomeSerializer, TableSerializer
from webapp.genre import importing
from webapp.genre.context import alike
from webapp.genre.filters import GenreFilters
from webapp.genre.models import DocumentGenre
from webapp.genre.schemes import set_own_genres
from webapp.genre.vocabulary import genres_of, scheme_of
from webapp.labels.api import AN_ID, ChangeSerializer
from webapp.ui.api import Router, validated
from webapp.ui.exports import ExportMixin


class GenreSerializer(serializers.ModelSerializer):
    """`genre` is the current one. `confidence` and `model` belong to the `predicted` one.

    That may follow the label of another document: `follows` is its id, and `link` says why.
    """

    name = serializers.CharField(source="document.name")
    path = serializers.CharField(source="document.path")
    sha256 = serializers.CharField(source="document.sha256")
    catalogue_id = serializers.CharField(source="document.catalogue_id")
    confirmed = serializers.BooleanField(source="is_confirmed")
    predicted_group = serializers.CharField(source="sure_group")

    class Meta:
        model = DocumentGenre
        fields = [
            *("document", "name", "path", "sha256", "catalogue_id"),
            *("genre", "origin", "confirmed", "needs_review"),
            *("predicted", "predicted_group", "confidence", "model", "note"),
            *("follows", "link"),
        ]


class GenreDetailSerializer(GenreSerializer):
    """`scores` and `views` are the model's own, whatever the document follows."""

    reasons = serializers.JSONField(source="all_reasons")

    class Meta(GenreSerializer.Meta):
        fields = [*GenreSerializer.Meta.fields, "scores", "views", "reasons"]


class AlikeSerializer(serializers.Serializer):
    genre = serializers.CharField(help_text="This document's label, as you know it.")
    documents = serializers.ListField(
        child=serializers.IntegerField(**AN_ID), max_length=alike.MOST_CONFIRMED
    )


class ConfirmationSerializer(serializers.Serializer):
    change = ChangeSerializer()
    confirmed = serializers.ListField(child=serializers.IntegerField())
    left_out = serializers.ListField(
        child=serializers.IntegerField(), help_text="Those that have a label, which stays."
    )


class GenreSchemeSerializer(serializers.Serializer):
    own = serializers.ListField(child=serializers.CharField())
    own_only = serializers.BooleanField(default=False)
    renamed = serializers.DictField(
        child=serializers.CharField(),
        default=dict,
        write_only=True,
        help_text="New names, which `own` must list, by the old. Their labels go with them.",
    )
    genres = serializers.DictField(child=serializers.CharField(), read_only=True)


class GenreTableSerializer(TableSerializer):
    add_genres = serializers.BooleanField(default=False)


class GenreFoldersSerializer(serializers.Serializer):
    folders = serializers.ListField(child=serializers.CharField())
    level = serializers.IntegerField(
        default=importing.NEAREST_FOLDER,
        min_value=0,
        help_text="The folders' depth, from 1; or 0 for those that directly hold documents.",
    )


class Genres(mixins.ListModelMixin, mixins.RetrieveModelMixin, ExportMixin, CollectionViewSet):
    """The genre of each document, by the document's id."""

    queryset = DocumentGenre.objects.select_related("document")
    filterset_class = GenreFilters
    lookup_url_kwarg = "document_id"
    export_name = "genres"
    roles = {"confirm_alike": Role.REVIEWER}

    def get_serializer_class(self) -> type[GenreSerializer]:
        return GenreDetailSerializer if self.action == "retrieve" else GenreSerializer

    @extend_schema(responses=GenreSerializer(many=True))
    @action(detail=True, url_path="alike", url_name="alike", filterset_class=None)
    def list_alike(self, request: Request, **_: Any) -> Response:
        """The unlabelled documents that are like this labelled one, least certain first."""
        page = self.paginate_queryset(alike.like(self.get_object()).select_related("document"))
        return self.get_paginated_response(GenreSerializer(page, many=True).data)

    @extend_schema(request=AlikeSerializer, responses={201: ConfirmationSerializer})
    @list_alike.mapping.post
    def confirm_alike(self, request: Request, **_: Any) -> Response:
        """Confirm these documents as of this one's genre, in one change."""
        leader, given = self.get_object(), validated(AlikeSerializer, request)
        done = alike.confirm(self.collection, leader.pk, **given, by=user_of(request))
        return Response(ConfirmationSerializer(done).data, status.HTTP_201_CREATED)

    @extend_schema(request=GenreSchemeSerializer, responses=GenreSchemeSerializer)
    @action(detail=False, methods=["get", "post"])
    def scheme(self, request: Request, **_: Any) -> Response:
        """The library's own genres, and all those in use."""
        if request.method == "POST":
            given = validated(GenreSchemeSerializer, request)
            set_own_genres(self.collection, given.pop("own"), **given)
        scheme = vars(scheme_of(self.collection)) | {"genres": genres_of(self.collection)}
        return Response(GenreSchemeSerializer(scheme).data)

    @extend_schema(request=GenreTableSerializer, responses=TableOutcomeSerializer)
    @action(
        detail=False, methods=["post"], url_path="import/table", parser_classes=[MultiPartParser]
    )
    def import_table(self, request: Request, **_: Any) -> Response:
        """Label documents from a table of file and genre."""
        given = validated(GenreTableSerializer, request)
        outcome = importing.import_table(self.collection, by=user_of(request), **given)
        return Response(TableOutcomeSerializer(outcome).data)

    @extend_schema(request=GenreFoldersSerializer, responses=TableOutcomeSerializer)
    @action(detail=False, methods=["post"], url_path="import/folders")
    def import_folders(self, request: Request, **_: Any) -> Response:
        """Label the documents in these folders with the folders' names."""
        given = validated(GenreFoldersSerializer, request)
        outcome = importing.import_folders(
            self.collection, given["level"], given["folders"], by=user_of(request)
        )
        return Response(TableOutcomeSerializer(outcome).data)


router = Router()
router.register("collections/<int:collection_id>/genres", Genres, basename="genre")
urlpatterns = router.urls
