"""How an analysis of documents joins in: after uploads, on a document's page and in its list."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.expressions import BaseExpression, Combinable
from django.dispatch import Signal
from django.urls import reverse
from rest_framework.fields import Field, IntegerField

from engine.geometry import Box
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.collections.sections import sections
from webapp.documents.models import Document, Page, UploadedFile
from webapp.runs.lifecycle import start_run
from webapp.runs.models import ACTIVE, Item, Run
from webapp.runs.tasks import NewItem, Task

# Sent with `document` when a volume has gained pages, which outdates results about the whole.
pages_added = Signal()


@dataclass(frozen=True)
class Outline:
    """A region to draw on a page's image."""

    box: Box
    kind: str
    label: str


@dataclass(frozen=True)
class Column:
    """A value that lists of documents carry, on pages, in the API and in exports."""

    name: str
    label: str
    expression: BaseExpression
    api_field: Field
    display: Callable[[Any], str] = str
    is_on_pages: bool = True

    @property
    def is_number(self) -> bool:
        return isinstance(self.api_field, IntegerField)


@dataclass(frozen=True)
class DocumentAnalysis:
    # The key of the app's Section.
    key: str
    task: type[Task]
    # The context of "<key>/document_panel.html", beside the page that is shown.
    panel: Callable[[Document, Page], dict[str, Any]]
    columns: Sequence[Column] = ()
    # The outlines of these pages, by page id.
    outlines: Callable[[Sequence[Page]], dict[int, list[Outline]]] = lambda pages: {}

    @property
    def panel_template(self) -> str:
        return f"{self.key}/document_panel.html"


_analyses: dict[str, DocumentAnalysis] = {}


def register_analysis(analysis: DocumentAnalysis) -> None:
    _analyses[analysis.key] = analysis


def analyses() -> list[DocumentAnalysis]:
    """In the order in which they follow an upload, which is that of INSTALLED_APPS."""
    return list(_analyses.values())


def in_order_of_tabs() -> list[DocumentAnalysis]:
    return [_analyses[section.key] for section in sections() if section.key in _analyses]


def columns() -> list[Column]:
    return [column for analysis in analyses() for column in analysis.columns]


def result_value(results: QuerySet, value: str | Combinable) -> Subquery:
    """A value of a document's row in `results`. Unlike a join, it costs a count nothing."""
    return Subquery(results.filter(document=OuterRef("pk")).order_by().values_list(value))


def with_columns(documents: QuerySet[Document]) -> QuerySet[Document]:
    return documents.annotate(**{column.name: column.expression for column in columns()})


def outlines_of(pages: Sequence[Page]) -> dict[int, list[Outline]]:
    found = [analysis.outlines(pages) for analysis in analyses()]
    return {page.pk: [one for each in found for one in each.get(page.pk, ())] for page in pages}


def documents_of(run: Run) -> QuerySet[Document]:
    """What a run covers: its upload's documents, or else the whole collection.

    A task plans only those that lack its result, unless `run.options` has "again".
    """
    documents = Document.objects.filter(collection_id=run.collection_id)
    if not hasattr(run, "upload"):
        return documents
    return documents.filter(
        pk__in=UploadedFile.objects.filter(upload=run.upload).values("document")
    )


def document_items(run: Run, result: str) -> Iterator[NewItem]:
    """An item for each document that is due. `result` names its one-to-one row of results."""
    documents = documents_of(run)
    if not run.options.get("again"):
        documents = documents.filter(Q(**{result: None}) | Q(**{f"{result}__model": ""}))
    for document_id, name in documents.values_list("id", "name"):
        yield NewItem(name, {"document": document_id})


def count_unanalysed(collection: Collection, results: QuerySet) -> int:
    """`results` has a row a document at most, whose `model` is empty until it is analysed."""
    return collection.documents.count() - results.exclude(model="").count()


def document_of(item: Item) -> Document:
    """Raises Document.DoesNotExist if it has been deleted since the item was planned."""
    return Document.objects.get(pk=item.data["document"], collection=item.stage.run.collection_id)


def active_runs(collection: Collection, key: str) -> QuerySet[Run]:
    """The runs that have this analysis under way or still to come."""
    task_name = _analyses[key].task.name
    return collection.runs.filter(
        state__in=ACTIVE, stages__task_name=task_name, stages__ended_at=None
    )


def start_analysis(collection: Collection, key: str, *, by: User, again: bool) -> Run:
    """Analyse the documents that lack a result or, `again`, all of them."""
    task = _analyses[key].task
    result_url = reverse(f"{key}:index", args=[collection.pk])
    options = {"again": again}
    return start_run(collection, task.label, [task], by=by, options=options, result_url=result_url)
