"""Reads an upload in a worker, and stores what it holds: texts, page images and tables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath

from django.db.models import Q

from engine.errors import InputError
from engine.geometry import Size
from engine.ocr.conditions import Conditions, listed, read_conditions
from engine.ocr.image_volumes import pages_by_tiff, split_tiff
from engine.ocr.name_tables import NameTable
from engine.ocr.page_names import is_table_named, match_to_pages, pair_by_name
from engine.ocr.pairing import PagePair, pair_pages
from engine.ocr.scoring import Problem, Reading
from engine.ocr.text import READING_REVISION
from engine.ocr.uploads import Upload, UploadedText, likeness, read_upload
from engine.ocr.workspaces import Side
from engine.packages.intake import read_contents
from engine.reading.names import is_system_file, natural_key, page_name
from engine.sandbox import SandboxError
from webapp.batching import BATCH
from webapp.documents.models import Original, Outcome, original_path
from webapp.documents.originals import store_file
from webapp.ocr.conditions import update_conditions, without_respellings
from webapp.ocr.growing import Growth, NewImage
from webapp.ocr.models import PageText, TextFile, TextUpload, TruthPage
from webapp.ocr.pages_in_bin import ERASED
from webapp.runs.soundness import sound
from webapp.runs.tasks import Workbench

Kind = TextUpload.Kind
SIDES: dict[str, Side] = {
    Kind.TRUTH: Side.TRUTH,
    Kind.MORE_TRUTH: Side.TRUTH,
    Kind.OUTPUT: Side.OUTPUT,
}
NO_PAGE_FOR_IMAGE = (
    "No page has this image's name, or another image has it too, or that page keeps its image."
)
FIRST_PAGE_ONLY = " Only its first page is shown."
# How the outcome of a multi-page TIFF begins.
SHARED_TIFF = "The images of"


@dataclass(frozen=True)
class PageImage:
    original: Original
    size: Size


@dataclass
class Received:
    """Rows that are yet to be saved. Images, conditions and timings are by page name."""

    upload: TextUpload
    files: list[TextFile] = field(default_factory=list)
    outputs: list[PageText] = field(default_factory=list)
    truths: list[PagePair] = field(default_factory=list)
    images: dict[str, PageImage] = field(default_factory=dict)
    new_images: list[NewImage] = field(default_factory=list)
    conditions: Conditions = field(default_factory=dict)
    timings: dict[str, float] = field(default_factory=dict)
    timings_notes: list[str] = field(default_factory=list)

    @property
    def upload_values(self) -> dict[str, object]:
        return {
            "reading": READING_REVISION,
            "timings": self.timings,
            "timings_notes": self.timings_notes,
            **{
                name: getattr(self.upload, name)
                for name in ("group", "groups", "name_tables", "notes")
            },
        }


def receive(upload: TextUpload, workbench: Workbench) -> Received:
    found = _read(upload, workbench)
    _take_package(upload, found)
    texts = sorted(found.texts, key=lambda text: natural_key(text.path))
    if upload.is_truth:
        texts = _without_plain_copies(texts)
    received = Received(upload, [_text_file(upload, text) for text in texts])
    _note_unused_tables(received, found)
    _note_pairing_files(received, found)
    if upload.kind == Kind.OUTPUT:
        received.timings = found.timings
        tables = (path for path in found.table_notes if is_table_named(path, "timings"))
        received.timings_notes = [note for path in tables for note in found.table_notes[path]]
        received.outputs = [
            PageText.of(page, test_set_id=upload.test_set_id, file=file)
            for file, text in zip(received.files, texts, strict=True)
            for page in text.pages
        ]
        return received
    if upload.is_truth:
        readings = [Reading(t.path, t.pages, t.reason, t.place) for t in texts if not t.is_skipped]
        received.truths = workbench.call(pair_pages, readings, [])
        names = open_names = [page.name for page in received.truths]
    else:
        names = list(upload.test_set.pages.values_list("name", flat=True))
        open_names = _open_to_images(upload)
    _take_images(received, found, open_names, workbench)
    _take_conditions(received, found, [*names, *(image.name for image in received.new_images)])
    return received


def _open_to_images(upload: TextUpload) -> list[str]:
    """An image that comes with new pages replaces none, and none replaces a drafted page's."""
    pages = upload.test_set.pages.all()
    with_truth = upload.test_set.uploads.filter(run=upload.run_id, kind=Kind.MORE_TRUTH)
    if upload.adds_images or with_truth.exists():
        pages = pages.filter(image=None)
    drafted = Q(uploaded_problem=Problem.AWAITING_CHECKING)
    return list(pages.exclude(drafted).values_list("name", flat=True))


def _read(upload: TextUpload, workbench: Workbench) -> Upload:
    if not upload.original_id:
        raise InputError(ERASED)
    file = original_path(upload.original_id)
    if upload.kind == Kind.CONDITIONS:
        table = UploadedText(upload.name, upload.size_bytes, is_skipped=True)
        read = workbench.call(read_conditions, sound(file).read_bytes(), upload.encoding)
        return Upload([table], conditions=read.rows, table_notes={upload.name: read.notes})
    before = upload.files.values_list("path", "size_bytes", "encoding") if upload.is_read else ()
    known = {likeness(path, size_bytes): encoding for path, size_bytes, encoding in before}
    # An upload's pages are fixed, so a truth that was once read as loose files is always read so.
    is_loose = upload.is_truth and upload.is_read and not upload.groups
    side = None if is_loose else SIDES.get(upload.kind)
    arguments = (upload.name, workbench.folder, upload.encoding, known)
    found = workbench.call(read_upload, file, *arguments, side, upload.group, upload.is_truth)
    if upload.kind == Kind.IMAGES:
        reason = "This is not a page image. Upload JPEG, PNG or TIFF files."
        found.texts = [
            text if text.is_skipped else replace(text, is_skipped=True, reason=reason)
            for text in found.texts
        ]
    return found


def _take_package(upload: TextUpload, found: Upload) -> None:
    selection = found.selection
    upload.groups = list(map(asdict, selection.groups))
    if selection.question:
        # The groups are kept although the reading fails, so that one of them can be chosen.
        unchosen = TextUpload.objects.filter(pk=upload.pk, is_read=False, group=upload.group)
        unchosen.update(groups=upload.groups)
        raise InputError(selection.question)
    upload.group = selection.group
    upload.notes = [*selection.notes, *(f"{path}: {why}" for path, why in found.refusals.items())]


def _note_pairing_files(received: Received, found: Upload) -> None:
    upload = received.upload
    # One that was given beside the upload is there already.
    upload.name_tables = upload.name_tables or list(map(asdict, found.name_tables))
    held = {table.path for table in found.name_tables}
    is_overruled = list(map(NameTable.from_record, upload.name_tables)) != found.name_tables
    for file in received.files:
        if file.path in found.refusals:
            file.outcome = Outcome.REFUSED
        elif file.path in held and is_overruled:
            file.reason = "Not used, because a table of names was given beside the output."
        elif file.path in held:
            file.outcome = Outcome.ADDED


def _without_plain_copies(texts: list[UploadedText]) -> list[UploadedText]:
    """A generated set has each page's truth twice, and the PAGE-XML also has its regions."""

    def place(text: UploadedText) -> tuple[PurePosixPath, str]:
        path = PurePosixPath(page_name(text.path))
        return path.parent.parent, path.name

    def wording(text: UploadedText, folder: str) -> list[str]:
        is_there = PurePosixPath(text.path).parent.name == folder
        return [page.text for page in text.pages] if is_there else []

    laid_out = {place(text): words for text in texts if (words := wording(text, "page-xml"))}
    reason = "The same text is in “page-xml”, with its regions."
    return [
        replace(text, pages=(), is_skipped=True, reason=reason)
        if wording(text, "truth") == laid_out.get(place(text))
        else text
        for text in texts
    ]


def _note_unused_tables(received: Received, found: Upload) -> None:
    """The engine reads both kinds of table wherever they lie, but each has its own place."""
    is_output = received.upload.kind == Kind.OUTPUT
    own, table = ("timings", "conditions") if is_output else ("conditions", "timings")
    place = "the test set" if is_output else "a test run"
    for file in received.files:
        if is_table_named(file.path, table) and received.upload.kind != Kind.CONDITIONS:
            file.reason = f"A table of {table} is not used here. Add it to {place}."
        elif is_table_named(file.path, own) and file.path not in found.table_notes:
            file.outcome = Outcome.SKIPPED if is_system_file(file.path) else Outcome.REFUSED


def _text_file(upload: TextUpload, text: UploadedText) -> TextFile:
    as_transcript = Outcome.REFUSED if text.reason else Outcome.ADDED
    return TextFile(
        upload=upload,
        path=text.path,
        size_bytes=text.size_bytes,
        outcome=Outcome.SKIPPED if text.is_skipped else as_transcript,
        reason=text.reason,
        is_transcript=not text.is_skipped,
        format=text.format,
        encoding=text.encoding,
        place=asdict(text.place) if text.place else None,
    )


def _take_images(received: Received, found: Upload, names: list[str], workbench: Workbench) -> None:
    files, images = {file.path: file for file in received.files}, found.images
    shown = found.selection.images
    stated = {
        page.name: shown[page.truth_path]
        for page in received.truths
        if shown.get(page.truth_path) in images
    }
    loose = images.keys() - stated.values()
    paths, spare = match_to_pages(
        {path: path for path in images if path in loose}, [n for n in names if n not in stated]
    )
    paths |= stated
    for path in spare:
        files[path].reason = NO_PAGE_FOR_IMAGE
    for name, path in paths.items():
        with _refusing(files[path]):
            first, *others = workbench.call(read_contents, images[path]).pages
            received.images[name] = PageImage(store_file(images[path]), first.size)
            note = FIRST_PAGE_ONLY if others else ""
            files[path].outcome, files[path].reason = Outcome.ADDED, _image_of(name) + note
    without_image = [name for name in names if name not in paths]
    for path, pages in pages_by_tiff(spare, without_image, is_only=len(images) == 1).items():
        with _refusing(files[path]):
            if parts := workbench.call(split_tiff, images[path], len(pages), workbench.folder):
                for name, (part, size) in zip(pages, parts, strict=True):
                    received.images[name] = PageImage(store_file(part), size)
                reason = f"{SHARED_TIFF} “{pages[0]}” to “{pages[-1]}”."
                files[path].outcome, files[path].reason = Outcome.ADDED, reason
    if received.upload.adds_images and not received.upload.is_read:
        left = {path: files[path] for path in spare if files[path].outcome == Outcome.SKIPPED}
        _take_new_images(received, left, images, workbench)


def _take_new_images(
    received: Received, files: dict[str, TextFile], images: dict[str, Path], workbench: Workbench
) -> None:
    for pair in pair_by_name(files, []).pairs:
        for path in pair.truths:
            with _refusing(file := files[path]):
                if pair.truths[1:] or pair.name in received.images:
                    raise InputError("Another image has this page's name. Keep only one.")
                first, *others = workbench.call(read_contents, images[path]).pages
                parts = {pair.name: (images[path], first.size)}
                if others:
                    arguments = (images[path], 1 + len(others), workbench.folder)
                    split = enumerate(workbench.call(split_tiff, *arguments), 1)
                    parts = {f"{pair.name}_{number:04}": part for number, part in split}
                file.reason = ""
                for name, (part, size) in parts.items():
                    received.images[name] = image = PageImage(store_file(part), size)
                    received.new_images.append(NewImage(name, file, image.original.pk))


@contextmanager
def _refusing(file: TextFile) -> Iterator[None]:
    try:
        yield
    except (InputError, SandboxError) as refusal:
        file.outcome, file.reason = Outcome.REFUSED, str(refusal)


def _take_conditions(received: Received, found: Upload, names: list[str]) -> None:
    if not found.conditions:
        return
    received.conditions, spare = match_to_pages(found.conditions, names)
    for file in received.files:
        is_table = received.upload.kind == Kind.CONDITIONS or is_table_named(
            file.path, "conditions"
        )
        if is_table and file.path in found.table_notes:
            notes = found.table_notes[file.path]
            file.outcome, file.reason = table_outcome(len(received.conditions), spare, notes)


def table_outcome(
    page_count: int, spare: Sequence[str], notes: Sequence[str]
) -> tuple[Outcome, str]:
    """What became of a table by page, of which the `spare` names fit no page."""
    found = f"Pages found in this table: {page_count:,}."
    reason = " ".join([found, *listed("Names that fit no page", spare), *notes])
    return Outcome.ADDED if page_count else Outcome.REFUSED, reason


def store(received: Received) -> bool:
    """Says whether it did: another worker may have been quicker."""
    unread = TextUpload.objects.filter(pk=received.upload.pk, is_read=False)
    if not unread.update(is_read=True, **received.upload_values):
        return False
    # Before the files, since the names that the set has by now decide their outcomes.
    pages = {} if received.upload.kind == Kind.OUTPUT else _store_pages(received)
    TextFile.objects.bulk_create(received.files, BATCH)
    PageText.objects.bulk_create(received.outputs, BATCH)
    changes = {
        pages[name]: without_respellings(values, pages[name])
        for name, values in received.conditions.items()
        if name in pages
    }
    if changes:
        update_conditions(received.upload.test_set, changes)
    store_images({pages[name]: image for name, image in received.images.items() if name in pages})
    return True


def _store_pages(received: Received) -> dict[str, TruthPage]:
    """Gives the pages that the upload's images and conditions are for, by its names for them."""
    upload = received.upload
    test_set = upload.test_set.locked()
    if upload.kind == Kind.TRUTH:
        _store_truths(received)
    growth = Growth(upload)
    if upload.kind == Kind.MORE_TRUTH:
        growth.take_truths(received.truths, received.files)
        _leave_images(received, growth.refused_names)
    growth.take_images(received.new_images)
    growth.save()
    held = (page for page in test_set.pages.all() if page.name not in growth.refused_names)
    return {page.name: page for page in held} | growth.pages


def _leave_images(received: Received, names: set[str]) -> None:
    unused = {_image_of(name) for name in names}
    for file in received.files:
        if file.reason.removesuffix(FIRST_PAGE_ONLY) in unused:
            file.outcome, file.reason = Outcome.SKIPPED, "Its ground truth made no new page."


def _image_of(name: str) -> str:
    return f"The image of “{name}”."


def store_images(images: Mapping[TruthPage, PageImage]) -> None:
    for page, image in images.items():
        page.image, (page.image_width, page.image_height) = image.original, image.size
    TruthPage.objects.bulk_update(images, ["image", "image_width", "image_height"], BATCH)


def _store_truths(received: Received) -> None:
    test_set, pages = received.upload.test_set, []
    for truth in received.truths:
        page = TruthPage(test_set=test_set, name=truth.name, path=truth.truth_path)
        if truth.truth is not None:
            page.uploaded = PageText.of(truth.truth, test_set=test_set)
        elif truth.fault:
            page.uploaded_problem, page.reason = truth.fault.problem, truth.fault.reason
        pages.append(page)
    PageText.objects.bulk_create((page.uploaded for page in pages if page.uploaded), BATCH)
    TruthPage.objects.bulk_create(pages, BATCH)
