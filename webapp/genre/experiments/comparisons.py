"""The ten-fold comparison of classifiers: on all genres, on some, or on one against the rest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, ClassVar

from django.http import HttpRequest

from engine.export import Sheet
from engine.genre.context.experiment import CLASSIFIER_LABELS, CONTEXT
from engine.genre.experiments import Answer, Trial, plan_folds, run_trial, summarise
from engine.genre.vocabulary import genre_label
from webapp.experiments.kinds import Conclusion, Kind, OptionsForm, Plan
from webapp.experiments.models import Experiment, Part
from webapp.genre.examples import StoreFeatures
from webapp.genre.experiments import forms
from webapp.genre.experiments.presentation import comparison_context, method_label
from webapp.genre.experiments.sample import examples_in, present_examples, sample_of
from webapp.runs.tasks import NewItem, Workbench


class AllGenres(Kind):
    analysis = "genre"
    key = "comparison"
    label = "Compare the classifiers"
    description = (
        "Each classifier tells all the labelled genres apart, and is tested in ten folds "
        "on documents whose group it has not seen."
    )
    form: ClassVar[type[OptionsForm]] = forms.ComparisonForm
    template = "genre/experiments/comparison.html"
    preparation = (StoreFeatures,)

    def plan(self, experiment: Experiment) -> Plan:
        options = experiment.options
        examples = forms.question_of(options).pose(present_examples(experiment.collection))
        folds = plan_folds(examples, options["seed"])
        trials = [
            NewItem(
                f"{method_label(method)}, fold {number}",
                asdict(Trial(method, held_out, options["seed"])),
            )
            for method in CLASSIFIER_LABELS
            if method in options["methods"]
            for number, held_out in enumerate(folds, start=1)
        ]
        return Plan(sample_of(examples), trials)

    def compute(self, experiment: Experiment, plan: dict[str, Any], workbench: Workbench) -> Any:
        answers = workbench.call(run_trial, examples_in(experiment.sample), Trial(**plan))
        return list(map(asdict, answers))

    def combine(self, experiment: Experiment, parts: Sequence[Part]) -> Conclusion:
        answers: defaultdict[str, list[Answer]] = defaultdict(list)
        for part in parts:
            answers[part.plan["method"]] += (Answer(**one) for one in part.outcome)
        methods = [summarise(method, given) for method, given in answers.items()]
        target = experiment.options.get("target")
        result = {"folds": len(parts) // len(methods), "methods": list(map(asdict, methods))}
        # Context is told more than the others, so it does not compete with them.
        rivals = [method for method in methods if method.method != CONTEXT] or methods
        if target:
            found = [(m, one) for m in rivals for one in m.by_genre if one.label == target]
            best, scores = max(found, key=lambda pair: pair[1].f1)
            figures = f"precision {scores.precision:.1%} and recall {scores.recall:.1%}"
        else:
            best = max(rivals, key=lambda method: method.accuracy)
            figures = f"{best.accuracy:.1%} right"
        headline = f"Best: {method_label(best.method)}, with {figures}."
        return Conclusion(headline, result | {"best": best.method})

    def context(self, experiment: Experiment, request: HttpRequest) -> dict[str, Any]:
        return comparison_context(experiment, request)

    def table(self, experiment: Experiment) -> Sheet:
        columns = ["method", "accuracy", "genre", "documents", "precision", "recall", "f1"]
        rows = (
            [method["method"], method["accuracy"]]
            + [genre[name] for name in ("label", "support", "precision", "recall", "f1")]
            for method in experiment.result["methods"]
            for genre in method["by_genre"]
        )
        return Sheet("genre-comparison", columns, rows)


class AgainstRest(AllGenres):
    key = "against-rest"
    label = "One genre against the rest"
    description = "How well each classifier finds the documents of one genre among all the others."
    form = forms.AgainstRestForm

    def name(self, options: dict[str, Any]) -> str:
        others = [genre_label(genre) for genre in options["genres"] if genre != options["target"]]
        return f"{genre_label(options['target'])} against {', '.join(others) or 'the rest'}"


class ChosenGenres(AllGenres):
    key = "subset"
    label = "Chosen genres"
    description = "The same comparison among a few genres, such as those that are often confused."
    form = forms.SubsetForm

    def name(self, options: dict[str, Any]) -> str:
        return ", ".join(map(genre_label, options["genres"]))
