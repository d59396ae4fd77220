from engine.errors import InputError
from webapp.collections.binnable import Binnable, register_binnable
from webapp.collections.models import Deletion
from webapp.learning.models import OwnModel
from webapp.runs.models import Run


@register_binnable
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
