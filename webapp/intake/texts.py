"""An upload's third stage: each text file becomes a layer of the pages that it belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from django.db.models import Q, QuerySet

from engine.errors import InputError
from engine.geometry import Size
from engine.packages.findings import Finding, Kind
from engine.reading.documents import USUAL_SIZE
from engine.reading.names import is_table, natural_key, suffix
from engine.sandbox import SandboxError
from engine.text.formats import NotOcrError
from engine.text.sidecars import may_be_text, name_of_page, names_it_serves, pack_sidecar
from webapp.batching import batches, in_batches
from webapp.collections.models import Collection
from webapp.documents.models import Document, Outcome, Page, Upload, UploadedFile, original_path
from webapp.findings import recording
from webapp.findings.models import Check, State
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.text import layers, reading
from webapp.text.layers import NewLayer
from webapp.text.models import TextLayer

PAGES_AN_ITEM = 32
LAST_NUMBER = re.compile(r"(\d{1,9})(\D*)$")
A_TABLE = (
    "A table, not a PDF or a page image. Import catalogue ids under “Documents”, "
    "and labels under an analysis's “Labels”."
)
NO_DOCUMENT = "Text or metadata, not a PDF or a page image."
NO_PAGE = (
    "No page of the document goes with this file. Name the files as their pages' images are "
    "named, or alike but for each page's number."
)

# A document's id, and the id of one of its pages or None for them all.
Target = tuple[int, int | None]


def why_no_document(path: str) -> str:
    return A_TABLE if is_table(path) else NO_DOCUMENT


@dataclass
class ReadText:
    file: UploadedFile
    # By id.
    by_document: dict[int, list[NewLayer]] = field(default_factory=dict)
    refusal: Exception | None = None


class AttachTexts(Task[list[ReadText]]):
    name = "documents.attach"
    label = "Reading the pages' text files"
    subjects = {"files": (UploadedFile, "pk")}

    def plan(self, run: Run) -> Iterable[NewItem]:
        waiting = run.upload.files.filter(outcome=Outcome.PENDING)
        texts = [
            file
            for file in waiting.only("path", "folder_key", "target")
            if file.target or may_be_text(file.path)
        ]
        # Plain text first, since the last of a page's files is chosen and the others say more.
        texts.sort(key=lambda file: (suffix(file.path) != ".txt", natural_key(file.path)))
        texts.sort(key=lambda file: (file.target or {}).get("rank", 0))
        loose = [file for file in texts if not file.target]
        targets = (_in_document if run.upload.text_of else _beside)(run.upload, loose)
        targets |= {f.pk: [(f.target["document"], f.target["page"])] for f in texts if f.target}
        # A page's files stay together, or workers would race to store the last.
        by_target = defaultdict(list)
        for text in texts:
            by_target[tuple(targets[text.pk]) or text.pk].append(text)
        for groups in in_batches(by_target.values(), PAGES_AN_ITEM):
            some = list(chain.from_iterable(groups))
            label = some[0].path + (f", and {len(some) - 1} more" if some[1:] else "")
            data = {"files": [file.pk for file in some], "targets": [targets[f.pk] for f in some]}
            yield NewItem(label, data)

    def compute(self, item: Item, workbench: Workbench) -> list[ReadText]:
        waiting, run = _waiting(item).in_bulk(), item.stage.run
        pairs = zip(item.data["files"], item.data["targets"], strict=True)
        wanted = [(waiting[pk], [*map(tuple, own)]) for pk, own in pairs if pk in waiting]
        pages = _pages_of(run.collection, [one for _, own in wanted for one in own], workbench)
        return [
            _read(file, [own for one in targets if (own := pages.get(one))], workbench)
            for file, targets in wanted
        ]

    def store(self, item: Item, computed: list[ReadText]) -> None:
        waiting = set(_waiting(item).values_list("pk", flat=True))
        texts = [read for read in computed if read.file.pk in waiting]
        attaching = _Attaching(item.stage.run.upload, texts)
        for read in texts:
            attaching.add(read)
        _shape_bare_pages(attaching.sizes)
        # Once for all the files, since it rewrites the document's whole vocabulary.
        for document, page_ids in attaching.given.items():
            layers.settle(document, sorted(page_ids))

    def give_up(self, item: Item) -> None:
        _waiting(item).update(
            outcome=Outcome.FAILED, reason=f"{item.error} The run can be retried."
        )


def _waiting(item: Item) -> QuerySet[UploadedFile]:
    return UploadedFile.objects.filter(pk__in=item.data["files"], outcome=Outcome.PENDING)


def _beside(upload: Upload, texts: Sequence[UploadedFile]) -> dict[int, list[Target]]:
    """By the name of an image or PDF in the same folder, of this upload or else an earlier one."""
    by_folder = defaultdict(list)
    for text in texts:
        by_folder[text.folder_key].append(text)
    uploads = Upload.objects.filter(collection=upload.collection_id).values("pk")
    targets: dict[int, list[Target]] = {}
    for key, own in by_folder.items():
        here = _named_pages(upload.files.filter(folder_key=key))
        earlier = None
        for text in own:
            names = names_it_serves(text.path)
            found = next((here[name] for name in names if name in here), None)
            if found is None:
                if earlier is None:
                    earlier = _named_pages(
                        UploadedFile.objects.filter(upload__in=uploads, folder_key=key)
                    )
                # Where several have had that name, there is no telling which is meant.
                found = next((earlier[n] for n in names if len(earlier.get(n, ())) == 1), [])
            targets[text.pk] = found
    return targets


def _named_pages(files: QuerySet[UploadedFile]) -> dict[str, list[Target]]:
    kept = files.filter(outcome__in=(Outcome.ADDED, Outcome.DUPLICATE), document__isnull=False)
    volumes = Page.objects.filter(
        document__in=kept.values("document"), document__format=Document.VOLUME
    )
    rows = volumes.values_list("document", "original", "file_name", "pk")
    pages = {(document, sha256, name): pk for document, sha256, name, pk in rows}
    named: dict[str, list[Target]] = defaultdict(list)
    for path, sha256, document, format in kept.values_list(
        "path", "sha256", "document", "document__format"
    ):
        target = document, pages.get((document, sha256, path.rpartition("/")[2]))
        # Such as a scan that has been replaced.
        if format == Document.VOLUME and target[1] is None:
            continue
        if not may_be_text(path) and target not in named[name_of_page(path)]:
            named[name_of_page(path)].append(target)
    return named


def _in_document(upload: Upload, texts: Sequence[UploadedFile]) -> dict[int, list[Target]]:
    """By its image's name, or else by the number in its own."""
    document = upload.text_of
    assert document
    pages = list(Page.objects.filter(document=document).values_list("pk", "file_name"))
    by_name = {name_of_page(name): pk for pk, name in pages if name}
    names = sorted({names_it_serves(text.path)[-1] for text in texts}, key=natural_key)
    if len(names) == len(pages) == 1:
        by_name = {names[0]: pages[0][0]}
    elif not any(name in by_name for text in texts for name in names_it_serves(text.path)):
        by_name = _by_number(_series_in(names), [pk for pk, _ in pages], by_name)

    def targets(text: UploadedFile) -> Iterator[Target]:
        if page := next((by_name[n] for n in names_it_serves(text.path) if n in by_name), None):
            yield document, page
        # A file that came alone may hold all the pages.
        if len(names) == 1 and len(pages) > 1:
            yield document, None

    return {text.pk: list(targets(text)) for text in texts}


def _series_in(names: Iterable[str]) -> dict[int, str]:
    """The most names that differ only in a number, which leaves out a README or a record."""
    series: dict[str, dict[int, str]] = defaultdict(dict)
    for name in names:
        if found := LAST_NUMBER.search(name):
            series[f"{name[: found.start()]}/{found[2]}"][int(found[1])] = name
    return max(series.values(), key=len, default={})


def _by_number(series: dict[int, str], pages: list[int], images: dict[str, int]) -> dict[str, int]:
    """In order if there is one for each page. One number too high puts them all in doubt."""
    if len(series) == len(pages):
        return {series[number]: pk for number, pk in zip(sorted(series), pages, strict=True)}
    if images:
        numbered = {number: images[name] for number, name in _series_in(images).items()}
    else:
        numbered = dict(enumerate(pages, start=min([1, *series])))
    if not series.keys() <= numbered.keys():
        return {}
    return {name: numbered[number] for number, name in series.items()}


def _pages_of(
    collection: Collection, targets: Sequence[Target], workbench: Workbench
) -> dict[Target, list[Page]]:
    """By target, unless it has been deleted or its page replaced meanwhile."""
    documents = collection.documents.in_bulk({document_id for document_id, _ in targets})
    for document in documents.values():
        reading.ensure_layers(document, workbench)
    wholes = {document_id for document_id, page_id in targets if page_id is None}
    wanted = Q(pk__in=[page_id for _, page_id in targets if page_id]) | Q(document__in=wholes)
    found: dict[Target, list[Page]] = defaultdict(list)
    for page in Page.objects.filter(wanted, document__in=documents).defer("text"):
        page.document = documents[page.document_id]
        found[page.document_id, page.pk].append(page)
        if page.document_id in wholes:
            found[page.document_id, None].append(page)
    return found


def _read(file: UploadedFile, targets: Sequence[list[Page]], workbench: Workbench) -> ReadText:
    read = ReadText(file)
    for pages in targets:
        try:
            packed = workbench.call(
                pack_sidecar, original_path(file.sha256), file.name, [p.raster for p in pages]
            )
        except (InputError, SandboxError) as refusal:
            read.refusal = refusal
        else:
            pairs = zip(pages, packed, strict=True)
            read.by_document[pages[0].document_id] = [
                NewLayer(p.pk, one, file.sha256, file.name) for p, one in pairs
            ]
    return read


class _Attaching:
    """Stores an item's texts. What all of them ask of the database is asked once."""

    def __init__(self, upload: Upload, texts: Sequence[ReadText]) -> None:
        self.upload, self.is_for_document = upload, bool(upload.text_of)
        ids = {pk for read in texts for pk in read.by_document}
        ids.update(read.file.target["document"] for read in texts if read.file.target)
        present = upload.collection.documents.filter(pk__in=ids)
        locked = present.order_by("pk").select_for_update(no_key=True, of=["self"])
        self.documents = {document.pk: document for document in locked}
        unmended = upload.collection.findings.filter(document__in=ids).exclude(state=State.MENDED)
        self.with_findings = set(unmended.order_by().values_list("document", flat=True).distinct())
        firsts = [new[0].page_id for read in texts for new in read.by_document.values()]
        self.numbers = dict(Page.objects.filter(pk__in=firsts).values_list("pk", "number"))
        # The pages that now have a further layer.
        self.given: defaultdict[Document, set[int]] = defaultdict(set)
        self.sizes: dict[int, Sequence[float]] = {}

    def add(self, read: ReadText) -> None:
        file = read.file
        if file.target and (own := self.documents.get(file.target["document"])):
            self._note_refusal(own, read)
        if documents := [one for pk, one in self.documents.items() if pk in read.by_document]:
            self._attach(read, documents)
        elif file.target:
            file.settle(*_as_kept(self.documents.get(file.target["document"]), read))
        else:
            file.settle(*_why_unattached(read, self.is_for_document))

    def _attach(self, read: ReadText, documents: Sequence[Document]) -> None:
        are_new = [self._store(one, read.by_document[one.pk]) for one in documents]
        file, document, new = read.file, documents[0], read.by_document[documents[0].pk]
        if not file.target and document.pk in self.with_findings:
            # One that a list vouched for waits for that list to come again.
            wanted = document.findings.filter(kind__in=(Kind.MISSING, Kind.UNREADABLE), expected="")
            recording.mend(wanted.filter(path__endswith=f"/{file.name}"))
        if (number := self.numbers.get(new[0].page_id)) is None:
            raise Page.DoesNotExist
        what = f"page {number}" if len(new) == 1 else f"all {len(new):,} pages"
        if not any(one.packed.text.strip() for one in new):
            outcome = Outcome.KEPT if file.target else Outcome.SKIPPED
            file.settle(outcome, f"It has no text for {what}.", document)
        elif any(are_new):
            file.settle(Outcome.ATTACHED, f"The text of {what}.", document)
        else:
            file.settle(Outcome.DUPLICATE, f"Already the text of {what}.", document)

    def _store(self, document: Document, read: Sequence[NewLayer]) -> bool:
        """Whether the document has gained layers."""
        # An empty layer would be offered as a text, and is never used.
        new = [one for one in read if one.packed.text.strip()]
        if not new or self._has(new[0]):
            return False
        layers.store_layers(new, are_chosen=self.is_for_document)
        self.given[document].update(one.page_id for one in new)
        self.sizes |= {one.page_id: one.packed.size for one in new if one.packed.size}
        return True

    def _has(self, new: NewLayer) -> bool:
        had = TextLayer.objects.filter(page=new.page_id, original=new.sha256)
        # Given for the document, the same text again takes the place of whatever came since.
        return (had.filter(is_chosen=True) if self.is_for_document else had).exists()

    def _note_refusal(self, document: Document, read: ReadText) -> None:
        """Or that the text of this name is now sound. A package's XML need not be OCR."""
        file, page_id, found = read.file, (read.file.target or {})["page"], []
        if read.refusal and not isinstance(read.refusal, NotOcrError):
            number = document.pages.filter(pk=page_id).values_list("number", flat=True).first()
            found.append(Finding(Kind.UNREADABLE, file.path, str(read.refusal), number))
            self.with_findings.add(document.pk)
        if document.pk in self.with_findings:
            among = document.findings.filter(page=page_id, path__endswith=file.name)
            contents = {file.path: file.sha256}
            recording.record(self.upload, document, Check.TEXTS, found, contents, among)


def _shape_bare_pages(sizes: Mapping[int, Sequence[float]]) -> None:
    """A page without a picture takes its proportions from its text."""
    for batch in batches(list(sizes)):
        for page in Page.objects.filter(pk__in=batch, original=None).only("pk"):
            page.width, page.height = Size(*sizes[page.pk]).fitted(max(USUAL_SIZE))
            page.save(update_fields=["width", "height"])


def _as_kept(document: Document | None, read: ReadText) -> tuple[Outcome, str, Document | None]:
    if document is None or read.refusal is None:
        return Outcome.SKIPPED, "Its page has been deleted.", None
    if isinstance(read.refusal, NotOcrError):
        return Outcome.KEPT, "Kept with its document.", document
    return Outcome.REFUSED, str(read.refusal), None


def _why_unattached(read: ReadText, is_for_document: bool) -> tuple[Outcome, str]:
    """Notes and records also lie beside documents, and are no fault."""
    refusal, path = read.refusal, read.file.path
    if is_for_document:
        return Outcome.REFUSED, str(refusal or NO_PAGE)
    if refusal is None:
        return Outcome.SKIPPED, f"{why_no_document(path)} No page beside it has its name."
    is_other = isinstance(refusal, NotOcrError) or suffix(path) == ".txt"
    return Outcome.SKIPPED if is_other else Outcome.REFUSED, str(refusal)
