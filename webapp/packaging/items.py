"""The documents of a package, each with its record and the name of its folder."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from engine.catalogue.description import Description
from engine.errors import InputError
from engine.packages.findings import Kind
from engine.reading.names import page_name
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.findings.models import State
from webapp.packaging.originals import safe_name
from webapp.records.descriptions import describe


class Fault(NamedTuple):
    """A finding, without its message, which may name the delivery's folders."""

    kind: str
    page: int | None
    state: str

    def __str__(self) -> str:
        return Kind(self.kind).label + (f" (page {self.page})" if self.page else "")


class Item(NamedTuple):
    folder: str
    document: Document
    described: Description

    def faults(self) -> list[Fault]:
        """A package gives every file a fresh checksum, so it must say what came in faulty."""
        unmended = self.document.findings.exclude(state=State.MENDED).select_related("page")
        return [
            Fault(one.kind, one.own_page.number if one.own_page else None, one.state)
            for one in unmended
        ]


def ids_to_package(listed: QuerySet) -> list[int]:
    """All at once, since a cursor would stay open for as long as the packaging takes."""
    if ids := list(listed.values_list("pk", flat=True)):
        return ids
    raise InputError("This list has no documents, so there is nothing to package.")


def items_of(
    collection: Collection, document_ids: Iterable[int], *, with_doubtful: bool
) -> Iterator[Item]:
    """Passes over any that is deleted meanwhile."""
    descriptions = describe(collection, document_ids, with_doubtful=with_doubtful)
    for number, described in enumerate(descriptions, 1):
        if document := collection.documents.filter(uuid=described.uuid).first():
            name = safe_name(page_name(document.name)).replace(".", "_")
            # The number keeps documents of one name apart, and in the list's order.
            yield Item(f"{number:05}-{name}", document, described)
