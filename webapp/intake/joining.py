"""Joining page images and volumes into one volume, and taking a part out of it again.

One part becomes the volume. The others go to the bin without their pages, and with all that was
their own, such as a corrected record. Restoring one gives it its pages back.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Model, Value
from django.db.models.functions import Concat, Substr

from engine import limits
from engine.errors import InputError
from engine.packages.names import in_page_order, name_of_folder
from engine.packages.package import Package
from engine.reading.formats import IMAGE_FORMATS
from engine.reading.names import page_name
from engine.text.sidecars import name_of_page
from webapp.accounts.models import User
from webapp.batching import batches
from webapp.collections import bin
from webapp.collections.models import Collection, Deletion
from webapp.collections.traces import Scope
from webapp.documents.models import Document, Page, UploadedFile
from webapp.findings.models import Finding
from webapp.intake.arranging import arrange
from webapp.intake.models import Description, EarlierScan, KeptFile
from webapp.intake.redelivery import place_of
from webapp.parts import parts as site_parts
from webapp.text.layers import note_changes

# More would keep a request waiting for minutes.
MOST_PARTS = 1000
# Each step is a transaction, which keeps SQLite's other writers waiting.
PARTS_A_STEP = 25
# The key of what a part's entry in the bin notes.
JOINED = "joined"
# What speaks of a part's pages or files, and so follows them: each model and its field.
FOLLOWERS: list[tuple[type[Model], str]] = [
    (UploadedFile, "document"),
    (KeptFile, "document"),
    (Finding, "document"),
    (EarlierScan, "volume"),
]
PREFIX = re.compile(r"part\d+_")
GONE = "One of these documents has been deleted or joined meanwhile."


@dataclass(frozen=True)
class Piece:
    document: Document
    first_page: int
    # What people have given it that belongs to none of its pages.
    own_work: Sequence[str]

    @property
    def last_page(self) -> int:
        return self.first_page + self.document.page_count - 1


@dataclass(frozen=True)
class Plan:
    pieces: Sequence[Piece]
    # The part that becomes the volume, and so keeps its id, genre and record.
    kept: Document
    name: str
    # How many of the pages have the very image of an earlier one.
    repeated_pages: int
    # By id, for each part whose pages share names with another's: what is put before theirs.
    prefixes: dict[int, str]

    @property
    def parts(self) -> list[Document]:
        return [piece.document for piece in self.pieces]

    @property
    def page_count(self) -> int:
        return self.pieces[-1].last_page


def plan_joining(
    collection: Collection, ids: Sequence[int], *, keep: int | None = None, name: str = ""
) -> Plan:
    """Raises an InputError if these cannot be one volume."""
    parts = _in_order(_joinable(collection, ids))
    originals = [sha256 for _, sha256 in _pages_of(parts, "original")]
    _refuse_twin(collection, parts, originals)
    work, pieces, first_page = _own_work(parts), [], 1
    for part in parts:
        pieces.append(Piece(part, first_page, work[part.pk]))
        first_page += part.page_count
    if not (keepable := [part for part in parts if keep in (None, part.pk)]):
        raise InputError("The document to keep is not among those to join.")
    kept = max(keepable, key=lambda part: (part.page_count, bool(work[part.pk])))
    repeated = sum(count - 1 for count in Counter(filter(None, originals)).values())
    return Plan(pieces, kept, name or _usual_name(parts), repeated, _prefixes(parts))


def _joinable(collection: Collection, ids: Sequence[int]) -> list[Document]:
    if not 2 <= len(wanted := set(ids)) <= MOST_PARTS:
        raise InputError(f"Choose from 2 to {MOST_PARTS:,} documents to join.")
    parts = list(collection.documents.filter(pk__in=wanted))
    if len(parts) < len(wanted):
        raise InputError(GONE)
    for part in parts:
        if not (part.is_volume or (part.format in IMAGE_FORMATS and part.page_count == 1)):
            kind = "a PDF" if part.format == "PDF" else "one file of several pages"
            raise InputError(f"“{part}” is {kind}. Only page images and volumes can be joined.")
    if sum(part.page_count for part in parts) > limits.PAGES:
        raise InputError(f"A volume can have at most {limits.PAGES:,} pages.")
    return parts


def _in_order(parts: Sequence[Document]) -> list[Document]:
    # Two folders that each have a 0001.tif follow one another, and are not interleaved.
    by_path = len({page_name(part.name) for part in parts}) < len(parts)
    named = defaultdict(list)
    for part in parts:
        named[page_name(part.path if by_path else part.name).casefold()].append(part)
    return [part for key in in_page_order(named) for part in named[key]]


def _pages_of(parts: Sequence[Document], field: str) -> list[tuple[int, Any]]:
    """Each page's document and that field, in the order of the parts."""
    place = {part.pk: index for index, part in enumerate(parts)}
    rows = Page.objects.filter(document__in=place).values_list("document", field)
    return sorted(rows, key=lambda row: place[row[0]])


def _refuse_twin(collection: Collection, parts: Sequence[Document], originals: list[str]) -> None:
    alike = collection.documents.filter(format=Document.VOLUME, page_count=len(originals))
    for volume in alike.filter(pages__number=1, pages__original=originals[0]):
        if [sha256 for _, sha256 in _pages_of([volume], "original")] == originals:
            raise InputError(f"“{volume}” already has exactly these pages. Delete these instead.")


def _own_work(parts: Sequence[Document]) -> dict[int, list[str]]:
    work: dict[int, list[str]] = {part.pk: [] for part in parts}
    for site_part in site_parts():
        for document_id, what in site_part.work_on(list(work)):
            work[document_id].append(what)
    described = Description.objects.filter(pk__in=work).exclude(record="", contents=[])
    for document_id in described.values_list("pk", flat=True):
        work[document_id].append("its package's record or contents")
    for part in parts:
        details = {"a catalogue id": part.catalogue_id, "a group": part.group}
        details["its package's identifiers"] = part.other_ids
        work[part.pk] += (what for what, value in details.items() if value)
    return work


def _prefixes(parts: Sequence[Document]) -> dict[int, str]:
    """Downloads, text files and redone pages all know a volume's pages by their files' names."""
    names = {(pk, name_of_page(name)) for pk, name in _pages_of(parts, "file_name")}
    counts = Counter(name for _, name in names)
    clashing = {pk for pk, name in names if counts[name] > 1}
    return {part.pk: f"part{n}_" for n, part in enumerate(parts, 1) if part.pk in clashing}


def _usual_name(parts: Sequence[Document]) -> str:
    largest = max(parts, key=lambda part: part.page_count)
    if largest.is_volume:
        return largest.name
    return page_name(posixpath.basename(_common_folder(parts)) or parts[0].name)


def _common_folder(parts: Sequence[Document]) -> str:
    return posixpath.commonpath([posixpath.dirname(part.path) for part in parts])


def join(plan: Plan, *, by: User | None) -> str:
    """Gives the batch of the parts in the bin. After each step, every document is whole."""
    batch, volume, joined = bin.new_batch(), plan.kept, {plan.kept.pk}
    was = {field: getattr(volume, field) for field in ("name", "path", "warning", "page_count")}
    note: dict[str, Any] = {
        "volume": volume.pk,
        "name": plan.name,
        "was": was | {"format": volume.format},
    }
    note["was"]["prefix"] = plan.prefixes.get(volume.pk, "")
    others = [part for part in plan.parts if part != volume]
    for start in range(0, len(others), PARTS_A_STEP):
        step = {part.pk for part in others[start : start + PARTS_A_STEP]}
        try:
            _join_some(plan, joined, step, batch, note, by)
        except InputError as refusal:
            done = f"{len(joined):,} are joined as “{plan.name}”." if start else "None was joined."
            raise InputError(f"{refusal} {done}") from None
        joined |= step
    return batch


@transaction.atomic
def _join_some(
    plan: Plan, joined: set[int], step: set[int], batch: str, note: dict[str, Any], by: User | None
) -> None:
    collection = plan.kept.collection
    collection.lock()
    collection.lock_work()
    present = collection.documents.select_for_update(no_key=True).in_bulk([plan.kept.pk, *step])
    if len(present) <= len(step):
        raise InputError(GONE)
    for pk in plan.prefixes.keys() & (step if len(joined) > 1 else present.keys()):
        present[pk].pages.update(file_name=Concat(Value(plan.prefixes[pk]), "file_name"))
    pages = _merged_pages(plan, joined, present)
    volume = present.pop(plan.kept.pk)
    notes = {
        pk: note
        | {"pages": [page.pk for page in pages if page.document_id == pk]}
        | {"followers": _hand_over(part, volume), "prefix": plan.prefixes.get(pk, "")}
        for pk, part in present.items()
    }
    if not volume.is_volume:
        volume.format, volume.path = Document.VOLUME, _common_folder(plan.parts) or plan.name
        # So that a page which is redone, and sent in its folder, finds it.
        place = place_of(Package(name=name_of_folder(volume.path), folder=volume.path))
        Description.objects.get_or_create(document=volume, defaults={"place": place})
    if (
        len({part.path if part.is_volume else posixpath.dirname(part.path) for part in plan.parts})
        > 1
        or plan.prefixes
    ):
        Description.objects.update_or_create(document=volume, defaults={"is_joined": True})
    warnings = dict.fromkeys(one.warning for one in (volume, *present.values()))
    volume.name, volume.warning = plan.name, " ".join(filter(None, warnings))
    volume.save(update_fields=["name", "path", "format", "warning"])
    _arrange(volume, pages)
    Document.objects.filter(pk__in=present).update(page_count=0)
    for part in (part for part in plan.parts if part.pk in present):
        entry = bin.delete(part, by=by, batch=batch)
        entry.name, entry.notes[JOINED] = f"{part} (joined into {volume})", notes[part.pk]
        entry.save(update_fields=["name", "notes"])


def _merged_pages(plan: Plan, joined: set[int], present: dict[int, Document]) -> list[Page]:
    """The steps go in order, so a step's parts lie either side of the kept one, after the rest."""
    own = list(present[plan.kept.pk].pages.defer("text"))
    at = plan.parts.index(plan.kept)
    before, after = plan.parts[:at], plan.parts[at + 1 :]
    cut = sum(part.page_count for part in before if part.pk in joined)

    def pages_of(parts: Sequence[Document]) -> list[Page]:
        return [page for one in parts if one.pk in present for page in one.pages.defer("text")]

    return [*own[:cut], *pages_of(before), *own[cut:], *pages_of(after)]


def _hand_over(part: Document, volume: Document) -> dict[str, list[int]]:
    moved = {}
    for model, field in FOLLOWERS:
        rows = model._default_manager.filter(**{field: part})
        if ids := list(rows.values_list("pk", flat=True)):
            moved[model._meta.label] = ids
            rows.update(**{field: volume})
    return moved


def _arrange(document: Document, pages: Sequence[Page]) -> None:
    """Its table of contents gives pages by their numbers, and so has to follow them."""
    moves = {page.number: n for n, page in enumerate(pages, 1) if page.document_id == document.pk}
    arrange(document, pages)
    # A part that gets its pages back has the contents that it had with them.
    if moves and (stated := Description.objects.filter(document=document).first()):
        stated.contents = [[level, title, moves.get(n)] for level, title, n in stated.contents]
        stated.save(update_fields=["contents"])


def take_out(part: Document, deletion: Deletion) -> None:
    """For a document that is being restored. An InputError leaves it in the bin."""
    if not (note := deletion.notes.get(JOINED)):
        return
    volume = deletion.collection.documents.filter(pk=note["volume"]).first()
    if volume is None:
        raise InputError("Its pages are in a volume that is in the bin too. Restore that first.")
    ids, pages = set(note["pages"]), list(volume.pages.defer("text"))
    heirs = volume.earlier_scans.values_list("scan", "successor")
    ids.update([successor for scan, successor in heirs if scan in ids])
    # Pages may have been redone since, or put in among its own.
    places = [place for place, page in enumerate(pages) if page.pk in ids] or [0, -1]
    own, rest = pages[places[0] : places[-1] + 1], pages[: places[0]] + pages[places[-1] + 1 :]
    if not own or not rest:
        raise InputError(f"“{volume}” has changed so much that this cannot be taken out of it.")
    for model, field in FOLLOWERS:
        for batch in batches(note["followers"].get(model._meta.label, [])):
            model._default_manager.filter(pk__in=batch, **{field: volume}).update(**{field: part})
    _give_pages(part, own, part.format)
    _take_off(note["prefix"], part)
    was = note["was"]
    is_as_before = len(rest) == was["page_count"]
    _give_pages(volume, rest, was["format"] if is_as_before else Document.VOLUME)
    if is_as_before:
        _take_off(was["prefix"], volume)
        Description.objects.filter(document=volume).update(is_joined=False)
        name = was["name"] if volume.name == note["name"] else volume.name
        own_row = Document.objects.filter(pk=volume.pk)
        own_row.update(name=name, path=was["path"], warning=was["warning"])


def _take_off(prefix: str, document: Document) -> None:
    if prefix:
        pages = document.pages.filter(file_name__startswith=prefix)
        pages.update(file_name=Substr("file_name", len(prefix) + 1))


def _give_pages(document: Document, pages: Sequence[Page], format: str) -> None:
    _arrange(document, pages)
    if format == Document.VOLUME or not (sha256 := pages[0].original_id):
        return
    # A lone image is known by its file's checksum.
    if document.collection.documents.filter(sha256=sha256).exclude(pk=document.pk).exists():
        return
    Document.objects.filter(pk=document.pk).update(format=format, sha256=sha256)
    Description.objects.filter(document=document, producer="").delete()
    document.refresh_from_db()
    note_changes(document, may_await=True)


def give_up_orphans(scope: Scope) -> None:
    """The parts of an erased volume have no pages to get back, and still bear their names."""
    entries = Deletion.objects.filter(collection__in=scope.collection_ids, notes__has_key=JOINED)
    volumes = {pk: notes[JOINED]["volume"] for pk, notes in entries.values_list("pk", "notes")}
    for batch in batches(list(volumes)):
        documents = Document.objects.filter(pk__in={volumes[pk] for pk in batch})
        present = set(documents.values_list("pk", flat=True))
        bin.give_up(entries.filter(pk__in=[pk for pk in batch if volumes[pk] not in present]))
