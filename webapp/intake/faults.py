"""Records what is wrong with a package's files, and says so on a volume that is not whole."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from engine.packages.findings import Finding, Kind
from engine.packages.listing import is_web_address, name_of
from engine.packages.names import gaps_in
from engine.reading.names import IMAGE_SUFFIXES, natural_key, suffix
from engine.text.sidecars import may_be_text, name_of_page
from webapp.documents.models import Document, Upload
from webapp.findings import recording
from webapp.findings.models import Check, State
from webapp.intake.checking import Checked
from webapp.intake.models import Description
from webapp.intake.volumes import Placed
from webapp.ui.templatetags.ui import counted

NAMES_SHOWN = 5
IS_ANOTHER_DOCUMENT = (
    "A sound copy will be a document of its own, and this one can then be deleted."
)


def record_faults(upload: Upload, placed: Placed, checked: Checked, had: Container[str]) -> None:
    """`had` has the relative paths of the files that the document had before."""
    package, document = checked.package, placed.document
    found = list(_still_true(placed, checked, had))
    left = _not_spoken_of(placed, checked, found)
    if document.is_volume and not _has_stated_pages(document):
        numbers = dict(document.pages.values_list("file_name", "number"))
        gaps = gaps_in([*numbers, *package.lacking, *left.values()], package.folder)
        found += (replace(one, page=numbers.get(name_of(one.path))) for one in gaps)
    contents = {path: file.sha256 for path, file in checked.files.items()}
    among = document.findings.exclude(pk__in=left)
    recording.record(upload, document, Check.FILES, found, contents, among)
    if package.lists_pages:
        listed = set(map(name_of, package.paths()))
        texts = document.findings.filter(found_by=Check.TEXTS).values_list("pk", "path")
        dropped = [pk for pk, path in texts if name_of(path) not in listed]
        recording.mend(document.findings.filter(pk__in=dropped))
    verified = set(checked.verified)
    sound = [one.expected for one in package.checksums if one.path in verified]
    recording.mend_expected(upload.collection, sound)
    note_completeness(document, package.lacking)


def _still_true(placed: Placed, checked: Checked, had: Container[str]) -> Iterator[Finding]:
    """A METS that comes again with just the pages that were redone still lists all the others."""
    package = checked.package
    for finding in package.findings:
        page = placed.pages[finding.page - 1] if finding.page and placed.pages else None
        if finding.kind != Kind.MISSING or finding.path in checked.sent:
            is_here = False
        elif is_web_address(finding.path):
            is_here = page is not None and (
                page.layers.exists() if may_be_text(finding.path) else page.has_image
            )
        else:
            is_here = package.relative(finding.path) in had and finding.path not in package.promised
        if finding.kind == Kind.CHECKSUM and finding.path == package.file:
            finding = replace(finding, message=f"{finding.message} {IS_ANOTHER_DOCUMENT}")
        if not is_here:
            yield replace(finding, page=page.number if page else None)


def _not_spoken_of(placed: Placed, checked: Checked, found: list[Finding]) -> dict[int, str]:
    """The paths, by id, of earlier findings that this delivery neither repeats nor mends."""
    package, document = checked.package, placed.document
    pictured = dict(document.pages.exclude(original=None).values_list("pk", "file_name"))
    stems = set(map(name_of_page, pictured.values()))
    came, verified = (
        {package.relative(one).lstrip("./") for one in paths}
        for paths in (checked.files, checked.verified)
    )
    again = {(one.kind, name_of(one.path)) for one in found}
    own_pages = {page.pk for page in placed.pages}

    def is_spoken_of(kind: str, path: str, page_id: int | None) -> bool:
        # Its folder may have had another name.
        steps = path.split("/")
        endings = {"/".join(steps[start:]) for start in range(len(steps))}
        if kind == Kind.GAP:
            return True
        if placed.is_part and not (page_id in own_pages if page_id else path in checked.files):
            return False
        if (kind, name_of(path)) in again:
            return True
        if kind == Kind.CHECKSUM:
            return not verified.isdisjoint(endings)
        if kind == Kind.UNLISTED:
            return package.lists_pages or bool(package.checksums)
        if is_web_address(path):
            is_page = page_id in pictured and not may_be_text(path)
        else:
            is_page = suffix(path) in IMAGE_SUFFIXES and name_of_page(path) in stems
        is_filled = is_page and (page_id is None or page_id in own_pages)
        return package.lists_pages or is_filled or not came.isdisjoint(endings)

    earlier = document.findings.filter(found_by=Check.FILES).exclude(state=State.MENDED)
    rows = earlier.values_list("pk", "kind", "path", "page")
    return {pk: path for pk, kind, path, page in rows if not is_spoken_of(kind, path, page)}


def _has_stated_pages(document: Document) -> bool:
    return Description.objects.filter(document=document, lists_pages=True).exists()


def note_completeness(document: Document, lacking: Sequence[str] = ()) -> None:
    """From its findings, so that the warning lasts until they are mended."""
    if not document.is_volume:
        return
    findings = document.findings.exclude(state=State.MENDED).filter(found_by=Check.FILES)
    absent, unread = (
        set(findings.filter(kind=kind, page=None).values_list("path", flat=True))
        for kind in (Kind.MISSING, Kind.UNREADABLE)
    )
    own = set(map(name_of_page, document.pages.values_list("file_name", flat=True)))
    sentences = []
    for paths, cause in (
        (unread.union(lacking) - absent, "could not be read"),
        (absent, "did not come"),
    ):
        images = {name_of(path) for path in paths if suffix(path) in IMAGE_SUFFIXES}
        names = sorted((one for one in images if name_of_page(one) not in own), key=natural_key)
        if names and not _has_stated_pages(document):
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
    if sentences:
        sentences.append("Upload the folder again with the rest to complete it.")
    Document.objects.filter(pk=document.pk).update(warning=" ".join(sentences))
