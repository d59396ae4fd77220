"""The labelled pages of an experiment, as they were when it began."""

from base64 import b64decode, b64encode
from collections.abc import Iterable

from django.db.models import QuerySet

from engine.errors import InputError
from engine.geometry import Box
from engine.pages.findings import Example, Kind
from engine.pages.paper.measures import Measures, measure_page
from webapp.collections.models import Collection
from webapp.documents.models import Page, original_path
from webapp.experiments.models import Experiment
from webapp.pages.examples import labelled
from webapp.pages.models import PageResult
from webapp.runs.models import Item, ItemState, Run
from webapp.runs.tasks import NewItem, Task, Workbench


def labelled_for_footnotes(collection: Collection) -> QuerySet[PageResult]:
    return labelled(collection).exclude(footnote_given=None)


class MeasureLayouts(Task[Measures]):
    """Only this experiment wants these measures, so they stay in its items and go with its run."""

    name = "pages.layouts"
    label = "Measuring pages"
    subjects = {"page": (Page, "pk")}

    def plan(self, run: Run) -> Iterable[NewItem]:
        for result in labelled_for_footnotes(run.collection).defer("finding").iterator():
            yield NewItem(
                str(result.page),
                {
                    "page": result.pk,
                    "book": result.page.document.fold_group,
                    "has_notes": result.footnote_given,
                    "boxes": result.label[Kind.FOOTNOTE] or [],
                },
            )

    def compute(self, item: Item, workbench: Workbench) -> Measures:
        page = Page.objects.defer("text").get(pk=item.data["page"])
        if not page.original_id:
            raise InputError("This page has no picture.")
        return workbench.call(measure_page, original_path(page.original_id), page.index)

    def store(self, item: Item, computed: Measures) -> None:
        measures = b64encode(computed.to_bytes()).decode()
        Item.objects.filter(pk=item.pk).update(data=item.data | {"measures": measures})


def pages_of(experiment: Experiment) -> list[Example[Measures]]:
    """Those that could be read, always in the same order."""
    items = Item.objects.filter(
        stage__run=experiment.run_id,
        stage__task_name=MeasureLayouts.name,
        state=ItemState.DONE,
        data__has_key="measures",
    )
    return [
        Example(
            Measures.from_bytes(b64decode(data["measures"])),
            tuple(Box(*box) for box in data["boxes"]),
            data["has_notes"],
            data["book"],
        )
        for data in items.values_list("data", flat=True).iterator()
    ]
