from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from engine.genre.features import Features, read_features
from engine.genre.predict import predict_features
from engine.genre.prediction import Prediction
from webapp.documents.analyses import document_items, document_of
from webapp.documents.models import Document
from webapp.genre.examples import fresh_features, store_features
from webapp.genre.models import DocumentGenre
from webapp.genre.schemes import settle, with_names
from webapp.genre.vocabulary import names_since
from webapp.learning.current import current_model, current_model_path, path_of
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench, register_task


@dataclass(frozen=True)
class Judged:
    prediction: Prediction
    model_path: Path | None
    # None when the stored ones served.
    new_features: Features | None


def _reusable_features(document: Document) -> Features | None:
    stored = fresh_features().filter(document=document).first()
    features = Features.from_record(stored.record) if stored else None
    return features if features and not features.awaits_ocr else None


@register_task
class PredictGenres(Task[Judged]):
    name = "genre.predict"
    label = "Telling genres"

    def plan(self, run: Run) -> Iterable[NewItem]:
        return document_items(run, "genre_result")

    def compute(self, item: Item, workbench: Workbench) -> Judged:
        document = document_of(item)
        stored = _reusable_features(document)
        features = stored or workbench.call(read_features, document.file_paths())
        model_path = current_model_path(item.stage.run.collection, "genre")
        prediction = workbench.call(predict_features, features, model_path)
        return Judged(prediction, model_path, None if stored else features)

    def store(self, item: Item, computed: Judged) -> None:
        prediction = computed.prediction
        document, run = document_of(item), item.stage.run
        if computed.new_features:
            store_features(document.pk, computed.new_features)
        model = current_model(run.collection, "genre")
        if computed.model_path != path_of(model):
            return  # The model was switched meanwhile, and that run may have answered already.
        names = names_since(run.collection, model)
        # Only the prediction's own columns are written, so a label stays as it is.
        DocumentGenre.objects.update_or_create(
            document=document,
            collection=run.collection,
            defaults={
                "predicted": names.get(prediction.genre, prediction.genre)
                if prediction.views
                else "",
                "confidence": prediction.confidence,
                "is_doubtful": prediction.needs_review,
                "group": prediction.group,
                "scores": with_names(prediction.scores, names),
                "views": {view: with_names(one, names) for view, one in prediction.views.items()},
                "reasons": [asdict(reason) for reason in prediction.reasons],
                "note": prediction.note,
                "model": prediction.model,
                "run": run,
            },
        )
        settle(run.collection, DocumentGenre.objects.filter(document=document))
