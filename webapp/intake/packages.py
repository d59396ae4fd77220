"""Takes one package into a collection: its document, its own files and its findings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from engine.packages.findings import Finding, Kind
from engine.packages.listing import name_of
from engine.packages.package import Checksum, Package, Role
from engine.text.layer import Source
from engine.text.sidecars import may_be_text
from webapp.batching import batches
from webapp.documents.models import (
    LABEL_LENGTH,
    Document,
    Outcome,
    Page,
    Upload,
    UploadedFile,
    note_revision,
)
from webapp.findings import recording
from webapp.findings.models import State
from webapp.intake import returning
from webapp.intake.checking import Checked, listing_of, verify
from webapp.intake.faults import record_faults
from webapp.intake.library import ReadDocument, add_document, fault_of
from webapp.intake.models import Description, KeptFile
from webapp.intake.redelivery import Arrival, earlier_volume, identity_of, place_of
from webapp.intake.volumes import Placed, arrival_of, gather_lone_pages, place_volume
from webapp.runs.tasks import Workbench
from webapp.text import layers
from webapp.text.layers import NewLayer
from webapp.text.models import TextLayer

MOST_IDENTIFIERS, IDENTIFIER_LENGTH = 20, 300
SUPERSEDED = "A later file of the same name took its place."
NO_PAGE_CAME = "None of the pages that it lists came with it."


def prepare_package(upload: Upload, checked: Checked, workbench: Workbench) -> None:
    """What takes too long to be done under the collection's lock."""
    package = checked.package
    if package.file or package.uuid:
        return
    arrivals = _arrivals(checked)
    gather_lone_pages(upload, package, arrivals)
    if package.checksums or not (document := earlier_volume(upload, package, arrivals)):
        return
    if not package.lists_pages and package.folder.startswith(f"{document.path}/"):
        package.folder = document.path
    # Files that come without their list are held to what it said.
    awaited = document.findings.exclude(state=State.MENDED).exclude(expected="")
    came = {name_of(path): path for path in checked.files}
    stated = []
    for path, expected in awaited.values_list("path", "expected"):
        algorithm, _, digest = expected.partition(" ")
        if own := came.get(name_of(path)):
            stated.append(Checksum(own, algorithm, digest, "the list that came earlier"))
    checked.verified, failed = verify(listing_of(checked.sent), stated, workbench)
    package.add_findings(failed)


def _arrivals(checked: Checked) -> list[Arrival]:
    pairs = zip(checked.package.pages, checked.pictures, strict=True)
    return [arrival_of(page, picture, checked.files) for page, picture in pairs]


def take_package(upload: Upload, checked: Checked) -> None:
    """The collection is locked."""
    package, files = checked.package, checked.files
    if package.uuid and (present := returning.document_to_leave(upload, checked)):
        returning.leave(upload, checked, present)
        return
    changed = (one for one in package.findings if one.kind == Kind.CHECKSUM)
    if package.uuid and (fault := next((one for one in changed if one.path == package.file), None)):
        # It would take the UUID that belongs to the sound copy.
        recording.record_loose(upload, package.findings)
        files[package.file].settle(Outcome.REFUSED, fault.message)
        return
    if checked.refusal:
        recording.record_loose(upload, [Finding(Kind.UNREADABLE, package.file, checked.refusal)])
        files[package.file].settle(Outcome.REFUSED, checked.refusal)
        return
    if checked.read:
        placed = _place_file(package, files[package.file], checked.read)
    else:
        if not (volume := place_volume(upload, package, _arrivals(checked))):
            _leave_out(upload, checked)
            return
        placed = volume
        new = [index for index in checked.own_layers if index in placed.news]
        if new and placed.document.text_digest:
            own = [NewLayer(placed.pages[i].pk, checked.own_layers[i]) for i in new]
            layers.add_layers(placed.document, own)
    document = placed.document
    had = dict(document.kept_files.values_list("path", "original"))
    if not (placed.outdated or package.uuid):
        _withdraw_texts(placed, checked, set(had.values()))
    _describe(placed, checked)
    _keep(placed, checked)
    _settle_files(placed, checked, had)
    record_faults(upload, placed, checked, had)


def _place_file(package: Package, file: UploadedFile, read: ReadDocument) -> Placed:
    document = file.document if file.outcome != Outcome.PENDING else None
    uuid = returning.free_uuid(file.upload.collection, package) if package.uuid else None
    document = layers.lock(document or add_document(file, read, uuid))
    pages = list(document.pages.defer("text"))
    if len(pages) != len(package.pages):
        package.pages = []
        return Placed(document, [])
    # What a package states outranks the PDF's own.
    stated, own = [one.label for one in package.pages], [one.label for one in read.contents.pages]
    for page, label in zip(pages, stated if any(stated) else own, strict=True):
        page.label = label[:LABEL_LENGTH]
    Page.objects.bulk_update(pages, ["label"], batch_size=200)
    return Placed(document, pages)


def _leave_out(upload: Upload, checked: Checked) -> None:
    source = checked.package.source
    finding = Finding(Kind.MISSING, source, f"{NO_PAGE_CAME} Send them with it.")
    recording.record_loose(upload, [finding])
    for file in _waiting(file for own in checked.sent.values() for file in own):
        if fault := fault_of(file):
            file.settle(Outcome.REFUSED, fault)
        elif file.path == source or not may_be_text(file.path):
            file.settle(Outcome.SKIPPED, NO_PAGE_CAME)


def _waiting(files: Iterable[UploadedFile]) -> list[UploadedFile]:
    return [file for file in files if file.outcome == Outcome.PENDING]


def _describe(placed: Placed, checked: Checked) -> None:
    """A few pages that are sent again by themselves leave the rest as it was."""
    package, document = checked.package, placed.document
    if placed.is_part or not (package.producer or document.is_volume):
        return
    description = Description.objects.filter(document=document).first() or Description(
        document=document
    )
    if package.lists_pages or not description.place:
        description.place = place_of(package)
    if package.checksums:
        description.verified_count = 0
    replaced = 0 if package.checksums else sum(map(bool, placed.news.values()))
    description.verified_count = max(description.verified_count - replaced, 0) + len(
        checked.verified
    )
    description.lists_pages |= package.lists_pages
    if package.lists_pages or not description.lists_pages:
        description.producer = package.producer[:100] or description.producer
    if package.contents or package.lists_pages:
        numbers = {place: page.number for place, page in enumerate(placed.pages, 1)}
        description.contents = [
            [level, title, numbers.get(page or 0)] for level, title, page in package.contents
        ] or (checked.read.contents.sections if checked.read else [])
    description.awaits_restoring = bool(package.uuid)
    if package.record not in ("", description.record):
        description.is_record_new = not package.uuid
        description.record, description.record_path = package.record, package.record_path
    if package.identifiers:
        description.key = identity_of(package)
        ids = (
            " ".join(one.split())[:IDENTIFIER_LENGTH]
            for one in package.identifiers[:MOST_IDENTIFIERS]
        )
        Document.objects.filter(pk=document.pk).update(other_ids="\n".join(ids))
    description.save()
    note_revision([document.pk])


def _keep(placed: Placed, checked: Checked) -> None:
    """Unless it is all pictures, which its pages keep."""
    package, document = checked.package, placed.document
    has_more = package.own_files or any(page.files[1:] for page in package.pages)
    if not (has_more or document.kept_files.exists()):
        return
    rows = [
        KeptFile(document=document, original_id=file.sha256, path=package.relative(path))
        for path, file in checked.files.items()
        if file.is_stored and not checked.refusal_of(path)
    ]
    for some in batches(rows):
        batch, came = [row.path for row in some], [row.original_id for row in some]
        earlier = document.kept_files.filter(path__in=batch)
        # Another part may have a file of the same name.
        (earlier.filter(original__in=came) if placed.is_part else earlier).delete()
    KeptFile.objects.bulk_create(rows, batch_size=500)


def _withdraw_texts(placed: Placed, checked: Checked, delivered: set[str]) -> None:
    """An earlier delivery's text goes if this has another of its name, or no longer lists it."""
    package, files = checked.package, checked.files
    # By page and name, the checksums of what is listed. A file that did not come has none.
    listed: dict[tuple[int, str], set[str]] = defaultdict(set)
    for page, stated in zip(placed.pages, package.pages, strict=True):
        for path in (*(one.path for one in stated.files if one.role == Role.TEXT), *package.texts):
            listed[page.pk, name_of(path)].add(files[path].sha256 if path in files else "")

    def is_withdrawn(page_id: int, name: str, sha256: str) -> bool:
        now = listed.get((page_id, name))
        return sha256 in delivered and (
            now.isdisjoint(["", sha256]) if now else package.lists_pages
        )

    rows = TextLayer.objects.filter(
        page__document=placed.document, source=Source.FILE, is_chosen=False
    )
    own = rows.values_list("pk", "page", "file_name", "original") if delivered else ()
    gone = {pk: page_id for pk, page_id, *file in own if is_withdrawn(page_id, *file)}
    for batch in batches(list(gone)):
        TextLayer.objects.filter(pk__in=batch).delete()
    if gone:
        layers.settle(placed.document, sorted(set(gone.values())))


def _settle_files(placed: Placed, checked: Checked, had: Mapping[str, str]) -> None:
    """Texts go on waiting, now that they know their pages."""
    package, document = checked.package, placed.document
    shown = {path: index for index, path in enumerate(checked.pictures) if path}
    failed = {one.path for one in package.findings if one.kind == Kind.CHECKSUM}
    # Our own ALTO is a copy of layers that are restored with their sources.
    targets = {} if package.uuid else _targets(placed, package)
    waiting = _waiting(checked.files.values())
    for file in waiting:
        if file.path in targets:
            file.target = targets[file.path]
            continue
        file.original, file.document = None, document
        if file.path in shown:
            file.outcome, file.reason = placed.outcome(shown[file.path])
        elif refusal := checked.refusal_of(file.path):
            file.outcome, file.reason, file.document = Outcome.REFUSED, refusal, None
        elif had.get(package.relative(file.path)) == file.sha256:
            file.outcome, file.reason = Outcome.DUPLICATE, f"Already kept with “{document}”."
        else:
            file.outcome, file.reason = Outcome.KEPT, "Kept with its document."
        if file.path in failed:
            file.reason += " It fails its checksum."
    # An upsert, since bulk_update is many times slower.
    UploadedFile.objects.bulk_create(
        waiting,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["outcome", "reason", "document", "original", "target"],
        batch_size=200,
    )
    for *earlier, last in checked.sent.values():
        for file in _waiting(earlier):
            if fault := fault_of(file):
                file.settle(Outcome.REFUSED, fault)
            elif file.sha256 == last.sha256:
                file.settle(Outcome.DUPLICATE, "It was sent twice.", document)
            else:
                file.settle(Outcome.SKIPPED, SUPERSEDED, document)


def _targets(placed: Placed, package: Package) -> dict[str, dict[str, int | None]]:
    texts: dict[int | None, list[str]] = {None: package.texts}
    for page, stated in zip(placed.pages, package.pages, strict=True):
        texts[page.pk] = stated.present(Role.TEXT)
    return {
        path: {"document": placed.document.pk, "page": page_id, "rank": rank}
        for page_id, paths in texts.items()
        for rank, path in enumerate(paths)
    }
