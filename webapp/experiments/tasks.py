"""The three stages of every experiment: plan it, do its parts, and put them together."""

from collections.abc import Iterable
from typing import Any

from engine.sandbox import Limits
from webapp.experiments.kinds import Conclusion, Plan, kind_of
from webapp.experiments.models import Experiment, Part
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench


def _experiment_of(item: Item) -> Experiment:
    return Experiment.objects.get(run=item.stage.run_id)


class PlanExperiment(Task[Plan]):
    name = "experiments.plan"
    label = "Planning the experiment"
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("The sample")]

    def compute(self, item: Item, workbench: Workbench) -> Plan:
        experiment = _experiment_of(item)
        return kind_of(experiment).plan(experiment)

    def store(self, item: Item, computed: Plan) -> None:
        experiment = _experiment_of(item)
        # Retrying an earlier stage plans the experiment afresh.
        experiment.sample, experiment.result, experiment.headline = computed.sample, {}, ""
        experiment.save(update_fields=["sample", "result", "headline"])
        experiment.parts.all().delete()
        Part.objects.bulk_create(
            Part(experiment=experiment, label=part.label, plan=part.data) for part in computed.parts
        )


class DoParts(Task[Any]):
    name = "experiments.part"
    label = "Running the experiment"
    limits = Limits(time_s=3600)
    is_long = True
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        parts = Part.objects.filter(experiment__run=run).values_list("pk", "label")
        return [NewItem(label, {"part": pk}) for pk, label in parts]

    def compute(self, item: Item, workbench: Workbench) -> Any:
        part = Part.objects.select_related("experiment").get(pk=item.data["part"])
        return kind_of(part.experiment).compute(part.experiment, part.plan, workbench)

    def store(self, item: Item, computed: Any) -> None:
        Part.objects.filter(pk=item.data["part"]).update(outcome=computed)


class CombineParts(Task[Conclusion]):
    name = "experiments.combine"
    label = "Putting the results together"
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("All the parts")]

    def compute(self, item: Item, workbench: Workbench) -> Conclusion:
        experiment = _experiment_of(item)
        return kind_of(experiment).combine(experiment, list(experiment.parts.all()))

    def store(self, item: Item, computed: Conclusion) -> None:
        experiment = _experiment_of(item)
        experiment.headline, experiment.result = computed.headline, computed.result
        experiment.save(update_fields=["headline", "result"])
        experiment.parts.all().delete()
