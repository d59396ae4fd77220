from collections.abc import Iterator, Sequence

from engine.errors import InputError
from engine.learning.model_file import ModelFile
from webapp.collections.binnable import Binnable, Pupil
from webapp.collections.models import Deletion
from webapp.documents.models import Document, original_path
from webapp.learning.models import OwnModel
from webapp.runs.models import Run


class OwnModels(Binnable[OwnModel]):
    key = "own-model"
    label = "Model"
    model = OwnModel

    def name_of(self, thing: OwnModel) -> str:
        return f"{thing} ({thing.analysis})"

    def put_away(self, thing: OwnModel, deletion: Deletion) -> None:
        if thing.in_use:
            raise InputError("This model is in use. Switch to another before you delete it.")
        # An outdated model may still be the chosen one, and another may be when it comes back.
        OwnModel.objects.filter(pk=thing.pk).update(is_chosen=False, collection=deletion.holder)
        deletion.hold(Run.objects.filter(pk=thing.run_id))

    def erase(self, thing: OwnModel, deletion: Deletion) -> None:
        successors = OwnModel.objects.filter(
            collection__in=deletion.home().with_holders(),
            analysis=thing.analysis,
            compared_with=thing.name,
        )
        successors.update(compared_with="an erased model")


def find_pupils(collection_ids: Sequence[int], document_ids: Sequence[int]) -> Iterator[Pupil]:
    documents = Document.objects.filter(pk__in=document_ids)
    for model in OwnModel.objects.filter(collection__in=collection_ids).exclude(file=None):
        try:
            file = ModelFile.load(original_path(str(model.file_id)), model.analysis)
        except InputError:
            yield Pupil.of(model, is_certain=False)
        else:
            if model.learner.has_learned_from(file, documents):
                yield Pupil.of(model)
