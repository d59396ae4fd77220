"""An upload's second stage: finds the packages among its files, and takes each one in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db import transaction

from engine.limits import TEXT_BYTES
from engine.packages.listing import Listing
from engine.packages.names import Volumes, by_page, name_of_folder, volume_of
from engine.packages.package import Delivery, Package
from engine.packages.survey import find_packages, may_describe
from engine.sandbox import Limits
from engine.text.sidecars import may_be_text
from webapp.batching import batches
from webapp.documents.models import Outcome, Upload, UploadedFile
from webapp.findings import recording
from webapp.intake.checking import (
    Checked,
    Sent,
    check_package,
    listing_of,
    read_document,
    sent_in,
    verify,
)
from webapp.intake.ingest import LONG_READ_BYTES
from webapp.intake.library import ReadDocument, add_document, fault_of, glance_of
from webapp.intake.packages import prepare_package, take_package
from webapp.intake.redelivery import volume_to_mend
from webapp.intake.texts import why_no_document
from webapp.runs import leases
from webapp.runs.lifecycle import add_items
from webapp.runs.models import Item, ItemState, Run
from webapp.runs.soundness import check_stored_files
from webapp.runs.tasks import NewItem, Task, Workbench

# Storing an item keeps SQLite's other writers waiting, so it has to be brief.
DOCUMENTS_AN_ITEM = 100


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
            checked = check_package(upload, item, workbench)
            prepare_package(upload, checked, workbench)
            _take(item, checked)
        elif "loose" in item.data:
            waiting = upload.files.filter(pk__in=item.data["files"], outcome=Outcome.PENDING)
            return [(file, read_document(file, workbench)) for file in waiting]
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
        ending: dict[str, Any] = {"outcome": Outcome.FAILED, "reason": item.error}
        if item.state == ItemState.REFUSED:
            ending |= {"outcome": Outcome.REFUSED, "original": None}
        if item.data.keys().isdisjoint(["package", "loose"]):
            files.update(**ending)
        for batch in batches(item.data.get("files", [])):
            files.filter(pk__in=batch).update(**ending)


def _is_surveyed(item: Item) -> bool:
    """A run that release 0.1.0 planned has an item for each folder, of which one is enough."""
    return item.stage.items.filter(data__has_any_keys=["package", "loose"]).exists()


def _survey(upload: Upload, workbench: Workbench) -> Surveyed:
    sent = sent_in([upload.files.all()])
    if upload.text_of:
        return Surveyed(Delivery([], [], []), sent)
    listing = listing_of(sent)
    for path, entry in listing.entries.items():
        if entry.file and may_describe(path):
            check_stored_files([entry.file])
    delivery = workbench.call(find_packages, listing, Volumes(upload.volumes))
    delivery.findings += verify(listing, delivery.checksums, workbench)[1]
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
            and not (package.record or package.uuid)
        ):
            page = volume_of(
                by_page([listing[package.file]]), [], package.folder, name_of_folder(package.folder)
            )
            if volume_to_mend(upload, page):
                yield replace(package, name=page.name, file="", pages=page.pages)
                continue
        yield package


def _hand_out(item: Item, surveyed: Surveyed) -> None:
    upload, delivery, sent = item.stage.run.upload, surveyed.delivery, surveyed.sent
    items = []
    loose: list[UploadedFile] = []
    taken: set[UploadedFile] = set()
    for package in delivery.packages:
        files = [file for path in dict.fromkeys(package.paths()) for file in sent.get(path, ())]
        if package.file and not (package.producer or package.findings or package.checksums):
            loose += (file for file in files if file.outcome == Outcome.PENDING and glance_of(file))
        # In a run that is retried, most have come in already.
        elif any(file.outcome == Outcome.PENDING for file in files):
            taken.update(files)
            items.append(_item_for(package, files, sent))
    items += _items_for(sorted(loose, key=lambda file: file.pk))
    add_items(item.stage, sorted(items, key=lambda one: min(one.data["files"], default=0)))
    taken.update(loose)
    for file in (file for own in sent.values() for file in own):
        if file not in taken and file.outcome == Outcome.PENDING:
            _leave_out(file)
    faulty = {one.path for package in delivery.packages for one in package.findings}
    faulty.update(one.path for one in delivery.findings)
    came = {path for path, own in sent.items() if own[-1].is_stored}
    recording.mend_loose(upload.collection, came - faulty)
    recording.record_loose(upload, delivery.findings)


def _item_for(package: Package, files: list[UploadedFile], sent: Sent) -> NewItem:
    # Such as the ZIP that it came in.
    others = {one.path for one in package.checksums}.difference(package.paths())
    ids = [file.pk for file in (*files, *(sent[path][-1] for path in others))]
    is_long = sum(file.size_bytes for file in files) > LONG_READ_BYTES
    label = package.file or package.folder or package.name
    return NewItem(label, {"files": ids, "package": asdict(package)}, is_long=is_long)


def _items_for(loose: Sequence[UploadedFile]) -> Iterator[NewItem]:
    """Images have been read already. Any other file has an item of its own, to fail alone in."""
    images = []
    for file in loose:
        if (seen := glance_of(file)) and seen.is_image:
            images.append(file)
        else:
            yield _loose([file])
    for start in range(0, len(images), DOCUMENTS_AN_ITEM):
        yield _loose(images[start : start + DOCUMENTS_AN_ITEM])


def _loose(files: Sequence[UploadedFile]) -> NewItem:
    label = files[0].path + (f", and {len(files) - 1} more" if files[1:] else "")
    return NewItem(
        label,
        {"files": [file.pk for file in files], "loose": True},
        is_long=files[0].size_bytes > LONG_READ_BYTES,
    )


def _leave_out(file: UploadedFile) -> None:
    """A text may yet be that of a PDF beside it, or of a page that came earlier."""
    if fault := fault_of(file):
        file.settle(Outcome.REFUSED, fault)
    elif not may_be_text(file.path) or file.size_bytes > TEXT_BYTES:
        file.settle(Outcome.SKIPPED, why_no_document(file.path))


@transaction.atomic
def _take(item: Item, checked: Checked) -> None:
    """Not in `store`, which holds the run's lock: the bin takes the collection's before that."""
    upload = item.stage.run.upload
    upload.collection.lock()
    upload.collection.lock_work()
    if leases.is_held(item):
        take_package(upload, checked)
