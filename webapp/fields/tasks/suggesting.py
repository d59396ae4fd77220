"""Applies a model to a set. Only suggestions are written, so every label stays as it is."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, Min, OuterRef, Subquery

from engine.errors import InputError
from engine.fields.model import Prediction
from webapp.fields.models import FieldModel, Fragment, SetDocument, for_engine
from webapp.fields.summaries import models_of
from webapp.runs.lifecycle import INSERT_BATCH
from webapp.runs.models import Item, Run
from webapp.runs.tasks import NewItem, Task, Workbench

LINES_AN_ITEM = 5000


@dataclass(frozen=True)
class Suggested:
    model: FieldModel
    lines: list[Fragment]
    predictions: list[Prediction]


class SuggestLabels(Task[Suggested]):
    name = "fields.suggest"
    label = "Suggesting labels"

    def plan(self, run: Run) -> Iterable[NewItem]:
        if "model" not in run.options and not run.field_models.exists():
            return
        documents = SetDocument.objects.filter(fragment_set=run.options["set"], problem="")
        sized = documents.annotate(size=Count("fragments")).order_by("pk")
        batches: list[list[int]] = []
        room = 0
        for pk, size in sized.values_list("pk", "size"):
            if size > room:
                batches.append([])
                room = LINES_AN_ITEM
            batches[-1].append(pk)
            room -= size
        for number, ids in enumerate(batches, start=1):
            yield NewItem(f"Part {number}", {"documents": ids})

    def compute(self, item: Item, workbench: Workbench) -> Suggested:
        run = item.stage.run
        models = models_of(run.collection)
        model = models.filter(run=run).first() or models.filter(pk=run.options.get("model")).first()
        if model is None:
            raise InputError("The model has been deleted. Apply another.")
        lines = Fragment.objects.filter(document__in=item.data["documents"])
        predictions = workbench.call(model.load().predict, for_engine(lines))
        return Suggested(model, list(lines), predictions)

    def store(self, item: Item, computed: Suggested) -> None:
        # As the set spells them, so that a model's “title” and its “Title” are one field.
        given = Fragment.objects.filter(fragment_set=item.stage.run.options["set"]).order_by()
        labels = given.values_list("label", flat=True).distinct()
        spellings = {label.casefold(): label for label in labels}
        for line, prediction in zip(computed.lines, computed.predictions, strict=True):
            line.suggested = spellings.get(prediction.label.casefold(), prediction.label)
            line.confidence = prediction.confidence
        # An upsert, since bulk_update is many times slower.
        Fragment.objects.bulk_create(
            computed.lines,
            INSERT_BATCH,
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=["suggested", "confidence"],
        )
        own_lines = Fragment.objects.filter(document=OuterRef("pk")).order_by().values("document")
        SetDocument.objects.filter(pk__in=item.data["documents"]).update(
            suggested_by=models_of(item.stage.run.collection).filter(pk=computed.model.pk).first(),
            suggested_in=item.stage.run_id,
            confidence=Subquery(own_lines.annotate(least=Min("confidence")).values("least")),
        )
