from webapp.documents.analyses import DocumentResults
from webapp.documents.models import Document
from webapp.parts import Analysis
from webapp.text import tasks

TEXT = Analysis(
    key="text",
    tasks=[tasks.ReadOpenings, tasks.PrepareDocuments, tasks.ReadPages],
    results=DocumentResults(tasks.ReadOpenings),
    settings_changed=tasks.follow_settings,
    brought_back={Document: tasks.read_when_restored},
    starters=[tasks.read_what_is_due],
)
