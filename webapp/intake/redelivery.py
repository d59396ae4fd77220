"""Whether a volume that comes is one that the collection has, and which page is which."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from engine.packages.findings import Kind
from engine.packages.listing import name_of
from engine.packages.names import LAST_NUMBER, name_of_folder
from engine.packages.package import Package
from engine.text.sidecars import name_of_page
from webapp.batching import BATCH, batches
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page, Upload
from webapp.findings.models import State
from webapp.findings.recording import key_of
from webapp.intake.models import Description

# With so many of its pictures, and such a share, it is the same book wherever it comes from.
MANY, MOST = 3, 0.8
# A blank page or a colour chart may be the same file in thousands of books.
CANDIDATES = 5


@dataclass(frozen=True)
class Arrival:
    """A page as it comes."""

    # Unsaved.
    page: Page
    # The names of its pictures, as they are listed.
    names: Sequence[str]
    # The checksums of those that came.
    copies: frozenset[str]
    # The names of those that did not.
    absent: frozenset[str]


def place_of(package: Package) -> str:
    return key_of(name_of_folder(package.folder).casefold(), package.name.casefold())


def identity_of(package: Package) -> str:
    """The volumes of one work may share all their identifiers."""
    if not package.identifiers:
        return ""
    return key_of(sorted(package.identifiers), name_of(package.source), len(package.pages))


def earlier_volume(
    upload: Upload, package: Package, arrivals: Sequence[Arrival]
) -> Document | None:
    for document in _sharing_pictures(upload.collection, arrivals):
        if _shares_enough(document, package, arrivals):
            return document
    if not package.lists_pages:
        return volume_to_mend(upload, package)
    here = upload.collection.documents.filter(
        format=Document.VOLUME,
        description__place=place_of(package),
        description__key=identity_of(package),
    )
    # With no picture in common, only the same record shows that it is the same book.
    if package.has_content:
        here = here.filter(description__record=package.record)
    if package.identifiers:
        return here.last()
    names, has_pictures = (
        [one.page.file_name for one in arrivals],
        any(one.copies for one in arrivals),
    )
    texts_alone = here.none() if has_pictures else here.filter(size_bytes=0)
    return next((one for one in texts_alone if _file_names(one) == names), None)


def _file_names(document: Document) -> list[str]:
    return list(document.pages.values_list("file_name", flat=True))


def _sharing_pictures(collection: Collection, arrivals: Sequence[Arrival]) -> Iterator[Document]:
    counts: Counter[int] = Counter()
    for batch in batches(sorted({sha256 for one in arrivals for sha256 in one.copies})):
        pages = Page.objects.filter(original__in=batch, document__collection=collection)
        counts.update(
            pk for pk, _ in pages.order_by().values_list("document", "original").distinct()
        )
    documents = collection.documents.in_bulk([pk for pk, _ in counts.most_common(CANDIDATES)])
    return (documents[pk] for pk, _ in counts.most_common(CANDIDATES))


def _shares_enough(document: Document, package: Package, arrivals: Sequence[Arrival]) -> bool:
    if not document.is_volume:
        return document.page_count == 1 and document.path in set(package.paths())
    own = set(document.pages.exclude(original=None).values_list("original", flat=True))
    new = {one.copies for one in arrivals if one.copies}
    shared, fewer = sum(not own.isdisjoint(copies) for copies in new), min(len(own), len(new))
    stated = Description.objects.filter(document=document).first()
    if stated and stated.is_joined:
        return shared > 1 and 2 * shared >= fewer
    if package.lists_pages and 2 * len(arrivals) < document.page_count:
        # An offprint, which must not take its book's place.
        return False
    if stated and stated.key and identity_of(package):
        is_named_alike = document.other_id_list[:1] == package.identifiers[:1]
    else:
        is_named_alike = name_of_folder(document.path) == name_of_folder(package.folder)
    if not is_named_alike:
        is_described = package.lists_pages or (stated and stated.key and len(new) > len(own))
        among = max(len(own), len(new)) if is_described else fewer
        return shared == len(own) == len(new) or (shared >= MANY and shared >= MOST * among)
    names = {name_of_page(one.page.file_name) for one in arrivals}
    has_same_names = set(map(name_of_page, _file_names(document))) == names
    return 2 * shared > fewer or (2 * shared == fewer and has_same_names)


def volume_to_mend(upload: Upload, package: Package) -> Document | None:
    """For pages that come without the rest: those that a volume wants, or a few that were redone.

    Another book in a folder of the same name would begin with its first page.
    """
    earlier = upload.collection.documents.filter(format=Document.VOLUME).exclude(
        files__upload=upload
    )
    unmended = upload.collection.findings.filter(state__in=(State.OPEN, State.ACCEPTED))
    named = unmended.filter(path__in=list(islice(package.paths(), BATCH)))
    volumes = list(earlier.filter(description__place=place_of(package))[:2])
    if len(volumes) != 1:
        volumes = list(earlier.filter(pk__in=named.values("document"))[:2])
    if len(volumes) != 1:
        return None
    own = list(map(name_of_page, _file_names(volumes[0])))
    faults = unmended.filter(document=volumes[0]).exclude(kind__in=(Kind.GAP, Kind.UNLISTED))
    wanted = set(map(name_of_page, faults.values_list("path", flat=True)))
    names = {name_of_page(name) for page in package.pages for name in page.names}
    others = names - wanted
    redone = others.intersection(own)
    if not all(_lies_between(name, own) for name in others - redone):
        return None
    first = next(filter(LAST_NUMBER.fullmatch, own), "")
    is_whole = len(names) > 1 and names.issuperset(own)
    return None if first in redone or is_whole or 2 * len(redone) > len(own) else volumes[0]


def _lies_between(name: str, others: Sequence[str]) -> bool:
    if not (found := LAST_NUMBER.fullmatch(name)):
        return False
    numbers = [
        int(one[2]) for one in map(LAST_NUMBER.fullmatch, others) if one and one[1] == found[1]
    ]
    return bool(numbers) and min(numbers) <= int(found[2]) <= max(numbers)


def counterparts(pages: Sequence[Page], arrivals: Sequence[Arrival]) -> list[Page | None]:
    """For each arrival, the page that it is. By picture first, since files get renumbered."""
    found: list[Page | None] = [None] * len(arrivals)
    taken: set[Page] = set()
    by_picture, by_name = defaultdict(list), defaultdict(list)
    for page in pages:
        by_picture[page.original_id].append(page)
        by_name[name_of_page(page.file_name)].append(page)

    def named(one: Arrival) -> Iterator[Page]:
        return (page for name in one.names for page in by_name[name_of_page(name)])

    for candidates in (
        lambda one: (page for page in named(one) if page.original_id in one.copies),
        lambda one: (page for sha256 in sorted(one.copies) for page in by_picture[sha256]),
        named,
    ):
        for index, arrival in enumerate(arrivals):
            if not found[index] and (
                same := next((p for p in candidates(arrival) if p not in taken), None)
            ):
                found[index] = same
                taken.add(same)
    return found
