"""The addresses that an owner hands on."""

from dataclasses import dataclass

from webapp.links.access import Holder
from webapp.links.models import Kind, Link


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
