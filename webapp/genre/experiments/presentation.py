"""A comparison as its page shows it: scores, a confusion matrix, and one cell's documents."""

import math
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest

from engine.genre.context.experiment import CLASSIFIER_LABELS, CONTEXT
from engine.genre.experiments import answer_columns
from engine.genre.vocabulary import genre_label
from webapp.experiments.models import Experiment
from webapp.ui.listing import paginate

SHADES = 4
# An engine.genre.experiments.Comparison, as it is stored.
Stored = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    count: int
    answer: str
    query: str
    # From 1 to SHADES, by its share of the row.
    shade: int
    is_right: bool
    is_chosen: bool


def method_label(method: str) -> str:
    return CLASSIFIER_LABELS.get(method, method)


def comparison_context(experiment: Experiment, request: HttpRequest) -> dict[str, Any]:
    methods = {
        one["method"]: one | {"name": method_label(one["method"])}
        for one in experiment.result["methods"]
    }
    shown = methods.get(request.GET.get("method", "")) or methods[experiment.result["best"]]
    genres = [one["label"] for one in shown["by_genre"]]
    columns = answer_columns(genres, shown["confusion"])
    chosen = request.GET.get("truth", ""), request.GET.get("predicted", "")
    scores = [{one["label"]: one for one in method["by_genre"]} for method in methods.values()]
    return {
        "methods": methods.values(),
        "shown": shown,
        "has_context": CONTEXT in methods,
        "by_genre": [(genre_label(genre), [one.get(genre) for one in scores]) for genre in genres],
        "columns": list(map(genre_label, columns)),
        "matrix": [(genre_label(genre), _row(shown, genre, columns, chosen)) for genre in genres],
    } | _documents(experiment, request, shown, chosen)


def _row(method: Stored, truth: str, columns: list[str], chosen: tuple[str, str]) -> list[Cell]:
    counts = method["confusion"][truth]
    total = sum(counts.values())
    return [
        Cell(
            count=counts.get(predicted, 0),
            answer=genre_label(predicted),
            query=urlencode({"method": method["method"], "truth": truth, "predicted": predicted}),
            shade=math.ceil(SHADES * counts.get(predicted, 0) / total),
            is_right=predicted == truth,
            is_chosen=(truth, predicted) == chosen,
        )
        for predicted in columns
    ]


def _documents(
    experiment: Experiment, request: HttpRequest, method: Stored, chosen: tuple[str, str]
) -> dict[str, Any]:
    answers = [one for one in method["answers"] if (one["truth"], one["predicted"]) == chosen]
    if not answers:
        return {}
    page = paginate(request, sorted(answers, key=lambda one: -one["confidence"]))
    documents = experiment.collection.documents.in_bulk([int(one["document"]) for one in page])
    return {
        "truth": genre_label(chosen[0]),
        "predicted": genre_label(chosen[1]),
        "page": page,
        "documents": [(documents.get(int(one["document"])), one["confidence"]) for one in page],
    }
