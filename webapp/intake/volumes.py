"""Makes a package's pages a volume, or brings the volume that it is up to date."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from statistics import mode
from uuid import uuid4

from engine.errors import InputError
from engine.packages.listing import name_of
from engine.packages.names import in_page_order
from engine.packages.package import Package, PackagePage, Role
from engine.reading.documents import USUAL_SIZE
from engine.reading.formats import IMAGE_FORMATS
from engine.text.layer import Source
from engine.text.sidecars import name_of_page
from webapp.batching import batches
from webapp.documents.models import LABEL_LENGTH, Document, Outcome, Page, Upload, UploadedFile
from webapp.intake import joining, returning
from webapp.intake.arranging import arrange, rearrange
from webapp.intake.library import NAME_LENGTH, glance_of
from webapp.intake.models import Description
from webapp.intake.redelivery import Arrival, counterparts, earlier_volume
from webapp.text import layers
from webapp.text.models import TextLayer

REPLACES = "It replaces an earlier scan, which is in the bin with its labels."
PICTURE_FIELDS = ["original", "file_name", "width", "height", "stored_as"]


@dataclass
class Placed:
    document: Document
    # For each of the package's pages.
    pages: list[Page]
    # By the index of each page whose picture is now another: what has become of it.
    news: dict[int, str] = field(default_factory=dict)
    # Whether the package does not speak for the whole document: it is one of the parts that that
    # was joined from, or a later upload has overtaken it.
    is_part: bool = False
    # The indexes of its pages whose pictures a later upload has replaced.
    outdated: set[int] = field(default_factory=set)

    def outcome(self, index: int) -> tuple[Outcome, str]:
        """Of a page's picture."""
        if index in self.outdated:
            return Outcome.SKIPPED, "A later upload has brought another scan of this page."
        if index in self.news:
            return Outcome.ADDED, f"Page {self.pages[index].number} of a volume.{self.news[index]}"
        return Outcome.DUPLICATE, f"Already a page of “{self.document}”."


def arrival_of(page: PackagePage, picture: str, files: Mapping[str, UploadedFile]) -> Arrival:
    row = Page(index=0, file_name=next(iter(page.names), ""), label=page.label[:LABEL_LENGTH])
    row.width, row.height = USUAL_SIZE
    if picture and (seen := glance_of(files[picture])):
        row.original_id, row.file_name = files[picture].sha256, name_of(picture)
        row.width, row.height, row.stored_as = seen.width, seen.height, seen.stored_as
    listed = [file.path for file in page.files if file.role == Role.PICTURE]
    came = {path: files[path].sha256 for path in listed if path in files and glance_of(files[path])}
    absent = frozenset(name_of(path) for path in listed if path not in came)
    return Arrival(row, page.names, frozenset(came.values()), absent)


def place_volume(upload: Upload, package: Package, arrivals: Sequence[Arrival]) -> Placed | None:
    """None if nothing of it came and it is not here already. The collection is locked."""
    if package.uuid:
        document = returning.named_by(upload.collection, package)
    else:
        document = earlier_volume(upload, package, arrivals)
    if document:
        return _update(upload, layers.lock(document), package, arrivals)
    if not package.has_content:
        return None
    document = upload.collection.documents.create(
        uuid=returning.free_uuid(upload.collection, package),
        name=package.name[:NAME_LENGTH],
        path=package.folder,
        sha256=uuid4().hex,
        size_bytes=0,
        page_count=0,
    )
    pages = [one.page for one in arrivals]
    arrange(document, pages)
    return Placed(document, pages, dict.fromkeys(range(len(pages)), ""))


def gather_lone_pages(upload: Upload, package: Package, arrivals: Sequence[Arrival]) -> None:
    """Its images may be here as documents of their own. One that someone has worked on stays so."""
    paths, ids = set(package.paths()), []
    for batch in batches([sha256 for one in arrivals for sha256 in one.copies]):
        lone = upload.collection.documents.filter(sha256__in=batch, format__in=IMAGE_FORMATS)
        ids += [pk for pk, path in lone.values_list("pk", "path") if path in paths]
    with suppress(InputError):
        pieces = joining.plan_joining(upload.collection, ids).pieces
        untouched = [piece.document.pk for piece in pieces if not piece.own_work]
        plan = joining.plan_joining(upload.collection, untouched, name=package.name[:NAME_LENGTH])
        joining.join(plan, by=upload.run.started_by)


def _as_part(before: Sequence[Page], arrivals: Sequence[Arrival]) -> Sequence[Arrival]:
    """With the names that its pages were given when it was joined to others."""
    copies = {sha256 for one in arrivals for sha256 in one.copies}
    found = (joining.PREFIX.match(page.file_name) for page in before if page.original_id in copies)
    prefix = mode([one[0] if one else "" for one in found] or [""])
    for one in arrivals:
        one.page.file_name = prefix + one.page.file_name
    return [replace(one, names=[prefix + name for name in one.names]) for one in arrivals]


def _update(
    upload: Upload, document: Document, package: Package, arrivals: Sequence[Arrival]
) -> Placed:
    before = list(document.pages.defer("text"))
    stated = Description.objects.filter(document=document).first() or Description()
    # An upload that is retried or resumed must not undo those that came after it.
    later = set(document.files.filter(upload__gt=upload.pk).values_list("sha256", flat=True))
    placed = Placed(document, [], is_part=stated.is_joined or bool(later))
    package.lists_pages &= not placed.is_part
    if stated.is_joined:
        arrivals = _as_part(before, arrivals)
    replaced, filled = _pair_off(placed, before, arrivals, package, later)
    if not package.lists_pages and (placed.is_part or stated.lists_pages):
        pages = _inserted([replaced.get(page, page) for page in before], placed.pages)
    else:
        pages = _in_order(before, placed.pages, replaced, package)
    if not package.uuid:
        _rename(document, package)
    if filled or not document.is_volume or [one.pk for one in pages] != [one.pk for one in before]:
        staying = {page.pk for page in pages}
        gone = {page: replaced.get(page) for page in before if page.pk not in staying}
        rearrange(document, pages, gone, upload.run.started_by)
        if changed := [*filled, *_carry_texts(replaced)]:
            layers.settle(document, changed)
    return placed


def _pair_off(
    placed: Placed,
    before: list[Page],
    arrivals: Sequence[Arrival],
    package: Package,
    later: set[str],
) -> tuple[dict[Page, Page], list[int]]:
    """Fills in `placed`. Gives each redone page's successor, and the ids of those once bare."""
    replaced, filled, changed = {}, [], []
    for index, (arrival, page) in enumerate(
        zip(arrivals, counterparts(before, arrivals), strict=True)
    ):
        new = arrival.page
        if page is None:
            placed.news[index] = ""
        elif _is_redone(page, arrival) and page.original_id in later:
            placed.outdated.add(index)
            new = page
        elif _is_redone(page, arrival):
            placed.news[index] = f" {REPLACES}"
            new.label = new.label or page.label
            replaced[page] = new
        else:
            if new.has_image and not page.has_image:
                placed.news[index] = ""
                filled.append(page.pk)
            was = page.original_id, page.file_name, page.label
            _take_over(page, new, package)
            if was != (page.original_id, page.file_name, page.label):
                changed.append(page)
            new = page
        placed.pages.append(new)
    Page.objects.bulk_update(changed, [*PICTURE_FIELDS, "label"], batch_size=100)
    return replaced, filled


def _is_redone(page: Page, arrival: Arrival) -> bool:
    """A lesser copy does not take the place of one that was just not sent again."""
    is_other = page.has_image and arrival.copies and page.original_id not in arrival.copies
    return bool(is_other) and page.file_name not in arrival.absent


def _take_over(page: Page, new: Page, package: Package) -> None:
    if new.has_image and page.original_id in (None, new.original_id):
        page.original_id, page.file_name = new.original_id, new.file_name
        page.width, page.height, page.stored_as = new.width, new.height, new.stored_as
    if new.label or package.lists_pages:
        page.label = new.label


def _in_order(
    before: list[Page], arrived: list[Page], replaced: Mapping[Page, Page], package: Package
) -> list[Page]:
    """Names do not say that a page is to go, unless another has taken its name."""
    if package.lists_pages:
        return arrived
    by_name = {name_of_page(page.file_name): page for page in arrived}
    own = {page.pk for page in arrived}
    in_place = [
        replaced.get(page, page)
        for page in before
        if page.pk in own or page in replaced or name_of_page(page.file_name) not in by_name
    ]
    order = {id(page): place for place, page in enumerate(in_place)}
    places = [order.get(id(page), -1) for page in arrived]
    if -1 not in places and places == sorted(places):
        return in_place
    by_name = {name_of_page(page.file_name): page for page in in_place} | by_name
    return [by_name[name] for name in in_page_order(by_name)]


def _inserted(pages: list[Page], arrived: list[Page]) -> list[Page]:
    """Each new page goes after the one that it follows in its own part."""
    known = {id(page) for page in pages}
    first = next((page for page in arrived if id(page) in known), None)
    place = pages.index(first) if first else len(pages)
    for page in arrived:
        if id(page) in known:
            place = pages.index(page)
        else:
            pages.insert(place, page)
        place += 1
    return pages


def _rename(document: Document, package: Package) -> None:
    """A name that a person gave stays, and so does one that an earlier package did."""
    is_guessed = document.name == PurePosixPath(document.path).name
    if not document.is_volume or (is_guessed and package.lists_pages):
        document.name = package.name[:NAME_LENGTH] if is_guessed else document.name
        document.path = package.folder
        document.save(update_fields=["name", "path"])


def _carry_texts(successors: Mapping[Page, Page]) -> set[int]:
    """The text that was delivered for a page holds until another comes. Gives those with one."""
    heirs, carried = {page.pk: heir.pk for page, heir in successors.items()}, set()
    for batch in batches(list(heirs)):
        rows = list(TextLayer.objects.filter(page__in=batch, source=Source.FILE))
        for row in rows:
            row.pk, row.page_id, row.is_in_use, row.is_chosen = (
                None,
                heirs[row.page_id],
                False,
                False,
            )
            carried.add(row.page_id)
        TextLayer.objects.bulk_create(rows, batch_size=200)
    return carried
