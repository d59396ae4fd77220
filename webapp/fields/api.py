from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.downloads import OPAQUE, original_response
from webapp.fields import actions, serializers
from webapp.fields.filters import FeatureFilters, FragmentFilters
from webapp.fields.models import Feature, FieldModel, Fragment, FragmentSet
from webapp.ui.api import Router, validated
from webapp.ui.exports import ExportMixin

download_schema = extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})


class FragmentSets(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    CollectionViewSet,
):
    """Uploaded tables of labelled fragments, each with its outcome."""

    queryset = FragmentSet.objects.select_related("run").prefetch_related("field_models")
    serializer_class = serializers.FragmentSetSerializer

    @extend_schema(
        request={"multipart/form-data": serializers.FragmentUploadSerializer},
        responses={202: serializers.FragmentSetSerializer},
    )
    def create(self, request: Request, **_: Any) -> Response:
        """Upload a table. One run reads it, trains a first model and cross-validates that."""
        given = validated(serializers.FragmentUploadSerializer, request)
        fragment_set = actions.add_set(self.collection, user_of(request), **given)
        return Response(self.get_serializer(fragment_set).data, status.HTTP_202_ACCEPTED)

    def perform_destroy(self, instance: FragmentSet) -> None:
        actions.delete_set(instance)

    @download_schema
    @action(detail=True)
    def original(self, request: Request, **_: Any) -> FileResponse:
        """The table as it was uploaded."""
        fragment_set = self.get_object()
        return original_response(fragment_set.original_id, fragment_set.file_name)


class Fragments(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """A set's fragments, in reading order."""

    queryset = Fragment.objects.all()
    serializer_class = serializers.FragmentSerializer
    filterset_class = FragmentFilters
    url_lookups = {"collection_id": "fragment_set__collection", "set_id": "fragment_set"}
    export_name = "fragments"


class FieldModels(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    CollectionViewSet,
):
    """The models of a collection's fragment sets, with their cross-validated scores."""

    queryset = FieldModel.objects.select_related("run")
    serializer_class = serializers.FieldModelSerializer
    url_lookups = {"collection_id": "fragment_set__collection"}

    @extend_schema(
        request=serializers.FieldTrainingSerializer,
        responses={202: serializers.FieldModelSerializer},
    )
    def create(self, request: Request, **_: Any) -> Response:
        """Mine, train and cross-validate another model of a set."""
        given = validated(serializers.FieldTrainingSerializer, request)
        fragment_set = get_object_or_404(
            self.collection.fragment_sets, pk=given.pop("fragment_set")
        )
        model = actions.start_training(fragment_set, user_of(request), **given)
        return Response(self.get_serializer(model).data, status.HTTP_202_ACCEPTED)

    def perform_destroy(self, instance: FieldModel) -> None:
        actions.delete_model(instance)

    @download_schema
    @action(detail=True)
    def file(self, request: Request, **_: Any) -> FileResponse:
        """The model file, for `pressmark fields label`."""
        model = self.get_object()
        if model.file_id is None:
            raise InputError("This model has not been trained. Look at its run.")
        return original_response(model.file_id, f"fields-{model.pk}.npz")


class Features(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """A model's features, the most relevant first."""

    queryset = Feature.objects.all()
    serializer_class = serializers.FeatureSerializer
    filterset_class = FeatureFilters
    url_lookups = {"collection_id": "model__fragment_set__collection", "model_id": "model"}
    export_name = "features"


SETS = "collections/<int:collection_id>/fragment-sets"
MODELS = "collections/<int:collection_id>/field-models"

router = Router()
router.register(SETS, FragmentSets, basename="fragment-set")
router.register(f"{SETS}/<int:set_id>/fragments", Fragments, basename="fragment")
router.register(MODELS, FieldModels, basename="field-model")
router.register(f"{MODELS}/<int:model_id>/features", Features, basename="feature")
urlpatterns = router.urls
