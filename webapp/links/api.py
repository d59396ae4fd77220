from dataclasses import asdict
from datetime import date
from typing import Any

from django.db.models import BigIntegerField, QuerySet
from django.utils.dateparse import parse_date, parse_datetime
from drf_spectacular.utils import extend_schema_field
from rest_framework import mixins, serializers

from webapp.collections.api import OwnersOnly
from webapp.links.access import origin_of
from webapp.links.addresses import addresses_of
from webapp.links.making import make_link, set_expiry
from webapp.links.models import TARGETS, Kind, Link, State
from webapp.ui.api import Router


@extend_schema_field({"type": "string", "anyOf": [{"format": "date"}, {"format": "date-time"}]})
class ExpiryField(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> Any:
        parsed: date | None
        try:
            parsed = parse_date(value) or parse_datetime(value)
        except (TypeError, ValueError):
            parsed = None
        if parsed is None:
            raise serializers.ValidationError(
                "Give a date such as 2030-12-31, or a time such as 2030-12-31T17:00Z."
            )
        return parsed


def _id(source: str, help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        source=source,
        min_value=1,
        max_value=BigIntegerField.MAX_BIGINT,
        required=False,
        allow_null=True,
        help_text=help_text,
    )


def _address(help_text: str) -> serializers.URLField:
    return serializers.URLField(read_only=True, allow_null=True, help_text=help_text)


class SharedLinkSerializer(serializers.ModelSerializer):
    kind = serializers.ChoiceField(
        Kind.choices, required=False, help_text="Needed only for an audit or delivery report."
    )
    document = _id("document_id", "For a link to one document.")
    test_run = _id("test_run_id", "For a link to its OCR report.")
    upload = _id("upload_id", "For a link to its delivery report or its audit report.")
    expires = ExpiryField(
        source="expires_at",
        required=False,
        allow_null=True,
        help_text="A time, or a date, which means the end of that day on the site's clock.",
    )
    state = serializers.ChoiceField(State.choices, read_only=True)
    created_by = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Link
        fields = [
            *("id", "name", "kind", "document", "test_run", "upload", "shows", "expires"),
            *("state", "created_by", "created_at", "last_used_at"),
        ]
        read_only_fields = ["last_used_at"]


class AddressedLinkSerializer(SharedLinkSerializer):
    url = _address("The reading view. All three are null once the site's key has changed.")
    oai = _address("The OAI-PMH base URL, for a link to a collection.")
    iiif = _address("The IIIF collection, or a document's manifest, if the link shows pages.")

    class Meta(SharedLinkSerializer.Meta):
        fields = [*SharedLinkSerializer.Meta.fields, "url", "oai", "iiif"]

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        """A slip in a script must not open the whole collection, or open it for ever."""
        known = {*self.fields, "csrfmiddlewaretoken"}
        if unknown := sorted(self.initial_data.keys() - known):
            raise serializers.ValidationError(f"A link has no “{unknown[0]}”.")
        if not data.get("kind") and not any(data.get(f"{name}_id") for name in TARGETS):
            for name in TARGETS:
                if name in self.initial_data:
                    raise serializers.ValidationError({name: "Give an id, or leave this out."})
        return data

    def create(self, data: dict[str, Any]) -> Link:
        options = {name.removesuffix("_id"): value for name, value in data.items()}
        return make_link(
            self.context["view"].collection,
            by=self.context["request"].user,
            expires=options.pop("expires_at", None),
            **options,
        )

    def to_representation(self, link: Link) -> dict[str, Any]:
        addresses = addresses_of(link, origin_of(self.context["request"]))
        return super().to_representation(link) | asdict(addresses)


class LinkExpirySerializer(SharedLinkSerializer):
    """What a link opens never changes, since its holders are not known."""

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for name, field in fields.items():
            field.read_only = name != "expires"
        return fields

    def update(self, link: Link, data: dict[str, Any]) -> Link:
        return set_expiry(link, data["expires_at"]) if "expires_at" in data else link


class Links(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, OwnersOnly):
    """Read-only links for those who have no account. Deleting one revokes it at once."""

    queryset = Link.objects.none()

    def get_queryset(self) -> QuerySet[Link]:
        if getattr(self, "swagger_fake_view", False):
            return self.queryset
        return Link.objects.of(self.collection)

    def get_serializer_class(self) -> type[SharedLinkSerializer]:
        by_action = {"list": SharedLinkSerializer, "partial_update": LinkExpirySerializer}
        return by_action.get(self.action, AddressedLinkSerializer)


router = Router()
router.register("collections/<int:collection_id>/links", Links, basename="link")
urlpatterns = router.urls
