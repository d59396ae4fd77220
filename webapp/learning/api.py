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
from webapp.collections.viewsets import BinMixin, CollectionViewSet
from webapp.documents.downloads import OPAQUE, original_response
from webapp.learning import actions, serializers
from webapp.learning.learners import Learner, learner_of
from webapp.learning.models import OwnModel
from webapp.learning.summaries import standing_of
from webapp.ui.api import Router, validated


class OwnModels(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    BinMixin,
    CollectionViewSet,
):
    """A collection's own models for one analysis, each compared with the model before it."""

    learner: Learner
    queryset = OwnModel.objects.select_related("run")
    serializer_class = serializers.OwnModelSerializer
    url_lookups = {"collection_id": "collection", "analysis": "analysis"}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.learner = learner_of(kwargs["analysis"])

    @extend_schema(
        request=serializers.RetrainingSerializer, responses={202: serializers.OwnModelSerializer}
    )
    def create(self, request: Request, **_: Any) -> Response:
        """Train a model on the collection's labels, and compare it with the one in use."""
        given = validated(serializers.RetrainingSerializer, request)
        model = actions.retrain(self.collection, self.learner, user_of(request), **given)
        return Response(self.get_serializer(model).data, status.HTTP_202_ACCEPTED)

    def perform_update(self, serializer: Any) -> None:
        # Saving the whole row could undo what its run, or a switch, has just stored.
        self.get_queryset().filter(pk=serializer.instance.pk).update(**serializer.validated_data)
        serializer.instance.refresh_from_db()

    @extend_schema(responses=serializers.ModelStandingSerializer)
    @action(detail=False)
    def current(self, request: Request, **_: Any) -> Response:
        """The model in use, the number of labels to learn from, and the shipped model's card."""
        standing = standing_of(self.collection, self.learner)
        return Response(serializers.ModelStandingSerializer(standing).data)

    @extend_schema(
        request=serializers.ModelSwitchSerializer,
        responses={202: serializers.ModelSwitchSerializer},
    )
    @action(detail=False, methods=["post"])
    def switch(self, request: Request, **_: Any) -> Response:
        """Use another model, and analyse the collection again. No label changes."""
        model_id = validated(serializers.ModelSwitchSerializer, request)["model"]
        model = None if model_id is None else get_object_or_404(self.get_queryset(), pk=model_id)
        run = actions.switch(self.collection, self.learner, model, user_of(request))
        return Response({"model": model_id, "run": run.pk}, status.HTTP_202_ACCEPTED)

    @extend_schema(responses={(200, OPAQUE): OpenApiTypes.BINARY})
    @action(detail=True)
    def file(self, request: Request, **_: Any) -> FileResponse:
        """The model file, for the `--model` option of the analysis's commands."""
        model = self.get_object()
        if model.file_id is None:
            raise InputError("This model has not been trained. Look at its run.")
        return original_response(model.file_id, f"{model.analysis}-{model.pk}.npz")


router = Router()
router.register(
    "collections/<int:collection_id>/models/<slug:analysis>", OwnModels, basename="own-model"
)
urlpatterns = router.urls
