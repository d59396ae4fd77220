"""The paper's curves of patterns and time against the number of documents."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.http import HttpRequest

from engine.export import Sheet
from engine.fields.experiments.scaling import (
    USUAL_PRUNING,
    ScalingPoint,
    document_counts,
    measure_scaling,
)
from webapp.experiments.kinds import Conclusion, Plan
from webapp.experiments.models import Experiment, Part
from webapp.fields.experiments import base
from webapp.fields.experiments.chart import Chart, draw_chart
from webapp.runs.tasks import NewItem, Workbench

PATTERN_LINES = {
    "patterns": "Frequent",
    "distinct_patterns": "Distinct",
    "pruned_patterns": "With pruning",
}
TIME_LINES = {"cpu_s": "Without pruning", "pruned_cpu_s": "With pruning"}


class ScalingForm(base.LinesForm):
    advanced = ("prune_below", *base.MINING_FIELDS, "seed")
    field_order = ["fragment_set", "min_support", *advanced]

    min_support = base.setting("min_support")
    prune_below = base.setting("prune_below", initial=USUAL_PRUNING)
    seed = base.seed_field()


class Scaling(base.FieldsKind):
    key = "scaling"
    label = "Patterns and time"
    description = (
        "How the number of patterns, and the time that mining takes, grow with the number of "
        "documents. It needs no labels; with them it also shows what pruning saves."
    )
    form = ScalingForm
    template = "fields/experiments/scaling.html"

    def plan(self, experiment: Experiment) -> Plan:
        counts = document_counts(base.fix_lines(experiment))
        parts = [NewItem(f"{count:,} of the documents", {"count": count}) for count in counts]
        return Plan(experiment.sample, parts)

    def compute(self, experiment: Experiment, plan: dict[str, Any], workbench: Workbench) -> Any:
        lines, settings = base.lines_of(experiment), base.settings_of(experiment)
        seed = experiment.options["seed"]
        return asdict(workbench.call(measure_scaling, lines, settings, seed, plan["count"]))

    def combine(self, experiment: Experiment, parts: Sequence[Part]) -> Conclusion:
        whole = ScalingPoint(**parts[-1].outcome)
        headline = f"The whole set gives {whole.patterns:,} patterns in {whole.cpu_s:.2f} seconds."
        return Conclusion(headline, {"points": [part.outcome for part in parts]})

    def context(self, experiment: Experiment, request: HttpRequest) -> dict[str, Any]:
        points = experiment.result["points"]

        def chart(title: str, lines: dict[str, str]) -> Chart:
            series = {name: [point[key] for point in points] for key, name in lines.items()}
            complete = {name: values for name, values in series.items() if None not in values}
            return draw_chart(title, "Documents", [one["documents"] for one in points], complete)

        return {
            "charts": [chart("Patterns", PATTERN_LINES), chart("Processor seconds", TIME_LINES)],
            "is_pruned": points[-1]["pruned_patterns"] is not None,
        }

    def table(self, experiment: Experiment) -> Sheet:
        return base.points_sheet("fields-scaling", ScalingPoint, experiment.result["points"])
