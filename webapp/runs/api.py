from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from engine.errors import InputError
from webapp.collections.viewsets import CollectionViewSet
from webapp.runs import failures, lifecycle
from webapp.runs.filters import ItemFilters, RunFilters
from webapp.runs.models import Item, Run, RunState
from webapp.runs.progress import progress_of
from webapp.runs.status import site_status
from webapp.ui.api import Router


class StageSerializer(serializers.Serializer):
    name = serializers.CharField(source="label")
    total = serializers.IntegerField()
    done = serializers.IntegerField()
    failed = serializers.IntegerField()


class RunSerializer(serializers.Serializer):
    """A run and its progress."""

    id = serializers.IntegerField(source="run.pk")
    title = serializers.CharField(source="run.title")
    state = serializers.ChoiceField(RunState.choices, source="run.state")
    error = serializers.CharField(source="run.error", allow_blank=True)
    waiting_for = serializers.CharField(allow_blank=True)
    is_background = serializers.BooleanField(source="run.is_background")
    is_paused = serializers.BooleanField(source="run.is_paused")
    seconds_left = serializers.FloatField(allow_null=True, help_text="In the current stage.")
    failed_items = serializers.IntegerField(source="failed")
    is_cleared = serializers.BooleanField(
        source="run.is_cleared", help_text="Its failures have been mended or dismissed."
    )
    stages = StageSerializer(many=True)
    created_at = serializers.DateTimeField(source="run.created_at")
    ended_at = serializers.DateTimeField(source="run.ended_at", allow_null=True)


class DismissedSerializer(serializers.Serializer):
    dismissed = serializers.IntegerField()


def run_response(run: Run, status: int = 202) -> Response:
    """The answer of a call that starts or changes a run."""
    run.refresh_from_db()
    return Response(RunSerializer(progress_of([run])[0]).data, status)


class Runs(mixins.ListModelMixin, CollectionViewSet):
    """A collection's runs, newest first."""

    queryset = Run.objects.all()
    serializer_class = RunSerializer
    filterset_class = RunFilters

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return progress_of(super().paginate_queryset(queryset) or [])

    def retrieve(self, request: Request, **_: Any) -> Response:
        return run_response(self.get_object(), status=200)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, **_: Any) -> Response:
        """Stop a run, keeping what it has finished."""
        run = self.get_object()
        lifecycle.cancel_run(run)
        return run_response(run, status=200)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, **_: Any) -> Response:
        """Hold a background run until it is resumed."""
        lifecycle.pause_run(run := self.get_object(), is_paused=True)
        return run_response(run, status=200)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, **_: Any) -> Response:
        """Let a paused run go on."""
        lifecycle.pause_run(run := self.get_object(), is_paused=False)
        return run_response(run, status=200)

    @extend_schema(request=None, responses={202: RunSerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, **_: Any) -> Response:
        """Queue a run's failed and cancelled items again."""
        run = self.get_object()
        lifecycle.retry_run(run)
        return run_response(run)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def dismiss(self, request: Request, **_: Any) -> Response:
        """Stop counting an ended run's failures. They stay listed, and can still be retried."""
        run = self.get_object()
        if run.is_active:
            raise InputError("This run is still under way. Dismiss its failures when it has ended.")
        failures.dismiss(Run.objects.filter(pk=run.pk))
        return run_response(run, status=200)

    @extend_schema(request=None, responses=DismissedSerializer, filters=True)
    @action(detail=False, methods=["post"], url_path="dismiss-all")
    def dismiss_all(self, request: Request, **_: Any) -> Response:
        """The same for every ended run that the list's filters match."""
        return Response({"dismissed": failures.dismiss(self.filter_queryset(self.get_queryset()))})


class ItemSerializer(serializers.ModelSerializer):
    stage = serializers.CharField(source="stage.label")

    class Meta:
        model = Item
        fields = ["id", "stage", "label", "state", "attempts", "error"]


class Items(mixins.ListModelMixin, CollectionViewSet):
    """A run's items, each failure with its reason."""

    queryset = Item.objects.select_related("stage")
    serializer_class = ItemSerializer
    filterset_class = ItemFilters
    url_lookups = {"collection_id": "stage__run__collection", "run_id": "stage__run"}


class WorkerSerializer(serializers.Serializer):
    host = serializers.CharField()
    pid = serializers.IntegerField()
    started_at = serializers.DateTimeField()
    doing = serializers.CharField(allow_blank=True)


class TesseractSerializer(serializers.Serializer):
    version = serializers.CharField()
    languages = serializers.ListField(child=serializers.CharField())


class StatusSerializer(serializers.Serializer):
    version = serializers.CharField()
    database = serializers.CharField()
    workers = WorkerSerializer(many=True)
    active_runs = serializers.IntegerField()
    queued_items = serializers.IntegerField()
    disk_free_bytes = serializers.IntegerField()
    disk_total_bytes = serializers.IntegerField()
    tesseract = TesseractSerializer(allow_null=True)


class Status(APIView):
    @extend_schema(responses=StatusSerializer)
    def get(self, request: Request) -> Response:
        """The site's workers, queue, disk and Tesseract."""
        return Response(StatusSerializer(site_status()).data)


router = Router()
router.register("collections/<int:collection_id>/runs", Runs, basename="run")
router.register("collections/<int:collection_id>/runs/<int:run_id>/items", Items, basename="item")
urlpatterns = [path("status/", Status.as_view(), name="status"), *router.urls]
