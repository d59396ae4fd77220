"""Takes one package into a collection: its document, its own files and its findings."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from engine.packages.findings import Finding, Kind
from engine.packages.listing import is_web_address, name_of
from engine.packages.names import gaps_in
from engine.packages.package import Package, Role
from engine.reading.names import IMAGE_SUFFIXES, natural_key, suffix
from engine.text.layer import Source
from engine.text.packing import Packed
from engine.text.sidecars import may_be_text, name_of_page
from webapp.batching import batches
from webapp.documents.models import LABEL_LENGTH, Document, Outcome, Page, Upload, UploadedFile
from webapp.findings import recording
from webapp.findings.models import Check, State
from webapp.intake.library import ReadDocument, add_document
from webapp.intake.models import Description, KeptFile
from webapp.intake.redelivery import identity_of, place_of
from webapp.intake.volumes import Placed, arrival_of, place_volume
from webapp.text import layers
from webapp.text.layers import NewLayer
from webapp.text.models import TextLayer
from webapp.ui.templatetags.ui import counted

NAMES_SHOWN = 5
MOST_IDENTIFIERS, IDENTIFIER_LENGTH = 20, 300
SUPERSEDED = "A later file of the same name took its place."
NO_PAGE_CAME = "None of the pages that it lists came with it."


@dataclass
class Checked:
    """A package, and what has been learned from its files."""

    package: Package
    # By path: all that came under it, of which the last counts.
    sent: dict[str, list[UploadedFile]]
    verified: list[str]
    # For each page, the path of the picture to show, if it has one.
    pictures: list[str] = field(default_factory=list)
    # If one file is the whole document.
    read: ReadDocument | None = None
    # By index, the text in a page's own PDF.
    own_layers: dict[int, Packed] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, UploadedFile]:
        return {path: own[-1] for path, own in self.sent.items()}


def take_package(upload: Upload, checked: Checked) -> None:
    """The collection is locked."""
    package, files = checked.package, checked.files
    if checked.read:
        placed = _place_file(package, files[package.file], checked.read)
    else:
        pairs = zip(package.pages, checked.pictures, strict=True)
        arrivals = [arrival_of(page, picture, files) for page, picture in pairs]
        if not (volume := place_volume(upload, package, arrivals)):
            _leave_out(upload, checked)
            return
        placed = volume
        new = [index for index in checked.own_layers if index in placed.news]
        if new and placed.document.text_digest:
            own = [NewLayer(placed.pages[i].pk, checked.own_layers[i]) for i in new]
            layers.add_layers(placed.document, own)
    document = placed.document
    had = dict(document.kept_files.values_list("path", "original"))
    _withdraw_texts(placed, package, files, set(had.values()))
    _describe(placed, checked)
    _keep(document, package, files)
    _settle_files(placed, checked, had)
    _record_findings(upload, placed, checked, had)
    if document.is_volume:
        Document.objects.filter(pk=document.pk).update(warning=_warning(document, package))


def _place_file(package: Package, file: UploadedFile, read: ReadDocument) -> Placed:
    document = file.document if file.outcome != Outcome.PENDING else None
    document = layers.lock(document or add_document(file, read))
    pages = list(document.pages.defer("text"))
    if len(pages) != len(package.pages):
        package.pages = []
        return Placed(document, [])
    for page, stated in zip(pages, package.pages, strict=True):
        page.label = stated.label[:LABEL_LENGTH]
    Page.objects.bulk_update(pages, ["label"], batch_size=200)
    return Placed(document, pages)


def _leave_out(upload: Upload, checked: Checked) -> None:
    source = checked.package.own_files[0]
    finding = Finding(Kind.MISSING, source, f"{NO_PAGE_CAME} Send them with it.")
    recording.record_loose(upload, [finding])
    for file in _waiting(file for own in checked.sent.values() for file in own):
        if fault := (file.image or {}).get("fault"):
            file.settle(Outcome.REFUSED, fault)
        elif file.path == source:
            file.settle(Outcome.SKIPPED, NO_PAGE_CAME)


def _waiting(files: Iterable[UploadedFile]) -> list[UploadedFile]:
    return [file for file in files if file.outcome == Outcome.PENDING]


def _describe(placed: Placed, checked: Checked) -> None:
    """A few pages that are sent again by themselves leave the rest as it was."""
    package, document = checked.package, placed.document
    if not (package.producer or document.is_volume):
        return
    description = Description.objects.filter(document=document).first() or Description(
        document=document
    )
    description.place = place_of(package)
    description.verified_count = len(checked.verified)
    description.lists_pages |= package.lists_pages
    if package.lists_pages or not description.lists_pages:
        description.producer = package.producer[:100] or description.producer
    if package.contents or package.lists_pages:
        numbers = {place: page.number for place, page in enumerate(placed.pages, 1)}
        description.contents = [
            [level, title, numbers.get(page or 0)] for level, title, page in package.contents
        ]
    if package.record not in ("", description.record):
        description.is_record_new = True
        description.record, description.record_path = package.record, package.record_path
    if package.identifiers:
        description.key = identity_of(package)
        ids = (
            " ".join(one.split())[:IDENTIFIER_LENGTH]
            for one in package.identifiers[:MOST_IDENTIFIERS]
        )
        Document.objects.filter(pk=document.pk).update(other_ids="\n".join(ids))
    description.save()


def _kept_path(package: Package, path: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{package.folder}")


def _keep(document: Document, package: Package, files: Mapping[str, UploadedFile]) -> None:
    if not (
        package.own_files
        or any(page.files[1:] for page in package.pages)
        or document.kept_files.exists()
    ):
        return
    pictures = {
        file.path for page in package.pages for file in page.files if file.role == Role.PICTURE
    }
    rows = [
        KeptFile(document=document, original_id=file.sha256, path=_kept_path(package, path))
        for path, file in files.items()
        if file.is_stored and not (path in pictures and "fault" in (file.image or {}))
    ]
    for batch in batches([row.path for row in rows]):
        document.kept_files.filter(path__in=batch).delete()
    KeptFile.objects.bulk_create(rows, batch_size=500)


def _withdraw_texts(
    placed: Placed, package: Package, files: Mapping[str, UploadedFile], delivered: set[str]
) -> None:
    """An earlier delivery's text goes if this one has another of its name, or lists none."""
    if not delivered:
        return
    listed: dict[int, dict[str, str | None]] = defaultdict(dict)
    for page, stated in zip(placed.pages, package.pages, strict=True):
        texts = [file.path for file in stated.files if file.role == Role.TEXT] + package.texts
        for path in texts:
            listed[page.pk][name_of(path)] = (
                files[path].sha256 if path in files and files[path].is_stored else None
            )
    rows = TextLayer.objects.filter(
        page__document=placed.document, source=Source.FILE, is_chosen=False
    )
    gone = {}
    for pk, page_id, name, sha256 in rows.values_list("pk", "page", "file_name", "original"):
        own = listed[page_id]
        if sha256 in delivered and (
            own[name] not in (None, sha256) if name in own else package.lists_pages
        ):
            gone[pk] = page_id
    for batch in batches(list(gone)):
        TextLayer.objects.filter(pk__in=batch).delete()
    if gone:
        layers.settle(placed.document, sorted(set(gone.values())))


def _settle_files(placed: Placed, checked: Checked, had: Mapping[str, str]) -> None:
    """Texts go on waiting, now that they know their pages."""
    package, document = checked.package, placed.document
    shown = {path: index for index, path in enumerate(checked.pictures) if path}
    targets = {
        path: {"document": document.pk, "page": None, "rank": rank}
        for rank, path in enumerate(package.texts)
    }
    of_page: dict[str, int] = {}
    for page, stated in zip(placed.pages, package.pages, strict=True):
        of_page |= {file.path: page.number for file in stated.files}
        for rank, path in enumerate(stated.present(Role.TEXT)):
            targets[path] = {"document": document.pk, "page": page.pk, "rank": rank}
    failed = {one.path for one in package.findings if one.kind == Kind.CHECKSUM}
    pictures = {
        *package.lacking,
        *(path for page in package.pages for path in page.present(Role.PICTURE)),
    }
    settled = []
    for path, (*earlier, file) in checked.sent.items():
        for one in _waiting(earlier):
            if fault := (one.image or {}).get("fault"):
                one.settle(Outcome.REFUSED, fault)
            elif one.sha256 == file.sha256:
                one.settle(Outcome.DUPLICATE, "It was sent twice.", document)
            else:
                one.settle(Outcome.SKIPPED, SUPERSEDED, document)
        if file.outcome != Outcome.PENDING:
            continue
        settled.append(file)
        if path in targets:
            file.target = targets[path]
            continue
        file.original, file.document = None, document
        if path in shown:
            file.outcome, file.reason = placed.outcome(shown[path])
        elif path in pictures and (fault := (file.image or {}).get("fault")):
            file.outcome, file.reason, file.document = Outcome.REFUSED, fault, None
        elif had.get(_kept_path(package, path)) == file.sha256:
            file.outcome, file.reason = Outcome.DUPLICATE, f"Already kept with “{document}”."
        else:
            what = f"page {of_page[path]} of its document" if path in of_page else "its document"
            file.outcome, file.reason = Outcome.KEPT, f"Kept with {what}."
        if path in failed:
            file.reason += " It fails its checksum."
    fields = ["outcome", "reason", "document", "original", "target"]
    UploadedFile.objects.bulk_create(
        settled, update_conflicts=True, unique_fields=["id"], update_fields=fields, batch_size=200
    )


def _record_findings(
    upload: Upload, placed: Placed, checked: Checked, had: Mapping[str, str]
) -> None:
    package, document, files = checked.package, placed.document, checked.files
    pictured = set(
        map(name_of_page, document.pages.exclude(original=None).values_list("file_name", flat=True))
    )
    found = []
    for finding in package.findings:
        page = placed.pages[finding.page - 1] if finding.page and placed.pages else None
        # A METS that comes again with the pages that were redone still lists all the others.
        if is_web_address(finding.path):
            is_here = page and (
                page.layers.exists() if may_be_text(finding.path) else page.has_image
            )
        else:
            is_here = (
                _kept_path(package, finding.path) in had and finding.path not in package.promised
            )
        if not (finding.kind == Kind.MISSING and is_here and finding.path not in files):
            found.append(
                Finding(finding.kind, finding.path, finding.message, page.number if page else None)
            )
    unmended = document.findings.exclude(state=State.MENDED)
    names, verified = {name_of(path) for path in files}, set(map(name_of, checked.verified))
    refound = {(one.kind, name_of(one.path)) for one in found}

    def is_spoken_of(kind: str, path: str) -> bool:
        if kind == Kind.GAP or (kind, name_of(path)) in refound:
            return True
        if kind == Kind.CHECKSUM:
            return name_of(path) in verified
        is_in = name_of(path) in names or (
            suffix(path) in IMAGE_SUFFIXES and name_of_page(path) in pictured
        )
        return package.lists_pages or is_in or (kind == Kind.UNLISTED and bool(package.checksums))

    before = unmended.filter(found_by=Check.FILES).values_list("pk", "kind", "path")
    left = {pk: (kind, path) for pk, kind, path in before if not is_spoken_of(kind, path)}
    if document.is_volume and not package.lists_pages and not _is_stated(document):
        lacking = [*package.lacking, *(path for kind, path in left.values())]
        found += _gaps(document, package, lacking)
    contents = {path: file.sha256 for path, file in files.items()}
    recording.record(
        upload, document, Check.FILES, found, contents, document.findings.exclude(pk__in=left)
    )
    if package.lists_pages:
        listed = set(map(name_of, package.paths()))
        texts = unmended.filter(found_by=Check.TEXTS).values_list("pk", "path")
        recording.mend(
            unmended.filter(pk__in=[pk for pk, path in texts if name_of(path) not in listed])
        )


def _is_stated(document: Document) -> bool:
    return Description.objects.filter(document=document, lists_pages=True).exists()


def _gaps(document: Document, package: Package, lacking: Sequence[str]) -> list[Finding]:
    numbers = dict(document.pages.values_list("file_name", "number"))
    gaps = gaps_in([*numbers, *map(name_of, lacking)], package.folder)
    return [
        Finding(one.kind, one.path, one.message, numbers.get(name_of(one.path))) for one in gaps
    ]


def _warning(document: Document, package: Package) -> str:
    """From its findings, so that it lasts until they are mended."""
    findings = document.findings.exclude(state=State.MENDED).filter(found_by=Check.FILES)
    own = set(map(name_of_page, document.pages.values_list("file_name", flat=True)))
    absent = set(findings.filter(kind=Kind.MISSING, page=None).values_list("path", flat=True))
    unread = {
        *findings.filter(kind=Kind.UNREADABLE, page=None).values_list("path", flat=True),
        *package.lacking,
    }
    sentences = []
    for paths, cause in (unread - absent, "could not be read"), (absent, "did not come"):
        images = {name_of(path) for path in paths if suffix(path) in IMAGE_SUFFIXES}
        names = sorted((one for one in images if name_of_page(one) not in own), key=natural_key)
        if names and not _is_stated(document):
            listed = ", ".join(names[:NAMES_SHOWN]) + ("…" if names[NAMES_SHOWN:] else "")
            sentences.append(
                f"This volume lacks {counted(len(names), 'page')} that {cause} ({listed})."
            )
    if bare := document.pages.filter(original=None).count():
        sentences.append(
            f"No picture has come for {bare:,} of its {counted(document.page_count, 'page')}."
        )
    if gaps := findings.filter(kind=Kind.GAP).count():
        sentences.append(f"The numbers of its files have {counted(gaps, 'gap')}.")
    return " ".join([*sentences, "Upload the folder again to complete it."]) if sentences else ""
