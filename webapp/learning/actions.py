"""What people do with a collection's models, from a page or through the API."""

from itertools import count

from django.db import transaction

from engine.errors import InputError
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.learning.current import models_of
from webapp.learning.learners import Learner
from webapp.learning.models import OwnModel
from webapp.learning.tasks import TrainModel
from webapp.runs.lifecycle import start_run
from webapp.runs.models import ACTIVE, Run
from webapp.runs.tasks import Task


@transaction.atomic
def retrain(collection: Collection, learner: Learner, by: User, name: str = "") -> OwnModel:
    """Start training a model on the collection's labels. Nothing changes until a switch."""
    collection.lock()
    models = models_of(collection, learner.key)
    if models.filter(run__state__in=ACTIVE).exists():
        raise InputError("A model is being trained already. Wait for it, or cancel its run.")
    if learner.count_labels(collection) < learner.min_labels:
        raise InputError(
            f"Retraining needs at least {learner.min_labels} labelled {learner.unit}s. "
            "Review some, or import labels."
        )
    taken = set(models.values_list("name", flat=True))
    numbered = (f"Our model {number}" for number in count(len(taken) + 1))
    name = name or next(one for one in numbered if one not in taken)
    stages: list[type[Task]] = [*learner.preparation, TrainModel]
    options = {"analysis": learner.key}
    title = f"Training “{name}” ({learner.title.lower()})"
    run = start_run(collection, title, stages, by=by, options=options)
    model = collection.own_models.create(analysis=learner.key, name=name, run=run)
    Run.objects.filter(pk=run.pk).update(result_url=model.get_absolute_url())
    return model


@transaction.atomic
def switch(collection: Collection, learner: Learner, model: OwnModel | None, by: User) -> Run:
    """Analyse the collection with this model from now on, or with the shipped one for None."""
    collection.lock()
    if model and model.is_outdated:
        raise InputError(
            "This model was trained on features that Pressmark no longer measures. Retrain."
        )
    if model and not model.is_usable:
        raise InputError("This model has not been trained. Look at its run.")
    models = models_of(collection, learner.key)
    models.update(is_chosen=False)
    if model:
        models.filter(pk=model.pk).update(is_chosen=True)
    return learner.apply(collection, by)
