"""The paper's table of two clusters."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.http import HttpRequest

from engine.export import Sheet
from engine.genre.clustering import FEATURE_SETS, cluster
from engine.genre.vocabulary import genre_label
from webapp.experiments.kinds import Conclusion, Kind, Plan
from webapp.experiments.models import Experiment, Part
from webapp.genre.examples import StoreFeatures
from webapp.genre.experiments.forms import LabelledForm
from webapp.genre.experiments.sample import examples_in, present_examples, sample_of
from webapp.runs.tasks import NewItem, Workbench

# Section 4 of the paper calls a genre's clustering sharp above this share.
SHARP = 0.8


def _sharp_genres(clustering: dict[str, Any]) -> int:
    return sum(genre["share"] > SHARP for genre in clustering["by_genre"].values())


class TwoClusters(Kind):
    analysis = "genre"
    key = "clusters"
    label = "Two clusters"
    description = (
        "The documents are split in two by their looks, their style, or both. "
        "A genre that stays together has a look or a style of its own."
    )
    form = LabelledForm
    template = "genre/experiments/clusters.html"
    preparation = (StoreFeatures,)

    def plan(self, experiment: Experiment) -> Plan:
        parts = [NewItem(f"{label} features", {"set": key}) for key, label in FEATURE_SETS.items()]
        return Plan(sample_of(present_examples(experiment.collection)), parts)

    def compute(self, experiment: Experiment, plan: dict[str, Any], workbench: Workbench) -> Any:
        examples = list(examples_in(experiment.sample).values())
        return asdict(workbench.call(cluster, examples, plan["set"], experiment.options["seed"]))

    def combine(self, experiment: Experiment, parts: Sequence[Part]) -> Conclusion:
        found = [part.outcome for part in parts]
        counts = ", ".join(f"{one['feature_set']} {_sharp_genres(one)}" for one in found)
        headline = f"Genres with over {SHARP:.0%} in one cluster, by features: {counts}."
        return Conclusion(headline, {"clusterings": found})

    def context(self, experiment: Experiment, request: HttpRequest) -> dict[str, Any]:
        found = experiment.result["clusterings"]
        return {
            "feature_sets": FEATURE_SETS.values(),
            "rows": [
                (genre_label(genre), [one["by_genre"].get(genre) for one in found])
                for genre in sorted(found[0]["by_genre"], key=genre_label)
            ],
            "overall": [one["overall"] for one in found],
            "left_out": found[0]["left_out"],
        }

    def table(self, experiment: Experiment) -> Sheet:
        rows = (
            [one["feature_set"], genre, split["documents"], split["share"], split["cluster"]]
            for one in experiment.result["clusterings"]
            for genre, split in [*sorted(one["by_genre"].items()), ("All", one["overall"])]
        )
        return Sheet("genre-clusters", ["features", "genre", "documents", "share", "cluster"], rows)
