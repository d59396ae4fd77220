from collections.abc import Iterable
from dataclasses import asdict

from engine.records.suggest import suggest_record
from engine.records.suggestion import Record
from webapp.documents.analyses import document_items, document_of
from webapp.genre.models import DocumentGenre
from webapp.records.labelling import settle
from webapp.records.models import DocumentRecord
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench, register_task


@register_task
class SuggestRecords(Task[Record]):
    name = "records.suggest"
    label = "Suggesting catalogue records"

    def plan(self, run: Run) -> Iterable[NewItem]:
        return document_items(run, "record")

    def compute(self, item: Item, workbench: Workbench) -> Record:
        document = document_of(item)
        genres = DocumentGenre.objects.filter(document=document).values_list("genre", flat=True)
        return workbench.call(suggest_record, document.file_paths(), genres.first() or None)

    def store(self, item: Item, computed: Record) -> None:
        run, title = item.stage.run, computed.values.get("title")
        record, _ = DocumentRecord.objects.update_or_create(
            document=document_of(item),
            collection=run.collection,
            defaults={
                "suggested": {name: asdict(value) for name, value in computed.values.items()},
                "confidence": title.confidence if title else 0,
                "note": computed.note,
                "model": computed.model,
                "run": run,
            },
        )
        settle([record])
