"""Drawing a collection's pages into a test set, and checking a page's lines."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import CollectionViewSet
from webapp.ocr.api.serializers import TruthVersionSerializer
from webapp.ocr.api.sets import InTestSet
from webapp.ocr.drafts import checking, sampling
from webapp.ocr.models import Draft, DraftLine, Sample, TruthPage
from webapp.transcribing.editor import LineSerializer
from webapp.transcribing.pictures import line_response
from webapp.ui.api import Router, validated

LAST_ID = 2**63 - 1


def _id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LAST_ID, **options)


class SampleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Sample
        fields = [
            *("id", "test_set", "scope", "seed", "run"),
            *("page_count", "population", "document_count"),
        ]


class NewSampleSerializer(serializers.Serializer):
    count = serializers.IntegerField(min_value=1, max_value=sampling.MOST_PAGES)
    name = serializers.CharField(required=False, max_length=200, help_text="Of a new test set.")
    test_set = _id_field(required=False, help_text="In place of a name: the set to add to.")
    seed = serializers.IntegerField(required=False, min_value=0, max_value=sampling.LAST_SEED)
    documents = serializers.ListField(child=_id_field(), required=False, max_length=1000)
    delivery = _id_field(required=False, help_text="An upload's id.")
    number = _id_field(required=False, help_text="With one document: just this page of it.")


class DraftLineSerializer(serializers.ModelSerializer):
    box = serializers.ListField(child=serializers.FloatField(), source="edges", allow_null=True)
    doubts = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))
    checked_by = serializers.CharField(allow_null=True)

    class Meta:
        model = DraftLine
        fields = [
            *("id", "number", "text", "doubts", "box", "has_wrong_box"),
            *("outcome", "checked_by", "revision"),
        ]


class DraftSerializer(serializers.ModelSerializer):
    """None of it is ground truth."""

    lines = DraftLineSerializer(many=True)

    class Meta:
        model = Draft
        fields = ["page", "revision", "note", "lines"]


class LineAnswerSerializer(LineSerializer):
    revision = serializers.IntegerField(min_value=0, help_text="The line's, as it was read.")
    has_wrong_box = serializers.BooleanField(required=False, allow_null=True)


class NewDraftLineSerializer(serializers.Serializer):
    after = _id_field(required=False, help_text="A line's id. Without it, the new one is first.")


class LinePlaceSerializer(serializers.Serializer):
    number = serializers.IntegerField(min_value=1)


class DraftRevisionSerializer(serializers.Serializer):
    revision = serializers.IntegerField(min_value=0, help_text="The draft's, as it was read.")


class FinishDraftSerializer(DraftRevisionSerializer):
    is_complete = serializers.BooleanField(help_text="Your word that no line is missing.")


class Samples(mixins.ListModelMixin, CollectionViewSet):
    """The draws of this collection's pages into its test sets."""

    queryset = Sample.objects.all()
    serializer_class = SampleSerializer
    url_lookups = {"collection_id": "test_set__collection"}

    @extend_schema(request=NewSampleSerializer)
    def create(self, request: Request, **_: Any) -> Response:
        """Draw pages at random. The query may have the filters of the list of documents."""
        given = validated(NewSampleSerializer, request)
        choice = {key: given.pop(key) for key in given.keys() & {"documents", "delivery", "number"}}
        pool = sampling.pool_of(request, self.collection, **choice)
        if "test_set" in given:
            given["test_set"] = self.collection.test_sets.filter(pk=given["test_set"]).first()
            if not given["test_set"]:
                raise InputError("This collection has no such test set.")
        sample = sampling.draw_sample(self.collection, pool, by=user_of(request), **given)
        return Response(self.get_serializer(sample).data, status.HTTP_201_CREATED)


class Drafts(mixins.RetrieveModelMixin, InTestSet):
    """A page's lines while they are checked, by the page's id."""

    queryset = Draft.objects.filter(page__in=TruthPage.objects.all()).prefetch_related(
        "lines__checked_by"
    )
    serializer_class = DraftSerializer
    url_lookups = {"test_set_id": "page__test_set"}
    roles = dict.fromkeys(["next", "open", "add_line", "finish", "discard"], Role.REVIEWER)

    @extend_schema(request=None, responses={200: DraftSerializer, 204: None})
    @action(detail=False, methods=["post"])
    def next(self, request: Request, **_: Any) -> Response:
        """Take a page that awaits checking and that no colleague has open, if there is one."""
        if page := checking.next_page(self.test_set, by=user_of(request)):
            return Response(self.get_serializer(page.draft).data)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def open(self, request: Request, pk: int, **_: Any) -> Response:
        """The page's draft, begun from its ground truth if it has none."""
        page = get_object_or_404(self.test_set.pages, pk=pk)
        return Response(self.get_serializer(checking.open_draft(page, by=user_of(request))).data)

    @extend_schema(request=NewDraftLineSerializer, responses={201: DraftLineSerializer})
    @action(detail=True, methods=["post"], url_path="lines")
    def add_line(self, request: Request, **_: Any) -> Response:
        """Add an empty line, for one that the OCR lost."""
        draft, after = self.get_object(), validated(NewDraftLineSerializer, request).get("after")
        before = draft.lines.filter(pk=after).first() if after else None
        if after and not before:
            raise InputError("This draft has no such line.")
        line = checking.add_line(draft, after=before, by=user_of(request))
        return Response(DraftLineSerializer(line).data, status.HTTP_201_CREATED)

    @extend_schema(request=FinishDraftSerializer, responses={201: TruthVersionSerializer})
    @action(detail=True, methods=["post"])
    def finish(self, request: Request, **_: Any) -> Response:
        """Make the lines the page's truth in a new version; 409 if they have changed."""
        draft, given = self.get_object(), validated(FinishDraftSerializer, request)
        made = checking.finish(draft, by=user_of(request), **given)
        return Response(TruthVersionSerializer(made).data, status.HTTP_201_CREATED)

    @extend_schema(request=DraftRevisionSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def discard(self, request: Request, **_: Any) -> Response:
        """Drop the draft of a page that has ground truth."""
        checking.discard(self.get_object(), **validated(DraftRevisionSerializer, request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class DraftLines(InTestSet):
    """One line of a draft."""

    queryset = DraftLine.objects.filter(draft__page__in=TruthPage.objects.all())
    serializer_class = DraftLineSerializer
    url_lookups = {"test_set_id": "draft__page__test_set"}
    roles = dict.fromkeys(["answer", "move"], Role.REVIEWER)

    @extend_schema(request=LineAnswerSerializer)
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, **_: Any) -> Response:
        """Say what the line says; 409 if someone has answered since `revision`."""
        line, given = self.get_object(), validated(LineAnswerSerializer, request)
        line = checking.answer_line(line, by=user_of(request), **given)
        return Response(self.get_serializer(line).data)

    @extend_schema(request=LinePlaceSerializer)
    @action(detail=True, methods=["post"])
    def move(self, request: Request, **_: Any) -> Response:
        """Give it another place in the reading order."""
        line, given = self.get_object(), validated(LinePlaceSerializer, request)
        line = checking.move_line(line, by=user_of(request), **given)
        return Response(self.get_serializer(line).data)

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    @action(detail=True)
    def picture(self, request: Request, **_: Any) -> HttpResponse:
        """The printed line, if it has a box."""
        line = self.get_object()
        if not (line.box and (image := line.draft.page.image_id)):
            raise Http404
        return line_response(image, 0, line.box, line.draft.turn)


router = Router()
router.register("collections/<int:collection_id>/page-samples", Samples, "page-sample")
router.register("test-sets/<int:test_set_id>/drafts", Drafts, "draft")
router.register("test-sets/<int:test_set_id>/draft-lines", DraftLines, "draft-line")
