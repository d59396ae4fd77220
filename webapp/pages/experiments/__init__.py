"""The footnote paper's experiment, registered with the app that runs it."""

from webapp.experiments.kinds import register_kinds
from webapp.pages.experiments.comparison import PaperComparison

register_kinds(PaperComparison())
