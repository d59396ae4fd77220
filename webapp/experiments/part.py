from webapp.experiments.binning import Experiments, Studies, clear_samples
from webapp.experiments.tasks import CombineParts, DoParts, PlanExperiment
from webapp.parts import Part

EXPERIMENTS = Part(
    tasks=[PlanExperiment, DoParts, CombineParts],
    binnables=[Experiments, Studies],
    trace_clearers=[clear_samples],
)
