from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from itertools import groupby

from engine.pages.detection import detect, spans_of
from engine.pages.model import Finding, Kind, PageModel
from webapp.documents.analyses import documents_of
from webapp.documents.models import Page, original_path
from webapp.pages.models import PageResult
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench, register_task

shipped_model = cache(PageModel.load)


@register_task
class FindFootnotes(Task[dict[int, Finding]]):
    """An item is a span of one document's pages, named by id since a volume can be renumbered."""

    name = "pages.detect"
    label = "Finding footnotes"

    def plan(self, run: Run) -> Iterable[NewItem]:
        wanted = Page.objects.filter(document__in=documents_of(run))
        if not run.options.get("again"):
            wanted = wanted.filter(result=None)
        rows = wanted.values_list("document", "document__name", "id", "number").iterator()
        for (_, name), of_document in groupby(rows, key=lambda row: row[:2]):
            _, _, ids, numbers = zip(*of_document, strict=True)
            for span in spans_of(len(ids)):
                first, last = numbers[span[0]], numbers[span[-1]]
                part = f"page {first}" if first == last else f"pages {first} to {last}"
                yield NewItem(f"{name}, {part}", {"pages": ids[span.start : span.stop]})

    def compute(self, item: Item, workbench: Workbench) -> dict[int, Finding]:
        pages = list(Page.objects.filter(pk__in=item.data["pages"]).defer("text"))
        if not pages:
            raise Page.DoesNotExist
        if pages[0].document.is_volume:
            paths = [original_path(page.original_id) for page in pages]
            indexes = list(range(len(pages)))
        else:
            paths, indexes = [original_path(pages[0].original_id)], [page.index for page in pages]
        findings = workbench.call(detect, paths, indexes, shipped_model())
        return {page.pk: finding for page, finding in zip(pages, findings, strict=True)}

    def store(self, item: Item, computed: dict[int, Finding]) -> None:
        run, model_name = item.stage.run, shipped_model().name
        # The document may have been deleted while its pages were read.
        remaining = Page.objects.filter(pk__in=computed).values_list("pk", flat=True)
        PageResult.objects.bulk_create(
            (
                PageResult(
                    page_id=page_id,
                    collection_id=run.collection_id,
                    footnote=computed[page_id].has(Kind.FOOTNOTE),
                    footnote_confidence=computed[page_id].footnote_confidence,
                    regions=[asdict(region) for region in computed[page_id].regions],
                    model=model_name,
                    run=run,
                )
                for page_id in remaining
            ),
            update_conflicts=True,
            unique_fields=["page"],
            update_fields=["footnote", "footnote_confidence", "regions", "model", "run"],
        )
