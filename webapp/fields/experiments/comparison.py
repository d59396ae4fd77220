"""The paper's table of mined against fixed features, on a labelled set of lines."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import product
from typing import Any

from django import forms
from django.http import HttpRequest

from engine.export import Sheet
from engine.fields.evaluation import FoldAnswers, HeldOut
from engine.fields.experiments import comparison
from engine.patterns.settings import MAX_NEIGHBOURS
from webapp.experiments.kinds import Conclusion, Plan
from webapp.experiments.models import Experiment, Part
from webapp.fields.experiments.base import (
    MINING_FIELDS,
    FieldsKind,
    LinesForm,
    fix_lines,
    lines_of,
    setting,
    settings_of,
)
from webapp.fields.forms import RunForm
from webapp.fields.models import FragmentSet
from webapp.runs.tasks import NewItem, Workbench


class ComparisonForm(LinesForm):
    advanced = (
        "widths",
        "rounds",
        "top_n",
        "min_support",
        "selection",
        "prune_below",
        *MINING_FIELDS,
    )
    field_order = ["fragment_set", "feature_sets", "own_regexes", "group_separator", *advanced]

    feature_sets = forms.MultipleChoiceField(
        label="Compare",
        choices=list(comparison.FEATURE_SETS.items()),
        initial=list(comparison.USUAL_FEATURE_SETS),
        widget=forms.CheckboxSelectMultiple,
    )
    own_regexes = setting(
        "own_regexes",
        label="Your own regexes (optional)",
        help_text="One a line. They take the place of the built-in fixed features.",
    )
    group_separator = RunForm.base_fields["group_separator"]
    widths = forms.TypedMultipleChoiceField(
        label="Neighbours: lines to look at before and after",
        choices=[(width, str(width)) for width in range(MAX_NEIGHBOURS + 1)],
        coerce=int,
        initial=list(comparison.PAPER_NEIGHBOURS),
        widget=forms.CheckboxSelectMultiple,
    )
    rounds = forms.IntegerField(
        min_value=1,
        max_value=3,
        initial=3,
        help_text="Each splits the documents into folds afresh, which shows how much is chance.",
    )
    top_n = forms.IntegerField(
        label="The n of “top n”", min_value=1, initial=comparison.PAPER_TOP_N
    )
    min_support = setting("min_support")
    selection = setting("selection")
    prune_below = setting("prune_below")

    def suits(self, fragment_set: FragmentSet) -> bool:
        return fragment_set.can_be_learned_from()

    def obstacle(self) -> str:
        return "" if self.sets else "No set of lines has two labels yet. Label one under Fields."


class FeatureComparison(FieldsKind):
    key = "comparison"
    label = "Mined against fixed features"
    description = (
        "Do mined patterns label lines as well as features written by hand, ours or your own "
        "regexes? Each is tested on unseen documents, with more and more neighbouring lines."
    )
    form = ComparisonForm
    template = "fields/experiments/comparison.html"

    def plan(self, experiment: Experiment) -> Plan:
        options = experiment.options
        folds = comparison.plan_comparison(
            fix_lines(experiment),
            settings_of(experiment),
            options["group_separator"],
            options["rounds"],
        )
        parts = [
            NewItem(
                f"Fold {number + 1} of {len(folds)}, N = {width}", {"fold": number, "width": width}
            )
            for width, number in product(sorted(set(options["widths"])), range(len(folds)))
        ]
        return Plan(experiment.sample | {"folds": list(map(asdict, folds))}, parts)

    def compute(self, experiment: Experiment, plan: dict[str, Any], workbench: Workbench) -> Any:
        lines, settings = lines_of(experiment), settings_of(experiment)
        fold = HeldOut(**experiment.sample["folds"][plan["fold"]])
        keys = set(experiment.options["feature_sets"])
        trials = (comparison.Trial(key, plan["width"], fold) for key in keys)
        return [
            asdict(workbench.call(comparison.run_trial, lines, settings, one)) for one in trials
        ]

    def combine(self, experiment: Experiment, parts: Sequence[Part]) -> Conclusion:
        rows = comparison.tabulate(
            comparison.Outcome(**one | {"answers": FoldAnswers(**one["answers"])})
            for part in parts
            for one in part.outcome
        )
        settings, sample = settings_of(experiment), experiment.sample
        names = {key: comparison.feature_set_name(key, settings) for key in comparison.FEATURE_SETS}
        best = max(rows, key=lambda row: row.macro_f1.mean)
        result = {
            "documents": sample["documents"],
            "labelled": sum(map(bool, sample["labels"])),
            "folds": len(sample["folds"]) // experiment.options["rounds"],
            "rows": [asdict(row) | {"name": names[row.feature_set]} for row in rows],
        }
        headline = (
            f"Best: {names[best.feature_set]} at N = {best.neighbours}, "
            f"with macro-F1 {best.macro_f1.mean:.1%}."
        )
        return Conclusion(headline, result)

    def context(self, experiment: Experiment, request: HttpRequest) -> dict[str, Any]:
        return {}

    def table(self, experiment: Experiment) -> Sheet:
        plain = ["neighbours", "name", "features"]
        scores = list(product(["accuracy", "macro_f1"], ["mean", "deviation"]))
        rows = (
            [row[name] for name in plain] + [row[name][part] for name, part in scores]
            for row in experiment.result["rows"]
        )
        return Sheet("fields-comparison", [*plain, *map("_".join, scores)], rows)
