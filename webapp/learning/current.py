"""Which model a collection is analysed with. None stands for the shipped one."""

from pathlib import Path

from django.db.models import QuerySet

from webapp.collections.models import Collection
from webapp.documents.models import original_path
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
