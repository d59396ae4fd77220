from webapp.documents.models import Document
from webapp.learning.binning import OwnModels, find_pupils
from webapp.learning.tasks import TrainModel
from webapp.parts import Part

LEARNING = Part(tasks=[TrainModel], binnables=[OwnModels], pupil_finders={Document: find_pupils})
