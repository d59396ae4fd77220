from webapp.documents.models import Page
from webapp.pages.examples import DetectLabelled
from webapp.pages.experiments.sample import MeasureLayouts
from webapp.pages.tasks import DetectRegions
from webapp.runs.traces import register_subject

register_subject(DetectRegions, "pages", Page)
register_subject(DetectLabelled, "pages", Page)
register_subject(MeasureLayouts, "page", Page)
