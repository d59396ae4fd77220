"""The packages on offer, by the name that they have in an address and a command."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet, Sum

from engine.packing import Member
from webapp.documents.models import Document
from webapp.packaging.bags import bag_members
from webapp.packaging.dspace import dspace_members
from webapp.packaging.items import Item


@dataclass(frozen=True)
class PackageFormat:
    members: Callable[[Iterable[Item]], Iterator[Member]]
    # At most, and besides the originals.
    files_a_document: int
    files_a_page: int
    # A serialised bag unpacks into one folder. DSpace looks for its items at a ZIP's top.
    is_zipped_in_folder: bool = False

    def estimated_files(self, documents: QuerySet[Document]) -> int:
        is_volume = Q(format=Document.VOLUME)
        totals = documents.aggregate(
            documents=Count("pk"),
            pages=Sum("page_count", default=0),
            whole_files=Count("pk", filter=~is_volume),
            page_images=Sum("page_count", filter=is_volume, default=0),
        )
        own = self.files_a_document * totals["documents"] + self.files_a_page * totals["pages"]
        return own + totals["whole_files"] + totals["page_images"]


FORMATS = {
    "bagit": PackageFormat(
        bag_members, files_a_document=5, files_a_page=1, is_zipped_in_folder=True
    ),
    "dspace": PackageFormat(dspace_members, files_a_document=3, files_a_page=0),
}
