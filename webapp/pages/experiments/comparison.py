"""The paper's table on a collection's labelled pages, with Olex-GA's rule."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django import forms
from django.http import HttpRequest

from engine.errors import InputError
from engine.export import Sheet
from engine.pages.paper import comparison
from engine.pages.paper.comparison import Trial
from engine.pages.paper.methods import METHODS
from webapp.experiments.kinds import Conclusion, Kind, OptionsForm, Plan
from webapp.experiments.models import Experiment, Part
from webapp.pages.experiments.curve import draw_curve
from webapp.pages.experiments.sample import MeasureLayouts, labelled_for_footnotes, pages_of
from webapp.runs.tasks import NewItem, Workbench


class PaperForm(OptionsForm):
    advanced = ("methods", "seed")

    methods = forms.MultipleChoiceField(
        choices=[(key, method.label) for key, method in METHODS.items()],
        initial=list(METHODS),
        widget=forms.CheckboxSelectMultiple,
    )
    seed = forms.IntegerField(
        min_value=0,
        max_value=2**32 - 1,
        initial=0,
        help_text="It decides the folds and the rule. Try another to see how much is chance.",
    )

    def obstacle(self) -> str:
        results = labelled_for_footnotes(self.collection).defer("finding").iterator()
        try:
            comparison.check_labels(
                [(one.page.document.fold_group, bool(one.footnote_given)) for one in results]
            )
        except InputError as refusal:
            return str(refusal)
        return ""


class PaperComparison(Kind):
    analysis = "pages"
    key = "comparison"
    label = "Compare the footnote methods"
    description = (
        "Olex-GA, an SVM, the paper's two layout models and the default detector learn from the "
        "labelled pages, and are tested in ten folds on books that they have not seen."
    )
    form = PaperForm
    template = "pages/experiments/comparison.html"
    preparation = (MeasureLayouts,)

    def plan(self, experiment: Experiment) -> Plan:
        pages, options = pages_of(experiment), experiment.options
        trials = comparison.plan_trials(pages, options["methods"], options["seed"])
        parts = [
            NewItem(f"Fold {number}", {"trial": asdict(trial)})
            for number, trial in enumerate(trials, start=1)
        ]
        sample = {
            "truth": [page.is_positive for page in pages],
            "books": len({page.book for page in pages}),
        }
        return Plan(sample, [*parts, NewItem("The rule for all the pages", {})])

    def compute(self, experiment: Experiment, plan: dict[str, Any], workbench: Workbench) -> Any:
        pages = pages_of(experiment)
        if "trial" in plan:
            return workbench.call(comparison.run_trial, pages, Trial(**plan["trial"]))
        return asdict(workbench.call(comparison.learn_rule, pages, experiment.options["seed"]))

    def combine(self, experiment: Experiment, parts: Sequence[Part]) -> Conclusion:
        *folds, rule = parts
        truth = experiment.sample["truth"]
        scores = comparison.score_trials(
            truth, [(Trial(**fold.plan["trial"]), fold.outcome) for fold in folds]
        )
        best = max(scores, key=lambda method: scores[method].f1)
        result = {
            "pages": len(truth),
            "footnote_pages": sum(truth),
            "books": experiment.sample["books"],
            "folds": len(folds),
            "methods": [
                {"method": method, "precision": one.precision, "recall": one.recall, "f1": one.f1}
                for method, one in scores.items()
            ],
            "rule": rule.outcome,
        }
        return Conclusion(f"Best: {METHODS[best].label}, with F1 {scores[best].f1:.1%}.", result)

    def context(self, experiment: Experiment, request: HttpRequest) -> dict[str, Any]:
        rule = experiment.result["rule"]
        return {
            "methods": [(METHODS[row["method"]], row) for row in experiment.result["methods"]],
            "rule": rule,
            "curve": draw_curve(rule["best_fitness"], rule["mean_fitness"]),
        }

    def table(self, experiment: Experiment) -> Sheet:
        columns = ["method", "precision", "recall", "f1"]
        rows = ([row[name] for name in columns] for row in experiment.result["methods"])
        return Sheet("footnote-comparison", columns, rows)
