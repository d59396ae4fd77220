"""The one access check for a link's holder. Whatever it does not open answers 404."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse

from webapp.accounts.authentication import note_use
from webapp.accounts.secrets import digest_of
from webapp.collections.access import View
from webapp.documents.models import Document, Page
from webapp.links.models import Kind, Link


@dataclass(frozen=True)
class Holder:
    """Someone who has a link's secret."""

    link: Link
    secret: str
    # The site's scheme and host.
    origin: str

    def path(self, route: str, *arguments: object) -> str:
        return reverse(f"public:{route}", args=[self.secret, *arguments])

    def url(self, route: str, *arguments: object) -> str:
        return self.origin + self.path(route, *arguments)

    def documents(self) -> QuerySet[Document]:
        documents = self.link.collection.documents.all()
        if self.link.kind == Kind.COLLECTION:
            return documents
        return documents.filter(pk=self.link.document_id or 0)

    def document(self, uuid: UUID) -> Document:
        return get_object_or_404(self.documents(), uuid=uuid)

    def page(self, uuid: UUID, number: int) -> Page:
        return get_object_or_404(self.document(uuid).pages, number=number)


def origin_of(request: HttpRequest) -> str:
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def link_view(*kinds: Kind, needs_pages: bool = False) -> Callable[[View], View]:
    """Check the link, then call the view with its `Holder` in place of `secret`."""

    def decorate(view: View) -> View:
        @login_not_required
        @wraps(view)
        def checked(request: HttpRequest, secret: str, **kwargs: Any) -> HttpResponseBase:
            links = Link.objects.live().select_related("collection").filter(kind__in=kinds)
            link = get_object_or_404(links, digest=digest_of(secret))
            if needs_pages and not link.shows_pages:
                raise Http404
            note_use(Link.objects.filter(pk=link.pk), link.last_used_at)
            return view(request, Holder(link, secret, origin_of(request)), **kwargs)

        return checked

    return decorate
