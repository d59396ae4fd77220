"""A METS's divisions: which are pages, which is the document, and what its contents are."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property

from engine.packages.mets.records import title_of
from engine.reading.sections import Section
from engine.text.formats.markup import Element

XLINK = "{http://www.w3.org/1999/xlink}"
PAGE_TYPE = re.compile(r"(?i)(?:^|[\W_]|double)page$")
TARGET_TYPE = re.compile(r"(?i)target$")
NO_LABEL = re.compile(r"(?i)[\s-]*|uncounted")


class Structure:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.by_id = {one.get("ID"): one for one in root.iterfind(".//*[@ID]")}

    def has_type(self, form: re.Pattern[str]) -> bool:
        return any(form.search(one.get("TYPE", "")) for one in self.root.iter("{*}div"))

    def referred(self, element: Element, *attributes: str) -> list[Element]:
        ids = (one for name in attributes for one in element.get(name, "").split())
        return [self.by_id[one] for one in ids if one in self.by_id]

    def records_of(self, division: Element) -> list[Element]:
        return self.referred(division, "DMDID", "MDID")

    def _map(self, kind: str) -> Element | None:
        maps = self.root.iter("{*}structMap")
        return next((one for one in maps if one.get("TYPE", "").lower() == kind), None)

    @cached_property
    def physical(self) -> Element | None:
        maps = [self._map("physical"), *self.root.iter("{*}structMap")]
        return next((m for m in maps if m is not None and m.find(".//{*}fptr") is not None), None)

    def pages(self, picture_ids: Set[str]) -> list[Element]:
        return [] if self.physical is None else list(_pages_in(self.physical, picture_ids))

    def label_of(self, page: Element) -> str:
        printed = (
            one.findtext(".//{*}detail[@type='page number']/{*}number")
            for one in self.records_of(page)
        )
        label = page.get("ORDERLABEL") or next(filter(None, printed), page.get("LABEL", ""))
        return "" if NO_LABEL.fullmatch(label) else " ".join(label.split())

    @cached_property
    def subject(self) -> Element | None:
        """The division that is this document. Those above it are its series or newspaper."""
        for structure in self._map("logical"), self.physical:
            division = None if structure is None else structure.find("{*}div")
            while division is not None:
                inner = [one for one in division.findall("{*}div") if one.find("{*}mptr") is None]
                if self.records_of(division) and not (
                    division.find("{*}mptr") is not None and inner
                ):
                    return division
                division = inner[0] if len(inner) == 1 else None
        logical = self._map("logical")
        return None if logical is None else logical.find("{*}div")

    def subjects_records(self) -> list[Element]:
        """The sections that may hold the document's record, the likeliest first."""
        sections = [] if self.subject is None else self.records_of(self.subject)
        if not sections:
            parts = self.root.iterfind(".//{*}div/{*}div")
            of_parts = {one for division in parts for one in self.records_of(division)}
            sections = [one for one in self.root.iter("{*}dmdSec", "{*}md") if one not in of_parts]
        # docWorks describes the print, and apart from it the scan and the collection.
        return sorted(
            sections, key=lambda one: bool(re.search("(?i)elec|collection", one.get("ID", "")))
        )

    def contents(self, pages: list[Element], *, with_parts: bool) -> Iterator[Section]:
        """A section begins on the first page that it is linked to, or `with_parts` any of those."""
        if self.subject is None:
            return
        numbers = {one: n for n, page in enumerate(pages, 1) for one in _ids_of_page(page)}
        linked, physical = self._links(), set(pages)

        def sections(parent: Element, level: int) -> Iterator[Section]:
            for division in _inner(parent):
                if division in physical:
                    continue
                parts = list(division.iter("{*}div")) if with_parts else [division]
                ends = (one for part in parts for one in (*linked[part.get("ID")], *file_ids(part)))
                page = min((numbers[one] for one in ends if one in numbers), default=None)
                is_linked = bool(linked[division.get("ID")])
                if title := title_of(division, self.records_of(division), is_linked=is_linked):
                    yield Section(level, title, page)
                yield from sections(division, level + bool(title))

        yield from sections(self.subject, 0)

    def _links(self) -> defaultdict[str | None, list[str]]:
        linked = defaultdict(list)
        for link in self.root.iter("{*}smLink"):
            linked[link.get(f"{XLINK}from")].append(link.get(f"{XLINK}to", ""))
        for group in self.root.iter("{*}smLinkGrp"):
            ends = [one.lstrip("#") for one in addresses(group, "smLocatorLink")]
            linked[next(iter(ends), "")] += ends[1:]
        return linked


def addresses(element: Element, tag: str = "FLocat") -> list[str]:
    places = element.iterfind(f"{{*}}{tag}")
    found = (one.get(f"{XLINK}href") or one.get("LOCREF") or one.get("href") for one in places)
    return [address.strip() for address in found if address and address.strip()]


def file_ids(division: Element) -> Iterator[str]:
    for pointer in division.iterfind("{*}fptr"):
        yield from filter(None, (one.get("FILEID") for one in pointer.iter()))


def all_file_ids(element: Element) -> Iterator[str]:
    """Also those of the divisions within it."""
    return (one for division in element.iter("{*}div") for one in file_ids(division))


def _pages_in(parent: Element, picture_ids: Set[str]) -> Iterator[Element]:
    for division in _inner(parent):
        kind, own = division.get("TYPE", ""), set(file_ids(division))
        if TARGET_TYPE.search(kind):
            continue
        # A page's own divisions are areas of it, and a book's bring files of their own.
        is_called_page = PAGE_TYPE.search(kind) and not any(
            PAGE_TYPE.search(part.get("TYPE", "")) for part in division.iterdescendants("{*}div")
        )
        if is_called_page or (own & picture_ids and own.issuperset(all_file_ids(division))):
            yield division
        else:
            yield from _pages_in(division, picture_ids)


def _ids_of_page(page: Element) -> Iterator[str]:
    yield from (one.get("ID", "") for one in page.iter("{*}div") if one.get("ID"))
    yield from file_ids(page)


def _inner(parent: Element) -> list[Element]:
    """Its own divisions, in order."""
    divisions = parent.findall("{*}div")
    with suppress(ValueError):
        return sorted(divisions, key=lambda one: int(one.get("ORDER", "")))
    return divisions
