from typing import Any

import django_filters
from django.db.models import BigIntegerField
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.collections.models import Role
from webapp.collections.viewsets import CollectionViewSet
from webapp.labels import changes
from webapp.labels.labellings import labelling_for, labelling_keys
from webapp.labels.models import Change
from webapp.ui.api import Router, validated

MOST_ANSWERS = 10_000
AN_ID: dict[str, Any] = {"min_value": 0, "max_value": BigIntegerField.MAX_BIGINT}


class ChangeSerializer(serializers.ModelSerializer):
    made_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Change
        fields = [
            "id",
            "analysis",
            "origin",
            "summary",
            "source",
            "made_by",
            "made_at",
            "is_undone",
        ]


class ReviewAnswerSerializer(serializers.Serializer):
    subject = serializers.IntegerField(help_text="A document's, page's or line's id.", **AN_ID)
    value = serializers.JSONField(
        help_text="A genre, a line's label, or a page's lists of boxes under `footnote`, `table` "
        "and `illustration`. A kind that is left out stays as it is."
    )


class SeenSerializer(serializers.Serializer):
    seen = serializers.IntegerField(
        default=None,
        allow_null=True,
        help_text="The latest change that you know of. A later label of the same field, "
        "with another value, refuses yours.",
        **AN_ID,
    )


class ReviewSerializer(SeenSerializer):
    analysis = serializers.ChoiceField(labelling_keys())
    answers = serializers.ListField(child=ReviewAnswerSerializer(), max_length=MOST_ANSWERS)


class ChangeFilters(django_filters.FilterSet):
    analysis = django_filters.ChoiceFilter(choices=[(key, key) for key in labelling_keys()])


class LabelChanges(mixins.ListModelMixin, CollectionViewSet):
    """Reviews and imports of labels, newest first."""

    queryset = Change.objects.select_related("made_by")
    serializer_class = ChangeSerializer
    filterset_class = ChangeFilters
    roles = {"create": Role.REVIEWER, "undo": Role.REVIEWER}

    @extend_schema(request=ReviewSerializer)
    def create(self, request: Request, **_: Any) -> Response:
        """Confirm or correct results."""
        given = validated(ReviewSerializer, request)
        answers = {answer["subject"]: answer["value"] for answer in given["answers"]}
        labelling = labelling_for(given["analysis"])
        change = changes.review(
            self.collection, labelling, answers, by=user_of(request), seen=given["seen"]
        )
        return Response(ChangeSerializer(change).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, **_: Any) -> Response:
        change = self.get_object()
        changes.undo(self.collection, change, by=user_of(request))
        return Response(ChangeSerializer(change).data)


router = Router()
router.register("collections/<int:collection_id>/label-changes", LabelChanges, "label-change")
urlpatterns = router.urls
