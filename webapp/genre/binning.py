from webapp.documents.models import Document
from webapp.genre.examples import StoreFeatures
from webapp.genre.tasks import PredictGenres
from webapp.runs.traces import register_subject

register_subject(PredictGenres, "document", Document)
register_subject(StoreFeatures, "document", Document)
