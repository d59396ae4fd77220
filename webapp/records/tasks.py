from dataclasses import asdict

from engine.records.model import EXTRACTOR_VERSION
from engine.records.suggest import DEFAULT_MODEL, suggest_record
from engine.records.suggestion import Record
from webapp.collections.models import Collection
from webapp.documents.analyses import document_of
from webapp.documents.freshness import DocumentTask, file_checksum, recipe
from webapp.genre.models import DocumentGenre
from webapp.records.labelling import settle
from webapp.records.models import DocumentRecord
from webapp.runs.models import Item
from webapp.runs.tasks import Workbench
from webapp.text.reading import prepare, text_of


class SuggestRecords(DocumentTask[tuple[Record, str]]):
    name = "records.suggest"
    label = "Suggesting catalogue records"
    result = "record"
    reads = ("genre_result__genre",)

    @classmethod
    def recipe(cls, collection: Collection) -> str:
        return recipe(EXTRACTOR_VERSION, file_checksum(DEFAULT_MODEL))

    def compute(self, item: Item, workbench: Workbench) -> tuple[Record, str]:
        document = document_of(item)
        prepare(document, workbench)
        inputs = self.inputs_of(document)
        genres = DocumentGenre.objects.filter(document=document).values_list("genre", flat=True)
        text = text_of(document, workbench)
        return workbench.call(suggest_record, text, genres.first() or None), inputs

    def store(self, item: Item, computed: tuple[Record, str]) -> None:
        (found, inputs), document = computed, document_of(item)
        run, title = item.stage.run, found.values.get("title")
        record, _ = DocumentRecord.objects.update_or_create(
            document=document,
            collection=run.collection,
            defaults={
                "suggested": {name: asdict(value) for name, value in found.values.items()},
                "confidence": title.confidence if title else 0,
                "note": found.note,
                "model": found.model,
                "inputs": inputs,
                "run": run,
            },
        )
        settle([record])
        self.recheck_unless(document, inputs)
