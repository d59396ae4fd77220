"""The paper's curves of sampling accuracy against the size of the sample."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from django import forms
from django.http import HttpRequest

from engine.export import Sheet
from engine.fields.experiments import sampling_accuracy
from engine.fields.experiments.sampling_accuracy import SamplingPoint, measure_sampling
from webapp.experiments.kinds import Conclusion, Plan
from webapp.experiments.models import Experiment, Part
from webapp.fields.experiments import base
from webapp.fields.experiments.chart import Chart, draw_chart
from webapp.runs.tasks import NewItem, Workbench


class SamplingForm(base.LinesForm):
    advanced = (*base.MINING_FIELDS, "seed")
    field_order = ["fragment_set", "supports", *advanced]

    supports = forms.RegexField(
        r"^\d{1,7}([,\s]+\d{1,7}){0,5}$",
        label="Minimum supports to try",
        help_text="In documents. Sampling pays only where the support is high.",
        initial=", ".join(map(str, sampling_accuracy.PAPER_SUPPORTS)),
        error_messages={"invalid": "Give up to six whole numbers, such as 2, 10, 50."},
        strip=True,
    )
    seed = base.seed_field()


class SamplingAccuracy(base.FieldsKind):
    key = "sampling"
    label = "Accuracy of sampling"
    description = (
        "How many patterns a random sample of the documents rightly calls frequent or infrequent, "
        "by the size of the sample. It needs no labels."
    )
    form = SamplingForm
    template = "fields/experiments/sampling.html"

    def plan(self, experiment: Experiment) -> Plan:
        base.fix_lines(experiment)
        asked = [
            max(int(one), 1) for one in experiment.options["supports"].replace(",", " ").split()
        ]
        supports = sampling_accuracy.usable_supports(experiment.sample["documents"], asked)
        parts = [NewItem(f"Minimum support {one}", {"support": one}) for one in supports]
        return Plan(experiment.sample, parts)

    def compute(self, experiment: Experiment, plan: dict[str, Any], workbench: Workbench) -> Any:
        lines, settings = base.lines_of(experiment), base.settings_of(experiment)
        seed = experiment.options["seed"]
        points = workbench.call(measure_sampling, lines, settings, seed, plan["support"])
        return list(map(asdict, points))

    def combine(self, experiment: Experiment, parts: Sequence[Part]) -> Conclusion:
        points = sampling_accuracy.require_points(
            [SamplingPoint(**point) for part in parts for point in part.outcome]
        )
        best, worst = max(one.accuracy for one in points), max(one.wrong for one in points)
        result = {"documents": experiment.sample["documents"], "points": list(map(asdict, points))}
        return Conclusion(
            f"A sample decides up to {best:.1%} of the patterns rightly, and at worst {worst:.2%} "
            "wrongly.",
            result,
        )

    def context(self, experiment: Experiment, request: HttpRequest) -> dict[str, Any]:
        points = [SamplingPoint(**point) for point in experiment.result["points"]]
        by_support = groupby(points, lambda point: point.min_support)
        charts = [_chart(list(alike)) for _, alike in by_support]
        return {"charts": charts, "draws": sampling_accuracy.DRAWS}

    def table(self, experiment: Experiment) -> Sheet:
        return base.points_sheet("fields-sampling", SamplingPoint, experiment.result["points"])


def _chart(points: list[SamplingPoint]) -> Chart:
    series = defaultdict(list)
    for point in points:
        series[f"{1 - point.delta:.0%} confidence"].append(100 * point.accuracy)
    title = f"Support {points[0].min_support:,}: % decided rightly"
    sizes = sorted({point.sample_documents for point in points})
    return draw_chart(title, "Documents in the sample", sizes, series, top=100)
