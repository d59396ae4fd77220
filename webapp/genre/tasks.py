from dataclasses import asdict, dataclass
from pathlib import Path

from engine.genre.context.signatures import signature_of
from engine.genre.cues import own_digest
from engine.genre.features import Features
from engine.genre.predict import predict_features
from engine.genre.prediction import Prediction
from webapp.collections.models import Collection
from webapp.documents.analyses import document_of
from webapp.documents.freshness import DocumentTask, is_refresh
from webapp.genre.context.answers import make_due
from webapp.genre.context.keeping_up import start_if_due
from webapp.genre.examples import features_of
from webapp.genre.models import DocumentGenre, Signature, StoredFeatures
from webapp.genre.schemes import with_names
from webapp.genre.settling import settle
from webapp.genre.vocabulary import names_since
from webapp.learning.current import current_model, current_model_path, path_of, recipe_of
from webapp.runs.models import Item, Run
from webapp.runs.tasks import Workbench
from webapp.text.reading import prepare


@dataclass(frozen=True)
class Judged:
    prediction: Prediction
    model_path: Path | None
    features: StoredFeatures
    signature: bytes
    inputs: str


class PredictGenres(DocumentTask[Judged]):
    name = "genre.predict"
    label = "Telling genres"
    result = "genre_result"

    @classmethod
    def recipe(cls, collection: Collection) -> str:
        return recipe_of(collection, "genre") + own_digest()

    def compute(self, item: Item, workbench: Workbench) -> Judged:
        document = document_of(item)
        prepare(document, workbench)
        inputs, stored = self.inputs_of(document), features_of(document, workbench)
        model_path = current_model_path(item.stage.run.collection, "genre")
        features = Features.from_record(stored.record)
        prediction = workbench.call(predict_features, features, model_path)
        return Judged(prediction, model_path, stored, signature_of(features), inputs)

    def store(self, item: Item, computed: Judged) -> None:
        prediction = computed.prediction
        document, run = document_of(item), item.stage.run
        if computed.features._state.adding:
            computed.features.save()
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
                "link": "",
                "follows": None,
                "group": prediction.group,
                "scores": with_names(prediction.scores, names),
                "views": {view: with_names(one, names) for view, one in prediction.views.items()},
                "reasons": [asdict(reason) for reason in prediction.reasons],
                "note": prediction.note,
                "model": prediction.model,
                "inputs": computed.inputs,
                "run": run,
            },
        )
        settle(run.collection, DocumentGenre.objects.filter(document=document), is_urgent=False)
        Signature(document=document, bits=computed.signature).save()
        make_due(run.collection_id, is_urgent=False)
        self.recheck_unless(document, computed.inputs)

    def finished(self, run: Run) -> None:
        """Without waiting for the supervisor, so that whoever watches the runs sees no gap."""
        if not is_refresh(run):
            start_if_due(run.collection, is_awaited=True)
