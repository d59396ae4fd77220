"""Trains a model on a set's labels, and then cross-validates it in the background."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

from engine.errors import InputError
from engine.fields import evaluation
from engine.fields import model as engine_model
from engine.fields.examples import Example, feature_examples
from engine.fields.training import train
from engine.patterns.patterns import as_regex
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment
from webapp.documents.models import Document, Original, original_path
from webapp.documents.originals import store_file
from webapp.fields.models import Feature, FieldModel, Fold, FragmentSet
from webapp.fields.models.sets import for_engine_by_id
from webapp.fields.summaries import models_of
from webapp.runs.models import Item, Run
from webapp.runs.soundness import sound
from webapp.runs.tasks import NewItem, Task, Workbench

LINES_WENT = (
    "Some of the documents that it learned from were deleted before it was tested. "
    "Train a new model to get one."
)


def add_model(
    fragment_set: FragmentSet, run: Run, name: str, settings: Settings, group_separator: str
) -> FieldModel:
    """The model that `run` is to train."""
    taken = set(fragment_set.field_models.values_list("name", flat=True))
    numbered = (f"Model {number}" for number in count(len(taken) + 1))
    return fragment_set.field_models.create(
        name=name or next(one for one in numbered if one not in taken),
        run=run,
        group_separator=group_separator,
        options=asdict(settings),
    )


def _model_of(item: Item) -> FieldModel:
    return models_of(item.stage.run.collection).get(run=item.stage.run_id)


def _stored(model: engine_model.FieldModel, workbench: Workbench) -> Original:
    model.save(workbench.folder / "model")
    return store_file(workbench.folder / "model")


@dataclass(frozen=True)
class Trained:
    model: engine_model.FieldModel
    file: Original
    examples: list[list[Example]]
    folds: list[evaluation.HeldOut]
    note: str
    # The ids of the collection's documents that it learned from.
    sources: list[int]
    # By each line's id.
    labels: dict[int, str]


class TrainModel(Task[Trained]):
    name = "fields.train"
    label = "Mining patterns and training"
    is_long = True
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        is_learnable = FragmentSet.objects.get(pk=run.options["set"]).can_be_learned_from()
        return [NewItem("All the documents")] if is_learnable else []

    def compute(self, item: Item, workbench: Workbench) -> Trained:
        record = _model_of(item)
        documents = record.fragment_set.documents.filter(problem="", source__isnull=False)
        sources = list(documents.values_list("source", flat=True))
        lines = for_engine_by_id(record.fragment_set.fragments.all())
        fragments = list(lines.values())
        model = workbench.call(train, fragments, record.settings)
        examples = workbench.call(feature_examples, model.features, fragments)
        grouped = evaluation.grouped_by_prefix(fragments, record.group_separator)
        try:
            folds, note = workbench.call(evaluation.plan_folds, grouped), ""
        except InputError as refusal:
            folds, note = [], str(refusal)
        labels = {pk: line.label for pk, line in lines.items()}
        return Trained(model, _stored(model, workbench), examples, folds, note, sources, labels)

    def store(self, item: Item, computed: Trained) -> None:
        record, features = _model_of(item), computed.model.features
        Feature.objects.bulk_create(
            Feature(
                model=record,
                rank=rank,
                description=feature.description,
                regex=as_regex(feature.pattern),
                offset=feature.offset,
                label=feature.label,
                favours=feature.favours,
                relevance=feature.relevance,
                support=feature.support,
                examples=list(map(asdict, examples)),
                redundant=feature.redundant,
            )
            for rank, (feature, examples) in enumerate(
                zip(features, computed.examples, strict=True), start=1
            )
        )
        # Any may have been erased meanwhile.
        record.learned_from.set(list(Document.objects.only("pk").in_bulk(computed.sources)))
        folds = [Fold(model=record, held_out=asdict(one)) for one in computed.folds]
        if folds:
            folds[0].held_out["labels"] = computed.labels
        Fold.objects.bulk_create(folds)
        FieldModel.objects.filter(pk=record.pk).update(
            file=computed.file,
            pattern_count=computed.model.training["patterns"],
            feature_count=len(features),
            label_count=sum(computed.model.training["labels"].values()),
            note=computed.note,
        )


class CrossValidate(Task[evaluation.FoldAnswers | None]):
    """The model is in use by now and needs nothing from its folds, so the run yields to others."""

    name = "fields.cross_validate"
    label = "Testing on unseen documents"
    is_long = True
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        _set_background(run, is_background=True)
        counts: Counter[int] = Counter()
        for fold in Fold.objects.filter(model__run=run):
            seed = fold.held_out["seed"]
            counts[seed] += 1
            yield NewItem(f"Round {len(counts)}, fold {counts[seed]}", {"fold": fold.pk})

    def compute(self, item: Item, workbench: Workbench) -> evaluation.FoldAnswers | None:
        """None if the fold can no longer be that of this model."""
        record = _model_of(item)
        fold = record.folds.get(pk=item.data["fold"]).held_out
        held_out = evaluation.HeldOut(fold["seed"], fold["documents"])
        lines = _as_trained(record)
        # A document may have come back from the bin under another name.
        if not lines or not {line.document for line in lines}.issuperset(held_out.documents):
            return None
        return workbench.call(evaluation.run_fold, lines, record.settings, held_out)

    def store(self, item: Item, computed: evaluation.FoldAnswers | None) -> None:
        if computed:
            Fold.objects.filter(pk=item.data["fold"]).update(answers=vars(computed))

    def retried(self, run: Run) -> None:
        has_begun = run.stages.filter(task_name=self.name, began_at__isnull=False).exists()
        _set_background(run, is_background=has_begun)


def _set_background(run: Run, *, is_background: bool) -> None:
    run.is_background = is_background
    run.save(update_fields=["is_background"])


def _as_trained(record: FieldModel) -> list[Fragment] | None:
    """Without the reviews and documents that came while the folds waited. None if lines went."""
    lines = for_engine_by_id(record.fragment_set.fragments.all())
    labels = record.folds.earliest("pk").held_out.get("labels")
    if labels is None:  # Release 0.1.0 kept none.
        return list(lines.values())
    kept = [replace(line, label=labels[str(pk)]) for pk, line in lines.items() if str(pk) in labels]
    return kept if len(kept) == len(labels) else None


@dataclass(frozen=True)
class Scored:
    scores: dict[str, Any]
    # The model file again, now with its scores.
    file: Original


class ScoreModel(Task[Scored | None]):
    name = "fields.score"
    label = "Scoring"
    is_essential = True

    def plan(self, run: Run) -> Iterable[NewItem]:
        return [NewItem("All the folds")] if Fold.objects.filter(model__run=run).exists() else []

    def compute(self, item: Item, workbench: Workbench) -> Scored | None:
        record = _model_of(item)
        assert record.file_id, "training comes first, and is essential"
        stored: list[Any] = list(record.folds.values_list("answers", flat=True))
        if None in stored:
            return None
        scores = asdict(evaluation.summarise(evaluation.FoldAnswers(**one) for one in stored))
        model = engine_model.FieldModel.load(sound(original_path(record.file_id)))
        return Scored(scores, _stored(replace(model, scores=scores), workbench))

    def store(self, item: Item, computed: Scored | None) -> None:
        record = _model_of(item)
        outcome = vars(computed) if computed else {"note": LINES_WENT}
        FieldModel.objects.filter(pk=record.pk).update(**outcome)
        record.folds.all().delete()
