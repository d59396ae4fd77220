from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.collections.viewsets import CollectionViewSet
from webapp.documents.choosing import ChoiceSerializer, chosen_in_call
from webapp.documents.filters import document_filters
from webapp.documents.models import Document
from webapp.intake import joining
from webapp.ui.api import Router, validated


class JoinSerializer(ChoiceSerializer):
    name = serializers.CharField(required=False, max_length=1000, help_text="The volume's.")
    keep = serializers.IntegerField(
        required=False, help_text="The part that becomes the volume, with its genre and record."
    )
    preview = serializers.BooleanField(default=False, help_text="Only say what would be done.")


class PieceSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="document.pk")
    name = serializers.CharField(source="document.name")
    first_page = serializers.IntegerField()
    own_work = serializers.ListField(
        child=serializers.CharField(), help_text="What goes to the bin with it, unless it is kept."
    )


class JoinedSerializer(serializers.Serializer):
    volume = serializers.IntegerField(source="plan.kept.pk")
    name = serializers.CharField(source="plan.name")
    page_count = serializers.IntegerField(source="plan.page_count")
    repeated_pages = serializers.IntegerField(source="plan.repeated_pages")
    parts = PieceSerializer(source="plan.pieces", many=True, help_text="In order.")
    batch = serializers.CharField(allow_null=True, help_text="Restoring it undoes the joining.")


class Joining(CollectionViewSet):
    queryset = Document.objects.all()
    filterset_class = document_filters()

    @extend_schema(request=JoinSerializer, responses=JoinedSerializer, filters=True)
    @action(detail=False, methods=["post"])
    def join(self, request: Request, **_: Any) -> Response:
        """Make page images and volumes one volume, in the natural order of their names."""
        given = validated(JoinSerializer, request)
        ids = chosen_in_call(given, self.collection, self.filter_queryset(self.get_queryset()))
        plan = joining.plan_joining(
            self.collection, ids, keep=given.get("keep"), name=given.get("name", "")
        )
        batch = None if given["preview"] else joining.join(plan, by=user_of(request))
        return Response(JoinedSerializer({"plan": plan, "batch": batch}).data)


router = Router()
router.register("collections/<int:collection_id>/documents", Joining, basename="document")
