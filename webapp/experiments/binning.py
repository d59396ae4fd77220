from collections.abc import Iterator, Sequence

from django.db import transaction

from webapp.collections.binnable import Binnable
from webapp.collections.models import Deletion
from webapp.collections.traces import Scope
from webapp.experiments.models import BlindAnswer, Experiment, Study
from webapp.experiments.tasks import PlanExperiment
from webapp.runs.lifecycle import lock_run
from webapp.runs.models import Item, ItemState, Run


class Experiments(Binnable[Experiment]):
    key = "experiment"
    label = "Experiment"
    model = Experiment

    def put_away(self, thing: Experiment, deletion: Deletion) -> None:
        super().put_away(thing, deletion)
        deletion.hold(Run.objects.filter(pk=thing.run_id))


class Studies(Binnable[Study]):
    key = "study"
    label = "Study"
    model = Study


def clear_samples(scope: Scope) -> None:
    """Any kind's sample and parts may name a document. Only a run that is under way needs them."""
    planned = Experiment.objects.filter(collection__in=scope.collection_ids).exclude(sample={})
    for experiment in planned.only("run"):
        with transaction.atomic():
            if lock_run(experiment.run_id).is_active:
                continue
            planned.filter(pk=experiment.pk).update(sample={})
            if experiment.parts.all().delete()[0]:
                # It was stopped halfway, and is planned afresh if it is resumed.
                plan = {"stage__run": experiment.run_id, "stage__task_name": PlanExperiment.name}
                Item.objects.filter(**plan).update(state=ItemState.CANCELLED)


def answers_about(document_ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    answers = BlindAnswer.objects.filter(specimen__document__in=document_ids).order_by()
    for document_id in answers.values_list("specimen__document", flat=True).distinct():
        yield document_id, "answers in a study"
