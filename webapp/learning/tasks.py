from collections.abc import Iterable
from dataclasses import asdict, dataclass

from engine.learning.comparison import Comparison
from engine.learning.model_file import ModelFile
from engine.sandbox import Limits
from webapp.documents.models import Original
from webapp.documents.originals import store_file
from webapp.learning.current import current_model, path_of
from webapp.learning.learners import learner_of
from webapp.learning.models import OwnModel
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench


@dataclass(frozen=True)
class Trained:
    model: ModelFile
    file: Original
    comparison: Comparison
    compared_with: str


class TrainModel(Task[Trained]):
    name = "learning.train"
    label = "Learning from the labels"
    limits = Limits(time_s=3600)
    is_long = True
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("Training, and comparing with the model in use")]

    def compute(self, item: Item, workbench: Workbench) -> Trained:
        run = item.stage.run
        learner = learner_of(run.options["analysis"])
        old = current_model(run.collection, learner.key)
        model, comparison = learner.train(run.collection, path_of(old), workbench)
        path = workbench.folder / "model.npz"
        model.save(path)
        return Trained(model, store_file(path), comparison, old.name if old else "")

    def store(self, item: Item, computed: Trained) -> None:
        OwnModel.objects.filter(run=item.stage.run).update(
            file=computed.file,
            extractor_version=computed.model.extractor_version,
            training=computed.model.training,
            comparison=asdict(computed.comparison),
            compared_with=computed.compared_with,
        )
