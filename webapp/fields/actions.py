"""What pages and the API do to fragment sets and models."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from engine.errors import InputError
from engine.patterns.settings import Settings
from engine.reading.names import clean_path
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.originals import store_original
from webapp.fields.models import NAME_LENGTH, FieldModel, FragmentSet, Outcome
from webapp.fields.tasks.mining import MinePatterns
from webapp.fields.tasks.reading import ReadDocuments, ReadFile
from webapp.fields.tasks.suggesting import SuggestLabels
from webapp.fields.tasks.training import CrossValidate, ScoreModel, TrainModel, add_model
from webapp.runs.lifecycle import start_run
from webapp.runs.models import Run
from webapp.runs.tasks import Task

Stages = Sequence[type[Task]]

TRAINING: Stages = [TrainModel, SuggestLabels, MinePatterns, CrossValidate, ScoreModel]
OF_DOCUMENTS: Stages = [ReadDocuments, SuggestLabels, MinePatterns]


def add_file(
    collection: Collection,
    by: User,
    file: UploadedFile,
    name: str = "",
    group_separator: str = "",
    encoding: str = "",
) -> FragmentSet:
    """Start one run that reads the file, mines it and, if it has labels, trains a first model."""
    file_name = clean_path(file.name or "")
    original = store_original(file)
    with transaction.atomic():
        for twin in collection.fragment_sets.filter(original=original):
            if twin.outcome != Outcome.REFUSED:
                raise InputError(f"This file is a duplicate of the set “{twin}”. Open that one.")
        fragment_set = FragmentSet(
            collection=collection,
            name=name or PurePosixPath(file_name).stem[:NAME_LENGTH],
            file_name=file_name,
            original=original,
        )
        _start(
            fragment_set,
            by,
            [ReadFile, *TRAINING],
            group_separator=group_separator,
            encoding=encoding,
        )
    return fragment_set


@transaction.atomic
def add_documents(
    collection: Collection,
    by: User,
    first_pages: int = 1,
    name: str = "",
    model: FieldModel | None = None,
) -> FragmentSet:
    """Make a set of the collection's own documents, which `model` labels if there is one."""
    if not collection.documents.exists():
        raise InputError("This collection has no documents yet. Upload some first.")
    pages = "first page" if first_pages == 1 else f"first {first_pages} pages"
    fragment_set = FragmentSet(
        collection=collection, name=name or f"Documents, {pages}", first_pages=first_pages
    )
    _start(fragment_set, by, OF_DOCUMENTS, **(_applying(model) if model else {}))
    return fragment_set


@transaction.atomic
def add_new_documents(fragment_set: FragmentSet, by: User) -> Run:
    """Read those that came after the set was made. The model last applied labels them."""
    if not fragment_set.first_pages:
        raise InputError("This set was read from a file. Upload further lines as another set.")
    latest = fragment_set.documents.exclude(suggested_by=None).order_by("suggested_in").last()
    options = _applying(latest.suggested_by) if latest and latest.suggested_by else {}
    return _start(fragment_set, by, OF_DOCUMENTS, **options)


@transaction.atomic
def start_mining(fragment_set: FragmentSet, by: User, settings: Settings) -> Run:
    _require_lines(fragment_set)
    return _start(fragment_set, by, [MinePatterns], settings=asdict(settings))


@transaction.atomic
def start_training(
    fragment_set: FragmentSet,
    by: User,
    settings: Settings,
    name: str = "",
    group_separator: str = "",
) -> FieldModel:
    _require_lines(fragment_set)
    if not fragment_set.can_be_learned_from():
        raise InputError("Training needs lines with two different labels or more. Label some.")
    run = _start(fragment_set, by, TRAINING, settings=asdict(settings))
    model = add_model(fragment_set, run, name, settings, group_separator)
    Run.objects.filter(pk=run.pk).update(result_url=model.get_absolute_url())
    return model


@transaction.atomic
def apply_model(model: FieldModel, fragment_set: FragmentSet, by: User) -> Run:
    _require_lines(fragment_set)
    return _start(fragment_set, by, [SuggestLabels], **_applying(model))


def _applying(model: FieldModel) -> dict[str, Any]:
    model.trained_file()
    return {"model": model.pk}


def _require_lines(fragment_set: FragmentSet) -> None:
    if fragment_set.outcome != Outcome.ADDED:
        raise InputError("This set has no lines, as it has not been read.")


def _start(fragment_set: FragmentSet, by: User, stages: Stages, **options: Any) -> Run:
    """Save the set, and start a run on it."""
    fragment_set.save(update_fields=[] if fragment_set.pk else None)
    fragment_set.run = start_run(
        fragment_set.collection,
        f"Fields of “{fragment_set}”",
        stages,
        by=by,
        options={"set": fragment_set.pk, **options},
        result_url=fragment_set.get_absolute_url(),
    )
    fragment_set.save(update_fields=["run"])
    return fragment_set.run
