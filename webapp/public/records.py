"""What a link's holder may know of documents. No view of theirs reads a record any other way."""

from collections.abc import Iterable, Iterator

from engine.catalogue.description import Description
from webapp.links.access import Holder
from webapp.links.addresses import with_address
from webapp.records.descriptions import describe


def public_records(holder: Holder, document_ids: Iterable[int]) -> Iterator[Description]:
    """Without doubtful values, and without the place of each in its upload."""
    for described in describe(holder.link.collection, document_ids):
        yield with_address(described, holder)
