from webapp.collections.sections import Section, register_section
from webapp.fields import summaries, tasks  # noqa: F401 (importing the tasks registers them)

register_section(Section("fields", "Fields", position=40, overview=summaries.overview))
