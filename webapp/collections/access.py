"""The one access check. An outsider gets 404, and a member with too low a role 403."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from webapp.accounts.models import User, user_of
from webapp.collections.models import Collection, Deletion, Membership, Role

View = Callable[..., HttpResponseBase]


def collections_of(user: User) -> QuerySet[Collection]:
    """The collections that a person may see, each with their `role` in it."""
    return _with_role(user).filter(is_hidden=False).order_by(Lower("name"), "pk")


def _with_role(user: User) -> QuerySet[Collection]:
    memberships = Membership.objects.filter(collection=OuterRef("pk"))
    role: Any = Subquery(memberships.filter(user=user).values("role"))
    if user.is_admin:
        # Administrators look after collections whose owners are gone, or that never had one.
        owned = Exists(memberships.filter(role=Role.OWNER, user__is_active=True))
        role = Case(When(~owned, then=Value(Role.OWNER.value)), default=role)
    everything: QuerySet[Any] = Collection.objects.all()
    return everything.annotate(role=role).filter(role__isnull=False)


def collections_owned_by(user: User) -> QuerySet[Collection]:
    return collections_of(user).filter(Q(role=Role.OWNER))


def collection_for(user: User, collection_id: int, role: Role) -> Collection:
    collection = get_object_or_404(collections_of(user), pk=collection_id)
    require_role(collection, role)
    return collection


def deleted_collections_of(user: User) -> QuerySet[Deletion]:
    """Those that this person can restore."""
    owned = _with_role(user).filter(Q(role=Role.OWNER)).values("pk")
    return Deletion.objects.restorable().filter(holder=F("collection"), collection__in=owned)


def deletion_for(user: User, deletion_id: int) -> Deletion:
    deletion = get_object_or_404(Deletion.objects.restorable(), pk=deletion_id)
    if deletion.is_of_collection:
        return get_object_or_404(deleted_collections_of(user), pk=deletion_id)
    deletion.collection = collection_for(user, deletion.collection_id, Role.OWNER)
    return deletion


def require_role(collection: Collection, role: Role) -> None:
    if not Role(collection.role).includes(role):
        raise PermissionDenied(
            f"This needs the role of {role} in this collection, and yours is {collection.role}. "
            "An owner can change that."
        )


def collection_view(role: Role) -> Callable[[View], View]:
    """Check access, then call the view with the collection in place of `collection_id`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, collection_id: int, **kwargs: Any) -> HttpResponseBase:
            collection = collection_for(user_of(request), collection_id, role)
            request.collection = collection  # type: ignore[attr-defined]
            return view(request, collection, **kwargs)

        return checked

    return decorate


def collection_context(request: HttpRequest) -> dict[str, Any]:
    """A context processor: the pages of a `collection_view` get the collection."""
    collection = getattr(request, "collection", None)
    return {"collection": collection} if collection else {}
