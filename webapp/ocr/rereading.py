"""Reads an upload again that an earlier release read. The texts that reports show all stay."""

from collections import defaultdict
from dataclasses import dataclass, field

from engine.ocr.text import READING_REVISION
from engine.ocr.uploads import likeness
from webapp.batching import BATCH
from webapp.documents.models import Outcome
from webapp.ocr.models import (
    READ_EARLIER,
    PageText,
    TestRun,
    TestSet,
    TextFile,
    TextUpload,
    TruthPage,
)
from webapp.ocr.receiving import (
    SHARED_TIFF,
    Kind,
    PageImage,
    Received,
    receive,
    store_images,
)
from webapp.runs.tasks import Workbench


@dataclass
class Reread:
    received: Received
    # By the page's name, and the checksum of the image that it is to replace.
    images: dict[tuple[str, str | None], PageImage] = field(default_factory=dict)


def reread(upload: TextUpload, workbench: Workbench) -> Reread:
    # Scans of printed sheets have their truth from no file.
    if not upload.files.filter(is_transcript=True).exists():
        return Reread(Received(upload))
    received, test_set = receive(upload, workbench), upload.test_set
    tiffs = TextFile.objects.filter(upload__test_set=test_set, reason__startswith=SHARED_TIFF)
    if upload.kind != Kind.TRUTH or not tiffs.exists():
        return Reread(received)
    # Release 0.1.0 kept the pages of a TIFF as reduced JPEGs.
    before = dict(test_set.pages.values_list("name", "image"))
    for later in test_set.uploads.filter(kind=Kind.IMAGES, is_read=True):
        received.images |= receive(later, workbench).images
    return Reread(received, {(n, before.get(n)): image for n, image in received.images.items()})


def store(found: Reread) -> None:
    """Unless another worker has been quicker."""
    received, upload = found.received, found.received.upload
    test_set = upload.test_set.locked()
    stale = TextUpload.objects.filter(READ_EARLIER, pk=upload.pk)
    if not stale.update(**received.upload_values):
        return
    files = _same_files(received)
    if upload.is_truth:
        own = test_set.pages.filter(
            sample=None, upload=None if upload.kind == Kind.TRUTH else upload
        )
        pages = list(own.select_related("uploaded"))
        keys = {(page.name, page.image_id): page for page in pages}
        store_images({keys[key]: image for key, image in found.images.items() if key in keys})
        _store_truths(test_set, pages, received, {old.path: new.path for old, new in files})
    else:
        _store_outputs(received, files)
    for old, new in files:
        new.pk = old.pk
    columns = ["path", "outcome", "reason", "format", "encoding", "place"]
    TextFile.objects.bulk_update([new for _, new in files], columns, BATCH)


def _same_files(received: Received) -> list[tuple[TextFile, TextFile]]:
    """Each stored text file with its new outcome. One that is refused now keeps its old text."""
    fresh = defaultdict(list)
    for file in reversed(received.files):
        fresh[likeness(file.path, file.size_bytes)].append(file)
    stored = received.upload.files.prefetch_related("pages")
    if received.upload.kind == Kind.MORE_TRUTH:
        # The others made no page.
        stored = stored.filter(outcome=Outcome.ADDED)
    alike = ((old, fresh[likeness(old.path, old.size_bytes)]) for old in stored)
    pairs = ((old, found.pop()) for old, found in alike if found)
    return [
        (old, new)
        for old, new in pairs
        if old.is_transcript and new.is_transcript and new.outcome != Outcome.REFUSED
    ]


def _store_outputs(received: Received, files: list[tuple[TextFile, TextFile]]) -> None:
    # Unsaved files cannot be hashed.
    fresh = defaultdict(list)
    for text in received.outputs:
        fresh[id(text.file)].append(text)
    added = []
    for old, new in files:
        texts = fresh[id(new)]
        if [t.as_page() for t in texts] != [t.as_page() for t in old.pages.all() if t.is_page]:
            old.pages.update(is_superseded=True)
            for text in texts:
                text.file = old
            added += texts
    PageText.objects.bulk_create(added, BATCH)


def _store_truths(
    test_set: TestSet, pages: list[TruthPage], received: Received, paths: dict[str, str]
) -> None:
    """Pages that now read otherwise make a new version. What a person has corrected stays."""
    truths = {truth.truth_path: truth for truth in received.truths}
    corrected = set(test_set.truth_versions.values_list("page", flat=True))
    replaced = {}
    for page in pages:
        if not (fresh := truths.get(paths.get(page.path, ""))):
            continue
        if fresh.truth_path != page.path:
            page.name, page.path = fresh.name, fresh.truth_path
        before = page.uploaded.as_page() if page.uploaded else None
        if page.uploaded and fresh.truth and fresh.truth.lines.lines and not page.uploaded.lines:
            # Release 0.1.0 did not read the lines' boxes, on which no score depends.
            page.uploaded.lines = fresh.truth.lines.as_record()
            page.uploaded.save(update_fields=["lines"])
        if page.pk in corrected or fresh.truth == before:
            continue
        replaced[page.pk] = page.uploaded_id
        page.uploaded = PageText.of(fresh.truth, test_set=test_set) if fresh.truth else None
        if not fresh.truth and fresh.fault:
            page.uploaded_problem, page.reason = fresh.fault.problem, fresh.fault.reason
    texts = (page.uploaded for page in pages if page.uploaded and page.pk in replaced)
    PageText.objects.bulk_create(texts, BATCH)
    columns = ["name", "path", "uploaded", "uploaded_problem", "reason"]
    TruthPage.objects.bulk_update(pages, columns, BATCH)
    if replaced:
        version = test_set.new_version(replaced=replaced)
        # Every run that this release has started on the set is waiting for this.
        waiting = TestRun.objects.filter(truth__test_set=test_set, reading=READING_REVISION)
        waiting.update(truth=version)
