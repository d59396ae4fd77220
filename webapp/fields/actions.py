"""What pages and the API do to fragment sets and models."""

from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Q, QuerySet

from engine import limits
from engine.errors import InputError
from engine.fields.settings import Settings
from engine.reading.names import clean_path
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.originals import store_original
from webapp.fields.models import NAME_LENGTH, FieldModel, FragmentSet, Outcome
from webapp.fields.tasks import CrossValidate, ReadFragments, ScoreModel, TrainModel
from webapp.runs.lifecycle import cancel_run, start_run
from webapp.runs.models import Run
from webapp.runs.tasks import Task

TRAINING: list[type[Task]] = [TrainModel, CrossValidate, ScoreModel]


def add_set(
    collection: Collection, by: User, file: UploadedFile, name: str = "", group_separator: str = ""
) -> FragmentSet:
    """Store the file, and start one run that reads it and trains a first model."""
    if (file.size or 0) > limits.TEXT_BYTES:
        raise InputError(f"This table is over {limits.TEXT_BYTES // limits.MIB} MB. Split it.")
    file_name = clean_path(file.name or "")
    name = name or PurePosixPath(file_name).stem[:NAME_LENGTH]
    original = store_original(file)
    with transaction.atomic():
        for twin in collection.fragment_sets.filter(original=original):
            if twin.outcome != Outcome.REFUSED:
                raise InputError(f"This file is a duplicate of the set “{twin}”. Open that one.")
        title, options = f"Fields of “{name}”", {"file_name": file_name}
        run = start_run(collection, title, [ReadFragments, *TRAINING], by=by, options=options)
        fragment_set = collection.fragment_sets.create(
            name=name, file_name=file_name, original=original, run=run
        )
        _add_model(fragment_set, run, "", Settings(), group_separator)
        _lead_to(run, fragment_set)
    return fragment_set


@transaction.atomic
def start_training(
    fragment_set: FragmentSet,
    by: User,
    name: str = "",
    group_separator: str = "",
    **settings: Any,
) -> FieldModel:
    if fragment_set.outcome != Outcome.ADDED:
        raise InputError("This set has no fragments to train on, as its file has not been read.")
    run = start_run(fragment_set.collection, f"Fields of “{fragment_set}”", TRAINING, by=by)
    model = _add_model(fragment_set, run, name, Settings(**settings), group_separator)
    _lead_to(run, model)
    return model


def _add_model(
    fragment_set: FragmentSet, run: Run, name: str, settings: Settings, group_separator: str
) -> FieldModel:
    taken = set(fragment_set.field_models.values_list("name", flat=True))
    numbered = (f"Model {number}" for number in count(len(taken) + 1))
    return fragment_set.field_models.create(
        name=name or next(one for one in numbered if one not in taken),
        run=run,
        group_separator=group_separator,
        **asdict(settings),
    )


def _lead_to(run: Run, result: FragmentSet | FieldModel) -> None:
    Run.objects.filter(pk=run.pk).update(result_url=result.get_absolute_url())


@transaction.atomic
def delete_set(fragment_set: FragmentSet) -> None:
    _abandon(
        Run.objects.filter(
            Q(fragment_sets=fragment_set) | Q(field_models__fragment_set=fragment_set)
        )
    )
    fragment_set.delete()


@transaction.atomic
def delete_model(model: FieldModel) -> None:
    if model.fragment_set.outcome == Outcome.PENDING:
        raise InputError("Its set is still being read. Wait for that, or delete the set.")
    _abandon(Run.objects.filter(pk=model.run_id))
    model.delete()


def _abandon(runs: QuerySet[Run]) -> None:
    for run in runs.distinct():
        with suppress(InputError):  # It has ended already.
            cancel_run(run)
        Run.objects.filter(pk=run.pk).update(result_url="")
