"""How an analysis of documents joins in: after uploads, on a document's page and in its list."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.expressions import BaseExpression, Combinable
from django.urls import reverse
from django_filters import Filter
from rest_framework.fields import Field, FloatField, IntegerField

from engine.text.hints import Hints
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.collections.sections import sections
from webapp.documents.models import Document, Page, UploadedFile
from webapp.documents.outlines import Outline
from webapp.parts import analyses, parts, with_dependants
from webapp.runs.lifecycle import start_run
from webapp.runs.models import ACTIVE, Item, Run
from webapp.runs.tasks import Computed, Task, WaveTask
from webapp.runs.waves import Waves

OF_DOCUMENT = {"document": (Document, "pk")}
# Of an upload's first waves: some seconds of work, against which planning them costs little.
WAVE_PAGES = 200


class AnalysisTask(WaveTask[Computed]):
    """Plans for `documents_of` its run. An upload's documents come in waves."""

    def waves(self, run: Run) -> Waves | None:
        if not hasattr(run, "upload"):
            return None
        sizes = documents_of(run).order_by("pk").values_list("pk", "page_count")
        return Waves.cut(sizes.iterator(), WAVE_PAGES)


@dataclass(frozen=True)
class Column:
    """A value that lists of documents carry, on pages, in the API and in exports."""

    name: str
    label: str
    expression: BaseExpression
    api_field: Field
    display: Callable[[Any], str] = str
    is_on_pages: bool = True
    # Whether the value awaits review, which pages then say beside it.
    is_doubtful: BaseExpression | None = None

    @property
    def is_number(self) -> bool:
        return isinstance(self.api_field, IntegerField | FloatField)


@dataclass(frozen=True)
class Sort:
    """An order for lists of documents, with the labels of its two directions."""

    name: str
    lookup: str
    rising: str
    falling: str


@dataclass(frozen=True)
class DocumentResults:
    """An analysis's results for every document, or for every page."""

    task: type[Task]
    # Those of the documents that have a result whose inputs are no longer what it read.
    stale: Callable[[Collection, QuerySet[Document]], QuerySet[Document]] | None = None
    # The context of "<key>/document_panel.html", beside the page that is shown. Empty for none.
    panel: Callable[[Document, Page], dict[str, Any]] | None = None
    columns: Sequence[Column] = ()
    # For the list of documents, on its page, in the API and in exports.
    filters: Mapping[str, Filter] = field(default_factory=dict)
    sorts: Sequence[Sort] = ()
    # The context of "<key>/search_note.html", above what a search has found.
    search_note: Callable[[Collection], dict[str, Any]] | None = None
    # Given a text layer's id, what may be misread or lost in it.
    hints: Callable[[int], Hints | None] = lambda layer_id: None
    # The outlines of these pages, by page id.
    outlines: Callable[[Sequence[Page]], dict[int, list[Outline]]] = lambda pages: {}


def results_by_key() -> dict[str, DocumentResults]:
    return {analysis.key: analysis.results for analysis in analyses() if analysis.results}


def tasks_for(collection: Collection, keys: Iterable[str]) -> list[type[Task]]:
    """In order, with the tasks of what they need, unless the collection has switched that off."""
    wanted = set(keys)
    for analysis in reversed(analyses()):
        if analysis.key in wanted:
            wanted |= set(analysis.needs) - set(collection.switched_off)
    return [results.task for key, results in results_by_key().items() if key in wanted]


def panels_of(document: Document, page: Page) -> list[tuple[str, dict[str, Any]]]:
    """Each template with its context: those that say `is_first`, then in the order of the tabs."""
    results = results_by_key()
    panels = [
        (f"{key}/document_panel.html", context)
        for section in sections()
        for key in with_dependants(section.key)
        if key in results and (panel := results[key].panel) and (context := panel(document, page))
    ]
    return sorted(panels, key=lambda panel: not panel[1].get("is_first"))


def search_notes(collection: Collection) -> list[tuple[str, dict[str, Any]]]:
    """Each template with its context."""
    return [
        (f"{key}/search_note.html", results.search_note(collection))
        for key, results in results_by_key().items()
        if results.search_note
    ]


def columns() -> list[Column]:
    own = [results.columns for results in results_by_key().values()]
    return list(chain(*own, *(part.columns for part in parts())))


def result_value(results: QuerySet, value: str | Combinable) -> Subquery:
    """A value of a document's row in `results`. Unlike a join, it costs a count nothing."""
    return Subquery(results.filter(document=OuterRef("pk")).order_by().values_list(value))


def with_columns(documents: QuerySet[Document]) -> QuerySet[Document]:
    return documents.annotate(**{column.name: column.expression for column in columns()})


def outlines_of(pages: Sequence[Page]) -> dict[int, list[Outline]]:
    found = [results.outlines(pages) for results in results_by_key().values()]
    return {page.pk: [one for each in found for one in each.get(page.pk, ())] for page in pages}


def hints_on(layer_id: int) -> Hints:
    """From the first analysis that has any."""
    found = (results.hints(layer_id) for results in results_by_key().values())
    return next(filter(None, found), Hints())


def documents_of(run: Run) -> QuerySet[Document]:
    """What a run covers: its upload's documents, those that it lists, or the whole collection."""
    documents = Document.objects.filter(collection_id=run.collection_id)
    if "documents" in run.options:
        return documents.filter(pk__in=run.options["documents"])
    if not hasattr(run, "upload"):
        return documents
    files = UploadedFile.objects.filter(upload=run.upload)
    if run.wave:
        files = files.filter(document__gte=run.wave.start, document__lt=run.wave.stop)
    return documents.filter(pk__in=files.values("document"))


def documents_to_come(run: Run, key: str) -> QuerySet[Document]:
    """Those for which the run has yet to plan this analysis."""
    task_name = results_by_key()[key].task.name
    if waves := Waves.of(run):
        return documents_of(run).filter(pk__gt=waves.planned_to(task_name))
    has_begun = not run.stages.filter(task_name=task_name, began_at=None).exists()
    return Document.objects.none() if has_begun else documents_of(run)


def is_asked_again(run: Run, task: Task) -> bool:
    """Whether even fresh results are to be redone. The stages that it needs are not."""
    last = run.stages.values_list("task_name", flat=True).last()
    return bool(run.options.get("again")) and last == task.name


def count_unanalysed(collection: Collection, results: QuerySet) -> int:
    """`results` has a row a document at most, whose `model` is empty until it is analysed."""
    return collection.documents.count() - results.exclude(model="").count()


def document_of(item: Item) -> Document:
    """Raises Document.DoesNotExist if it has been deleted since the item was planned."""
    return Document.objects.get(pk=item.data["document"], collection=item.stage.run.collection_id)


def active_runs(collection: Collection, key: str) -> QuerySet[Run]:
    """The runs that have this analysis under way or still to come."""
    task_name = results_by_key()[key].task.name
    return collection.runs.filter(
        state__in=ACTIVE, stages__task_name=task_name, stages__ended_at=None
    )


def start_analysis(collection: Collection, key: str, *, by: User, again: bool = False) -> Run:
    """Analyse the documents whose result is missing or stale or, `again`, all of them."""
    tasks = tasks_for(collection, [key])
    result_url = reverse(f"{key}:index", args=[collection.pk])
    options = {"again": again}
    return start_run(
        collection, tasks[-1].label, tasks, by=by, options=options, result_url=result_url
    )
