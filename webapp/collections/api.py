from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from engine.packages.pages.requirements import FORMATS
from engine.reading.paged import COLOUR_MODES
from webapp.accounts.models import user_of
from webapp.accounts.people import person_named
from webapp.collections import bin_api, sharing
from webapp.collections.access import collection_for, collections_of
from webapp.collections.headlines import Topic
from webapp.collections.models import Collection, Invitation, Membership, Role
from webapp.collections.options import change_settings, clean_language
from webapp.collections.sections import headlines_of, switches
from webapp.collections.viewsets import BinMixin, CollectionViewSet, usual_role
from webapp.ui.api import Router, validated


class CollectionSerializer(serializers.ModelSerializer):
    role = serializers.ChoiceField(Role.choices, read_only=True)
    switched_off = serializers.ListField(
        child=serializers.ChoiceField(switches()),
        required=False,
        help_text="The analyses that do not follow an upload.",
    )
    colour_modes = serializers.ListField(
        child=serializers.ChoiceField(COLOUR_MODES),
        required=False,
        help_text="Those that delivered images may have. Empty allows any.",
    )
    image_formats = serializers.ListField(
        child=serializers.ChoiceField(FORMATS),
        required=False,
        help_text="Those that delivered pages may have. Empty allows any.",
    )

    class Meta:
        model = Collection
        fields = [
            *("id", "name", "role", "switched_off", "ocr_pages", "ocr_language"),
            *("least_dpi", "colour_modes", "image_formats", "created_at"),
        ]

    def create(self, data: dict[str, Any]) -> Collection:
        return sharing.create_collection(owner=self.context["request"].user, **data)

    def update(self, collection: Collection, data: dict[str, Any]) -> Collection:
        change_settings(collection, data)
        return collection

    def validate_ocr_language(self, typed: str) -> str:
        return clean_language(typed, getattr(self.instance, "ocr_language", ""))


class SecretSerializer(serializers.Serializer):
    secret = serializers.CharField(help_text="The last part of an invitation's link.")


class HeadlineSerializer(serializers.Serializer):
    key = serializers.CharField()
    count = serializers.IntegerField()
    text = serializers.CharField()
    url = serializers.CharField(help_text="The path of the page that lists them.")


class OverviewSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {topic: HeadlineSerializer(many=True) for topic in Topic.values}


class Collections(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    BinMixin,
    viewsets.GenericViewSet,
):
    """The collections in which you have a role."""

    queryset = Collection.objects.none()
    serializer_class = CollectionSerializer

    def get_queryset(self) -> QuerySet[Collection]:
        return collections_of(user_of(self.request))

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "pk" in kwargs:
            self.collection = collection_for(user_of(request), kwargs["pk"], usual_role(request))

    def get_object(self) -> Collection:
        return self.collection

    @extend_schema(responses=OverviewSerializer)
    @action(detail=True)
    def overview(self, request: Request, **_: Any) -> Response:
        """What it holds, what is running, what failed and what awaits review."""
        return Response(OverviewSerializer(headlines_of(self.collection)).data)

    @extend_schema(request=SecretSerializer)
    @action(detail=False, methods=["post"])
    def join(self, request: Request) -> Response:
        """Accept an invitation."""
        invitation = sharing.find_invitation(validated(SecretSerializer, request)["secret"])
        if invitation is None:
            raise Http404
        sharing.accept(invitation, user_of(request))
        collection = self.get_queryset().get(pk=invitation.collection_id)
        return Response(self.get_serializer(collection).data)


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = Membership
        fields = ["id", "username", "role"]

    def create(self, data: dict[str, Any]) -> Membership:
        person = person_named(data["user"]["username"])
        return sharing.set_role(self.context["view"].collection, person, data["role"])


class OwnersOnly(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, CollectionViewSet
):
    def role(self) -> Role:
        return Role.OWNER


class Members(OwnersOnly):
    """Who has which role. Posting a member's name again changes their role."""

    queryset = Membership.objects.select_related("user")
    serializer_class = MemberSerializer

    def perform_destroy(self, instance: Membership) -> None:
        sharing.remove_member(instance)


class InvitationSerializer(serializers.ModelSerializer):
    link = serializers.URLField(
        read_only=True, allow_null=True, help_text="Given once, when it is made."
    )

    class Meta:
        model = Invitation
        fields = ["id", "role", "expires_at", "link"]
        read_only_fields = ["expires_at"]

    def create(self, data: dict[str, Any]) -> Invitation:
        request, collection = self.context["request"], self.context["view"].collection
        invitation, path = sharing.invite(collection, data["role"], request.user)
        invitation.link = request.build_absolute_uri(path)  # type: ignore[attr-defined]
        return invitation


class Invitations(OwnersOnly):
    """One-time links that are still open."""

    queryset = Invitation.objects.all()
    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return super().get_queryset() & sharing.open_invitations()


router = Router()
router.register("collections", Collections, basename="collection")
router.register("collections/<int:collection_id>/members", Members, basename="member")
router.register("collections/<int:collection_id>/invitations", Invitations, basename="invitation")
router.register("collections/<int:collection_id>/bin", bin_api.Bin, basename="bin")
router.register("bin", bin_api.Deletions, basename="deletion")
urlpatterns = router.urls
