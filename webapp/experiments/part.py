from webapp.experiments.binning import Experiments, Studies, answers_about, clear_samples
from webapp.experiments.tasks import CombineParts, DoParts, PlanExperiment
from webapp.parts import Part

EXPERIMENTS = Part(
    tasks=[PlanExperiment, DoParts, CombineParts],
    binnables=[Experiments, Studies],
    work_on=answers_about,
    trace_clearers=[clear_samples],
)
