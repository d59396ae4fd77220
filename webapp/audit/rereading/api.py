from typing import Any

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.audit.models import VolumeGain
from webapp.audit.rereading import candidates, tasks
from webapp.audit.rereading.candidates import Scope
from webapp.collections.viewsets import CollectionViewSet
from webapp.runs.api import RunSerializer, run_response
from webapp.ui.api import validated


class GainSerializer(serializers.Serializer):
    document = serializers.IntegerField(source="pk")
    name = serializers.CharField(source="document.name")
    pages = serializers.IntegerField(help_text="How many were read again and compared.")
    estimated_cer_before = serializers.FloatField(source="before")
    estimated_cer_after = serializers.FloatField(
        source="after", help_text="With the new reading wherever it is better."
    )
    is_worthwhile = serializers.BooleanField(source="gain.is_worthwhile")


class RereadingScopeSerializer(serializers.Serializer):
    document = serializers.IntegerField(required=False, help_text="Only this volume.")
    delivery = serializers.IntegerField(required=False, help_text="Only this upload's volumes.")


class Gains(mixins.ListModelMixin, CollectionViewSet):
    """What new OCR would gain in each volume that has had a sample, the greatest first."""

    queryset = VolumeGain.objects.none()
    serializer_class = GainSerializer

    def get_queryset(self) -> QuerySet[VolumeGain]:
        if getattr(self, "swagger_fake_view", False):
            return self.queryset
        return candidates.gains(self.collection, {}).select_related("document")

    @extend_schema(request=RereadingScopeSerializer, responses={202: RunSerializer})
    def sample(self, request: Request, **_: Any) -> Response:
        """Reread a few pages of each volume that lacks a sample. No page's text changes."""
        return run_response(tasks.start_sample(self.collection, self._scope(), user_of(request)))

    @extend_schema(request=RereadingScopeSerializer, responses={202: RunSerializer})
    def read(self, request: Request, **_: Any) -> Response:
        """Read the volumes that would gain. New OCR is used only where it is better."""
        run = tasks.start_reading_again(self.collection, self._scope(), user_of(request))
        return run_response(run)

    def _scope(self) -> Scope:
        given = validated(RereadingScopeSerializer, self.request)
        return candidates.scope_of(self.collection, given)


GAINS = "collections/<int:collection_id>/gains/"
urlpatterns = [
    path(GAINS, Gains.as_view({"get": "list"}), name="gain-list"),
    path(f"{GAINS}sample/", Gains.as_view({"post": "sample"}), name="gain-sample"),
    path(f"{GAINS}read-again/", Gains.as_view({"post": "read"}), name="gain-read-again"),
]
