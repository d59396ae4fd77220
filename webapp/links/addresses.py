"""The addresses that an owner hands on."""

import re
from dataclasses import dataclass, replace

from django.conf import settings
from django.db.models import QuerySet

from engine.catalogue.description import Description
from engine.errors import InputError
from webapp.collections.models import Collection
from webapp.links.access import Holder
from webapp.links.models import Kind, Link

# An address that leads, from each machine, to that machine itself.
LOOPBACK = re.compile(r"https://((.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])(:\d+)?")


@dataclass(frozen=True)
class Addresses:
    """Each is None where it does not apply, and all are if the secret cannot be shown again."""

    url: str | None = None
    oai: str | None = None
    iiif: str | None = None


def addresses_of(link: Link, origin: str) -> Addresses:
    if (secret := link.secret) is None:
        return Addresses()
    holder, oai, iiif = Holder(link, secret, origin), None, None
    if link.kind == Kind.COLLECTION:
        oai = holder.url("oai")
        iiif = holder.url("iiif-collection")
    elif link.document:
        iiif = holder.url("iiif-manifest", link.document.uuid)
    return Addresses(holder.url("index"), oai, iiif if link.shows_pages else None)


def lasting_origin() -> str:
    """Empty if there is none. The host that one request happened to name will not do."""
    return "" if LOOPBACK.fullmatch(settings.PUBLIC_URL) else settings.PUBLIC_URL


def holder_for_catalogue(collection: Collection, link_id: int, documents: QuerySet) -> Holder:
    """Whoever will follow the addresses in records. Each row's key is a document's id."""
    link = collection.links.live().filter(pk=link_id).first()
    if link is None:
        raise InputError("This collection has no such link, or it has expired.")
    if link.is_to_a_report:
        raise InputError("This link opens a report. Records need one that opens their documents.")
    if link.document_id and documents.exclude(pk=link.document_id).exists():
        raise InputError(
            "This link opens one document, and the list has others. "
            f"Add document={link.document_id}, or use a link to the collection."
        )
    if not (origin := lasting_origin()):
        raise InputError(
            "This site has no lasting public address for records to point at. "
            "An administrator can give it one with PRESSMARK_URL."
        )
    if (secret := link.secret) is None:
        raise InputError("The site’s key has changed, so this link’s address is no longer known.")
    return Holder(link, secret, origin)


def with_address(described: Description, holder: Holder) -> Description:
    """Outsiders will read it, so it loses its place in the upload."""
    url = holder.url("document", described.uuid)
    return replace(described, path="", url=url, url_shows_pages=holder.link.shows_pages)
