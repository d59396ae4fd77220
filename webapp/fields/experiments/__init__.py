"""The fields paper's experiments, registered with the app that runs them."""

from webapp.experiments.kinds import register_kinds
from webapp.fields.experiments.comparison import FeatureComparison
from webapp.fields.experiments.sampling import SamplingAccuracy
from webapp.fields.experiments.scaling import Scaling

register_kinds(FeatureComparison(), Scaling(), SamplingAccuracy())
