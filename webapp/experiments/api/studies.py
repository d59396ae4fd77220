from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import BinMixin, CollectionViewSet
from webapp.documents.api import image_schema, requested_size
from webapp.documents.images import page_response
from webapp.experiments import studies
from webapp.experiments.kinds import scheme_of
from webapp.experiments.models import BlindAnswer, Specimen, Study
from webapp.ui.api import validated
from webapp.ui.exports import ExportMixin


class ParticipantSerializer(serializers.Serializer):
    person = serializers.CharField(source="person.username")
    answered = serializers.IntegerField()
    has_finished = serializers.BooleanField()


class StudySerializer(serializers.ModelSerializer):
    choices = serializers.DictField(source="choice_names", child=serializers.CharField())
    size = serializers.IntegerField(source="sample.count")
    participants = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = ["id", "analysis", "name", "size", "choices", "is_closed", "participants"]

    @extend_schema_field(ParticipantSerializer(many=True))
    def get_participants(self, study: Study) -> Any:
        return ParticipantSerializer(studies.participants_of(study), many=True).data


class NewStudySerializer(serializers.Serializer):
    analysis = serializers.CharField()
    name = serializers.CharField(max_length=200)
    size = serializers.IntegerField(
        min_value=1, max_value=studies.MAX_SIZE, default=studies.USUAL_SIZE
    )


class Studies(mixins.ListModelMixin, mixins.RetrieveModelMixin, BinMixin, CollectionViewSet):
    """Studies in which people label the same documents blind."""

    queryset = Study.objects.all()
    serializer_class = StudySerializer
    roles = {"finish": Role.REVIEWER}

    @extend_schema(request=NewStudySerializer)
    def create(self, request: Request, **_: Any) -> Response:
        """Draw a sample at random."""
        given = validated(NewStudySerializer, request)
        if not (scheme := scheme_of(given.pop("analysis"))):
            raise InputError("That analysis offers no studies. Check its name.")
        study = studies.start_study(self.collection, scheme, **given)
        return Response(self.get_serializer(study).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def finish(self, request: Request, **_: Any) -> Response:
        """Make your answers final, which lets you see the others'."""
        studies.finish(self.get_object(), user_of(request))
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, **_: Any) -> Response:
        """Take no more answers, and show them to every member."""
        studies.close(self.get_object())
        return self.retrieve(request)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def agreement(self, request: Request, **_: Any) -> Response:
        """The measures and the disputed documents. Forbidden while you could still answer."""
        return Response(asdict(studies.agreement_in(self.get_object(), user_of(request))))


class SpecimenSerializer(serializers.ModelSerializer):
    page_count = serializers.IntegerField(source="document.page_count", read_only=True)
    answer = serializers.CharField(allow_null=True, help_text="Your own.")

    class Meta:
        model = Specimen
        fields = ["position", "page_count", "answer"]
        read_only_fields = ["position"]


class Specimens(mixins.ListModelMixin, mixins.RetrieveModelMixin, CollectionViewSet):
    """A study's sample, with nothing that tells which documents they are."""

    queryset = Specimen.objects.none()
    serializer_class = SpecimenSerializer
    lookup_field = "position"

    def role(self) -> Role:
        return Role.REVIEWER

    def get_queryset(self) -> QuerySet[Specimen]:
        if getattr(self, "swagger_fake_view", False):
            return self.queryset
        study = get_object_or_404(self.collection.studies, pk=self.kwargs["study_id"])
        return studies.specimens_for(study, user_of(self.request)).select_related("document")

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Give or change your answer."""
        specimen = self.get_object()
        answer = validated(SpecimenSerializer, request)["answer"]
        studies.give_answer(specimen, user_of(request), answer)
        return self.retrieve(request)

    @image_schema
    @action(detail=True, url_path="pages/<int:number>/image")
    def image(self, request: Request, number: int, **_: Any) -> HttpResponse:
        """An upright page as a JPEG."""
        page = get_object_or_404(self.get_object().document.pages, number=number)
        return page_response(page, requested_size(request))


class BlindAnswerSerializer(serializers.Serializer):
    document = serializers.IntegerField(source="specimen.document_id")
    path = serializers.CharField(source="specimen.document.path")
    catalogue_id = serializers.CharField(source="specimen.document.catalogue_id")
    person = serializers.CharField(source="participant.person.username")
    answer = serializers.CharField(source="value")


class Answers(mixins.ListModelMixin, ExportMixin, CollectionViewSet):
    """Everybody's final answers. Forbidden while you could still answer."""

    queryset = BlindAnswer.objects.none()
    serializer_class = BlindAnswerSerializer
    export_name = "blind-answers"

    def get_queryset(self) -> QuerySet[BlindAnswer]:
        if getattr(self, "swagger_fake_view", False):
            return self.queryset
        study = get_object_or_404(self.collection.studies, pk=self.kwargs["study_id"])
        return studies.revealed_answers(study, user_of(self.request))
