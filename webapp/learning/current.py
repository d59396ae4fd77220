"""Which model a collection is analysed with. None stands for the shipped one."""

from pathlib import Path

from django.db.models import QuerySet

from webapp.collections.models import Collection
from webapp.documents.freshness import file_checksum, recipe
from webapp.documents.models import original_path
from webapp.learning.learners import learner_of
from webapp.learning.models import OwnModel


def models_of(collection: Collection, key: str) -> QuerySet[OwnModel]:
    return collection.own_models.filter(analysis=key).select_related("run")


def current_model(collection: Collection, key: str) -> OwnModel | None:
    chosen = models_of(collection, key).filter(is_chosen=True).first()
    return chosen if chosen and chosen.is_usable else None


def current_model_path(collection: Collection, key: str) -> Path | None:
    return path_of(current_model(collection, key))


def path_of(model: OwnModel | None) -> Path | None:
    return original_path(model.file_id) if model and model.file_id else None


def recipe_of(collection: Collection, key: str) -> str:
    """What of a result's inputs is the same for the whole collection."""
    learner, model = learner_of(key), current_model(collection, key)
    checksum = str(model.file_id) if model else file_checksum(learner.shipped_path)
    return recipe(learner.extractor_versions[-1], checksum)
