"""The stage that gives each new page its image and the lines that people are to check."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.errors import InputError
from engine.geometry import Size
from engine.ocr.drafts import DraftedPage, draft_page
from engine.ocr.page_images import page_image
from engine.text.documents import pack_page
from engine.text.hints import Hints
from engine.text.languages import language_label
from engine.text.layer import Layer
from engine.text.packing import pack
from engine.text.scans import ScanReader
from webapp.collections.options import installed_tesseract
from webapp.documents.analyses import hints_on
from webapp.documents.models import Page, original_path
from webapp.documents.originals import store_original
from webapp.findings.models import has_wrong_text
from webapp.ocr.models import AWAITING, Draft, DraftLine, TruthPage
from webapp.ocr.receiving import PageImage
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench
from webapp.text.reading import obstacle_to_ocr

NOTHING_FOUND = "OCR found no text on this page."


@dataclass
class Drafted:
    page: DraftedPage = field(default_factory=DraftedPage)
    note: str = NOTHING_FOUND
    image: PageImage | None = None
    conditions: dict[str, str] = field(default_factory=dict)


class DraftPages(Task[Drafted]):
    """It goes on with a page whose document is in the bin, which may come back."""

    name = "ocr.draft_pages"
    label = "Drafting the pages’ lines"
    is_long = True
    subjects = {"page": (TruthPage, "pk")}

    def plan(self, run: Run) -> Iterable[NewItem]:
        pages = TruthPage.with_binned.filter(AWAITING, draft=None, is_removed=False)
        if sample := run.options.get("sample"):
            pages = pages.filter(sample=sample)
        else:
            pages = pages.filter(upload__run=run)
        return [NewItem(name, {"page": pk}) for pk, name in pages.values_list("pk", "name")]

    def compute(self, item: Item, workbench: Workbench) -> Drafted:
        page, drafted = TruthPage.with_binned.get(pk=item.data["page"]), Drafted()
        if source := page.source:
            stored = original_path(source.original_id or "")
            file = workbench.call(page_image, stored, source.index)
            drafted.image = PageImage(store_original(io.BytesIO(file.data)), file.size)
            drafted.conditions, page.image = file.conditions, drafted.image.original
        try:
            own = _own_text(source) if source else None
            size = source.size if source else Size(page.image_width, page.image_height)
            drafted.page = workbench.call(draft_page, *(own or _read(page, workbench)), size)
        except InputError as refusal:
            drafted.note = str(refusal)
        language = drafted.page.language or page.test_set.collection.ocr_language
        drafted.conditions |= {"language": language} if language else {}
        if language and not drafted.page.lines and _lacks(language):
            drafted.note = f"Tesseract has no model for {language_label(language)} here."
        return drafted

    def store(self, item: Item, computed: Drafted) -> None:
        TruthPage.with_binned.get(pk=item.data["page"]).test_set.locked()
        page = TruthPage.with_binned.get(pk=item.data["page"])
        if image := computed.image:
            page.image, (page.image_width, page.image_height) = image.original, image.size
        page.conditions = computed.conditions | page.conditions
        page.save(update_fields=["image", "image_width", "image_height", "conditions"])
        # An empty one that nobody has touched was left by an attempt that failed.
        Draft.objects.filter(page=page, base=None, revision=0, opened_by=None).delete()
        is_wanted = page.awaits_checking and not page.is_removed
        if is_wanted and not Draft.objects.filter(page=page).exists():
            lines = computed.page.lines
            note = "" if lines else computed.note
            draft = Draft.objects.create(page=page, turn=computed.page.turn, note=note)
            DraftLine.objects.bulk_create(
                DraftLine(draft=draft, number=n, text=text, edges=box, block=block, doubts=doubts)
                for n, (text, box, block, doubts) in enumerate(lines, 1)
            )

    def give_up(self, item: Item) -> None:
        """With its image, the page can still be typed."""
        if TruthPage.with_binned.filter(pk=item.data["page"]).exclude(image=None).exists():
            self.store(item, Drafted(note=f"OCR failed on this page. {item.error}"))


def _own_text(source: Page) -> tuple[bytes, Hints] | None:
    if not source.text.strip() or has_wrong_text(source):
        return None
    if not (layer := source.layers.filter(is_in_use=True).first()):
        return pack(Layer.of_text(source.text)), Hints()
    return bytes(layer.content), hints_on(layer.pk)


def _read(page: TruthPage, workbench: Workbench) -> tuple[bytes, Hints]:
    collection, tesseract = page.test_set.collection, installed_tesseract()
    if (obstacle := obstacle_to_ocr(collection)) or not tesseract:
        raise InputError(f"{obstacle.rstrip('.')}.")
    stated = page.conditions.get("language", "")
    language = stated if stated and not _lacks(stated) else collection.ocr_language
    reader = ScanReader(tesseract, language, is_set=bool(language))
    return workbench.call(pack_page, original_path(page.image_id or ""), 0, reader).content, Hints()


def _lacks(language: str) -> bool:
    return bool((tesseract := installed_tesseract()) and tesseract.lacking(language))
