from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, permissions, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from webapp.accounts import people
from webapp.accounts.forms import ChangePasswordForm
from webapp.accounts.models import ApiToken, User, user_of
from webapp.ui.api import Router, validated


class IsAdministrator(permissions.IsAuthenticated):
    message = "Only administrators can manage people."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return super().has_permission(request, view) and user_of(request).is_admin


class PersonSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "is_admin", "is_active", "last_login"]
        read_only_fields = ["is_active", "last_login"]

    def create(self, data: dict[str, Any]) -> User:
        return people.add_person(data["username"], is_admin=data.get("is_admin", False))


class AccessSerializer(PersonSerializer):
    class Meta(PersonSerializer.Meta):
        read_only_fields = ["username", "last_login"]

    def update(self, person: User, data: dict[str, Any]) -> User:
        access = {"is_admin": person.is_admin, "is_active": person.is_active} | data
        people.change_access(person, by=self.context["request"].user, **access)
        return person


class LinkSerializer(serializers.Serializer):
    link = serializers.URLField()


class People(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    viewsets.GenericViewSet,
):
    """The people who may use the site. For administrators."""

    permission_classes = [IsAdministrator]
    queryset = User.objects.all()

    def get_serializer_class(self) -> type[serializers.Serializer]:
        return AccessSerializer if self.action == "partial_update" else PersonSerializer

    @extend_schema(request=None, responses=LinkSerializer)
    @action(detail=True, methods=["post"], url_path="password-link")
    def password_link(self, request: Request, pk: str) -> Response:
        """A one-time link by which this person chooses a password."""
        path = people.password_path(self.get_object())
        return Response({"link": request.build_absolute_uri(path)})


class TokenSerializer(serializers.ModelSerializer):
    token = serializers.CharField(
        read_only=True, allow_null=True, help_text="Given once, when it is made."
    )

    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "last_used_at", "token"]
        read_only_fields = ["last_used_at"]

    def create(self, data: dict[str, Any]) -> ApiToken:
        token, secret = ApiToken.issue(self.context["request"].user, data["name"])
        token.token = secret  # type: ignore[attr-defined]
        return token


class Tokens(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.GenericViewSet,
):
    """Your own API tokens."""

    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(user_id=user_of(self.request).pk)


class PasswordSerializer(serializers.Serializer):
    old_password = serializers.CharField(trim_whitespace=False)
    new_password = serializers.CharField(trim_whitespace=False)


class Account(viewsets.ViewSet):
    @extend_schema(request=PasswordSerializer, responses={204: None})
    @action(detail=False, methods=["post"])
    def password(self, request: Request) -> Response:
        """Change your own password."""
        given = validated(PasswordSerializer, request)
        repeated = dict.fromkeys(["new_password1", "new_password2"], given["new_password"])
        form = ChangePasswordForm(user_of(request), given | repeated)
        if not form.is_valid():
            problems = [str(problem) for field in form.errors.values() for problem in field]
            raise serializers.ValidationError({"detail": problems})
        form.save()
        return Response(status=status.HTTP_204_NO_CONTENT)


router = Router()
router.register("people", People, basename="person")
router.register("tokens", Tokens, basename="token")
router.register("account", Account, basename="account")
urlpatterns = router.urls
