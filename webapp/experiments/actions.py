"""Starting an experiment, for pages and the API alike."""

from typing import Any

from django.db import transaction
from django.utils.text import Truncator

from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.experiments.kinds import Kind
from webapp.experiments.models import Experiment
from webapp.experiments.tasks import CombineParts, DoParts, PlanExperiment
from webapp.runs.lifecycle import start_run
from webapp.runs.tasks import Task

NAME_LENGTH = 200


@transaction.atomic
def start_experiment(
    collection: Collection, kind: Kind, options: dict[str, Any], by: User
) -> Experiment:
    name = Truncator(kind.name(options)).chars(NAME_LENGTH)
    stages: list[type[Task]] = [*kind.preparation, PlanExperiment, DoParts, CombineParts]
    run = start_run(collection, f"Experiment: {name}", stages, by=by)
    experiment = collection.experiments.create(
        analysis=kind.analysis, kind=kind.key, name=name, options=options, run=run
    )
    run.result_url = experiment.get_absolute_url()
    run.save(update_fields=["result_url"])
    return experiment
