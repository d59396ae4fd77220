"""An upload's second stage: finds the packages among its files, and takes each one in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from engine.limits import TEXT_BYTES
from engine.packages import checksums
from engine.packages.findings import Finding
from engine.packages.intake import read_contents
from engine.packages.listing import Entry, Listing
from engine.packages.names import Volumes, by_page, name_of_folder, volume_of
from engine.packages.package import Checksum, Delivery, Package
from engine.packages.survey import find_packages, may_describe, picture_of
from engine.reading.names import DOCUMENT_SUFFIXES, suffix
from engine.sandbox import Limits
from engine.text.documents import pack_own_layers
from engine.text.sidecars import may_be_text
from webapp.batching import batches
from webapp.documents.models import Original, Outcome, Upload, UploadedFile, original_path
from webapp.findings import recording
from webapp.intake.ingest import LONG_READ_BYTES
from webapp.intake.library import ReadDocument, add_document, glance_of
from webapp.intake.packages import Checked, take_package
from webapp.intake.redelivery import place_of, volume_to_mend
from webapp.intake.texts import why_no_document
from webapp.runs import leases
from webapp.runs.lifecycle import add_items
from webapp.runs.models import Item, ItemState, Run
from webapp.runs.soundness import check_stored_files, sound
from webapp.runs.tasks import NewItem, Task, Workbench

# Storing an item keeps SQLite's other writers waiting, so it has to be brief.
DOCUMENTS_AN_ITEM = 100
FILES_A_CALL = 32
LONG_PAGES = 200

# By path, all the files that came under it. The last is the one that counts.
Sent = dict[str, list[UploadedFile]]


@dataclass(frozen=True)
class Surveyed:
    delivery: Delivery
    sent: Sent


Assembled = Surveyed | list[tuple[UploadedFile, ReadDocument]]


class AssemblePackages(Task[Assembled]):
    """The first item surveys the upload. It adds one for each `package`, or for `loose` files."""

    name = "documents.assemble"
    label = "Putting documents together"
    limits = Limits(time_s=1800)
    subjects = {"files": (UploadedFile, "pk")}

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("Finding what the files make")]

    def compute(self, item: Item, workbench: Workbench) -> Assembled:
        upload = item.stage.run.upload
        if "package" in item.data:
            _take(item, _check(upload, item, workbench))
        elif "loose" in item.data:
            waiting = upload.files.filter(pk__in=item.data["files"], outcome=Outcome.PENDING)
            return [(file, _read(file, workbench)) for file in waiting]
        elif not _is_surveyed(item):
            return _survey(upload, workbench)
        return []

    def store(self, item: Item, computed: Assembled) -> None:
        if "package" in item.data:
            # What it says of the document must not outlive that.
            Item.objects.filter(pk=item.pk).update(
                data={"files": item.data["files"], "loose": True}
            )
        elif not isinstance(computed, Surveyed):
            for file, read in computed:
                file.refresh_from_db(fields=["outcome"])
                if file.outcome == Outcome.PENDING:
                    add_document(file, read)
        elif not _is_surveyed(item):
            _hand_out(item, computed)

    def give_up(self, item: Item) -> None:
        files = item.stage.run.upload.files.filter(outcome=Outcome.PENDING)
        outcome = Outcome.REFUSED if item.state == ItemState.REFUSED else Outcome.FAILED
        kept = {"original": None} if item.state == ItemState.REFUSED else {}
        is_survey = item.data.keys().isdisjoint(["package", "loose"])
        for some in (
            [files]
            if is_survey
            else (files.filter(pk__in=batch) for batch in batches(item.data["files"]))
        ):
            some.update(outcome=outcome, reason=item.error, **kept)


def _is_surveyed(item: Item) -> bool:
    """A run that release 0.1.0 planned has an item for each folder, of which one is enough."""
    return item.stage.items.filter(data__has_any_keys=["package", "loose"]).exists()


def _sent(files: Iterable[QuerySet[UploadedFile]]) -> Sent:
    sent = defaultdict(list)
    stored = {"is_stored": Exists(Original.objects.filter(pk=OuterRef("sha256")))}
    for some in files:
        for file in some.annotate(**stored):
            sent[file.path].append(file)
    for own in sent.values():
        # The latest, unless it is worse. Of equal ones, the first.
        latest = max(own, key=lambda file: (not _entry(file).fault, file.pk))
        first = min(
            (
                file
                for file in own
                if file.sha256 == latest.sha256 and file.outcome == latest.outcome
            ),
            key=lambda file: file.pk,
        )
        own.sort(key=lambda file: (file is first, file.pk))
    return dict(sent)


def _entry(file: UploadedFile) -> Entry:
    stored = original_path(file.sha256) if file.is_stored else None
    if file.outcome in (Outcome.MISSING, Outcome.REFUSED):
        return Entry(file.path, fault=file.reason, is_absent=file.outcome == Outcome.MISSING)
    if file.outcome == Outcome.FAILED:
        return Entry(file.path)
    if seen := glance_of(file):
        return seen.entry(file.path, stored, file.sha256)
    if (
        file.outcome in (Outcome.ADDED, Outcome.DUPLICATE)
        and suffix(file.path) in DOCUMENT_SUFFIXES
    ):
        # A loose PDF or long TIFF, which is a document already.
        return Entry(file.path, stored, file.sha256, page_count=2)
    fault = (file.image or {}).get("fault", "")
    return Entry(
        file.path, stored, file.sha256, is_archive=file.outcome == Outcome.UNPACKED, fault=fault
    )


def _listing(sent: Sent) -> Listing:
    return Listing(_entry(own[-1]) for own in sent.values())


def _survey(upload: Upload, workbench: Workbench) -> Surveyed:
    sent = _sent([upload.files.all()])
    if upload.text_of:
        return Surveyed(Delivery([], [], []), sent)
    listing = _listing(sent)
    for path, entry in listing.entries.items():
        if entry.file and may_describe(path):
            check_stored_files([entry.file])
    delivery = workbench.call(find_packages, listing, Volumes(upload.volumes))
    delivery.findings += _verify(listing, delivery.checksums, workbench)[1]
    if upload.volumes != Volumes.NEVER:
        delivery.packages = list(_with_lone_pages(upload, delivery.packages, listing))
    return Surveyed(delivery, sent)


def _with_lone_pages(
    upload: Upload, packages: list[Package], listing: Listing
) -> Iterator[Package]:
    """A folder with one image is a volume's page, if that is one which was redone or lacking."""
    folders = Counter(one.folder for one in packages)
    for package in packages:
        if (
            package.folder
            and folders[package.folder] == 1
            and listing[package.file].is_image
            and not package.record
        ):
            page = volume_of(
                by_page([listing[package.file]]), [], package.folder, name_of_folder(package.folder)
            )
            here = upload.collection.documents.filter(description__place=place_of(page))
            if volume_to_mend(here, page.pages[0].names):
                yield replace(package, name=page.name, file="", pages=page.pages)
                continue
        yield package


def _verify(
    listing: Listing, stated: Sequence[Checksum], workbench: Workbench
) -> tuple[list[str], list[Finding]]:
    files, verified, findings = checksums.by_file(listing, stated), [], []
    for start in range(0, len(files), FILES_A_CALL):
        agreeing, failed = workbench.call(checksums.verify, files[start : start + FILES_A_CALL])
        verified += agreeing
        findings += failed
    # Our own damage is not the sender's fault.
    for finding in findings:
        if stored := listing[finding.path].file:
            sound(stored)
    return verified, findings


def _hand_out(item: Item, surveyed: Surveyed) -> None:
    upload, delivery, sent = item.stage.run.upload, surveyed.delivery, surveyed.sent
    items, images = [], []
    taken: set[int] = set()
    for package in delivery.packages:
        files = [file for path in dict.fromkeys(package.paths()) for file in sent.get(path, ())]
        taken.update(file.pk for file in files)
        # A ZIP, or a file of another package, whose checksum is this one's to check.
        others = {one.path for one in package.checksums}.difference(package.paths())
        if not package.file or package.producer or package.findings or package.checksums:
            files += (sent[path][-1] for path in others)
            data = {"files": [file.pk for file in files], "package": asdict(package)}
            items.append(
                NewItem(
                    package.file or package.folder or package.name,
                    data,
                    is_long=len(package.pages) > LONG_PAGES,
                )
            )
            continue
        for file in sorted(files, key=lambda file: file.pk):
            if file.outcome != Outcome.PENDING or not (seen := glance_of(file)):
                taken.discard(file.pk)
            elif seen.pages == 1 and seen.format != "PDF":
                images.append(file)
            else:
                items.append(_loose([file]))
    images.sort(key=lambda file: file.pk)
    items += (
        _loose(images[at : at + DOCUMENTS_AN_ITEM])
        for at in range(0, len(images), DOCUMENTS_AN_ITEM)
    )
    add_items(item.stage, sorted(items, key=lambda one: min(one.data["files"], default=0)))
    for file in (file for own in sent.values() for file in own):
        if file.pk not in taken and file.outcome == Outcome.PENDING:
            _leave_out(file)
    faulty = {one.path for package in delivery.packages for one in package.findings}
    faulty.update(one.path for one in delivery.findings)
    recording.mend_loose(
        upload.collection, {path for path, own in sent.items() if own[-1].is_stored} - faulty
    )
    recording.record_loose(upload, delivery.findings)


def _loose(files: Sequence[UploadedFile]) -> NewItem:
    label = files[0].path + (f", and {len(files) - 1} more" if files[1:] else "")
    return NewItem(
        label,
        {"files": [file.pk for file in files], "loose": True},
        is_long=files[0].size_bytes > LONG_READ_BYTES,
    )


def _leave_out(file: UploadedFile) -> None:
    """A text may yet be that of a PDF beside it, or of a page that came earlier."""
    if fault := (file.image or {}).get("fault"):
        file.settle(Outcome.REFUSED, fault)
    elif not may_be_text(file.path) or file.size_bytes > TEXT_BYTES:
        file.settle(Outcome.SKIPPED, why_no_document(file.path))


def _read(file: UploadedFile, workbench: Workbench) -> ReadDocument:
    seen = glance_of(file)
    if seen and seen.pages == 1 and seen.format != "PDF":
        return ReadDocument.of_image(seen)
    return ReadDocument.of(workbench.call(read_contents, original_path(file.sha256)))


def _check(upload: Upload, item: Item, workbench: Workbench) -> Checked:
    package = Package.from_plain(item.data["package"])
    sent = _sent(upload.files.filter(pk__in=batch) for batch in batches(item.data["files"]))
    listing = _listing(sent)
    verified, failed = _verify(listing, package.checksums, workbench)
    package.add_findings(failed)
    checked = Checked(
        package, {path: sent[path] for path in package.paths() if path in sent}, verified
    )
    if package.file:
        checked.read = _read(sent[package.file][-1], workbench)
        return checked
    faulty = {one.path for one in failed}
    checked.pictures = [picture_of(page.files, listing, faulty) for page in package.pages]
    for index, path in enumerate(checked.pictures):
        if listing[path].is_pdf and (stored := listing[path].file):
            (checked.own_layers[index],) = workbench.call(pack_own_layers, stored)
    return checked


@transaction.atomic
def _take(item: Item, checked: Checked) -> None:
    """Not in `store`, which holds the run's lock: the bin takes the collection's before that."""
    upload = item.stage.run.upload
    upload.collection.lock()
    upload.collection.lock_work()
    if leases.is_held(item):
        take_package(upload, checked)
