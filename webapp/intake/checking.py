"""An upload's files as the engine sees them, and what opening a package's files shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Exists, OuterRef, QuerySet

from engine.errors import InputError
from engine.packages import checksums
from engine.packages.findings import Finding
from engine.packages.intake import read_contents
from engine.packages.listing import Entry, Listing
from engine.packages.package import Checksum, Package, Role
from engine.packages.survey import picture_of
from engine.reading.names import DOCUMENT_SUFFIXES, suffix
from engine.text.documents import pack_own_layers
from engine.text.packing import Packed
from webapp.batching import batches
from webapp.documents.models import Original, Outcome, Upload, UploadedFile, original_path
from webapp.intake.library import ReadDocument, fault_of, glance_of
from webapp.runs.models import Item
from webapp.runs.soundness import sound
from webapp.runs.tasks import Workbench

FILES_A_CALL = 32

# By path, all the files that came under it. The last is the one that counts.
Sent = dict[str, list[UploadedFile]]


@dataclass
class Checked:
    package: Package
    sent: Sent
    # The paths of the files that agree with their checksums.
    verified: list[str]
    # For each page, the path of the picture to show, if it has one.
    pictures: list[str] = field(default_factory=list)
    # If one file is the whole document.
    read: ReadDocument | None = None
    # Why that file could not be read to its end.
    refusal: str = ""
    # By index, the text in a page's own PDF.
    own_layers: dict[int, Packed] = field(default_factory=dict)

    @cached_property
    def files(self) -> dict[str, UploadedFile]:
        return {path: own[-1] for path, own in self.sent.items()}

    @cached_property
    def _of_pictures(self) -> set[str]:
        listed = (path for page in self.package.pages for path in page.present(Role.PICTURE))
        return {*listed, *self.package.lacking}

    def refusal_of(self, path: str) -> str:
        """Only a page's picture has to be one."""
        return fault_of(self.files[path]) if path in self._of_pictures else ""


def sent_in(files: Iterable[QuerySet[UploadedFile]]) -> Sent:
    sent = defaultdict(list)
    stored = {"is_stored": Exists(Original.objects.filter(pk=OuterRef("sha256")))}
    for some in files:
        for file in some.annotate(**stored):
            sent[file.path].append(file)
    for own in (one for one in sent.values() if len(one) > 1):
        # The latest that is sound, and of equal ones the first.
        best = max(own, key=lambda file: (not _entry(file).fault, file.pk))
        equal = (one for one in own if (one.sha256, one.outcome) == (best.sha256, best.outcome))
        own.append(own.pop(own.index(min(equal, key=lambda file: file.pk))))
    return dict(sent)


def listing_of(sent: Sent) -> Listing:
    return Listing(_entry(own[-1]) for own in sent.values())


def _entry(file: UploadedFile) -> Entry:
    stored = original_path(file.sha256) if file.is_stored else None
    if file.outcome in (Outcome.MISSING, Outcome.REFUSED):
        return Entry(file.path, fault=file.reason, is_absent=file.outcome == Outcome.MISSING)
    if file.outcome == Outcome.FAILED:
        return Entry(file.path)
    if seen := glance_of(file):
        return seen.entry(file.path, stored, file.sha256)
    is_added = file.outcome in (Outcome.ADDED, Outcome.DUPLICATE)
    if is_added and suffix(file.path) in DOCUMENT_SUFFIXES:
        # A loose PDF or a TIFF of several pages, which is a document already.
        return Entry(file.path, stored, file.sha256, page_count=2)
    is_archive = file.outcome == Outcome.UNPACKED
    return Entry(file.path, stored, file.sha256, is_archive=is_archive, fault=fault_of(file))


def verify(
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


def read_document(file: UploadedFile, workbench: Workbench) -> ReadDocument:
    if (seen := glance_of(file)) and seen.is_image:
        return ReadDocument.of_image(seen)
    return ReadDocument.of(workbench.call(read_contents, original_path(file.sha256)))


def check_package(upload: Upload, item: Item, workbench: Workbench) -> Checked:
    package = Package.from_plain(item.data["package"])
    sent = sent_in(upload.files.filter(pk__in=batch) for batch in batches(item.data["files"]))
    listing = listing_of(sent)
    verified, failed = verify(listing, package.checksums, workbench)
    package.add_findings(failed)
    own = {path: sent[path] for path in package.paths() if path in sent}
    checked = Checked(package, own, verified)
    if package.file:
        try:
            checked.read = read_document(sent[package.file][-1], workbench)
        except InputError as refusal:
            checked.refusal = str(refusal)
        return checked
    faulty = {one.path for one in failed}
    checked.pictures = [picture_of(page.files, listing, faulty) for page in package.pages]
    for index, path in enumerate(checked.pictures):
        if listing[path].is_pdf and (stored := listing[path].file):
            (checked.own_layers[index],) = workbench.call(pack_own_layers, stored)
    return checked
