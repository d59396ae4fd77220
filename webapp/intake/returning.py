"""Packages that Pressmark wrote. Each names its document, so nothing is told by resemblance.

Their texts and records are not taken here: `webapp.packaging` restores those as they were.
"""

from uuid import UUID, uuid4, uuid5

from engine.packages.findings import NOT_INTACT
from engine.packages.package import STATE_FILE, Package
from webapp.collections.models import Collection
from webapp.documents.models import LEFT_AS_IT_IS, Document, Outcome, Upload
from webapp.findings import recording
from webapp.findings.models import Check, State
from webapp.intake.arranging import checksum_of
from webapp.intake.checking import Checked
from webapp.intake.models import Description


def _uuids(collection: Collection, package: Package) -> list[UUID]:
    """Its own, and the one by which a copy is known again where another document has that."""
    own = UUID(package.uuid)
    return [own, uuid5(own, str(collection.pk))]


def free_uuid(collection: Collection, package: Package) -> UUID:
    wanted = _uuids(collection, package) if package.uuid else []
    return next((one for one in wanted if not Document.objects.filter(uuid=one).exists()), uuid4())


def named_by(collection: Collection, package: Package) -> Document | None:
    return collection.documents.filter(uuid__in=_uuids(collection, package)).first()


def document_to_leave(upload: Upload, checked: Checked) -> Document | None:
    """The package's, if it is here already. An old bag must undo nothing that was done since."""
    package, files = checked.package, checked.files
    if package.file:
        sha256 = files[package.file].sha256
    else:
        sha256 = checksum_of([files[path].sha256 if path else "" for path in checked.pictures])
    if not (document := named_by(upload.collection, package)):
        same = upload.collection.documents.filter(sha256=sha256)
        # Two volumes of one bag may have the same pictures.
        return (same if package.file else same.exclude(files__upload=upload)).first()
    is_same_kind = document.sha256 == sha256 if package.file else document.is_volume
    return None if is_same_kind and _is_unfinished(document) else document


def _is_unfinished(document: Document) -> bool:
    """Whether it came in such a package before, which was damaged or whose upload broke off."""
    stated = Description.objects.filter(document=document, is_joined=False).first()
    if stated is None or stated.awaits_restoring:
        return stated is not None
    faults = document.findings.filter(found_by=Check.FILES, kind__in=NOT_INTACT)
    is_from_ours = document.kept_files.filter(path=STATE_FILE).exists()
    return is_from_ours and faults.exclude(state=State.MENDED).exists()


def leave(upload: Upload, checked: Checked, document: Document) -> None:
    """What is wrong with the package is still said, and is no fault of the document's."""
    recording.record_loose(upload, checked.package.findings)
    for file in (file for own in checked.sent.values() for file in own):
        if file.outcome == Outcome.PENDING:
            file.settle(Outcome.DUPLICATE, LEFT_AS_IT_IS, document)
