from webapp.documents.models import Document
from webapp.records.tasks import SuggestRecords
from webapp.runs.traces import register_subject

register_subject(SuggestRecords, "document", Document)
