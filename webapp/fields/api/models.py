from dataclasses import asdict
from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import BinMixin, CollectionViewSet
from webapp.documents.downloads import original_response
from webapp.fields import actions, trials
from webapp.fields.api import serializers
from webapp.fields.api.sets import STARTED, download_schema, started
from webapp.fields.filters import FeatureFilters
from webapp.fields.forms import SettingsForm
from webapp.fields.labelling import LineLabelling
from webapp.fields.models import Feature, FieldModel, FragmentSet
from webapp.fields.summaries import models_of
from webapp.ui.api import validated
from webapp.ui.exports import ExportMixin


class FieldModels(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    BinMixin,
    CollectionViewSet,
):
    """The models of a collection's fragment sets, with their cross-validated scores."""

    queryset = FieldModel.objects.select_related("run")
    serializer_class = serializers.FieldModelSerializer
    url_lookups = {"collection_id": "fragment_set__collection"}
    roles = {"trial": Role.VIEWER}

    @extend_schema(
        request=serializers.FieldTrainingSerializer,
        responses={202: serializers.FieldModelSerializer},
    )
    def create(self, request: Request, **_: Any) -> Response:
        """Train on a set's imported and reviewed labels, suggest the rest, and cross-validate."""
        given = validated(serializers.FieldTrainingSerializer, request)
        fragment_set = self._set(given.pop("fragment_set"))
        settings = SettingsForm.settings_from(given.pop("settings"))
        model = actions.start_training(fragment_set, user_of(request), settings, **given)
        return Response(self.get_serializer(model).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=serializers.FieldApplicationSerializer, responses=STARTED)
    @action(detail=True, methods=["post"])
    def apply(self, request: Request, **_: Any) -> Response:
        """Suggest a label for every line of a set. Imported and reviewed labels stay."""
        model = self.get_object()
        given = validated(serializers.FieldApplicationSerializer, request)
        fragment_set = self._set(given["fragment_set"])
        actions.apply_model(model, fragment_set, user_of(request))
        return started(fragment_set)

    @extend_schema(
        request=serializers.FieldTrialSerializer, responses=serializers.FieldAnswersSerializer
    )
    @action(detail=True, methods=["post"], url_path="try")
    def trial(self, request: Request, **_: Any) -> Response:
        """The model's answer, with its reasons, for each line of a text or for a stored line."""
        model = self.get_object()
        given = validated(serializers.FieldTrialSerializer, request)
        if "line" in given:
            line = get_object_or_404(LineLabelling().subjects(self.collection), pk=given["line"])
            answers = trials.try_line(model, line)
        else:
            answers = trials.try_text(model, given.get("text", ""))
        return Response({"lines": list(map(asdict, answers))})

    @download_schema
    @action(detail=True)
    def file(self, request: Request, **_: Any) -> FileResponse:
        """The model file, for `pressmark fields label`."""
        model = self.get_object()
        return original_response(model.trained_file(), f"fields-{model.pk}.npz")

    def _set(self, pk: int) -> FragmentSet:
        return get_object_or_404(self.collection.fragment_sets, pk=pk)


class Features(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """A model's features, the most relevant first."""

    queryset = Feature.objects.all()
    serializer_class = serializers.FeatureSerializer
    filterset_class = FeatureFilters
    url_lookups = {"model_id": "model"}
    export_name = "features"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        get_object_or_404(models_of(self.collection), pk=kwargs["model_id"])
