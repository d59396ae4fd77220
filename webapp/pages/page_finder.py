"""Finding the pages that imported labels name, with a few queries for each batch of them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from engine.errors import InputError
from engine.pages.label_uploads import GivenLabel
from engine.reading.names import clean_path
from webapp.batching import batches
from webapp.collections.models import Collection
from webapp.documents.models import Page
from webapp.documents.tables import DocumentFinder

# How our own PAGE-XML names a page of a PDF or a TIFF.
NUMBERED_NAME = re.compile(r"(.+)_(\d{4,5})")


@dataclass
class Contents:
    """The ids of one document's pages."""

    by_number: dict[int, int] = field(default_factory=dict)
    # A page's own file is known with and without its extensions.
    by_name: dict[str, int] = field(default_factory=dict)

    def add(self, page_id: int, number: int, file_name: str) -> None:
        self.by_number[number] = page_id
        name = file_name.casefold()
        while name:
            self.by_name.setdefault(name, page_id)
            name = name.rpartition(".")[0]


class PageFinder:
    def __init__(self, collection: Collection) -> None:
        self._documents = DocumentFinder(collection)
        self._contents: dict[int, Contents] = {}

    def pages(
        self, labels: Sequence[GivenLabel], problems: list[str]
    ) -> Iterator[tuple[GivenLabel, Page]]:
        """Each label with its page. One that names none is noted and passed over."""
        for batch in batches(labels):
            self._read_contents(batch)
            named: list[int | InputError] = []
            for given in batch:
                try:
                    named.append(self._page_id(given))
                except InputError as problem:
                    named.append(problem)
            wanted = Page.objects.select_related("document", "result").defer("text").order_by()
            pages = wanted.in_bulk([one for one in named if isinstance(one, int)])
            for given, one in zip(batch, named, strict=True):
                if isinstance(one, InputError):
                    problems.append(f"{given.where}: {one}")
                elif one in pages:
                    yield given, pages[one]
                else:
                    problems.append(f"{given.where}: its page has just been deleted.")

    def _read_contents(self, labels: Sequence[GivenLabel]) -> None:
        unread = set()
        for given in labels:
            with suppress(InputError):
                unread.add(self._documents.find(self._file_and_number(given)[0]))
        unread -= self._contents.keys()
        self._contents |= {document_id: Contents() for document_id in unread}
        pages = Page.objects.filter(document__in=unread)
        for page in pages.values_list("document", "pk", "number", "file_name"):
            self._contents[page[0]].add(*page[1:])

    def _file_and_number(self, given: GivenLabel) -> tuple[str, int | None]:
        numbered = given.is_on_stored_image and NUMBERED_NAME.fullmatch(given.file)
        if numbered and not self._documents.knows(given.file):
            return numbered[1], int(numbered[2])
        return given.file, given.page

    def _page_id(self, given: GivenLabel) -> int:
        file, number = self._file_and_number(given)
        contents = self._contents[self._documents.find(file)]
        if page_id := contents.by_name.get(PurePosixPath(clean_path(file)).name.casefold()):
            return page_id
        if number is None and len(contents.by_number) > 1:
            raise InputError(f"“{file}” has several pages. Say which in a “page” column.")
        if page_id := contents.by_number.get(number or 1):
            return page_id
        raise InputError(f"“{file}” has no page {number}.")
