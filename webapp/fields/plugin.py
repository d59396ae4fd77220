from webapp.collections.sections import Section, register_section
from webapp.fields import actions, experiments, summaries  # noqa: F401 (they register themselves)
from webapp.fields.labelling import LineLabelling
from webapp.labels.labellings import register_labelling

register_section(Section("fields", "Fields", position=40, overview=summaries.overview))
register_labelling(LineLabelling())
