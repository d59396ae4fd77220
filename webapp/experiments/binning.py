from webapp.collections.binnable import Binnable, register_binnable
from webapp.collections.models import Deletion
from webapp.experiments.models import Experiment, Study
from webapp.runs.models import Run


@register_binnable
class Experiments(Binnable[Experiment]):
    key = "experiment"
    label = "Experiment"
    model = Experiment

    def put_away(self, thing: Experiment, deletion: Deletion) -> None:
        super().put_away(thing, deletion)
        deletion.hold(Run.objects.filter(pk=thing.run_id))


@register_binnable
class Studies(Binnable[Study]):
    key = "study"
    label = "Study"
    model = Study
