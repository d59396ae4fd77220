"""The stages that print planned pages, make a test set of them or of scans, and start an engine."""

import tempfile
from collections.abc import Iterable

from engine.geometry import Size
from engine.ocr.synthesis.plans import PagePlan
from engine.ocr.synthesis.sandboxed import print_page, printable_pdf
from engine.packages.intake import read_contents
from engine.packing import zip_chunks
from engine.sandbox import Limits
from webapp.documents.models import Original
from webapp.documents.originals import store_file, store_original
from webapp.ocr import receiving
from webapp.ocr.engines import start_engine_run
from webapp.ocr.models import ScanBatch, Synthesis, SyntheticPage, TextUpload
from webapp.ocr.synthesis.archives import archive_members
from webapp.ocr.synthesis.scans import receive_scans
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench

# A finer page takes several seconds.
LONG_DPI = 600
LONG_SHEET_COUNT = 50


def order_of(run: Run) -> Synthesis | ScanBatch:
    return Synthesis.objects.filter(run=run).first() or ScanBatch.objects.get(run=run)


class PrintPages(Task[SyntheticPage]):
    name = "ocr.print_pages"
    label = "Making the pages"
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        pages = SyntheticPage.objects.filter(synthesis=run.options["synthesis"], image=None)
        return (
            NewItem(name, {"page": pk}, is_long=int(conditions["resolution"]) >= LONG_DPI)
            for pk, name, conditions in pages.values_list("pk", "name", "conditions")
        )

    def compute(self, item: Item, workbench: Workbench) -> SyntheticPage:
        page = SyntheticPage.objects.select_related("synthesis").get(pk=item.data["page"])
        synthesis, plan = page.synthesis, PagePlan.from_record(page.plan)
        printed = workbench.call(print_page, synthesis.recipe, plan, synthesis.font_files)
        file = workbench.folder / f"page{printed.suffix}"
        file.write_bytes(printed.image)
        page.image_width, page.image_height = workbench.call(read_contents, file).pages[0].size
        page.image, page.suffix = store_file(file), printed.suffix
        page.text, page.page_xml = printed.text, printed.page_xml.decode()
        return page

    def store(self, item: Item, computed: SyntheticPage) -> None:
        computed.save(force_update=True)


class PrintSheets(Task[Original]):
    name = "ocr.print_sheets"
    label = "Making the PDF to print"
    limits = Limits(time_s=1800)
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        sheet_count = Synthesis.objects.get(run=run).sheet_count
        return [NewItem("All sheets", is_long=sheet_count > LONG_SHEET_COUNT)]

    def compute(self, item: Item, workbench: Workbench) -> Original:
        synthesis, file = Synthesis.objects.get(run=item.stage.run), workbench.folder / "sheets.pdf"
        workbench.call(printable_pdf, synthesis.recipe, synthesis.font_files, file)
        return store_file(file)

    def store(self, item: Item, computed: Original) -> None:
        Synthesis.objects.filter(run=item.stage.run).update(pdf=computed)


class MakeTestSet(Task[receiving.Received]):
    """The set appears whole or not at all, so nothing can be scored against a part of it."""

    limits = Limits(time_s=1800)
    is_essential = True
    is_long = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("All pages")]

    def store(self, item: Item, computed: receiving.Received) -> None:
        run, upload = item.stage.run, computed.upload
        order = order_of(run)
        order.test_set = upload.test_set = run.collection.test_sets.create(name=order.name)
        order.test_set.truth_versions.create(number=1, made_by=run.started_by)
        order.save(update_fields=["test_set"])
        upload.run = run
        upload.save()
        receiving.store(computed)


class FilePages(MakeTestSet):
    """The truth is read as any upload is. The images are stored already."""

    name = "ocr.file_pages"
    label = "Making the test set"

    def compute(self, item: Item, workbench: Workbench) -> receiving.Received:
        synthesis = Synthesis.objects.get(run=item.stage.run)
        with tempfile.TemporaryFile(dir=workbench.folder) as stream:
            stream.writelines(zip_chunks(archive_members(synthesis, with_images=False)))
            stream.seek(0)
            original = store_original(stream)
        upload = TextUpload(kind=TextUpload.Kind.TRUTH, name="generated.zip", original=original)
        received = receiving.receive(upload, workbench)
        for page in synthesis.pages.select_related("image").defer("plan", "text", "page_xml"):
            if page.image:
                size = Size(page.image_width, page.image_height)
                received.images[page.name] = receiving.PageImage(page.image, size)
        return received


class FileScans(MakeTestSet):
    name = "ocr.file_scans"
    label = "Pairing scans with their ground truth"

    def compute(self, item: Item, workbench: Workbench) -> receiving.Received:
        return receive_scans(ScanBatch.objects.get(run=item.stage.run), workbench)


class StartEngine(Task[None]):
    """A stage of its own, so that the test set stays if the engine has gone meanwhile."""

    name = "ocr.start_engine"
    label = "Starting the engine"
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem(engine)] if (engine := order_of(run).engine) else []

    def compute(self, item: Item, workbench: Workbench) -> None:
        """The engine's work is a run of its own."""

    def store(self, item: Item, computed: None) -> None:
        run = item.stage.run
        order = order_of(run)
        if order.test_set:
            order.test_run = start_engine_run(
                order.test_set, engine=order.engine, language="", by=run.started_by
            )
            order.save(update_fields=["test_run"])
