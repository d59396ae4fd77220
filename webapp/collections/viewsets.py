"""The access check, for API routes."""

from collections.abc import Callable
from typing import Any

from django.db.models import BigIntegerField, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework import status, viewsets
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import user_of
from webapp.collections import bin
from webapp.collections.access import collection_for
from webapp.collections.models import Collection, Role


def usual_role(request: Request) -> Role:
    if request.method in SAFE_METHODS:
        return Role.VIEWER
    return Role.OWNER if request.method == "DELETE" else Role.EDITOR


class CollectionViewSet(viewsets.GenericViewSet):
    """Routes that serve one collection's rows of `queryset`, and nothing of any other."""

    collection: Collection
    # For each action that needs another role than the usual one.
    roles: dict[str, Role] = {}
    # For each id in the URL, the lookup that it must equal.
    url_lookups = {"collection_id": "collection"}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # Django checks this for a row's own id, but SQLite raises on a foreign key's.
        ids = (value for value in kwargs.values() if isinstance(value, int))
        if max(ids, default=0) > BigIntegerField.MAX_BIGINT:
            raise Http404
        self.collection = collection_for(user_of(request), self.collection_id(), self.role())

    def collection_id(self) -> int:
        """Routes with no collection in their URL override this, with `collection_id_of`."""
        return self.kwargs["collection_id"]

    def role(self) -> Role:
        return self.roles.get(self.action) or usual_role(self.request)

    def get_queryset(self) -> QuerySet:
        queryset = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return queryset.none()
        return queryset.filter(
            **{lookup: self.kwargs[name] for name, lookup in self.url_lookups.items()}
        )


class BinMixin:
    get_object: Callable[..., Any]

    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Move it to the bin, from which an owner can restore it for 30 days."""
        bin.delete(self.get_object(), by=user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


def collection_id_of(queryset: QuerySet, pk: int, lookup: str = "collection") -> int:
    return get_object_or_404(queryset.values_list(lookup, flat=True), pk=pk)
