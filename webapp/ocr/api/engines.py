"""The engines that the server can run, their runs, and the checklist of an engine's version."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.ocr.checklist import KEYS, Answer, Check
from engine.ocr.engines.engine import Engine
from webapp.accounts.models import user_of
from webapp.collections.viewsets import CollectionViewSet, collection_id_of
from webapp.ocr.api.reports import VIA_TEST_SET, TestRunSerializer
from webapp.ocr.api.sets import InTestSet
from webapp.ocr.checklists import checklist_of, record_checks
from webapp.ocr.engines import available_engines, start_engine_run
from webapp.ocr.forms import FOLDING_CHOICES
from webapp.ocr.models import TestRun
from webapp.ocr.models.checklists import MAX_NOTE_LENGTH
from webapp.ocr.reports import all_test_runs
from webapp.ui.api import Router, validated


class OcrEngineSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()
    version = serializers.CharField(help_text="Empty if each run asks the engine for it.")
    languages = serializers.SerializerMethodField()

    def get_languages(self, engine: Engine) -> list[str]:
        return list(engine.languages)


class NewEngineRunSerializer(serializers.Serializer):
    engine = serializers.CharField(help_text="An engine's `key`.")
    language = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=100,
        help_text="Such as hin or hin+eng. By default, each page's `language` condition.",
    )
    foldings = serializers.ListField(child=serializers.ChoiceField(FOLDING_CHOICES), required=False)


class ChecklistItemSerializer(serializers.Serializer):
    key = serializers.ChoiceField(list(KEYS))
    group = serializers.CharField(read_only=True)
    name = serializers.CharField(source="label", read_only=True)
    answer = serializers.ChoiceField([each.value for each in Answer])
    is_automatic = serializers.BooleanField(read_only=True)
    note = serializers.CharField(default="", allow_blank=True, max_length=MAX_NOTE_LENGTH)


class ChecklistSerializer(serializers.Serializer):
    checks = ChecklistItemSerializer(many=True)


class Engines(CollectionViewSet):
    """The OCR engines that this server can run."""

    serializer_class = OcrEngineSerializer
    filter_backends = []

    def list(self, request: Request, **_: Any) -> Response:
        engines = self.paginate_queryset(available_engines())
        return self.get_paginated_response(self.get_serializer(engines, many=True).data)


class EngineRuns(InTestSet):
    serializer_class = TestRunSerializer

    @extend_schema(request=NewEngineRunSerializer)
    def create(self, request: Request, **_: Any) -> Response:
        """Run an engine on the set's page images, and score its output, in the background."""
        given = validated(NewEngineRunSerializer, request)
        test_run = start_engine_run(self.test_set, by=user_of(request), **given)
        made = self.get_serializer(test_run).data
        return Response(made, status.HTTP_201_CREATED, headers={"Location": made["report_url"]})


class Checklists(CollectionViewSet):
    queryset = all_test_runs()
    serializer_class = ChecklistSerializer
    url_lookups = {}

    def collection_id(self) -> int:
        return collection_id_of(TestRun.objects.all(), self.kwargs["pk"], VIA_TEST_SET)

    @action(detail=True, methods=["get", "post"])
    def checklist(self, request: Request, **_: Any) -> Response:
        """The checklist of this run's engine and version.

        POST gives the tester's answers to the checks that it lists; `unknown` takes one back.
        """
        test_run = self.get_object()
        if request.method == "POST":
            given = validated(ChecklistSerializer, request)["checks"]
            checks = (Check(c["key"], Answer(c["answer"]), note=c["note"]) for c in given)
            record_checks(test_run, checks, by=user_of(request))
        return Response(ChecklistSerializer({"checks": checklist_of(test_run)}).data)


router = Router()
router.register("collections/<int:collection_id>/engines", Engines, "ocr-engine")
router.register("test-sets/<int:test_set_id>/engine-runs", EngineRuns, "engine-run")
router.register("test-runs", Checklists, "engine")
