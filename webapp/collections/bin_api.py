from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.collections import bin
from webapp.collections.access import deleted_collections_of, deletion_for
from webapp.collections.models import Deletion, Role
from webapp.collections.viewsets import CollectionViewSet


class DeletionSerializer(serializers.ModelSerializer):
    deleted_by = serializers.CharField(source="deleted_by.username", allow_null=True)

    class Meta:
        model = Deletion
        fields = [
            *("id", "collection", "kind", "thing_id", "name"),
            *("deleted_by", "deleted_at", "expires_at"),
        ]


class PupilSerializer(serializers.Serializer):
    kind = serializers.CharField()
    thing_id = serializers.IntegerField()
    name = serializers.CharField()
    is_certain = serializers.BooleanField(help_text="False if the model's file cannot be read.")


class DeletionDetailSerializer(DeletionSerializer):
    learned_by = serializers.SerializerMethodField(help_text="The models that learned from it.")

    class Meta(DeletionSerializer.Meta):
        fields = [*DeletionSerializer.Meta.fields, "learned_by"]

    @extend_schema_field(PupilSerializer(many=True))
    def get_learned_by(self, deletion: Deletion) -> Any:
        pupils = bin.learned_from(deletion.collection, deletion.kind, [deletion.thing_id])
        return PupilSerializer(pupils, many=True).data


class Deletions(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet,
):
    """Lists your deleted collections. An entry of any bin is read, restored or erased here."""

    queryset = Deletion.objects.none()

    def get_serializer_class(self) -> type[DeletionSerializer]:
        return DeletionDetailSerializer if self.action == "retrieve" else DeletionSerializer

    def get_queryset(self) -> QuerySet[Deletion]:
        return deleted_collections_of(user_of(self.request)).select_related("deleted_by")

    def get_object(self) -> Deletion:
        return deletion_for(user_of(self.request), self.kwargs["pk"])

    def perform_destroy(self, instance: Deletion) -> None:
        bin.give_up(Deletion.objects.filter(pk=instance.pk))

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, **_: Any) -> Response:
        """Put it back, with its id, results and corrections."""
        bin.restore(self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)


class Bin(mixins.ListModelMixin, CollectionViewSet):
    """What has been deleted from a collection and can still be restored, latest first."""

    queryset = Deletion.objects.select_related("deleted_by").defer("notes")
    serializer_class = DeletionSerializer

    def role(self) -> Role:
        return Role.OWNER

    def get_queryset(self) -> QuerySet[Deletion]:
        return super().get_queryset() & Deletion.objects.restorable()

    @extend_schema(request=None, responses={204: None})
    @action(detail=False, methods=["post"])
    def empty(self, request: Request, **_: Any) -> Response:
        """Delete all of it for good."""
        bin.give_up(self.collection.deletions.restorable())
        return Response(status=status.HTTP_204_NO_CONTENT)
