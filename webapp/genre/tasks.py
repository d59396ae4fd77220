from collections.abc import Iterable

from engine.genre.predict import Prediction, predict_document
from webapp.documents.analyses import documents_of
from webapp.documents.models import Document
from webapp.genre.models import DocumentGenre
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench, register_task


@register_task
class PredictGenres(Task[Prediction]):
    name = "genre.predict"
    label = "Telling genres"

    def plan(self, run: Run) -> Iterable[NewItem]:
        documents = documents_of(run)
        if not run.options.get("again"):
            documents = documents.filter(genre_result=None)
        for document_id, name in documents.values_list("id", "name"):
            yield NewItem(name, {"document": document_id})

    def compute(self, item: Item, workbench: Workbench) -> Prediction:
        document = Document.objects.get(pk=item.data["document"])
        return workbench.call(predict_document, document.file_paths())

    def store(self, item: Item, computed: Prediction) -> None:
        document = Document.objects.get(pk=item.data["document"])
        DocumentGenre(
            document=document,
            collection_id=document.collection_id,
            genre=computed.genre if computed.views else "",
            confidence=computed.confidence,
            needs_review=computed.needs_review,
            scores=computed.scores,
            views=computed.views,
            note=computed.note,
            model=computed.model,
            run=item.stage.run,
        ).save()
